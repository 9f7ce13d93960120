#include "host/report/seed_index.hpp"

#include <algorithm>

namespace strew {

SeedIndex::SeedIndex(const Seeds& seeds) : first_(seeds.first), size_(seeds.size()) {
  listed_.reserve(seeds.listed.size());
  for (const std::uint64_t seed : seeds.listed) listed_.emplace_back(seed, listed_.size());
  std::ranges::sort(listed_);
}

std::uint64_t SeedIndex::position_of(std::uint64_t seed) const {
  if (listed_.empty()) return seed < first_ ? size_ : std::min(seed - first_, size_);
  const auto found = std::ranges::lower_bound(listed_, seed, {}, &Entry::first);
  return found != listed_.end() && found->first == seed ? found->second : size_;
}

std::optional<std::uint64_t> SeedIndex::repeated() const {
  const auto found = std::ranges::adjacent_find(listed_, {}, &Entry::first);
  return found == listed_.end() ? std::nullopt : std::optional(found->first);
}

}  // namespace strew
