#pragma once

#include "host/model/arrangement.hpp"
#include "src/files/words.hpp"

namespace strew::scene {

/// Keeps the columns of a table that are not among those that strew obeys.
template <typename Table>
class ExtrasReader {
 public:
  ExtrasReader(const Table& table, const std::vector<std::string>& obeyed, model::Extras& extras) : table_(&table) {
    for (std::size_t i = 0; i < table.columns().size(); ++i) {
      const std::string& name = table.columns()[i];
      if (name.empty() || std::ranges::count(obeyed, files::lower_case(name)) > 0) continue;
      kept_.push_back(i);
      extras.columns.push_back(name);
    }
  }

  /// The kept fields of the table's current row.
  std::vector<std::string> row() const {
    std::vector<std::string> fields;
    fields.reserve(kept_.size());
    for (const std::size_t column : kept_) fields.push_back(table_->text(column));
    return fields;
  }

 private:
  const Table* table_;
  std::vector<std::size_t> kept_;
};

}  // namespace strew::scene
