#pragma once

#include "src/modules/gdal/reader.hpp"
#include "src/read/common/reading.hpp"

namespace strew::scene {

/// A list in memory, read a row at a time as a CsvTable is: one that a program gave, or the points of a map file.
class ListRows {
 public:
  /// The list that `name` stands for, which becomes one of the scene's inputs.
  ListRows(const Value& name, const Reading& reading);

  /// The first columns are `x` and `y`. `file` names the map in errors.
  ListRows(gdal::VectorData data, std::string file);

  const std::vector<std::string>& columns() const { return names_; }

  /// `name` is in lower case.
  std::optional<std::size_t> find_column(std::string_view name) const;
  std::size_t column(std::string_view name) const;

  bool next_row() { return ++row_ < list_.rows; }
  Location where() const;
  std::string text(std::size_t column) const;
  double number(std::size_t column) const;
  std::size_t choice(std::size_t column, std::string_view kind, const std::vector<std::string>& allowed) const;

  /// The column, if the list has it and this row fills it.
  std::optional<std::size_t> filled(std::optional<std::size_t> column) const;

 private:
  std::string file_;
  GivenList list_;
  std::vector<std::string> names_;
  std::vector<std::int64_t> features_;  // Of a map: the number in the file of each row's feature.
  std::size_t row_ = ~std::size_t{0};
};

}  // namespace strew::scene
