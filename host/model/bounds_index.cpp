#include "host/model/bounds_index.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace strew::model {
namespace {

using Entry = BoundsIndex::Entry;

/// Cuts across the longer side, again and again, at a power of two, so that each node's entries end up together.
void arrange(std::span<Entry> entries, std::size_t in_leaf) {
  if (entries.size() <= in_leaf) return;
  const auto x_of = [](const Entry& entry) { return entry.bounds.low.x + entry.bounds.high.x; };
  const auto y_of = [](const Entry& entry) { return entry.bounds.low.y + entry.bounds.high.y; };
  Bounds middles;
  for (const Entry& entry : entries) middles.add(Point{x_of(entry), y_of(entry)});
  const std::size_t half = std::bit_floor(entries.size() - 1);
  const auto cut = entries.begin() + static_cast<std::ptrdiff_t>(half);
  if (middles.high.x - middles.low.x > middles.high.y - middles.low.y) {
    std::ranges::nth_element(entries, cut, {}, x_of);
  } else {
    std::ranges::nth_element(entries, cut, {}, y_of);
  }
  arrange(entries.first(half), in_leaf);
  arrange(entries.subspan(half), in_leaf);
}

std::vector<Entry> entries_for(const std::vector<Bounds>& items) {
  std::vector<Entry> entries;
  entries.reserve(items.size());
  for (const Bounds& bounds : items) {
    if (!bounds.empty()) entries.push_back({bounds, 0, static_cast<std::uint32_t>(&bounds - items.data())});
  }
  return entries;
}

}  // namespace

BoundsIndex::BoundsIndex(const std::vector<Bounds>& items) : BoundsIndex(entries_for(items)) {}

BoundsIndex::BoundsIndex(std::vector<Entry> entries) {
  for (Entry& entry : entries) entry.earliest = entry.target;
  arrange(entries, kFanOut);
  while (entries.size() > kFanOut) {
    std::vector<Entry> parents;
    for (std::uint32_t i = 0; i < entries.size(); ++i) {
      if (i % kFanOut == 0) parents.push_back({{}, 0, i, entries[i].earliest});
      Entry& parent = parents.back();
      parent.bounds.add(entries[i].bounds);
      parent.reach = std::max(parent.reach, entries[i].reach);
      parent.earliest = std::min(parent.earliest, entries[i].earliest);
    }
    levels_.push_back(std::move(entries));
    entries = std::move(parents);
  }
  levels_.push_back(std::move(entries));
}

void BoundsIndex::descend(std::size_t level, std::size_t first, Point point, double& reach,
                          const std::function<double(std::size_t)>& visit) const {
  const std::vector<Entry>& entries = levels_[level];
  const std::size_t count = std::min(kFanOut, entries.size() - first);
  std::array<double, kFanOut> gaps{};
  gaps.fill(std::numeric_limits<double>::infinity());
  for (std::size_t i = 0; i < count; ++i) gaps.at(i) = std::sqrt(square_to(entries[first + i].bounds, point));
  for (std::size_t left = count; left > 0; --left) {
    const auto nearest = static_cast<std::size_t>(std::ranges::min_element(gaps) - gaps.begin());
    if (gaps.at(nearest) > reach) return;
    gaps.at(nearest) = std::numeric_limits<double>::infinity();
    if (level == 0) {
      reach = visit(entries[first + nearest].target);
    } else {
      descend(level - 1, entries[first + nearest].target, point, reach, visit);
    }
  }
}

}  // namespace strew::model
