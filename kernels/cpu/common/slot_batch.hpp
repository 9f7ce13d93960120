// Batched drawing of candidates.
#pragma once

#include <algorithm>
#include <span>

#include "kernels/cpu/common/random_batch.hpp"
#include "kernels/rules/pose.hpp"

namespace strew::cpu {

/// Draws for up to `kSize` slots at a time: the shared rules, fed with random words made on vectors.
class SlotBatch {
 public:
  static constexpr std::size_t kSize = RandomBatch::kSize;

  template <typename T>
  using Field = std::array<T, kSize>;

  // NOLINTNEXTLINE(*-member-init): clearing the arrays would cost a small layer more than its draws.
  explicit SlotBatch(const rules::Layer& layer) : layer_(&layer), slots_(&layer.slots) {}

  bool traits_are_alike() const {
    return slots_->shares.size == 1 && !rules::traits_need_words(*slots_) && slots_->sites.empty() &&
           !rules::varies(*layer_);
  }

  /// Selects the slots to draw for. `indices` are sorted, and must last as long as they are selected.
  void select(std::span<const std::uint32_t> indices);

  /// `traits` and `drawn` need this call, once after `select` and before `draw`.
  void draw_traits();

  /// `number_of(i)` names the draw for the i-th slot selected.
  template <typename NumberOf>
  void draw_each(NumberOf number_of) {
    for (std::size_t i = 0; i < size(); ++i) numbers_[i] = number_of(i);
    candidates_ = nullptr;
    run(rules::Stream::kPose);
  }

  void draw(std::uint32_t attempt) {
    draw_each([attempt](std::size_t) { return attempt; });
  }

  /// Replaces one slot's draw with its next redraw, whose words these are.
  void redraw(std::size_t i, rules::Words words) {
    numbers_[i] += rules::kNextRedraw;
    words_.set(i, words);
  }

  /// Until the next draw, `drawn` gives these and need not make them again.
  void take_candidates(const rules::Candidate* candidates) { candidates_ = candidates; }

  std::size_t size() const { return indices_.size(); }
  std::uint32_t index(std::size_t i) const { return indices_[i]; }
  std::uint64_t id(std::size_t i) const { return is_counted() ? indices_[i] : ids_[i]; }
  std::uint32_t anchor(std::size_t i) const { return anchors_[i]; }  // For a layer that has parents.
  std::uint32_t number(std::size_t i) const { return numbers_[i]; }
  const RandomBatch& words() const { return words_; }
  std::uint32_t rank(std::size_t i) const { return ranks_[i]; }  // For ranked cells.
  rules::Traits traits(std::size_t i) const { return {scales_[i], footprints_[i]}; }

  rules::Slot slot(std::size_t i) const {
    if (slots_->in_cells()) return {ids_[i], {cell_xs_[i], cell_ys_[i]}, indices_[i], 0, rules::kNoAnchor, ranks_[i]};
    if (is_counted()) return rules::count_slot(*slots_, indices_[i]);
    const std::uint32_t zone =
        anchors_[i] == rules::kNoAnchor ? rules::zone_of(*slots_, indices_[i]) : slots_->anchors[anchors_[i]].zone;
    return {ids_[i], {}, indices_[i], zone, anchors_[i]};
  }

  /// `aim` and `drawn` give the draw as it stands, whether or not it misses its ground.
  rules::Aim aim(std::size_t i) const {
    if (!slots_->tracks.empty() || !slots_->faces.empty())
      return rules::any_aim_of(*layer_, slot(i), nullptr, words_[i], numbers_[i]);
    if (is_counted() || slots_->in_cells()) return {rules::position_from(*slots_, slot(i), words_[i], numbers_[i])};
    const rules::Slot own = slot(i);
    return rules::aim_of(*layer_, own, rules::site_of(*slots_, own, rules::attempt_of(numbers_[i])), words_[i],
                         numbers_[i]);
  }

  rules::DrawnCandidate drawn(std::size_t i) const {
    if (layer_->planar)
      return {rules::candidate_from(*slots_, slot(i), traits(i), words_[i], numbers_[i]), numbers_[i]};
    if (candidates_ != nullptr) return {candidates_[i], numbers_[i]};
    return rules::candidate_of_final_draw(*layer_, slot(i), traits(i), numbers_[i], words_[i]);
  }

  /// Writes `drawn(i)` for each selected slot.
  void make_candidates(std::span<rules::DrawnCandidate> candidates) const;

 private:
  bool is_counted() const { return slots_->request == rules::Request::kCount; }
  void select_cells();
  void run(rules::Stream stream);

  RandomBatch words_;
  const rules::Layer* layer_;
  const rules::Slots* slots_;
  std::span<const std::uint32_t> indices_;
  const rules::Candidate* candidates_ = nullptr;
  Field<std::uint32_t> numbers_;
  Field<std::uint64_t> ids_;
  Field<std::int64_t> cell_xs_;
  Field<std::int64_t> cell_ys_;
  Field<std::uint32_t> ranks_;
  Field<std::uint32_t> anchors_;
  Field<float> scales_;
  Field<std::uint16_t> footprints_;
};

/// Calls `visit(batch)` for successive parts of `indices`, selected and with their traits drawn.
template <typename Visit>
void for_each_batch(const rules::Layer& layer, std::span<const std::uint32_t> indices, Visit visit) {
  SlotBatch batch(layer);
  for (std::size_t first = 0; first < indices.size(); first += SlotBatch::kSize) {
    batch.select(indices.subspan(first, rules::min(SlotBatch::kSize, indices.size() - first)));
    batch.draw_traits();
    visit(batch);
  }
}

}  // namespace strew::cpu
