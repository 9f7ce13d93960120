#pragma once

#include "host/results.hpp"

namespace strew {

/// Finds where a seed comes among a batch's.
class SeedIndex {
 public:
  explicit SeedIndex(const Seeds& seeds);

  std::uint64_t size() const { return size_; }

  /// From 0. A seed that is not the batch's comes at `size()`.
  std::uint64_t position_of(std::uint64_t seed) const;

  /// A seed that is listed twice, if there is one.
  std::optional<std::uint64_t> repeated() const;

 private:
  using Entry = std::pair<std::uint64_t, std::uint64_t>;  // A seed and its position.

  std::uint64_t first_;
  std::uint64_t size_;
  std::vector<Entry> listed_;  // Sorted. Empty for a range.
};

}  // namespace strew
