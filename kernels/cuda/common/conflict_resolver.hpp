// The GPU's conflict resolver: the greedy maximal independent set of the conflict graph, in the reference loop's order
// (Blelloch, Fineman and Shun, 2012).
//
// Invariant: a candidate is accepted exactly if all its *blockers* are rejected. Its blockers are the earlier
// candidates that conflict with it or are of the same slot.
//
// It exists so that a fast path can decide a whole batch of rounds with no trip to the host.
#pragma once

#include "kernels/cuda/common/candidate_lists.hpp"
#include "kernels/cuda/common/fast_path.hpp"
#include "kernels/cuda/common/primitives.hpp"
#include "kernels/cuda/common/quantizer.hpp"

namespace strew::cuda {

/// A candidate as the broad phase has it, in one 32-byte sector of memory. Most neighbours need only its head.
struct alignas(32) QuantizedCandidate {
  struct alignas(16) Head {
    Steps at;
    std::uint64_t order = 0;  // From the top: the round in the batch, the priority and the slot.
  };

  Head head;
  std::uint32_t shape = 0;
  std::uint32_t sibling = 0;  // The next in a chain of the same slot's candidates.
  CandidateId id;
};

enum class Decision : std::uint8_t {
  kAccepted,
  kRejected,
  kUndecided,
  kUnclear,  // Undecided, and the candidate may have blockers that are not listed.
};

/// The batch's candidates, in no order, and the decision on each.
struct ResultsView {
  const QuantizedCandidate* candidates;
  const Decision* decisions;
};

class ConflictResolver {
 public:
  /// The rounds that `QuantizedCandidate::Head::order` has room for.
  static constexpr std::uint32_t kMaxRounds = 1 << 16;

  struct Batch {
    std::uint32_t first_attempt = 0;
    std::uint32_t expected_candidates = 0;  // An estimate, which changes only speed.
    bool chain_siblings = false;            // Whether a slot may have several candidates that do not conflict.
  };

  ConflictResolver(const LayerHandles& handles, const Quantizer& quantizer, std::uint32_t capacity);

  std::uint32_t capacity() const { return static_cast<std::uint32_t>(decisions_.size()); }

  /// Decides the passed candidates. Marks the slots of the accepted ones, and counts them as placed.
  ResultsView run_async(const CandidateListsView& lists, const Batch& batch);

 private:
  LayerHandles handles_;
  Quantizer quantizer_;
  DeviceBuffer<std::uint32_t> starts_;
  DeviceBuffer<QuantizedCandidate> candidates_;
  DeviceBuffer<uint4> blockers_;
  DeviceBuffer<Decision> decisions_;
  DeviceBuffer<std::uint32_t> chains_;  // By slot.
  Primitives primitives_;
};

}  // namespace strew::cuda
