// A first pass over rows that are too many to hold: where each run of them lies.
#pragma once

#include "host/verify/checker.hpp"

namespace strew::verify {

/// The rows of one scene, in a file. Threads may read at once.
struct StoredRows {
  std::uint64_t size = 0;
  std::function<RowSet(std::uint64_t first, std::uint64_t count)> read;
};

/// Rows that follow one another in the file.
struct Run {
  model::Bounds pivots;
  model::Range<std::uint16_t> layers{std::numeric_limits<std::uint16_t>::max(), 0};
};

/// The index describes the readable rows, as they are and not as they should be.
struct RowIndex {
  /// Also checks each row by itself, and `unique`.
  RowIndex(const Checker& checker, const StoredRows& rows, const Scope& scope, Findings& findings);

  std::uint64_t run_length;
  std::vector<Run> runs;
  model::Bounds pivots;
  std::vector<std::uint64_t> placed;  // By layer.
  std::vector<double> reaches;        // By layer, the widest reach.

  /// About how many rows are in runs that range over much of the scene, as those of a `count` do.
  std::uint64_t scattered() const;
};

}  // namespace strew::verify
