#include "host/verify/bounds_index.hpp"

#include <cmath>
#include <span>

namespace strew::verify {

void BoundsIndex::sort_into_tiles(std::vector<Entry>& entries) {
  std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.bounds.low.x + entry.bounds.high.x; });
  const auto slice =
      kFanOut * static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(entries.size()) / kFanOut)));
  for (std::size_t first = 0; first < entries.size(); first += slice) {
    std::ranges::sort(std::span(entries).subspan(first, std::min(slice, entries.size() - first)), {},
                      [](const Entry& entry) { return entry.bounds.low.y + entry.bounds.high.y; });
  }
}

BoundsIndex::BoundsIndex(const std::vector<model::Bounds>& items) {
  std::vector<Entry> entries;
  entries.reserve(items.size());
  for (const model::Bounds& bounds : items) entries.push_back({bounds, entries.size()});
  while (entries.size() > kFanOut) {
    sort_into_tiles(entries);
    std::vector<Entry> parents;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i % kFanOut == 0) parents.push_back({{}, i});
      parents.back().bounds.add(entries[i].bounds.low);
      parents.back().bounds.add(entries[i].bounds.high);
    }
    levels_.push_back(std::move(entries));
    entries = std::move(parents);
  }
  levels_.push_back(std::move(entries));
}

}  // namespace strew::verify
