#include "host/compile/parties.hpp"

#include <fmt/format.h>

#include <numeric>

#include "kernels/rules/dealing.hpp"

namespace strew::compile {

Parties::Parties(const model::Layer& layer, std::span<const std::uint32_t> words) : by_lots_(words.size()) {
  const model::Range<std::uint64_t> each = layer.children()->each.value_or(model::Range<std::uint64_t>());
  const std::uint64_t total = layer.children()->count.min;
  min_ = each.min;
  if (each.min > total / words.size()) {
    throw InputError(layer.where,
                     fmt::format("layer '{}' has a `total` of {}, but its {} parents need at least {} each", layer.name,
                                 total, words.size(), each.min));
  }
  max_.assign(words.size(), each.max);
  for (const std::uint32_t word : words) counts_.push_back(rules::CountRange{each.min, each.max}.drawn_by(word));
  std::iota(by_lots_.begin(), by_lots_.end(), 0);
  std::ranges::stable_sort(by_lots_, {}, [&](std::uint32_t i) { return rules::hashed(words[i]); });
  std::uint64_t drawn = std::reduce(counts_.begin(), counts_.end());
  if (drawn <= total) {
    surplus_ = hand_out(total - drawn);
    return;
  }
  // Each parent loses its share of the excess, so a wide range takes no more turns than a narrow one.
  const std::uint64_t floor = each.min * words.size();
  const double kept = static_cast<double>(total - floor) / static_cast<double>(drawn - floor);
  for (std::uint64_t& count : counts_) {
    const std::uint64_t share =
        each.min + static_cast<std::uint64_t>(std::ceil(static_cast<double>(count - each.min) * kept));
    const std::uint64_t lost = std::min(count - std::min(share, count), drawn - total);
    count -= lost;
    drawn -= lost;
  }
  for (std::size_t i = 0; drawn > total; i = (i + 1) % by_lots_.size()) {
    if (counts_[by_lots_[i]] == each.min) continue;
    --counts_[by_lots_[i]];
    --drawn;
  }
}

/// One at a time, to the parents in turn. Returns how many are left once no parent can have more.
std::uint64_t Parties::hand_out(std::uint64_t children) {
  for (std::size_t passed = 0; children > 0 && passed < by_lots_.size(); next_ = (next_ + 1) % by_lots_.size()) {
    const std::uint32_t parent = by_lots_[next_];
    passed = counts_[parent] < max_[parent] ? 0 : passed + 1;
    if (passed > 0) continue;
    ++counts_[parent];
    --children;
  }
  return children;
}

bool Parties::move_refused(std::span<const RefusedSlot> refusals) {
  std::vector<std::uint64_t> placed = counts_;
  for (const RefusedSlot refused : refusals) --placed[anchor_of_[refused.slot]];
  std::uint64_t room = 0;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (placed[i] < counts_[i]) max_[i] = std::max(placed[i], min_);
    room += max_[i] - std::min(counts_[i], max_[i]);
  }
  std::uint64_t moved = 0;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    const std::uint64_t lost = std::min(counts_[i] - std::min(counts_[i], max_[i]), room - moved);
    counts_[i] -= lost;
    moved += lost;
  }
  if (moved == 0) return false;
  hand_out(moved);
  auto next = anchor_of_.begin();
  for (std::uint32_t i = 0; i < counts_.size(); ++i) {
    next = std::fill_n(next, counts_[i], i);
    anchors_[i].end_slot = static_cast<std::uint32_t>(next - anchor_of_.begin());
  }
  return true;
}

}  // namespace strew::compile
