#pragma once

#include "src/write/export/added_columns.hpp"
#include "src/write/export/derived_columns.hpp"
#include "src/write/export/extra_columns.hpp"
#include "src/write/export/text_file.hpp"

namespace strew::exports {

/// Each row as named, typed values: the CSV's columns, for the formats that have types.
class Records {
 public:
  /// `reserved` are further names that the format has a use for, each after a comma.
  explicit Records(const Source& source, const std::string& reserved = {});

  const std::vector<Column>& columns() const { return columns_; }

  /// A row's value in each column. Text may point into `scratch`.
  std::vector<Value> values(const files::RowChunk& chunk, std::size_t i, std::vector<std::string>& scratch) const;

  /// Prints a row as a JSON object, with null for an empty cell, and leaves it open for more members.
  void print_open_json(Text& text, const files::RowChunk& chunk, std::size_t i) const;

 private:
  const model::Scene* scene_;
  bool has_models_;
  std::vector<Column> columns_;
  AddedColumns added_;
  ExtraColumns extras_;
  const DerivedColumns* derived_;
  std::vector<std::string> keys_;
  std::vector<model::SurfaceRecord> surfaces_;
};

/// True if any asset has a `model` or a `class`. Only then do tables have those columns.
bool has_models(const model::Scene& scene);

void print_json(Text& text, const Value& value);

}  // namespace strew::exports
