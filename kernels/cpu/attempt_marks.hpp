#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/page_buffer.hpp"

namespace strew::cpu {

/// Which attempt placed each slot, if any. Cell slots are many and their budgets small, so a byte each often does.
class AttemptMarks {
 public:
  AttemptMarks(std::uint32_t slots, std::uint32_t budget)
      : is_narrow_(budget <= 255), narrow_(is_narrow_ ? slots : 0), wide_(is_narrow_ ? 0 : slots) {}

  bool has(std::uint32_t slot) const { return mark_of(slot) != 0; }
  std::uint32_t attempt_of(std::uint32_t slot) const { return mark_of(slot) - 1; }

  /// Threads may set different slots at once.
  void set(std::uint32_t slot, std::uint32_t attempt) {
    if (is_narrow_) {
      narrow_[slot] = static_cast<std::uint8_t>(attempt + 1);
    } else {
      wide_[slot] = attempt + 1;
    }
  }

  /// The attempt plus one, or 0.
  std::uint32_t mark_of(std::uint32_t slot) const { return is_narrow_ ? narrow_[slot] : wide_[slot]; }

  void copy(std::span<const std::uint16_t> marks, std::uint32_t first_slot) {
    is_narrow_ ? void(std::ranges::copy(marks, &narrow_[first_slot]))
               : void(std::ranges::copy(marks, &wide_[first_slot]));
  }

 private:
  bool is_narrow_;
  PageBuffer<std::uint8_t> narrow_;
  PageBuffer<std::uint32_t> wide_;
};

}  // namespace strew::cpu
