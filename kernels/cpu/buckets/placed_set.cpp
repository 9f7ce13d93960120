#include "kernels/cpu/buckets/placed_set.hpp"

#include "kernels/backend/zone_squares.hpp"
#include "kernels/cpu/buckets/landing_batch.hpp"

namespace strew::cpu {

PlacedSet::PlacedSet(const rules::Layer& layer, Atlas atlas, Tiling tiling)
    : layer_(&layer),
      atlas_(std::move(atlas)),
      tiling_(std::move(tiling)),
      quantizer_(layer, tiling_.steps_per_unit()),
      broad_phase_(choose_broad_phase(quantizer_.kind(), tiling_.shape().window, layer.pair_constraint.stacked)),
      has_large_(has_large_objects(layer)),
      outgrows_cell_classes_(largest_outer_radius(layer) > layer.static_constraints.grid.largest_radius),
      depth_matters_(layer.pair_constraint.stacked && layer.ground_constraints.grounding.embed),
      remembers_(!layer.planar &&
                 (layer.slots.request == rules::Request::kFill || layer.expected_objects < 2 << kRecentBits)),
      storage_(tiling_.size(), tiling_.shape(), quantizer_.kind(), layer.pair_constraint.stacked),
      tiles_(tiling_.size()),
      marks_(layer.slots.count, rules::attempt_budget(layer), layer.slots.redraws > 0),
      heights_(layer.pair_constraint.stacked ? layer.slots.count : 0),
      spilled_(layer) {
  for (std::size_t i = 0; i < tiles_.size(); ++i) tiles_[i].grid = storage_.grid(i);
}

rules::Dart PlacedSet::dart_of(std::uint32_t slot, std::uint32_t attempt) const {
  return rules::landed_dart(*layer_, slot, marks_.with_redraw(slot, attempt));
}

Object PlacedSet::object_of(const rules::Dart& dart) const {
  const rules::Position shift = atlas_.moves()
                                    ? atlas_.shift_of(rules::any_slot_at(layer_->slots, dart.candidate.slot).anchor)
                                    : rules::Position();
  return {dart, rules::body_of(*layer_, dart, false), dart.candidate.at + shift};
}

rules::CellClass PlacedSet::cell_class_for_located(const rules::Dart& dart) const {
  const rules::CellClass cell_class = rules::cell_class_for(*layer_, dart.candidate);
  return LandingBatch::is_needed(*layer_) ? LandingBatch::once_landed(cell_class) : cell_class;
}

Spot PlacedSet::spot_in(std::uint32_t tile, const Object& object) const {
  Spot spot = tiling_.spot_in(tile, object.where);
  spot.shape = quantizer_.pack(object.dart.candidate, length(object.body.lean));
  spot.source = object.dart.candidate.slot;
  return spot;
}

float PlacedSet::height_of(const Object& object) const {
  return rough_height_of(*layer_, object.body.ground, object.body.on_deck && layer_->slots.supports.empty());
}

rules::Body PlacedSet::body_in(std::uint32_t slot) const {
  const auto make = [&] { return rules::body_of(*layer_, dart_of(slot, marks_.attempt_of(slot)), false); };
  if (!remembers_) return make();
  rules::Body& known = recent_.local()[(slot * 0x9E3779B1U) >> (32 - kRecentBits)];
  if (known.serial != slot) (known = make()).serial = slot;
  return known;
}

bool PlacedSet::is_crowded_by(std::uint32_t slot, const Object& object,
                              const rules::PairConstraint& pair_constraint) const {
  const rules::Body other = body_in(slot);
  if (!depth_matters_) return rules::crowds(layer_->footprints, pair_constraint, object.body, other);
  rules::PairConstraint in_plan = pair_constraint;
  in_plan.stacked = false;
  return rules::crowds(layer_->footprints, in_plan, object.body, other) &&
         (rules::floors_are_one_level(object.body.interval(), other.interval(), pair_constraint.level_gap) ||
          rules::share_height(sunk_body(object).interval(),
                              rules::body_of(*layer_, dart_of(slot, marks_.attempt_of(slot))).interval()));
}

bool PlacedSet::crowds_in_narrow_phase(std::uint32_t tile, const Spot& spot, const Object& object, const PairTest& test,
                                       CloseCalls& calls) const {
  const BucketGrid& grid = tiles_[tile].grid;
  const std::uint32_t* sources = grid.sources;
  const std::span lanes = std::span(calls.lanes).first(calls.count);
  if (lanes.size() > 1) {  // The nearest is the likeliest to settle it.
    std::swap(lanes[0], *std::ranges::min_element(
                            lanes, {}, [&](std::uint32_t lane) { return grid.squared_distance(lane, spot); }));
  }
  return std::ranges::any_of(lanes,
                             [&](std::uint32_t lane) { return is_crowded_by(sources[lane], object, test.exact); }) ||
         (near_spilled(tile, spot) && spilled_.crowds(sunk_body(object), test.exact));
}

bool PlacedSet::usual_objects_crowd_large(const Object& object, const rules::PairConstraint& pair_constraint,
                                          float reach) const {
  const float extent = reach * 1.0001F * tiling_.steps_per_unit() + 1;
  return tiling_.any_tile(object.where, reach, [&](std::uint32_t tile) {
    const BucketGrid& grid = tiles_[tile].grid;
    const Spot spot = tiling_.spot_in(tile, object.where);
    return tiling_.shape().any_bucket(spot, extent, [&](std::uint32_t bucket) {
      const std::size_t first = std::size_t{bucket} * kBucketLanes;
      for (std::size_t lane = first; lane < first + grid.used(bucket); ++lane) {
        if (grid.squared_distance(lane, spot) <= extent * extent &&
            is_crowded_by(grid.sources[lane], object, pair_constraint))
          return true;
      }
      return false;
    });
  });
}

void PlacedSet::expect(double draws) {
  if (clearance_) return;
  clearance_ = ClearanceMap::if_worthwhile(*layer_, draws);
  for (std::uint32_t slot = 0; clearance_ && slot < layer_->slots.count; ++slot) {
    if (marks_.has(slot))
      clearance_->add(rules::body_of(layer_->footprints, dart_of(slot, marks_.attempt_of(slot)).candidate));
  }
}

bool PlacedSet::crowds(const Object& object, const PairTest& test) const {
  if (!test.exact.applies()) return false;
  const std::uint32_t tile = tiling_.tile_at(object.where);
  if (tile == Tiling::kNoTile) return true;
  if (is_large(object)) {
    // In a crowd, something close by nearly always settles it, and spares the search of all that it covers.
    const float close_by = 4 * layer_->hash.usual_radius;
    return (reach_of(object) > 2 * close_by && usual_objects_crowd_large(object, test.exact, close_by)) ||
           spilled_.crowds(sunk_body(object), test.exact) ||
           usual_objects_crowd_large(object, test.exact, reach_of(object));
  }
  const Spot spot = spot_in(tile, object);
  CloseCalls calls;
  return !sift(tiles_[tile].grid, test, spot, height_of(object), calls) ||
         crowds_in_narrow_phase(tile, spot, object, test, calls);
}

void PlacedSet::add(const Object& object) {
  mark(object.dart.candidate.slot, object.dart.draw);
  if (!layer_->pair_constraint.applies()) return;
  bool spills = false;
  for_each_tile_near(object, [&](std::uint32_t index) {
    Tile& tile = tiles_[index];
    const std::scoped_lock lock(tile.adding);
    if (!is_large(object)) {
      const Spot spot = spot_in(index, object);
      const std::uint32_t bucket = tiling_.shape().bucket_at(spot.x, spot.y);
      if (!tile.grid.full(bucket)) {
        tile.grid.add(bucket, spot, height_of(object));
        return;
      }
    }
    for_each_bucket_under(index, object, [&](std::uint32_t bucket) { tile.grid.states[bucket] |= BucketGrid::kFlag; });
    tile.flagged = true;
    spills = true;
  });
  if (!spills && !clearance_) return;
  const rules::Body body = sunk_body(object);
  const std::scoped_lock lock(spilling_);
  if (clearance_) clearance_->add(body);
  if (spills) spilled_.add(body);
}

void PlacedSet::add_all(std::span<const rules::Dart> darts) {
  parallel_chunks(darts.size(), 128, [&](std::size_t begin, std::size_t end) {
    std::vector<Object> objects;
    objects.reserve(end - begin);
    for (const rules::Dart& dart : darts.subspan(begin, end - begin)) objects.push_back(object_of(dart));
    // A lock waits for the stores before it, so their lines are sent for first.
    for (const Object& object : objects) {
      if (is_large(object)) continue;
      marks_.fetch(object.dart.candidate.slot);
      for_each_tile_near(object, [&](std::uint32_t tile) {
        const Spot spot = tiling_.spot_in(tile, object.where);
        tiles_[tile].grid.prefetch(tiling_.shape().bucket_at(spot.x, spot.y));
      });
    }
    for (const Object& object : objects) add(object);
  });
}

}  // namespace strew::cpu
