#pragma once

#include <algorithm>
#include <span>

#include "kernels/cpu/random_batch.hpp"
#include "kernels/rules/slots.hpp"

namespace strew::cpu {

/// Draws for up to `kSize` slots at a time: the shared rules, fed with random words made on vectors.
class SlotBatch {
 public:
  static constexpr std::size_t kSize = RandomBatch::kSize;

  // NOLINTNEXTLINE(*-member-init): clearing the arrays would cost a small layer more than its draws.
  explicit SlotBatch(const rules::Slots& slots) : slots_(&slots) {}

  bool traits_are_alike() const { return slots_->shares.size == 1 && !rules::traits_need_words(*slots_); }

  /// `indices` ascend, and must last as long as they are selected.
  void select(std::span<const std::uint32_t> indices) {
    indices_ = indices;
    if (!slots_->in_cells() || indices.empty()) return;
    const rules::CellBlock* block = &slots_->blocks[rules::block_of(*slots_, indices[0])];
    for (std::size_t i = 0; i < size(); ++i) {
      while (indices[i] >= block->end_slot) ++block;
      const rules::Slot own = rules::slot_in(*slots_, *block, indices[i]);
      cell_ids_[i] = own.id;
      cell_xs_[i] = own.cell_origin.x;
      cell_ys_[i] = own.cell_origin.y;
    }
  }

  /// Needed once after `select`, and before `draw`, for `traits` and `candidate`.
  void draw_traits() {
    if (traits_are_alike()) {
      const rules::Traits all = rules::traits_from(*slots_, 0, {});
      std::fill_n(scales_.begin(), size(), all.scale);
      std::fill_n(footprints_.begin(), size(), all.footprint);
      return;
    }
    if (rules::traits_need_words(*slots_)) run(rules::Stream::kTraits, [](std::size_t) { return 0U; });
    for (std::size_t i = 0; i < size(); ++i) {
      const rules::Traits own = rules::traits_from(*slots_, indices_[i], words_[i]);
      scales_[i] = own.scale;
      footprints_[i] = own.footprint;
    }
  }

  /// `attempt_of(i)` names the attempt to draw for the i-th slot selected.
  template <typename AttemptOf>
  void draw_each(AttemptOf attempt_of) {
    run(rules::Stream::kPose, attempt_of);
  }

  void draw(std::uint32_t attempt) {
    draw_each([attempt](std::size_t) { return attempt; });
  }

  std::size_t size() const { return indices_.size(); }
  std::uint32_t index(std::size_t i) const { return indices_[i]; }
  const RandomBatch& words() const { return words_; }
  rules::Slot slot(std::size_t i) const {
    return slots_->in_cells() ? rules::Slot{cell_ids_[i], {cell_xs_[i], cell_ys_[i]}, indices_[i]}
                              : rules::count_slot(*slots_, indices_[i]);
  }
  rules::Traits traits(std::size_t i) const { return {scales_[i], footprints_[i]}; }
  rules::Angle yaw(std::size_t i) const { return rules::yaw_from(*slots_, words_[i]); }
  rules::Position position(std::size_t i) const { return rules::position_from(*slots_, slot(i), words_[i]); }
  rules::Candidate candidate(std::size_t i) const {
    return rules::candidate_from(*slots_, slot(i), traits(i), words_[i]);
  }

 private:
  template <typename AttemptOf>
  void run(rules::Stream stream, AttemptOf attempt_of) {
    const std::span<const std::uint32_t> indices = indices_;
    if (slots_->in_cells()) {
      for (std::size_t i = 0; i < indices.size(); ++i) words_.ask(i, cell_ids_[i], attempt_of(i));
    } else {
      for (std::size_t i = 0; i < indices.size(); ++i) words_.ask(i, indices[i], attempt_of(i));
    }
    words_.run(slots_->key, stream, indices.size());
  }

  RandomBatch words_;
  const rules::Slots* slots_;
  std::span<const std::uint32_t> indices_;
  std::array<std::uint64_t, kSize> cell_ids_;
  std::array<std::int64_t, kSize> cell_xs_;
  std::array<std::int64_t, kSize> cell_ys_;
  std::array<float, kSize> scales_;
  std::array<std::uint16_t, kSize> footprints_;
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
