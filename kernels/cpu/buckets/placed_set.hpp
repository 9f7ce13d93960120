#pragma once

#include <mutex>

#include "kernels/backend/body_hash.hpp"
#include "kernels/cpu/buckets/clearance_map.hpp"
#include "kernels/cpu/buckets/grid_storage.hpp"
#include "kernels/cpu/buckets/quantizer.hpp"
#include "kernels/cpu/buckets/tiling.hpp"
#include "kernels/cpu/common/attempt_marks.hpp"
#include "kernels/cpu/common/per_thread.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::cpu {

/// The crowding of one attempt, in both exact and rounded form.
struct PairTest {
  rules::PairConstraint exact;
  BroadPhaseLimits rounded;
};

/// A dart as the narrow phase has it.
struct ExactCandidate {
  rules::DrawnCandidate drawn;
  rules::Body body;       // Not sunk, which is slow and seldom matters.
  rules::Position where;  // In the atlas.

  std::uint64_t order() const { return rules::order_of(drawn.candidate); }
};

/// What a layer has placed so far. A slot and its draw are all that is kept exactly: making the rest again for a close
/// call costs less than storing it. Usual objects live in the tiles' grids. Large ones, and any that find their bucket
/// full, spill into a spatial hash and flag the buckets where they matter.
class PlacedSet {
 public:
  PlacedSet(const rules::Layer& layer, Atlas atlas, Tiling tiling);

  const rules::Layer& layer() const { return *layer_; }
  const Atlas& atlas() const { return atlas_; }
  const Tiling& tiling() const { return tiling_; }
  const Quantizer& quantizer() const { return quantizer_; }
  const BucketGrid& grid(std::uint32_t tile) const { return tiles_[tile].grid; }

  const AttemptMarks& marks() const { return marks_; }
  AttemptMarks take_marks() { return std::move(marks_); }

  PairTest test_for(const rules::PairConstraint& pair_constraint) const {
    return {pair_constraint, quantizer_.limits(pair_constraint)};
  }

  /// True if some footprints are larger than the hints allow for.
  bool outgrows_cell_classes() const { return outgrows_cell_classes_; }

  bool has_large() const { return has_large_; }
  bool is_large(rules::Traits traits) const {
    const float outer = layer_->footprints.list[traits.footprint].outer_at(layer_->extremes.usual_lean);
    return has_large_ && layer_->pair_constraint.personal_radius(outer * traits.scale) > layer_->hash.usual_radius;
  }

  /// These two are of the draw that an open slot makes in the strict round at hand.
  void note_draw(std::uint32_t slot, std::uint32_t draw) { marks_.note_redraw(slot, draw); }
  void note_height(std::uint32_t slot, float height) { heights_[slot] = height; }

  /// By slot, in a `stacked` layer.
  const float* heights() const { return heights_.data(); }
  float height_of(const QuantizedCandidate& quantized) const {
    return layer_->pair_constraint.stacked ? heights_[quantized.index()] : 0;
  }

  /// Of the slot's latest draw, which was for this attempt.
  rules::DrawnCandidate candidate_of(std::uint32_t slot, std::uint32_t attempt) const;
  ExactCandidate exact_of(const rules::DrawnCandidate& drawn) const;
  QuantizedCandidate quantize_in(std::uint32_t tile, const ExactCandidate& exact) const;

  /// For a dart that `QuantizedBatch` has let through, less the looks that that has taken.
  rules::CellClass cell_class_for_located(const rules::DrawnCandidate& drawn) const;

  /// As the shared rule has it.
  rules::Body sunk_body(const ExactCandidate& exact) const {
    return depth_matters_ ? rules::body_of(*layer_, exact.drawn) : exact.body;
  }

  bool test_one(const BucketGrid& grid, const PairTest& test, const QuantizedCandidate& quantized, float height,
                CloseCalls& calls) const {
    return broad_phase_.test_one(tiling_.shape(), grid, test.rounded, quantized, height, calls);
  }

  void filter(const BucketGrid& grid, const PairTest& test, std::span<const QuantizedCandidate> candidates,
              const std::uint32_t* first_buckets, const float* heights, Survivors& kept) const {
    broad_phase_.filter(tiling_.shape(), grid, test.rounded, candidates, first_buckets, heights, kept);
  }

  bool near_spilled(std::uint32_t tile, const QuantizedCandidate& quantized) const {
    return tiles_[tile].flagged &&
           (tiles_[tile].grid.window_state(tiling_.shape(), quantized) & BucketGrid::kFlag) != 0;
  }

  /// Finishes the test of a usual object that sifting let through.
  bool conflicts_in_narrow_phase(std::uint32_t tile, const QuantizedCandidate& quantized, const ExactCandidate& exact,
                                 const PairTest& test, CloseCalls& calls) const;

  /// For any object. One outside the tiles, which cannot be placed, counts as crowded.
  bool conflicts(const ExactCandidate& exact, const PairTest& test) const;

  /// Says that about so many more darts will come, outside any pass, so that it can prepare for them.
  void expect(double draws);

  /// Before `for_each_clear`. Where shapes matter, a map of clearances turns more away, and sooner.
  bool is_worth_filtering() const { return !clearance_ || quantizer_.kind() == QuantizerKind::kAlike; }

  /// Calls `visit(drawn)` for each that `conflicts` would let through, in order. It overwrites the darts.
  template <typename Visit>
  void for_each_clear(std::span<rules::DrawnCandidate> candidates, const PairTest& test, Visit visit) const {
    if (clearance_) candidates = clearance_->filter(candidates, test.exact);
    for (const rules::DrawnCandidate& drawn : candidates) {
      if (!test.exact.applies() || !conflicts(exact_of(drawn), test)) visit(drawn);
    }
  }

  /// For a usual object off the seams whose bucket has room. Threads may do this in different tiles at once.
  void add_inside(std::uint32_t tile, std::uint32_t bucket, const QuantizedCandidate& quantized,
                  std::uint32_t attempt) {
    marks_.set(quantized.index(), attempt);
    tiles_[tile].grid.add(bucket, quantized, height_of(quantized));
  }

  /// All that a layer with no crowding needs. Threads may mark different slots at once.
  void mark(std::uint32_t slot, std::uint32_t draw) {
    marks_.note_redraw(slot, draw);
    marks_.set(slot, rules::attempt_of(draw));
  }

  /// For any objects, on all threads.
  void add_all(std::span<const rules::DrawnCandidate> candidates);

  /// Calls `visit(tile)` for each tile where a usual object could crowd this one.
  template <typename Visit>
  void for_each_tile_near(const ExactCandidate& exact, Visit visit) const {
    tiling_.any_tile(exact.where, reach_of(exact), [&](std::uint32_t tile) {
      visit(tile);
      return false;
    });
  }

  /// Calls `visit(bucket)` for enough of the tile's buckets that every such usual object's window holds one.
  template <typename Visit>
  void for_each_bucket_under(std::uint32_t tile, const ExactCandidate& exact, Visit visit) const {
    const float excess = std::max(rules::personal_radius(*layer_, exact.body) - layer_->hash.usual_radius, 0.0F);
    tiling_.shape().any_bucket(tiling_.quantize_in(tile, exact.where), excess * 1.0001F * tiling_.steps_per_unit(),
                               [&](std::uint32_t bucket) {
                                 visit(bucket);
                                 return false;
                               });
  }

 private:
  static constexpr int kRecentBits = 12;

  struct alignas(64) Tile {
    BucketGrid grid;
    bool flagged = false;
    std::mutex adding;
  };

  bool is_large(const ExactCandidate& exact) const {
    return has_large_ && (is_large(rules::Traits{exact.drawn.candidate.scale, exact.drawn.candidate.footprint}) ||
                          length(exact.body.lean) > layer_->extremes.usual_lean);
  }

  float reach_of(const ExactCandidate& exact) const {
    return rules::personal_radius(*layer_, exact.body) + layer_->hash.usual_radius;
  }

  float height_of(const ExactCandidate& exact) const;
  void add(const ExactCandidate& exact);
  rules::Body body_in(std::uint32_t slot) const;
  bool conflicts_with(std::uint32_t slot, const ExactCandidate& exact,
                      const rules::PairConstraint& pair_constraint) const;
  bool large_conflicts_with_usual(const ExactCandidate& exact, const rules::PairConstraint& pair_constraint,
                                  float reach) const;

  const rules::Layer* layer_;
  Atlas atlas_;
  Tiling tiling_;
  Quantizer quantizer_;
  BroadPhase broad_phase_;
  bool has_large_;
  bool outgrows_cell_classes_;
  bool depth_matters_;  // How deep two objects are sunk can tell whether they are on the same level.
  bool remembers_;      // A body is slow to make, and one tile's are asked for again and again.
  mutable PerThread<std::array<rules::Body, 1U << kRecentBits>> recent_;  // Each has its slot for a serial number.
  GridStorage storage_;
  std::vector<Tile> tiles_;
  AttemptMarks marks_;
  PageBuffer<float> heights_;
  std::mutex spilling_;  // For the next two.
  BodyHash spilled_;
  std::unique_ptr<ClearanceMap> clearance_;
};

}  // namespace strew::cpu
