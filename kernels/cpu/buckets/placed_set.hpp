// The placed set of the bucket engine, and the broad and narrow phases against it.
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

/// The pair constraint of one attempt, for the narrow phase and for the broad phase.
struct PairTest {
  rules::PairConstraint exact;
  BroadPhaseLimits rounded;
};

/// A candidate as the narrow phase has it, not quantized.
struct ExactCandidate {
  rules::DrawnCandidate drawn;
  rules::Body body;       // Not sunk: sinking is slow and seldom matters.
  rules::Position where;  // The position in the atlas.

  std::uint64_t order() const { return rules::order_of(drawn.candidate); }
};

/// What a layer has placed so far. Only a slot and its draw are kept exactly: making the rest again for a close call
/// costs less than storing it. *Usual* objects live in the tiles' grids. *Large* objects, and any that find their
/// bucket full, spill into a spatial hash and flag the buckets where they matter.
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

  /// True if some footprints are larger than the cell classes allow for.
  bool outgrows_cell_classes() const { return outgrows_cell_classes_; }

  bool has_large() const { return has_large_; }
  bool is_large(ObjectSize size) const {
    const rules::Traits traits = size.traits;
    const float outer = layer_->footprints.list[traits.footprint].outer_at(layer_->extremes.usual_lean);
    return has_large_ &&
           layer_->pair_constraint.personal_radius(outer * traits.scale, size.spacing) > layer_->hash.usual_radius;
  }

  /// `note_draw` and `note_height` record an open slot's draw in the strict round at hand.
  void note_draw(std::uint32_t slot, std::uint32_t draw) { marks_.note_redraw(slot, draw); }
  void note_height(std::uint32_t slot, float height) { heights_[slot] = height; }

  /// Rough heights by slot, in a `stacked` layer.
  const float* heights() const { return heights_.data(); }
  float height_of(const QuantizedCandidate& quantized) const {
    return layer_->pair_constraint.stacked ? heights_[quantized.index()] : 0;
  }

  /// The candidate of the slot's latest draw, which was for this attempt.
  rules::DrawnCandidate candidate_of(std::uint32_t slot, std::uint32_t attempt) const;
  ExactCandidate exact_of(const rules::DrawnCandidate& drawn) const;
  QuantizedCandidate quantize_in(std::uint32_t tile, const ExactCandidate& exact) const;

  /// The cell class of a candidate that `QuantizedBatch` has let through, less the tests that the batch has made.
  rules::CellClass cell_class_for_located(const rules::DrawnCandidate& drawn) const;

  /// The body as the reference loop has it: sunk, where depth matters.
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

  /// The narrow phase, for a usual candidate that the broad phase let through with these close calls.
  bool conflicts_in_narrow_phase(std::uint32_t tile, const QuantizedCandidate& quantized, const ExactCandidate& exact,
                                 const PairTest& test, CloseCalls& calls) const;

  /// True if any candidate, usual or large, conflicts with something placed. A candidate outside the tiles cannot be
  /// placed, and counts as conflicting.
  bool conflicts(const ExactCandidate& exact, const PairTest& test) const;

  /// Announces that about so many more draws will be tested outside any pass. The set may then paint a clearance map.
  void expect(double draws);

  /// Whether to run the broad phase's filter before `for_each_clear`. Where shapes matter, a clearance map rejects
  /// more, and sooner.
  bool is_worth_filtering() const { return !clearance_ || quantizer_.kind() == QuantizerKind::kAlike; }

  /// Calls `visit(drawn)`, in order, for each candidate that conflicts with nothing placed. Overwrites `candidates`.
  template <typename Visit>
  void for_each_clear(std::span<rules::DrawnCandidate> candidates, const PairTest& test, Visit visit) const {
    if (clearance_) candidates = clearance_->filter(candidates, test.exact);
    for (const rules::DrawnCandidate& drawn : candidates) {
      if (!test.exact.applies() || !conflicts(exact_of(drawn), test)) visit(drawn);
    }
  }

  /// Places a usual object that is off the seams and whose bucket has room. Threads may do this in different tiles at
  /// once.
  void add_inside(std::uint32_t tile, std::uint32_t bucket, const QuantizedCandidate& quantized,
                  std::uint32_t attempt) {
    assert(!tiling_.on_seam(quantized) && bucket == tiling_.shape().bucket_at(quantized.x, quantized.y));
    marks_.set(quantized.index(), attempt);
    tiles_[tile].grid.add(bucket, quantized, height_of(quantized));
  }

  /// Records a slot as placed, which is all that a layer with no pair constraint needs. Threads may mark different
  /// slots at once.
  void mark(std::uint32_t slot, std::uint32_t draw) {
    marks_.note_redraw(slot, draw);
    marks_.set(slot, rules::attempt_of(draw));
  }

  /// Places candidates of any size, anywhere, on all threads.
  void add_all(std::span<const rules::DrawnCandidate> candidates);

  /// Calls `visit(tile)` for each tile where a usual object could conflict with the candidate.
  template <typename Visit>
  void for_each_tile_near(const ExactCandidate& exact, Visit visit) const {
    tiling_.any_tile(exact.where, reach_of(exact), [&](std::uint32_t tile) {
      visit(tile);
      return false;
    });
  }

  /// Calls `visit(bucket)` for enough of the tile's buckets that one is in the window of every usual object that could
  /// conflict with the candidate.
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
    return has_large_ &&
           (is_large(ObjectSize::of(exact.drawn.candidate)) || length(exact.body.lean) > layer_->extremes.usual_lean);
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
  bool remembers_;      // Whether `recent_` is used: a body is slow to make, and a tile asks for the same ones often.
  // A direct-mapped cache of placed bodies. Each has its slot for a serial number.
  mutable PerThread<std::array<rules::Body, 1U << kRecentBits>> recent_;
  GridStorage storage_;
  std::vector<Tile> tiles_;
  AttemptMarks marks_;
  PageBuffer<float> heights_;
  std::mutex spilling_;  // Guards `spilled_` and `clearance_`.
  BodyHash spilled_;
  std::unique_ptr<ClearanceMap> clearance_;
};

}  // namespace strew::cpu
