// Attempt marks, the only exact record that the CPU engines keep of what they have placed.
#pragma once

#include <cstdint>
#include <variant>

#include "kernels/core/page_buffer.hpp"
#include "kernels/rules/pose.hpp"

namespace strew::cpu {

/// For each slot, the attempt that placed it plus one, or 0: in as few bytes as the budget allows.
class AttemptMarks {
 public:
  AttemptMarks(std::uint32_t slots, std::uint32_t budget, bool has_redraws = false)
      : redraws_(has_redraws ? slots : 0) {
    if (budget <= 0xFF) {
      marks_ = PageBuffer<std::uint8_t>(slots);
    } else if (budget <= 0xFFFF) {
      marks_ = PageBuffer<std::uint16_t>(slots);
    } else {
      marks_ = PageBuffer<std::uint32_t>(slots);
    }
  }

  /// Calls `use(marks)` with a typed pointer to the array, so that a loop over the marks does not branch on their
  /// width.
  template <typename Use>
  auto with_array(Use use) const {
    return std::visit([&](const auto& marks) { return use(marks.data()); }, marks_);
  }
  template <typename Use>
  auto with_array(Use use) {
    return std::visit([&](auto& marks) { return use(marks.data()); }, marks_);
  }

  std::uint32_t mark_of(std::uint32_t slot) const {
    return with_array([&](const auto* marks) { return std::uint32_t{marks[slot]}; });
  }
  bool has(std::uint32_t slot) const { return mark_of(slot) != 0; }
  std::uint32_t attempt_of(std::uint32_t slot) const {
    assert(has(slot));
    return mark_of(slot) - 1;
  }

  /// Threads may set different slots at once.
  void set(std::uint32_t slot, std::uint32_t attempt) {
    assert(!has(slot));
    with_array([&]<typename Mark>(Mark* marks) { marks[slot] = static_cast<Mark>(attempt + 1); });
    assert(mark_of(slot) == attempt + 1);
  }

  /// Keeps which redraw the slot's latest attempt ended with, so that the earlier redraws need not be made again.
  void note_redraw(std::uint32_t slot, std::uint32_t draw) {
    if (redraws_.size() > 0) redraws_[slot] = static_cast<std::uint16_t>(rules::redraw_of(draw));
  }
  void fetch(std::uint32_t slot) const {
    with_array([&](const auto* marks) { rules::fetch_soon(marks + slot); });
    if (redraws_.size() > 0) rules::fetch_soon(&redraws_[slot]);
  }
  std::uint32_t with_redraw(std::uint32_t slot, std::uint32_t attempt) const {
    return attempt + (redraws_.size() > 0 ? redraws_[slot] * rules::kNextRedraw : 0);
  }

 private:
  PageBuffer<std::uint16_t> redraws_;
  std::variant<PageBuffer<std::uint8_t>, PageBuffer<std::uint16_t>, PageBuffer<std::uint32_t>> marks_;
};

}  // namespace strew::cpu
