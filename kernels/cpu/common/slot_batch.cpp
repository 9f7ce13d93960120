#include "kernels/cpu/common/slot_batch.hpp"

#include "kernels/cpu/common/vector_rules.hpp"

namespace strew::cpu {

void SlotBatch::select(std::span<const std::uint32_t> indices) {
  assert(indices.size() <= kSize && std::ranges::is_sorted(indices));
  indices_ = indices;
  if (indices.empty() || is_counted()) return;
  if (slots_->in_cells()) {
    select_cells();
  } else if (slots_->request == rules::Request::kSites) {
    for (std::size_t i = 0; i < size(); ++i) {
      ids_[i] = slots_->sites[indices[i]].id;
      anchors_[i] = slots_->sites[indices[i]].anchor;
    }
  } else {
    for (std::size_t i = 0; i < size(); ++i) {
      anchors_[i] = slots_->anchor_of[indices[i]];
      ids_[i] = rules::child_id(*slots_, anchors_[i], indices[i]);
    }
  }
}

void SlotBatch::select_cells() {
  const rules::Slots slots = *slots_;  // A copy, so that the compiler knows that the stores below do not change it.
  for (std::size_t i = 0; i < size();) {
    const rules::CellBlock block = slots.blocks[rules::block_of(slots, indices_[i])];
    if (slots.is_ranked()) {
      const std::size_t first = i;
      while (i < size() && indices_[i] < block.end_slot) ++i;
      rank_on_vectors(slots, block, indices_.subspan(first, i - first),
                      {&ids_[first], &cell_xs_[first], &cell_ys_[first], &ranks_[first]});
    }
    for (; i < size() && indices_[i] < block.end_slot; ++i) {
      ranks_[i] = 0;
      const rules::Slot own = rules::slot_in(slots, block, indices_[i]);
      ids_[i] = own.id;
      cell_xs_[i] = own.cell_origin.x;
      cell_ys_[i] = own.cell_origin.y;
    }
  }
}

void SlotBatch::draw_traits() {
  if (traits_are_alike()) {
    const rules::Traits all = rules::traits_from(*slots_, {});
    std::fill_n(scales_.begin(), size(), all.scale);
    std::fill_n(footprints_.begin(), size(), all.footprint);
    return;
  }
  if (rules::traits_need_words(*slots_)) {
    std::fill_n(numbers_.begin(), size(), 0);
    run(rules::Stream::kTraits);
  }
  if (rules::deals_tickets(*slots_)) words_.permute(slots_->tickets, indices_);
  const rules::Slots slots = *slots_;
  for (std::size_t i = 0; i < size(); ++i) {
    const rules::Traits own = rules::as_listed(slots, indices_[i], rules::traits_from(slots, words_[i]));
    scales_[i] = own.scale;
    footprints_[i] = own.footprint;
  }
}

[[gnu::flatten]] void SlotBatch::make_candidates(std::span<rules::DrawnCandidate> candidates) const {
  assert(candidates.size() >= size());
  for (std::size_t i = 0; i < size(); ++i) candidates[i] = drawn(i);
}

void SlotBatch::run(rules::Stream stream) {
  const std::span<const std::uint32_t> indices = indices_;
  if (is_counted()) {
    for (std::size_t i = 0; i < indices.size(); ++i) words_.ask(i, indices[i], numbers_[i]);
  } else {
    for (std::size_t i = 0; i < indices.size(); ++i) words_.ask(i, ids_[i], numbers_[i]);
  }
  words_.run(slots_->key, stream, indices.size());
}

}  // namespace strew::cpu
