#pragma once

#include <span>

#include "kernels/cpu/random_batch.hpp"
#include "kernels/rules/slots.hpp"

namespace strew::cpu {

/// Draws for up to `kSize` slots at a time: the shared rules, fed with random words made on vectors.
class SlotBatch {
 public:
  static constexpr std::size_t kSize = RandomBatch::kSize;

  explicit SlotBatch(const rules::Slots& slots) : slots_(&slots) {}

  /// `indices` ascend.
  void select(std::span<const std::uint32_t> indices) {
    size_ = indices.size();
    if (slots_->request == rules::Request::kCount) {
      for (std::size_t i = 0; i < size_; ++i) selected_[i] = rules::count_slot(*slots_, indices[i]);
    } else if (size_ > 0) {
      const rules::CellBlock* block = &slots_->blocks[rules::block_of(*slots_, indices[0])];
      for (std::size_t i = 0; i < size_; ++i) {
        while (indices[i] >= block->end_slot) ++block;
        selected_[i] = rules::slot_in(*slots_, *block, indices[i]);
      }
    }
  }

  /// Needed once after `select`, and before `draw`, for `candidate`.
  void draw_traits() {
    if (rules::traits_need_words(*slots_)) {
      run(rules::Stream::kTraits, [](std::size_t) { return 0U; });
    } else if (slots_->shares.size == 1) {
      traits_.fill(rules::traits_from(*slots_, 0, {}));
      return;
    }
    for (std::size_t i = 0; i < size_; ++i) traits_[i] = rules::traits_from(*slots_, selected_[i].index, words_[i]);
  }

  /// `attempt_of(i)` names the attempt to draw for the i-th slot selected.
  template <typename AttemptOf>
  void draw_each(AttemptOf attempt_of) {
    run(rules::Stream::kPose, attempt_of);
  }

  void draw(std::uint32_t attempt) {
    draw_each([attempt](std::size_t) { return attempt; });
  }

  std::size_t size() const { return size_; }
  const rules::Slot& slot(std::size_t i) const { return selected_[i]; }
  rules::Traits traits(std::size_t i) const { return traits_[i]; }
  rules::Angle yaw(std::size_t i) const { return rules::yaw_from(*slots_, words_[i]); }
  rules::Position position(std::size_t i) const { return rules::position_from(*slots_, selected_[i], words_[i]); }
  rules::Candidate candidate(std::size_t i) const {
    return rules::candidate_from(*slots_, selected_[i], traits_[i], words_[i]);
  }

 private:
  template <typename AttemptOf>
  void run(rules::Stream stream, AttemptOf attempt_of) {
    for (std::size_t i = 0; i < size_; ++i) words_.ask(i, selected_[i].id, attempt_of(i));
    words_.run(slots_->key, stream, size_);
  }

  RandomBatch words_;
  const rules::Slots* slots_;
  std::size_t size_ = 0;
  std::array<rules::Slot, kSize> selected_;
  std::array<rules::Traits, kSize> traits_;
};

/// Calls `visit(batch)` for successive parts of `indices`, selected and with their traits drawn.
template <typename Visit>
void for_each_batch(const rules::Slots& slots, std::span<const std::uint32_t> indices, Visit visit) {
  SlotBatch batch(slots);
  for (std::size_t first = 0; first < indices.size(); first += SlotBatch::kSize) {
    batch.select(indices.subspan(first, rules::smaller(SlotBatch::kSize, indices.size() - first)));
    batch.draw_traits();
    visit(batch);
  }
}

}  // namespace strew::cpu
