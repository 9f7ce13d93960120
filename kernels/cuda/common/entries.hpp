// The draws of a batch of rounds that nothing placed before it crowds.
#pragma once

#include "kernels/cuda/hash/kernels.hpp"

namespace strew::cuda {

struct BatchCounts {
  std::uint32_t entered = 0;
  std::uint32_t doubtful = 0;
  std::uint32_t put_off = 0;  // By the contest, which then has the list of the doubtful to itself.
  std::uint32_t open = 0;
  std::uint32_t placed = 0;  // By all batches so far; the others are cleared for each.
};

/// In place of the slot of a doubtful draw that a closer look has found crowded.
constexpr std::uint32_t kWithdrawn = ~0U;

/// What the quick tests say of a draw. The rules decide the doubtful in kernels of their own, so that their registers
/// cost the rest nothing.
enum class Prospect : std::uint8_t { kFails, kPasses, kDoubtful };

STREW_HOST_DEVICE Prospect prospect_of(const rules::Layer& layer, const rules::Candidate& candidate) {
  const rules::CellClass cell_class = rules::cell_class_for(layer, candidate);
  if (cell_class.sure_reason() != rules::Reason::kNone) return Prospect::kFails;
  return (cell_class.bits & rules::CellClass::kLookAtAll) == 0 ? Prospect::kPasses : Prospect::kDoubtful;
}

/// Both lists are in no order. The counts go on past the capacity.
struct EntriesView {
  Ticket* entered;
  Ticket* doubtful;
  std::uint32_t capacity;
  BatchCounts* counts;
};

class Entries {
 public:
  Entries(std::uint32_t capacity, const Stream& stream) : stream_(&stream) {
    reserve(capacity);
    stream.fill_bytes_async(counts_.data(), 1, 0);
  }

  /// Empties the lists.
  void reserve(std::uint32_t capacity) {
    tickets_ = {};
    tickets_ = DeviceBuffer<Ticket>(2 * std::size_t{capacity});
  }

  std::uint32_t capacity() const { return static_cast<std::uint32_t>(tickets_.size() / 2); }
  EntriesView view() const { return {tickets_.data(), tickets_.data() + capacity(), capacity(), counts_.data()}; }

  void clear_async() const {
    stream_->fill_bytes_async(reinterpret_cast<std::byte*>(counts_.data()), offsetof(BatchCounts, placed), 0);
  }

  BatchCounts counts() const {
    BatchCounts counts;
    stream_->download(std::span(&counts, 1), counts_.data());
    return counts;
  }

  /// Enters the doubtful draws that pass the screen. There are at most `most`.
  void check_static_async(const rules::Layer& device_layer, std::uint32_t* marks, std::uint32_t most) const;

 private:
  const Stream* stream_;
  DeviceBuffer<Ticket> tickets_;
  DeviceBuffer<BatchCounts> counts_{1};
};

}  // namespace strew::cuda
