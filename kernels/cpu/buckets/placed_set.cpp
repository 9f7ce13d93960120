#include "kernels/cpu/buckets/placed_set.hpp"

#include "kernels/backend/zone_squares.hpp"
#include "kernels/cpu/buckets/final_draw_batch.hpp"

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
                 (layer.slots.saturates || rules::varies(layer) || layer.expected_objects < 2 << kRecentBits)),
      storage_(tiling_.size(), tiling_.shape(), quantizer_.kind(), layer.pair_constraint.stacked),
      tiles_(tiling_.size()),
      marks_(layer.slots.count, rules::attempt_budget(layer), layer.slots.redraws > 0),
      heights_(layer.pair_constraint.stacked ? layer.slots.count : 0),
      spilled_(layer) {
  for (std::size_t i = 0; i < tiles_.size(); ++i) tiles_[i].grid = storage_.grid(i);
}

rules::DrawnCandidate PlacedSet::candidate_of(std::uint32_t slot, std::uint32_t attempt) const {
  return rules::candidate_of_final_draw(*layer_, slot, marks_.with_redraw(slot, attempt));
}

ExactCandidate PlacedSet::exact_of(const rules::DrawnCandidate& drawn) const {
  const rules::Position shift = atlas_.moves()
                                    ? atlas_.shift_of(rules::any_slot_at(layer_->slots, drawn.candidate.slot).anchor)
                                    : rules::Position();
  return {drawn, rules::body_of(*layer_, drawn, false), drawn.candidate.at + shift};
}

rules::CellClass PlacedSet::cell_class_for_located(const rules::DrawnCandidate& drawn) const {
  const rules::CellClass cell_class = rules::cell_class_for(*layer_, drawn.candidate);
  return FinalDrawBatch::is_needed(*layer_) ? FinalDrawBatch::after_final_draw(cell_class) : cell_class;
}

QuantizedCandidate PlacedSet::quantize_in(std::uint32_t tile, const ExactCandidate& exact) const {
  QuantizedCandidate quantized = tiling_.quantize_in(tile, exact.where);
  quantized.shape = quantizer_.pack(exact.drawn.candidate, length(exact.body.lean));
  quantized.source = exact.drawn.candidate.slot;
  return quantized;
}

float PlacedSet::height_of(const ExactCandidate& exact) const {
  return rough_height_of(*layer_, exact.body.ground, exact.body.on_deck && layer_->slots.supports.empty());
}

rules::Body PlacedSet::body_in(std::uint32_t slot) const {
  const auto make = [&] { return rules::body_of(*layer_, candidate_of(slot, marks_.attempt_of(slot)), false); };
  if (!remembers_) return make();
  rules::Body& known = recent_.local()[(slot * 0x9E3779B1U) >> (32 - kRecentBits)];
  if (known.serial != slot) (known = make()).serial = slot;
  return known;
}

bool PlacedSet::conflicts_with(std::uint32_t slot, const ExactCandidate& exact,
                               const rules::PairConstraint& pair_constraint) const {
  const rules::Body other = body_in(slot);
  if (!depth_matters_) return rules::conflicts(layer_->footprints, pair_constraint, exact.body, other);
  rules::PairConstraint in_plan = pair_constraint;
  in_plan.stacked = false;
  return rules::conflicts(layer_->footprints, in_plan, exact.body, other) &&
         (rules::floors_are_one_level(exact.body.interval(), other.interval(), pair_constraint.level_gap) ||
          rules::share_height(sunk_body(exact).interval(),
                              rules::body_of(*layer_, candidate_of(slot, marks_.attempt_of(slot))).interval()));
}

bool PlacedSet::conflicts_in_narrow_phase(std::uint32_t tile, const QuantizedCandidate& quantized,
                                          const ExactCandidate& exact, const PairTest& test, CloseCalls& calls) const {
  const BucketGrid& grid = tiles_[tile].grid;
  const std::uint32_t* sources = grid.sources;
  const std::span lanes = std::span(calls.lanes).first(calls.count);
  if (lanes.size() > 1) {  // The nearest neighbour is the likeliest to conflict.
    std::swap(lanes[0], *std::ranges::min_element(
                            lanes, {}, [&](std::uint32_t lane) { return grid.squared_distance(lane, quantized); }));
  }
  return std::ranges::any_of(lanes,
                             [&](std::uint32_t lane) { return conflicts_with(sources[lane], exact, test.exact); }) ||
         (near_spilled(tile, quantized) && spilled_.conflicts(sunk_body(exact), test.exact));
}

bool PlacedSet::large_conflicts_with_usual(const ExactCandidate& exact, const rules::PairConstraint& pair_constraint,
                                           float reach) const {
  const float extent = reach * 1.0001F * tiling_.steps_per_unit() + 1;
  return tiling_.any_tile(exact.where, reach, [&](std::uint32_t tile) {
    const BucketGrid& grid = tiles_[tile].grid;
    const QuantizedCandidate quantized = tiling_.quantize_in(tile, exact.where);
    return tiling_.shape().any_bucket(quantized, extent, [&](std::uint32_t bucket) {
      const std::size_t first = std::size_t{bucket} * kBucketLanes;
      for (std::size_t lane = first; lane < first + grid.used(bucket); ++lane) {
        if (grid.squared_distance(lane, quantized) <= extent * extent &&
            conflicts_with(grid.sources[lane], exact, pair_constraint))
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
      clearance_->add(rules::body_of(layer_->footprints, candidate_of(slot, marks_.attempt_of(slot)).candidate));
  }
}

bool PlacedSet::conflicts(const ExactCandidate& exact, const PairTest& test) const {
  if (!test.exact.applies()) return false;
  const std::uint32_t tile = tiling_.tile_at(exact.where);
  if (tile == Tiling::kNoTile) return true;
  if (is_large(exact)) {
    // In a dense layer something close by nearly always conflicts, which spares the search of all that the candidate
    // covers.
    const float close_by = 4 * layer_->hash.usual_radius;
    return (reach_of(exact) > 2 * close_by && large_conflicts_with_usual(exact, test.exact, close_by)) ||
           spilled_.conflicts(sunk_body(exact), test.exact) ||
           large_conflicts_with_usual(exact, test.exact, reach_of(exact));
  }
  const QuantizedCandidate quantized = quantize_in(tile, exact);
  CloseCalls calls;
  return !test_one(tiles_[tile].grid, test, quantized, height_of(exact), calls) ||
         conflicts_in_narrow_phase(tile, quantized, exact, test, calls);
}

void PlacedSet::add(const ExactCandidate& exact) {
  mark(exact.drawn.candidate.slot, exact.drawn.draw);
  if (!layer_->pair_constraint.applies()) return;
  // The broad phase relies on these bounds.
  assert(length(exact.body.lean) <= layer_->extremes.max_lean + 1e-5F);
  assert(is_large(exact) || rules::personal_radius(*layer_, exact.body) <= 1.0001F * layer_->hash.usual_radius);
  bool spills = false;
  for_each_tile_near(exact, [&](std::uint32_t index) {
    Tile& tile = tiles_[index];
    const std::scoped_lock lock(tile.adding);
    if (!is_large(exact)) {
      const QuantizedCandidate quantized = quantize_in(index, exact);
      const std::uint32_t bucket = tiling_.shape().bucket_at(quantized.x, quantized.y);
      if (!tile.grid.full(bucket)) {
        tile.grid.add(bucket, quantized, height_of(exact));
        return;
      }
    }
    for_each_bucket_under(index, exact, [&](std::uint32_t bucket) { tile.grid.states[bucket] |= BucketGrid::kFlag; });
    tile.flagged = true;
    spills = true;
  });
  if (!spills && !clearance_) return;
  const rules::Body body = sunk_body(exact);
  const std::scoped_lock lock(spilling_);
  if (clearance_) clearance_->add(body);
  if (spills) spilled_.add(body);
}

void PlacedSet::add_all(std::span<const rules::DrawnCandidate> candidates) {
  parallel_chunks(candidates.size(), 128, [&](std::size_t begin, std::size_t end) {
    std::vector<ExactCandidate> exacts;
    exacts.reserve(end - begin);
    for (const rules::DrawnCandidate& drawn : candidates.subspan(begin, end - begin)) exacts.push_back(exact_of(drawn));
    // A lock waits for the stores before it, so their cache lines are prefetched first.
    for (const ExactCandidate& exact : exacts) {
      if (is_large(exact)) continue;
      marks_.fetch(exact.drawn.candidate.slot);
      for_each_tile_near(exact, [&](std::uint32_t tile) {
        const QuantizedCandidate quantized = tiling_.quantize_in(tile, exact.where);
        tiles_[tile].grid.prefetch(tiling_.shape().bucket_at(quantized.x, quantized.y));
      });
    }
    for (const ExactCandidate& exact : exacts) add(exact);
  });
}

}  // namespace strew::cpu
