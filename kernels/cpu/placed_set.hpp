#pragma once

#include <mutex>

#include "kernels/body_hash.hpp"
#include "kernels/cpu/attempt_marks.hpp"
#include "kernels/cpu/clearance_map.hpp"
#include "kernels/cpu/probe.hpp"
#include "kernels/cpu/tiling.hpp"
#include "kernels/page_buffer.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::cpu {

/// Zeroed bucket grids for a number of tiles.
class GridStorage {
 public:
  GridStorage(std::size_t tiles, const GridShape& shape, ProbeKind kind)
      : buckets_(shape.buckets()),
        positions_(tiles * buckets_ * kBucketLanes),
        shapes_(kind == ProbeKind::kAlike ? 0 : positions_.size()),
        sources_(positions_.size()),
        states_(tiles * buckets_) {}

  BucketGrid grid(std::size_t tile) {
    const std::size_t lane = tile * buckets_ * kBucketLanes;
    return {&positions_[lane], shapes_.size() == 0 ? nullptr : &shapes_[lane], &sources_[lane],
            &states_[tile * buckets_]};
  }

 private:
  std::size_t buckets_;
  PageBuffer<std::uint32_t> positions_;
  PageBuffer<std::uint32_t> shapes_;
  PageBuffer<std::uint32_t> sources_;
  PageBuffer<std::uint8_t> states_;
};

/// The crowding of one attempt, in both exact and rounded form.
struct CrowdingTest {
  rules::Crowding exact;
  SiftLimits rounded;
};

/// What a layer has placed so far. A slot and its attempt are all that is kept exactly: drawing the rest again for a
/// close call costs less than storing it. Usual objects live in the tiles' grids. Large ones, and any that find their
/// bucket full, spill into a spatial hash and flag the buckets where they matter.
class PlacedSet {
 public:
  PlacedSet(const rules::Layer& layer, Tiling tiling);

  const rules::Layer& layer() const { return *layer_; }
  const Tiling& tiling() const { return tiling_; }
  const Probe& probe() const { return probe_; }
  const BucketGrid& grid(std::uint32_t tile) const { return tiles_[tile].grid; }

  const AttemptMarks& marks() const { return marks_; }
  AttemptMarks take_marks() { return std::move(marks_); }

  CrowdingTest test_for(const rules::Crowding& crowding) const { return {crowding, probe_.limits(crowding)}; }

  bool has_large() const { return has_large_; }
  bool is_large(rules::Traits traits) const {
    return has_large_ && layer_->crowding.personal_radius(layer_->footprints.list[traits.footprint].outer *
                                                          traits.scale) > layer_->hash.usual_radius;
  }
  bool is_large(const rules::Candidate& candidate) const {
    return is_large(rules::Traits{candidate.scale, candidate.footprint});
  }

  Spot spot_in(std::uint32_t tile, const rules::Candidate& candidate) const {
    Spot spot = tiling_.spot_in(tile, candidate.at);
    spot.shape = probe_.pack(candidate);
    return spot;
  }

  bool sift(const BucketGrid& grid, const CrowdingTest& test, const Spot& spot, CloseCalls& calls) const {
    return sifter_.sift(tiling_.shape(), grid, test.rounded, spot, calls);
  }

  void thin(const BucketGrid& grid, const CrowdingTest& test, std::span<const Spot> spots,
            const std::uint32_t* first_buckets, Thinned& kept) const {
    sifter_.thin(tiling_.shape(), grid, test.rounded, spots, first_buckets, kept);
  }

  bool near_spilled(std::uint32_t tile, const Spot& spot) const {
    return tiles_[tile].flagged && (tiles_[tile].grid.window_state(tiling_.shape(), spot) & BucketGrid::kFlag) != 0;
  }

  /// Finishes the test of a usual candidate that sifting let through.
  bool crowds_after_sift(std::uint32_t tile, const Spot& spot, const rules::Candidate& candidate,
                         const CrowdingTest& test, const CloseCalls& calls) const {
    return (calls.count > 0 && any_close_call_crowds(tiles_[tile], candidate, test, calls)) ||
           (near_spilled(tile, spot) && spilled_.crowds(rules::body_of(layer_->footprints, candidate), test.exact));
  }

  /// For any candidate. One outside the tiles, which cannot be placed, counts as crowded.
  bool crowds(const rules::Candidate& candidate, const CrowdingTest& test) const;

  /// Says that about so many more candidates will come, outside any pass, so that it can prepare for them.
  void expect(double draws);

  /// Before `for_each_uncrowded`. Where shapes matter, a map of clearances turns more away, and sooner.
  bool is_worth_thinning() const {
    return layer_->crowding.applies() && (!clearance_ || probe_.kind() == ProbeKind::kAlike);
  }

  /// Calls `visit(candidate)` for each that `crowds` would let through, in order. It overwrites the candidates.
  template <typename Visit>
  void for_each_uncrowded(std::span<rules::Candidate> candidates, const CrowdingTest& test, Visit visit) const {
    if (clearance_) candidates = clearance_->thin(candidates, test.exact);
    constexpr std::size_t kAhead = 8;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (tiles_.size() > 4 && i + kAhead < candidates.size()) prefetch(candidates[i + kAhead].at);
      if (!crowds(candidates[i], test)) visit(candidates[i]);
    }
  }

  /// For a usual object off the seams whose bucket has room. Threads may do this in different tiles at once.
  void add_inside(std::uint32_t tile, std::uint32_t bucket, Spot spot, std::uint32_t slot, std::uint32_t attempt) {
    marks_.set(slot, attempt);
    spot.source = slot;
    tiles_[tile].grid.add(bucket, spot);
  }

  /// All that a layer with no crowding needs. Threads may mark different slots at once.
  void mark(std::uint32_t slot, std::uint32_t attempt) { marks_.set(slot, attempt); }

  /// For any object. Threads may add at once, while none asks.
  void add(const rules::Candidate& candidate, std::uint32_t attempt);
  void add_all(std::span<const rules::Candidate> candidates, std::uint32_t attempt);

  /// Calls `visit(tile)` for each tile where a usual object could crowd this one.
  template <typename Visit>
  void for_each_tile_near(const rules::Candidate& candidate, Visit visit) const {
    tiling_.any_tile(candidate.at, reach_of(candidate), [&](std::uint32_t tile) {
      visit(tile);
      return false;
    });
  }

  /// Calls `visit(bucket)` for enough of the tile's buckets that every such usual object's window holds one.
  template <typename Visit>
  void for_each_bucket_under(std::uint32_t tile, const rules::Candidate& candidate, Visit visit) const {
    const float excess = std::max(rules::personal_radius(*layer_, candidate) - layer_->hash.usual_radius, 0.0F);
    tiling_.shape().any_bucket(tiling_.spot_in(tile, candidate.at), excess * 1.0001F * tiling_.steps_per_unit(),
                               [&](std::uint32_t bucket) {
                                 visit(bucket);
                                 return false;
                               });
  }

 private:
  struct alignas(64) Tile {
    BucketGrid grid;
    bool flagged = false;
    std::mutex adding;
  };

  rules::Body body_in(std::uint32_t slot) const {
    return rules::body_of(layer_->footprints, rules::draw(layer_->slots, slot, marks_.attempt_of(slot)));
  }

  float reach_of(const rules::Candidate& candidate) const {
    return rules::personal_radius(*layer_, candidate) + layer_->hash.usual_radius;
  }

  void prefetch(rules::Position at) const {
    const std::uint32_t tile = tiling_.tile_at(at);
    if (tile == Tiling::kNoTile) return;
    const GridShape& shape = tiling_.shape();
    const BucketGrid& grid = tiles_[tile].grid;
    const std::uint32_t start = shape.window_start(tiling_.spot_in(tile, at));
    prefetch_window(shape, shape.window, grid.positions, start);
    if (grid.shapes != nullptr) prefetch_window(shape, shape.window, grid.shapes, start);
  }

  bool any_close_call_crowds(const Tile& tile, const rules::Candidate& candidate, const CrowdingTest& test,
                             const CloseCalls& calls) const;
  bool usual_objects_crowd_large(const rules::Candidate& candidate, const rules::Crowding& crowding, float reach) const;

  const rules::Layer* layer_;
  Tiling tiling_;
  Probe probe_;
  Sifter sifter_;
  bool has_large_;
  GridStorage storage_;
  std::vector<Tile> tiles_;
  AttemptMarks marks_;
  std::mutex spilling_;  // For the next two.
  BodyHash spilled_;
  std::unique_ptr<ClearanceMap> clearance_;
};

}  // namespace strew::cpu
