// Rows together with their attribute columns.
#pragma once

#include <algorithm>

#include "host/results.hpp"

namespace strew::verify {

struct RowSet {
  std::vector<Row> rows;
  std::vector<float> attributes{};  // As in `Result`. Empty if the scene has none, or if they are unknown.

  /// A copy of `count` of the given rows, from `first` on.
  static RowSet part_of(std::span<const Row> rows, std::span<const float> attributes, std::size_t first,
                        std::size_t count) {
    const std::size_t columns = rows.empty() ? 0 : attributes.size() / rows.size();
    const std::span own_rows = rows.subspan(first, count);
    const std::span own_attributes = attributes.subspan(first * columns, count * columns);
    return {{own_rows.begin(), own_rows.end()}, {own_attributes.begin(), own_attributes.end()}};
  }

  /// `row` must be one of `rows`.
  std::span<const float> attributes_of(const Row& row) const {
    const std::size_t columns = attributes.size() / rows.size();
    return std::span(attributes).subspan(static_cast<std::size_t>(&row - rows.data()) * columns, columns);
  }

  void append(const RowSet& other) {
    rows.insert(rows.end(), other.rows.begin(), other.rows.end());
    attributes.insert(attributes.end(), other.attributes.begin(), other.attributes.end());
  }

  template <typename Test>
  void erase_if(Test test) {
    std::size_t kept = 0;
    std::size_t kept_values = 0;
    for (const Row& row : rows) {
      if (test(row)) continue;
      for (const float value : attributes_of(row)) attributes[kept_values++] = value;
      rows[kept++] = row;
    }
    rows.resize(kept);
    attributes.resize(kept_values);
  }
};

}  // namespace strew::verify
