// Families: what later layers keep of a placed object, how many children a parent gets, and their ids.
#pragma once

#include "kernels/rules/dealing.hpp"
#include "kernels/rules/pose.hpp"

namespace strew::rules {

/// An id is a row and a column of the world, `coordinate_bits` each, over `low_bits` of anything. Both coordinates wrap
/// about the world. Either the row is above the column and both have half their range added, or the two are
/// interleaved as a Morton code.
struct IdLayout {
  int coordinate_bits = 0;
  int low_bits = 0;
  bool interleaved = false;
  std::uint8_t step_shift = 0;  // From here on for a Morton code. A coordinate counts steps of 2^shift ticks.
  std::uint8_t idle_bits = 0;   // So many low bits of each coordinate tell no two objects apart.
  std::uint8_t span_bits = 0;   // With so many bits, the layer is less than half as wide as its ids can count.
};

/// The pivot of the first ancestor of a slot's object, or its own.
STREW_HOST_DEVICE Position root_of(const Slots& slots, const Slot& slot, Position own) {
  return slot.anchor == kNoAnchor ? own : slots.anchors[slot.anchor].root;
}

/// A placed object as later layers see it.
STREW_HOST_DEVICE Body body_for_later(const Layer& layer, const DrawnCandidate& drawn) {
  return layer.ground_constraints.heights_matter ? standing_body(layer, drawn, true) : body_of(layer, drawn);
}

/// A placed object as a parent, before it has children. `pose` is whole.
STREW_HOST_DEVICE Anchor anchor_for_later(const Slots& slots, const Pose& pose, std::uint32_t layer_index,
                                          std::uint32_t serial) {
  Anchor anchor{.body = pose.grounded.body,
                .z = pose.grounded.z,
                .id = pose.slot.id,
                .zone = pose.slot.zone,
                .surface = pose.grounded.floor.surface,
                .part = pose.grounded.floor.part,
                .layer = layer_index,
                .yaw = pose.candidate.yaw,
                .root = root_of(slots, pose.slot, pose.candidate.at)};
  anchor.body.serial = serial;
  return anchor;
}

/// The serial number of a slot's parent, or `kNoBody`.
STREW_HOST_DEVICE std::uint32_t parent_serial(const Slots& slots, const Slot& slot) {
  return slot.anchor == kNoAnchor ? kNoBody : slots.anchors[slot.anchor].body.serial;
}

/// Where a layer's objects are written down as parents. `supports` is used only if the layer has any.
struct ParentArrays {
  Anchor* anchors;
  Anchor* supports;
  Angle* yaws;
  std::uint32_t* lineage;

  STREW_HOST_DEVICE void set(std::uint32_t i, const Slots& slots, const Pose& pose, std::uint32_t layer_index,
                             std::uint32_t serial) const {
    anchors[i] = anchor_for_later(slots, pose, layer_index, serial);
    yaws[i] = pose.candidate.yaw;
    lineage[i] = parent_serial(slots, pose.slot);
    if (slots.supports.empty()) return;
    const Anchor* support = support_of(slots, pose.slot);
    supports[i] = support != nullptr ? *support : Anchor();
  }
};

/// True if each of a layer's objects exists whatever lies far from it. Its children's assets are then not dealt.
STREW_HOST_DEVICE bool are_local_parents(const Slots& slots, IdLayout ids) {
  return !slots.dealt && ids.coordinate_bits > 0;
}

/// Which object a layer's children stand on, if on any. A parent on the ground has no support.
enum class StandsOn : std::uint8_t { kGround, kParent, kParentsSupport };

/// The word that draws a parent's number of children. Where a total leaves some over, the lowest words get one more.
STREW_HOST_DEVICE std::uint32_t family_word(std::uint64_t key, const Anchor& parent) {
  return random_words(key, Stream::kCount, parent.id, 1).a;
}

/// How children are numbered. A child's id is its parent's with its own number below, and above it which of several
/// layers the parent is in. The bits for both come out of the parent's coordinates, so that the ids of a world's
/// children are as local as their parents'.
class ChildNumbering {
 public:
  /// For up to `max_children` a parent. `ids_of(i)` is the layout of the i-th of the parent layers.
  template <typename IdsOf>
  STREW_HOST_DEVICE ChildNumbering(std::uint64_t max_children, std::uint32_t parent_layers, IdsOf ids_of)
      : own_bits_(bits_for(max_children)), list_bits_(bits_for(parent_layers)) {
    for (std::uint32_t i = 0; i < parent_layers; ++i) {
      const IdLayout from = ids_of(i);
      ids_ = below(from);
      widest_ = max(widest_, 2 * ids_.coordinate_bits + ids_.low_bits);
      fits_ = fits_ && spare_bits(from) >= (from.coordinate_bits > 0 ? 2 : 0);
    }
    if (parent_layers > 1) ids_ = {0, widest_ + list_bits_};
  }

  STREW_HOST_DEVICE bool fits() const { return fits_; }

  /// The layout of the children's ids.
  STREW_HOST_DEVICE IdLayout ids() const { return ids_; }

  /// The id of the first child of a parent in the `listed`-th parent layer, whose layout is `from`.
  STREW_HOST_DEVICE std::uint64_t first_id(std::uint32_t listed, IdLayout from, std::uint64_t parent_id) const {
    assert(fits_);
    return (std::uint64_t{listed} << widest_) | (narrowed(parent_id, from, below(from)) << own_bits_);
  }

 private:
  static constexpr int kIdBits = 63;

  static STREW_HOST_DEVICE int bits_for(std::uint64_t count) { return bit_width(max<std::uint64_t>(count, 1) - 1); }

  /// The id with its coordinates wrapped to fewer bits.
  static STREW_HOST_DEVICE std::uint64_t narrowed(std::uint64_t id, IdLayout from, IdLayout to) {
    if (from.coordinate_bits == 0) return id;
    const int coordinate_bits = to.coordinate_bits;
    const std::uint64_t low = id & ((1ULL << from.low_bits) - 1);
    if (from.interleaved) {
      const std::uint64_t code = id >> (from.low_bits + 2 * (to.step_shift - from.step_shift));
      return ((code & ((1ULL << (2 * coordinate_bits)) - 1)) << from.low_bits) | low;
    }
    const auto coordinate = [&](int shift) {
      const std::uint64_t recentred =
          (id >> shift) - (1ULL << (from.coordinate_bits - 1)) + (1ULL << (coordinate_bits - 1));
      return recentred & ((1ULL << coordinate_bits) - 1);
    };
    const std::uint64_t place =
        (coordinate(from.low_bits + from.coordinate_bits) << coordinate_bits) | coordinate(from.low_bits);
    return (place << from.low_bits) | low;
  }

  STREW_HOST_DEVICE int spare_bits(IdLayout from) const { return kIdBits - list_bits_ - own_bits_ - from.low_bits; }

  STREW_HOST_DEVICE IdLayout below(IdLayout from) const {
    const int bits = min(from.coordinate_bits, spare_bits(from) / 2);
    // A Morton code gives up its high bits first, and then its idle ones.
    const int dropped = clamped<int>(from.span_bits - bits, 0, from.idle_bits);
    const auto narrow = [](int value) { return static_cast<std::uint8_t>(value); };
    return {
        min(bits, from.coordinate_bits - dropped), from.low_bits + own_bits_,        from.interleaved,
        narrow(from.step_shift + dropped),         narrow(from.idle_bits - dropped), narrow(from.span_bits - dropped)};
  }

  int own_bits_;
  int list_bits_;
  int widest_ = 0;
  bool fits_ = true;
  IdLayout ids_;
};

/// The most children of one parent, where `parents` share a total.
STREW_HOST_DEVICE std::uint64_t max_share_of_total(std::uint64_t total, std::uint64_t parents) {
  return total / parents + 1;
}

STREW_HOST_DEVICE Site site_nowhere(std::uint64_t id = 0) { return {.at = {kNowhere, 0}, .id = id}; }

/// With no parent to share a total among, every child is still asked for, and has nowhere to go. `sites` has a
/// `site_nowhere` for each.
STREW_HOST_DEVICE void make_orphans(Span<Site> sites, Slots& slots) {
  slots.request = Request::kSites;
  slots.count = sites.size;
  slots.sites = sites;
  slots.facing = {};
  slots.redraws = 0;
}

}  // namespace strew::rules
