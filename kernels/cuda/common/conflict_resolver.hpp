// The GPU's conflict resolver: the greedy maximal independent set of the conflict graph, in the reference loop's order
// (Blelloch, Fineman and Shun, 2012).
//
// Invariant: a candidate is accepted exactly if all its *blockers* are rejected. Its blockers are the earlier
// candidates that conflict with it or are of the same slot.
//
// It exists so that a fast path can decide a whole batch of rounds with no trip to the host. Each thread's work
// is bounded: where candidates crowd or depend on each other in long chains, the resolver *gives up*, and its caller
// tries again with fewer.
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
  float height = 0;
  CandidateId id;

  /// `round` counts from the batch's first.
  static STREW_HOST_DEVICE QuantizedCandidate of(const QuantizedObject& object, const rules::Candidate& candidate,
                                                 std::uint32_t draw, std::uint32_t round) {
    return {{object.at, (std::uint64_t{round} << 48) | rules::order_of(candidate)},
            object.shape,
            object.height,
            {candidate.slot, draw}};
  }

  STREW_HOST_DEVICE QuantizedObject object() const { return {head.at, shape, height}; }
};

/// Quantized candidates in no order. Their halves lie in two arrays, so that a warp reads and writes whole sectors.
struct QuantizedList {
  struct alignas(16) Tail {
    std::uint32_t shape = 0;
    float height = 0;
    CandidateId id;
  };

  /// In place of the order of a candidate that an exact test has failed.
  static constexpr std::uint64_t kWithdrawn = ~std::uint64_t{0};

  QuantizedCandidate::Head* heads;
  Tail* tails;

  STREW_HOST_DEVICE QuantizedCandidate operator[](std::uint32_t i) const {
    const Tail tail = tails[i];
    return {heads[i], tail.shape, tail.height, tail.id};
  }

  STREW_HOST_DEVICE void store(std::uint32_t i, const QuantizedCandidate& candidate) const {
    heads[i] = candidate.head;
    tails[i] = {candidate.shape, candidate.height, candidate.id};
  }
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
  const std::uint32_t* count;
};

class ConflictResolver {
 public:
  /// The rounds that `QuantizedCandidate::Head::order` has room for.
  static constexpr std::uint32_t kMaxRounds = 1 << 16;

  struct Batch {
    std::uint32_t first_attempt = 0;
    std::uint32_t expected_candidates = 0;  // An estimate, which changes only speed.
    bool chain_siblings = false;            // Whether a slot may have several candidates that do not conflict.
    bool clumped = false;                   // Whether the candidates may fill little of the quantizer's bounds.
  };

  ConflictResolver(const LayerHandles& handles, const Quantizer& quantizer, std::uint32_t capacity);

  std::uint32_t capacity() const { return static_cast<std::uint32_t>(decisions_.size()); }

  /// Decides the passed candidates of a fill in which a cell holds one object at most, and so never gives up. Marks the
  /// slots of the accepted ones, and counts them as placed.
  ResultsView run_async(const CandidateListsView& lists, const Batch& batch);

  /// Decides the first `counts->passed` candidates of the list, and counts the accepted ones as placed. The results
  /// mean nothing if it sets `counts->gave_up`. It overwrites the list, and `scratch`, which has a word for each.
  ResultsView run_async(const QuantizedList& list, std::uint32_t* scratch, BatchCounts* counts, const Batch& batch);

 private:
  struct Memory;

  template <typename Source>
  ResultsView run(const Source& source, const Quantizer& quantizer, const Memory& memory, const Batch& batch);

  LayerHandles handles_;
  Quantizer quantizer_;
  DeviceBuffer<std::uint32_t> starts_;
  DeviceBuffer<QuantizedCandidate> candidates_;
  DeviceBuffer<uint4> blockers_;
  DeviceBuffer<Decision> decisions_;
  DeviceBuffer<std::uint32_t> chains_;  // A head for each slot, and then a link for each candidate.
  Primitives primitives_;
};

}  // namespace strew::cuda
