// The stack of floors over a point, and the choice of the floor that a layer takes.
#pragma once

#include "kernels/rules/ground_constraints.hpp"

namespace strew::rules {

/// Tells the floors among a mesh's hits, on the way down. A floor has no solid just above it. Only solids are known to
/// be wound rightly, so any other face that points down is a floor too, unless it is the underside of the face above.
class FloorFinder {
 public:
  /// Bits of a hit's `sides`.
  static constexpr std::uint8_t kTop = 1;    // The hit faces up.
  static constexpr std::uint8_t kLoose = 2;  // The hit faces down, and bounds no solid.

  static STREW_HOST_DEVICE std::uint8_t sides_of(const Face& face) {
    return face.is(Face::kDown) ? (face.is(Face::kSolid) ? 0 : kLoose) : kTop;
  }

  /// `enters` is the hit's `solids_entered`.
  STREW_HOST_DEVICE bool next_is_floor(std::uint8_t sides, int enters) {
    const bool is_floor = (sides & (under_a_top_ ? kTop : kTop | kLoose)) != 0 && depth_ <= 0;
    under_a_top_ = (sides & kTop) != 0;
    depth_ += enters;
    return is_floor;
  }

 private:
  bool under_a_top_ = false;
  int depth_ = 0;
};

/// The floors of the parts that have a rank, from the highest down. Where there are too many, the lowest are dropped.
class FloorStack {
 public:
  STREW_HOST_DEVICE FloorStack(const Ground& ground, Span<Rank> ranks, Position at)
      : ground_(&ground), ranks_(ranks), at_(at) {
    for (std::uint32_t i = 0; i < ground.surfaces.size; ++i) {
      const Surface& surface = ground.surfaces[i];
      const std::uint32_t first = size_;
      if (surface.kind == Kind::kMesh) {
        add_mesh(i);
      } else if (ranks[surface.part] > 0) {
        if (const Floor floor = floor_of_sheet(ground, i, at); floor.found) {
          insert(first, {floor.slant.z, 0, static_cast<std::uint16_t>(i), 0, 0}, -1);
        }
      }
      const std::uint32_t end = size_;
      size_ = first;
      for (std::uint32_t j = first; j < end; ++j) insert(0, hits_[j], ground.skin);
    }
  }

  STREW_HOST_DEVICE std::uint32_t size() const { return size_; }
  STREW_HOST_DEVICE double z(std::uint32_t i) const {
    assert(i < size_);
    return hits_[i].z;
  }

  STREW_HOST_DEVICE Floor operator[](std::uint32_t i) const {
    assert(i < size_);
    const Surface& surface = ground_->surfaces[hits_[i].surface];
    if (surface.kind != Kind::kMesh) return floor_of_sheet(*ground_, hits_[i].surface, at_);
    const Face& face = surface.faces.items[hits_[i].face];
    return {
        .slant = slant_of(face, to_units<double>(at_)), .part = face.part, .surface = hits_[i].surface, .found = true};
  }

  /// Keeps only the floors of the best rank, or with `all_listed`, of any rank that is no last resort.
  STREW_HOST_DEVICE void keep_best(bool all_listed) {
    Rank best = 0;
    for (std::uint32_t i = 0; i < size_; ++i) best = max(best, rank_of(hits_[i]));
    if (all_listed) best = min<Rank>(best, kLastResort + 1);
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < size_; ++i) {
      if (rank_of(hits_[i]) >= best) hits_[kept++] = hits_[i];
    }
    size_ = kept;
  }

 private:
  static constexpr std::uint32_t kCapacity = 2 * kMaxLevels;  // A slab has two faces.

  /// Aligned, so that the device moves a hit in one load and one store.
  struct alignas(16) Hit {
    double z;
    std::uint32_t face;
    std::uint16_t surface;
    std::uint8_t sides;
    std::int8_t enters;  // On the way down: the solids that begin here, less the solids that end.
  };

  STREW_HOST_DEVICE Rank rank_of(const Hit& hit) const {
    const Surface& surface = ground_->surfaces[hit.surface];
    if (surface.kind != Kind::kMesh) return ranks_[surface.part];
    const Face& face = surface.faces.items[hit.face];
    return face.bears() ? ranks_[face.part] : Rank{0};
  }

  /// Inserts a hit into the sorted hits from `first` on. A hit within `skin` of another is the same floor.
  STREW_HOST_DEVICE void insert(std::uint32_t first, Hit hit, double skin) {
    std::uint32_t at = first;
    const double above = hit.z + max(skin, 0.0);
    while (at < size_ && hits_[at].z > above) ++at;
    if (at < size_ && hits_[at].z >= hit.z - skin) {
      Hit& old = hits_[at];
      const auto sides = static_cast<std::uint8_t>(old.sides | hit.sides);
      const auto enters = static_cast<std::int8_t>(old.enters + hit.enters);
      if (rank_of(hit) > rank_of(old) || (rank_of(hit) == rank_of(old) && hit.z > old.z)) old = hit;
      old.sides = sides;
      old.enters = enters;
    } else if (at < kCapacity) {
      size_ = min(size_ + 1, kCapacity);
      for (Hit* to = &hits_[size_ - 1]; to != &hits_[at]; --to) *to = *(to - 1);
      hits_[at] = hit;
    }
  }

  STREW_HOST_DEVICE void add_mesh(std::uint32_t index) {
    const Surface& mesh = ground_->surfaces[index];
    const Vec<double> point = to_units<double>(at_);
    const std::uint32_t first = size_;
    for_each_hit(mesh, point, [&](const Face& face, double z) {
      insert(first,
             {z, static_cast<std::uint32_t>(&face - mesh.faces.items.data), static_cast<std::uint16_t>(index),
              FloorFinder::sides_of(face), static_cast<std::int8_t>(solids_entered(face, point))},
             ground_->skin);
    });
    std::uint32_t kept = first;
    FloorFinder finder;
    for (std::uint32_t i = first; i < size_; ++i) {
      const Hit hit = hits_[i];
      if (finder.next_is_floor(hit.sides, hit.enters) && rank_of(hit) > 0) hits_[kept++] = hit;
    }
    size_ = kept;
  }

  const Ground* ground_;
  Span<Rank> ranks_;
  Position at_;
  std::uint32_t size_ = 0;
  Array<Hit, kCapacity> hits_;
};

/// What one draw asks of a `FloorChoice`.
struct FloorWish {
  std::uint32_t number = 0;  // An index into `numbers`; or with `any`, a random word that picks among those present.
  bool any = false;
  HeightInterval parent;
};

STREW_HOST_DEVICE Floor numbered_floor(const FloorStack& stack, Span<std::uint8_t> numbers, const FloorWish& wish) {
  std::uint32_t present = 0;
  while (present < numbers.size && numbers[present] < stack.size()) ++present;
  const auto index = static_cast<std::uint32_t>(wish.any ? (std::uint64_t{wish.number} * present) >> 32 : wish.number);
  return index < present ? stack[stack.size() - 1 - numbers[index]] : Floor{};
}

STREW_HOST_DEVICE Floor parents_floor(const Ground& ground, const FloorStack& stack, const HeightInterval& parent) {
  std::uint32_t nearest = 0;
  for (std::uint32_t i = 1; i < stack.size(); ++i) {
    if (std::fabs(stack.z(i) - parent.ground) < std::fabs(stack.z(nearest) - parent.ground)) nearest = i;
  }
  const Floor floor = stack[nearest];
  const double allowed = floor.on_deck && parent.on_deck ? 0 : ground.level_gap;
  return std::fabs(floor.slant.z - parent.ground) <= allowed ? floor : Floor{};
}

/// The floor that a draw takes, where the choice is among several sheets or on a mesh.
STREW_OUT_OF_LINE Floor choose_floor(const Ground& ground, const FloorChoice& choice, Position at,
                                     const FloorWish& wish) {
  FloorStack stack(ground, choice.ranks, at);
  if (stack.size() == 0) return {};
  stack.keep_best(choice.pick == Pick::kNumbered || choice.pick == Pick::kParents);
  if (choice.pick == Pick::kNumbered) return numbered_floor(stack, choice.numbers, wish);
  if (choice.pick == Pick::kParents) return parents_floor(ground, stack, wish.parent);
  return stack[choice.pick == Pick::kHighest ? 0 : stack.size() - 1];
}

}  // namespace strew::rules
