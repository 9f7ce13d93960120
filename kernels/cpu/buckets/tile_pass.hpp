// The tile pass: one round in one tile, in the reference loop's order. Tiles run in parallel, so a candidate whose
// outcome may depend on another tile is *deferred*, and so is every later candidate that might conflict with it. The
// conflict resolver decides the deferred candidates afterwards.
#pragma once

#include "kernels/cpu/buckets/placed_set.hpp"

namespace strew::cpu {

/// A thread's scratch memory for passes.
class TilePass {
 public:
  explicit TilePass(PlacedSet& placed)
      : placed_(&placed),
        storage_(1, placed.tiling().shape(), placed.quantizer().kind(), placed.layer().pair_constraint.stacked),
        pending_(storage_.grid(0)) {}

  /// A counting sort by priority. Candidates of equal priority stay in order of slot.
  std::span<const QuantizedCandidate> by_priority(std::span<const QuantizedCandidate> candidates,
                                                  const std::uint8_t* priorities);

  /// `candidates` are the tile's usual candidates and `large` the large ones that reach it, both in order. Returns how
  /// many the pass placed.
  std::uint32_t run(std::uint32_t tile, std::span<const QuantizedCandidate> candidates,
                    std::span<const ExactCandidate> large, const PairTest& test, std::uint32_t attempt);

  /// The candidates deferred since this list was last cleared.
  std::vector<rules::DrawnCandidate>& deferred() { return deferred_; }

 private:
  /// In a pending bucket's state: the tile's own bucket has gained an object since the batch was filtered.
  static constexpr std::uint8_t kFresh = 0x40;
  static constexpr std::uint8_t kNotFresh = 0xFF - kFresh;

  std::uint64_t order_of(const QuantizedCandidate& quantized, std::uint32_t attempt) const;
  bool place_carefully(std::uint32_t tile, const QuantizedCandidate& quantized, bool has_close_calls,
                       const PairTest& test, std::uint32_t attempt);

  bool must_wait(const BucketGrid& grid, std::uint32_t bucket, const QuantizedCandidate& quantized) const {
    return placed_->tiling().on_seam(quantized) || grid.full(bucket) || all_shaded();
  }

  /// Once large candidates could have covered the tile several times over, it is cheaper to defer all that follow.
  bool all_shaded() const { return buckets_shaded_ > max_shaded_; }

  /// Flags the buckets under a large candidate, so that later candidates there are deferred.
  void shade(std::uint32_t tile, const ExactCandidate& large);
  bool near_pending(std::uint32_t state, const QuantizedCandidate& quantized, const PairTest& test);
  void flag_pending(std::uint32_t bucket);
  void defer(std::uint32_t bucket, const QuantizedCandidate& quantized, const rules::DrawnCandidate& drawn);
  void clear_pending();

  PlacedSet* placed_;
  GridStorage storage_;
  BucketGrid pending_;  // The candidates that this pass has deferred.
  std::vector<std::uint32_t> touched_;
  std::size_t buckets_shaded_ = 0;
  std::size_t max_shaded_ = 4 * placed_->tiling().shape().buckets();
  std::vector<rules::DrawnCandidate> deferred_;
  std::vector<QuantizedCandidate> sorted_;
  Survivors survivors_;
  std::array<std::uint32_t, Survivors::kBatch> fresh_{};
  CloseCalls calls_;
  CloseCalls pending_calls_;
};

}  // namespace strew::cpu
