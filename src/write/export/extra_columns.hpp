#pragma once

#include <span>

#include "host/model/scene.hpp"
#include "src/files/columns.hpp"

namespace strew::exports {

struct Source;

/// The columns that layers pass on from their point or guest lists, side by side with a table's own.
class ExtraColumns {
 public:
  /// A column whose name is among `taken`, which are split by commas, gets `source_` in front. Names differ in more
  /// than case. Unless the table is of `guests_only`, a column `guest` holds the guests' own ids.
  ExtraColumns(const model::Scene& scene, std::string_view taken, bool guests_only);

  /// A column has a numeric type only if no value loses by that, as 007 would.
  const std::vector<Column>& columns() const { return columns_; }
  bool has(std::size_t layer, std::size_t column) const { return sources_[layer][column] != kAbsent; }

  /// A cell's text, which is empty where the layer has no such column.
  std::string_view text(std::size_t column, std::size_t layer, std::uint64_t id) const;
  Value value(std::size_t column, std::size_t layer, std::uint64_t id) const;

  /// The CSV header and a CSV row's fields, with a comma before each field.
  std::string header() const;
  std::string fields(std::size_t layer, std::uint64_t id) const;

 private:
  static constexpr std::size_t kAbsent = SIZE_MAX;
  static constexpr std::size_t kGuest = SIZE_MAX - 1;

  void add(std::size_t layer, std::size_t source, std::string name, std::span<const std::string_view> taken);

  const model::Scene* scene_;
  std::vector<Column> columns_;
  std::vector<std::vector<std::size_t>> sources_;  // By layer and column: the index among the layer's own columns.
};

/// Made once for all the tiles of an export, since that goes through the lists.
const ExtraColumns& extra_columns_of(const Source& source, const std::string& taken);

/// As `csv_field`, but a negative number is no formula, and stays a number.
std::string csv_cell(std::string_view text);

/// The row of a layer's `extras`, and of its `guests` if it has any, that belongs to an id; past the end if none does.
std::size_t list_row_of(const model::Layer& layer, std::uint64_t id);

/// The name to show for the guest of that row: from the list's column of names, or else their id.
const std::string& name_of_guest(const model::Layer& layer, std::size_t row);

}  // namespace strew::exports
