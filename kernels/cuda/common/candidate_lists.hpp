// The lists of a batch's candidates that conflict with nothing placed before the batch. A *batch* is one or more rounds
// that a fast path runs at once.
#pragma once

#include "kernels/cuda/common/candidate_id.hpp"
#include "kernels/cuda/common/fast_path.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::cuda {

struct BatchCounts {
  std::uint32_t passed = 0;
  std::uint32_t doubtful = 0;
  std::uint32_t deferred = 0;  // Deferred by the conflict resolver, which reuses the doubtful list for them.
  std::uint32_t open = 0;
  std::uint32_t unaimed = 0;    // Draws that wait for a search for their floor.
  std::uint32_t withdrawn = 0;  // Listed as passed, and then failed by an exact test.
  std::uint32_t gave_up = 0;    // Not 0 if the conflict resolver found the batch too much work.
  std::uint32_t placed = 0;     // By all batches so far. The other counts are cleared for each batch.
};

/// In place of the slot of a doubtful candidate that the narrow phase has found to conflict.
constexpr std::uint32_t kWithdrawn = ~0U;

/// What the cell classes and the broad phase say of a candidate. The exact tests decide the doubtful ones in kernels of
/// their own, so that their registers cost the rest nothing.
enum class QuickVerdict : std::uint8_t { kFails, kPasses, kDoubtful };

STREW_HOST_DEVICE QuickVerdict quick_verdict(const rules::Layer& layer, const rules::Candidate& candidate) {
  const rules::CellClass cell_class = rules::cell_class_for(layer, candidate);
  if (cell_class.sure_reason() != rules::Reason::kNone) return QuickVerdict::kFails;
  return (cell_class.bits & rules::CellClass::kTestAll) == 0 ? QuickVerdict::kPasses : QuickVerdict::kDoubtful;
}

/// Both lists are in no order. The counts go on past the capacity, so the host can see an overflow.
struct CandidateListsView {
  CandidateId* passed;
  CandidateId* doubtful;
  std::uint32_t capacity;
  BatchCounts* counts;
};

class CandidateLists {
 public:
  CandidateLists(std::uint32_t capacity, const Stream& stream) : stream_(&stream) {
    reserve(capacity);
    stream.fill_bytes_async(counts_.data(), 1, 0);
  }

  /// Makes room for `capacity` candidates in each list, and loses what the lists held.
  void reserve(std::uint32_t capacity) {
    ids_ = {};
    ids_ = DeviceBuffer<CandidateId>(2 * std::size_t{capacity});
  }

  std::uint32_t capacity() const { return static_cast<std::uint32_t>(ids_.size() / 2); }
  CandidateListsView view() const { return {ids_.data(), ids_.data() + capacity(), capacity(), counts_.data()}; }

  void clear_async() const {
    stream_->fill_bytes_async(reinterpret_cast<std::byte*>(counts_.data()), offsetof(BatchCounts, placed), 0);
  }

  BatchCounts counts() const {
    obey_cancel_gate();
    BatchCounts counts;
    stream_->download(std::span(&counts, 1), counts_.data());
    return counts;
  }

  /// Appends the doubtful candidates that pass the static constraints to the passed list. At most `max_count` are
  /// doubtful. It waits only if that is too many for one launch.
  void check_static_async(const rules::Layer& device_layer, std::uint32_t* marks, std::uint32_t max_count) const;

 private:
  const Stream* stream_;
  DeviceBuffer<CandidateId> ids_;
  DeviceBuffer<BatchCounts> counts_{1};
};

}  // namespace strew::cuda
