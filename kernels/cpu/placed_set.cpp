#include "kernels/cpu/placed_set.hpp"

namespace strew::cpu {

PlacedSet::PlacedSet(const rules::Layer& layer, Tiling tiling)
    : layer_(&layer),
      tiling_(std::move(tiling)),
      probe_(layer, tiling_.steps_per_unit()),
      sifter_(choose_sifter(probe_.kind(), tiling_.shape().window)),
      has_large_(layer.hash.largest_radius > layer.hash.usual_radius),
      storage_(tiling_.size(), tiling_.shape(), probe_.kind()),
      tiles_(tiling_.size()),
      marks_(layer.slots.count, rules::attempt_budget(layer)),
      spilled_(layer) {
  for (std::size_t i = 0; i < tiles_.size(); ++i) tiles_[i].grid = storage_.grid(i);
}

bool PlacedSet::any_close_call_crowds(const Tile& tile, const rules::Candidate& candidate, const CrowdingTest& test,
                                      const CloseCalls& calls) const {
  const rules::Footprints& footprints = layer_->footprints;
  const rules::Body body = rules::body_of(footprints, candidate);
  return std::any_of(calls.lanes.begin(), calls.lanes.begin() + calls.count, [&](std::uint32_t lane) {
    return rules::crowds(footprints, test.exact, body, body_in(tile.grid.sources[lane]));
  });
}

bool PlacedSet::usual_objects_crowd_large(const rules::Candidate& candidate, const rules::Crowding& crowding,
                                          float reach) const {
  const rules::Footprints& footprints = layer_->footprints;
  const rules::Body body = rules::body_of(footprints, candidate);
  const float extent = reach * 1.0001F * tiling_.steps_per_unit() + 1;
  return tiling_.any_tile(candidate.at, reach, [&](std::uint32_t tile) {
    const BucketGrid& grid = tiles_[tile].grid;
    const Spot spot = tiling_.spot_in(tile, candidate.at);
    return tiling_.shape().any_bucket(spot, extent, [&](std::uint32_t bucket) {
      const std::size_t first = std::size_t{bucket} * kBucketLanes;
      for (std::size_t lane = first; lane < first + grid.used(bucket); ++lane) {
        if (grid.is_within(lane, spot, extent) &&
            rules::crowds(footprints, crowding, body, body_in(grid.sources[lane])))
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
    if (marks_.has(slot)) clearance_->add(body_in(slot));
  }
}

bool PlacedSet::crowds(const rules::Candidate& candidate, const CrowdingTest& test) const {
  if (!test.exact.applies()) return false;
  const std::uint32_t tile = tiling_.tile_at(candidate.at);
  if (tile == Tiling::kNoTile) return true;
  if (is_large(candidate)) {
    // In a crowd, something close by nearly always settles it, and spares the search of all that it covers.
    const float close_by = 4 * layer_->hash.usual_radius;
    return (reach_of(candidate) > 2 * close_by && usual_objects_crowd_large(candidate, test.exact, close_by)) ||
           spilled_.crowds(rules::body_of(layer_->footprints, candidate), test.exact) ||
           usual_objects_crowd_large(candidate, test.exact, reach_of(candidate));
  }
  const Spot spot = spot_in(tile, candidate);
  CloseCalls calls;
  return !sift(tiles_[tile].grid, test, spot, calls) || crowds_after_sift(tile, spot, candidate, test, calls);
}

void PlacedSet::add(const rules::Candidate& candidate, std::uint32_t attempt) {
  marks_.set(candidate.slot, attempt);
  if (!layer_->crowding.applies()) return;
  bool spills = false;

  for_each_tile_near(candidate, [&](std::uint32_t index) {
    Tile& tile = tiles_[index];
    const std::scoped_lock lock(tile.adding);

    if (!is_large(candidate)) {
      Spot spot = spot_in(index, candidate);
      const std::uint32_t bucket = tiling_.shape().bucket_at(spot.x, spot.y);
      if (!tile.grid.full(bucket)) {
        spot.source = candidate.slot;
        tile.grid.add(bucket, spot);
        return;
      }
    }
    for_each_bucket_under(index, candidate,
                          [&](std::uint32_t bucket) { tile.grid.states[bucket] |= BucketGrid::kFlag; });
    tile.flagged = true;
    spills = true;
  });
  if (!spills && !clearance_) return;
  const rules::Body body = rules::body_of(layer_->footprints, candidate);
  const std::scoped_lock lock(spilling_);
  if (clearance_) clearance_->add(body);
  if (spills) spilled_.add(body);
}

void PlacedSet::add_all(std::span<const rules::Candidate> candidates, std::uint32_t attempt) {
  parallel_chunks(candidates.size(), 128, [&](std::size_t begin, std::size_t end) {
    // A lock waits for the stores before it, so their lines are sent for first.
    for (const rules::Candidate& candidate : candidates.subspan(begin, end - begin)) {
      if (is_large(candidate)) continue;
      marks_.with_array([&](const auto* all) { fetch_soon(all + candidate.slot); });
      for_each_tile_near(candidate, [&](std::uint32_t tile) {
        const Spot spot = tiling_.spot_in(tile, candidate.at);
        tiles_[tile].grid.prefetch(tiling_.shape().bucket_at(spot.x, spot.y));
      });
    }
    for (std::size_t i = begin; i < end; ++i) add(candidates[i], attempt);
  });
}

}  // namespace strew::cpu
