// Lattices: their points, the lots that choose among them, and the search for a packed layer's lattice.
#pragma once

#include "kernels/rules/families.hpp"
#include "kernels/rules/metropolis_sweep.hpp"

namespace strew::rules {

constexpr int kLatticeCoordinateBits = 28;
constexpr int kLatticeLevelBits = 6;

/// The area about each point of a hexagonal lattice with a pitch of 1.
constexpr double kCellPerSquarePitch = 0.8660254037844386;

/// Where there are more points than are wanted, the lowest lots are kept. Ties go to the lower id.
STREW_HOST_DEVICE std::uint32_t lot_of(std::uint64_t key, std::uint64_t id) {
  return random_words(key, Stream::kChoice, id, 0).a;
}

/// Points are in order by row, then column, then level.
struct LatticePoint {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::uint8_t level = 0;

  friend STREW_HOST_DEVICE bool operator==(LatticePoint a, LatticePoint b) {
    return a.row == b.row && a.column == b.column && a.level == b.level;
  }
  friend STREW_HOST_DEVICE bool operator<(LatticePoint a, LatticePoint b) {
    return a.row != b.row ? a.row < b.row : a.column != b.column ? a.column < b.column : a.level < b.level;
  }

  STREW_HOST_DEVICE std::uint64_t id() const {
    const auto wrapped = [](std::int64_t coordinate) {
      constexpr std::uint64_t kSpan = std::uint64_t{1} << kLatticeCoordinateBits;
      return (static_cast<std::uint64_t>(coordinate) + kSpan / 2) % kSpan;
    };
    return (((wrapped(row) << kLatticeCoordinateBits) | wrapped(column)) << kLatticeLevelBits) | level;
  }

  /// Points that are a multiple of `stride` apart in both directions share a colour.
  STREW_HOST_DEVICE std::uint32_t colour(std::int64_t stride) const {
    return static_cast<std::uint32_t>((row % stride + stride) % stride * stride + (column % stride + stride) % stride);
  }
};

/// Points are origin + column x u + row x v, where v is to the left of u.
struct Lattice {
  Vec<double> origin;
  Vec<double> u;
  Vec<double> v;

  static STREW_HOST_DEVICE Lattice hexagonal(Vec<double> origin, Vec<double> u) {
    return {origin, u, u * 0.5 + left_of(u) * kCellPerSquarePitch};
  }

  STREW_HOST_DEVICE Site site_of(LatticePoint point) const {
    return {.at = origin + (u * static_cast<double>(point.column) + v * static_cast<double>(point.row)),
            .level = point.level,
            .given = Site::kAt | Site::kLevel};
  }

  /// A point in columns (x) and rows (y).
  STREW_HOST_DEVICE Vec<double> indices_of(Vec<double> point) const {
    const Vec<double> offset = (point - origin) * (1 / cross(u, v));
    return {cross(offset, v), cross(u, offset)};
  }

  /// Columns (x) and rows (y) that hold every point in the box, and some more.
  STREW_HOST_DEVICE Box indices_over(const Box& box) const {
    Vec<double> low{kInfinity, kInfinity};
    Vec<double> high = -low;
    for (int corner = 0; corner < 4; ++corner) {
      const Position at{corner % 2 == 0 ? box.low.x : box.high.x, corner < 2 ? box.low.y : box.high.y};
      const Vec<double> index = indices_of(to_units<double>(at));
      low = {min(low.x, index.x - 1), min(low.y, index.y - 1)};
      high = {max(high.x, index.x + 1), max(high.y, index.y + 1)};
    }
    return {convert<std::int64_t>(low), convert<std::int64_t>(high)};
  }
};

/// What no seed changes about how a layer is packed.
struct PackingRule {
  /// Up to this many objects, more lattices are tried and each object may stray further.
  static constexpr std::uint32_t kSmallLayer = 50000;

  std::uint32_t envelope = 0;  // A round footprint that holds every object of the layer.
  double distance = 0;         // The least pitch at which any two objects keep clear.
  double mean_distance = 0;    // The same for objects of the mean size.
  double min_pitch = 0;        // Below `distance` where sizes are mixed, since the sweeps then part the large objects.
  double max_chance = 0;       // Of the mask. 0 if there is none.
  bool mask_may_stop = false;  // The mask may be 0 somewhere.
  double inset = 0;            // From the corner of a zone's bounds to the first pivot that can fit.
  double area = 0;             // Of all the layer's zones.
  bool beats_random = false;   // A lattice that holds too few still holds more than random placement would.

  /// Whether a zone's slots take the `found` points of its best lattice. If not, they draw at random.
  STREW_HOST_DEVICE bool takes(std::uint64_t found, std::uint64_t count) const {
    return found > 0 && (found >= count || beats_random);
  }

  /// A point is in proportion to the mask if its lot is below this.
  static constexpr std::uint32_t kLotsInProportion = 1U << 31;

  /// The lot of a point that has room. Under a mask the points are dithered, so that the lowest lots follow the mask
  /// more closely than chance would: the thresholds are the R2 sequence (Roberts, 2018).
  STREW_OUT_OF_LINE std::uint32_t lot_at(const Layer& layer, std::uint32_t zone, LatticePoint point,
                                         const Site& site) const {
    if (max_chance == 0) return lot_of(layer.slots.key, point.id());
    const Position at = nearest_ticks(site.at);
    const Mask& mask = layer.ground_constraints.mask;
    const Floor floor = mask.reads_floor ? floor_for(layer, {.cell_origin = {}, .zone = zone}, &site, at, 0) : Floor{};
    const double weight = chance_of(layer.fields, layer.footprints, mask, at, floor) / max_chance;
    const double threshold =
        fraction_of(lot_of(layer.slots.key, point.level) + static_cast<std::uint32_t>(point.column) * 0xC13FA9A9U +
                    static_cast<std::uint32_t>(point.row) * 0x91E10DA5U);
    return static_cast<std::uint32_t>(0xFFFFFFFFU * (threshold / (threshold + weight)));
  }

  STREW_HOST_DEVICE bool is_in_proportion(std::uint32_t lot) const {
    return max_chance == 0 || lot < kLotsInProportion;
  }

  /// How many rows and columns apart the particles of one colour are.
  static STREW_HOST_DEVICE std::uint32_t stride_for(std::uint32_t particles) { return particles > kSmallLayer ? 2 : 3; }

  /// For particles whose narrowest lattice has this pitch.
  STREW_HOST_DEVICE std::uint32_t sweeps_for(std::uint32_t particles, double pitch) const {
    // Moves offered in all. A small layer loses all trace of the lattice within this, and a vast one only loosens.
    constexpr double kMoves = 8e6;
    // Overlaps take a few hundred sweeps to part, however many particles there are.
    if (pitch < distance) return static_cast<std::uint32_t>(clamped(kMoves / 2 / particles, 300.0, 1500.0));
    // The gaps that a mask leaves in the lattice melt it sooner.
    return static_cast<std::uint32_t>(clamped(kMoves / particles, 12.0, max_chance > 0 ? 200.0 : 600.0));
  }

  /// Sets all but the arrays, for particles whose narrowest lattice has this pitch.
  STREW_HOST_DEVICE void shape_sweeps(std::uint32_t particles, double pitch, MetropolisSweep& plan) const {
    // Long random moves would take up the room that pushes need.
    constexpr double kShareOfStepAmongOverlaps = 0.15;
    plan.may_overlap = pitch < distance;
    plan.sweeps = sweeps_for(particles, pitch);
    plan.envelope = envelope;
    plan.max_displacement = 0.499 * (stride_for(particles) * pitch - distance);
    plan.step = min(1.2 * max(pitch - mean_distance, 0.0) + 0.03 * distance, plan.max_displacement);
    if (plan.may_overlap) plan.step *= kShareOfStepAmongOverlaps;
    plan.long_step = max_chance > 0 ? max(plan.step, plan.max_displacement / 2) : plan.step;
    if (!mask_may_stop) plan.tests &= static_cast<std::uint16_t>(~CellClass::kTestMask);
  }
};

/// True if a move can change an object's species or its scale.
STREW_HOST_DEVICE bool sizes_go_by_place(const Layer& layer) {
  bool by_place = layer.mix.by_place;
  for (const Species& species : layer.mix.species) by_place = by_place || !species.scale_by.empty();
  return by_place;
}

/// The particle that starts on a slot's site.
STREW_HOST_DEVICE Particle particle_of(const Layer& layer, std::uint32_t index) {
  const Traits traits = any_traits_of(layer.slots, any_slot_at(layer.slots, index));
  float outer = layer.footprints.list[traits.footprint].outer * traits.scale;
  if (sizes_go_by_place(layer)) {
    for (const Species& species : layer.mix.species)
      outer = max(outer, layer.footprints.list[species.footprint].outer * layer.slots.max_scale);
  } else if (!layer.mix.empty()) {
    const Species& species = layer.mix.of(traits.footprint);
    outer =
        layer.footprints.list[species.footprint].outer *
        scale_from(species.min_scale, species.max_scale, random_words(layer.slots.key, Stream::kTraits, index, 0).b);
  }
  const float radius = outer + layer.pair_constraint.edge_gap / 2;
  return {nearest_ticks(layer.slots.sites[index].at), layer.pair_constraint.footprints ? radius : 0, index};
}

/// Finds the lattice that holds `count` objects most widely in a zone: rows along x or along y, from the zone's corner
/// or its middle, each narrowed until it has enough points. Until it is `done`, the caller counts the points of
/// `trial()` that have room, and tells `note`.
class LatticeSearch {
 public:
  LatticeSearch() = default;

  STREW_HOST_DEVICE LatticeSearch(const PackingRule& rule, const Box& bounds, std::uint32_t count)
      : rule_(rule),
        corner_(to_units<double>(bounds.low) + Vec<double>{rule.inset, rule.inset}),
        middle_(to_units<double>(bounds.low + bounds.high) * 0.5),
        count_(count),
        arrangements_(count > PackingRule::kSmallLayer ? 1 : 4) {
    assert(count > 0);
    begin_arrangement();
  }

  STREW_HOST_DEVICE bool done() const { return arrangement_ == arrangements_; }

  STREW_HOST_DEVICE Lattice trial() const {
    const bool along_x = arrangement_ % 2 == 0;
    return Lattice::hexagonal(arrangement_ < 2 ? corner_ : middle_, {along_x ? pitch_ : 0, along_x ? 0 : pitch_});
  }

  /// `in_proportion` is how many of the points are so to the mask. True if the trial is now the best lattice.
  STREW_HOST_DEVICE bool note(std::uint64_t points, std::uint64_t in_proportion) {
    const auto found = static_cast<double>(in_proportion);
    const double wanted = count_;
    if (found < wanted && pitch_ != rule_.min_pitch && (found > 0 || rule_.area <= 1e6 * wanted * pitch_ * pitch_)) {
      pitch_ = max(pitch_ * (max(std::sqrt(found / wanted), 0.5) * (1 - haste_)), rule_.min_pitch);
      haste_ = min(1.5 * haste_, 0.2);
      return false;
    }
    const auto held = min<std::uint64_t>(points, count_);
    const bool better = held != best_held_ ? held > best_held_ : length(trial().u) > length(best_.u);
    if (better) {
      best_ = trial();
      best_held_ = held;
      displaced_ = static_cast<std::uint32_t>(held - min(held, in_proportion));
    }
    ++arrangement_;
    begin_arrangement();
    return better;
  }

  STREW_HOST_DEVICE const Lattice& best() const { return best_; }

  /// How many of the `count` objects the best lattice holds.
  STREW_HOST_DEVICE std::uint64_t best_held() const { return best_held_; }

  /// How many of those it holds only out of proportion to the mask.
  STREW_HOST_DEVICE std::uint32_t displaced() const { return displaced_; }

 private:
  STREW_HOST_DEVICE void begin_arrangement() {
    const double wanted = count_;
    pitch_ = max(std::sqrt(rule_.area / wanted / kCellPerSquarePitch) * (1 + 2 / std::sqrt(wanted)), rule_.min_pitch);
    haste_ = 0.001;
  }

  PackingRule rule_;
  Vec<double> corner_;
  Vec<double> middle_;
  std::uint32_t count_ = 0;
  std::uint32_t arrangements_ = 0;
  std::uint32_t arrangement_ = 0;
  std::uint32_t displaced_ = 0;
  double pitch_ = 0;
  double haste_ = 0;
  Lattice best_;
  std::uint64_t best_held_ = 0;
};

}  // namespace strew::rules
