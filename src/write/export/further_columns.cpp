#include "src/write/export/further_columns.hpp"

#include <charconv>
#include <limits>
#include <utility>

#include "src/write/export/quoting.hpp"
#include "src/write/export/records.hpp"

namespace strew::exports {

FurtherColumns::FurtherColumns(const Source& source, std::string_view taken, OtherTypes other_types)
    : added_(*source.rows, taken, other_types),
      lists_(extra_columns_of(source, std::string(taken) + added_.names())),
      columns_(lists_.columns()) {
  columns_.insert(columns_.end(), added_.columns().begin(), added_.columns().end());
}

bool FurtherColumns::is_float32(std::size_t column) const {
  return !is_listed(column) && added_.field(column - lists_.columns().size()).is_float32();
}

std::vector<std::uint64_t> FurtherColumns::count_values(const RowSet& set) const {
  std::vector<std::uint64_t> counts(columns_.size());
  if (added_.columns().empty()) return counts;
  std::string scratch;
  set.for_each_in_chunks([&](const files::RowChunk& chunk, std::size_t i) {
    for (std::size_t column = lists_.columns().size(); column < counts.size(); ++column)
      counts[column] += value(column, chunk, i, scratch) != Value() ? 1U : 0U;
  });
  return counts;
}

std::vector<std::size_t> FurtherColumns::used_by(const RowSet& set) const {
  const std::vector<std::uint64_t> counts = count_values(set);
  std::vector<std::size_t> used;
  for (std::size_t column = 0; column < counts.size(); ++column) {
    if (is_listed(column) ? lists_.has(set.layer, column) : counts[column] > 0) used.push_back(column);
  }
  return used;
}

std::vector<std::size_t> FurtherColumns::attributes_of(const RowSet& set) const {
  const std::vector<std::uint64_t> counts = count_values(set);
  std::vector<std::size_t> full;
  for (std::size_t column = 0; column < counts.size(); ++column) {
    if (is_float32(column) && counts[column] == set.size) full.push_back(column);
  }
  return full;
}

Value FurtherColumns::value(std::size_t column, const files::RowChunk& chunk, std::size_t i,
                            std::string& scratch) const {
  return is_listed(column) ? lists_.value(column, chunk.rows[i].layer, chunk.rows[i].id)
                           : added_.value(column - lists_.columns().size(), chunk, i, scratch);
}

double FurtherColumns::number(std::size_t column, const files::RowChunk& chunk, std::size_t i) const {
  std::string scratch;
  const Value cell = value(column, chunk, i, scratch);
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return static_cast<double>(*integer);
  if (const auto* natural = std::get_if<std::uint64_t>(&cell)) return static_cast<double>(*natural);
  return std::holds_alternative<double>(cell) ? std::get<double>(cell) : std::numeric_limits<double>::quiet_NaN();
}

std::string FurtherColumns::text(std::size_t column, const files::RowChunk& chunk, std::size_t i) const {
  if (is_listed(column)) return std::string(lists_.text(column, chunk.rows[i].layer, chunk.rows[i].id));
  std::string scratch;
  const Value cell = value(column, chunk, i, scratch);
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return std::to_string(*integer);
  if (const auto* natural = std::get_if<std::uint64_t>(&cell)) return std::to_string(*natural);
  if (const auto* words = std::get_if<std::string_view>(&cell)) return std::string(*words);
  if (cell == Value()) return {};
  std::array<char, 400> digits{};  // The smallest double has 324 decimals.
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), std::get<double>(cell), std::chars_format::fixed)
              .ptr};
}

void FurtherColumns::print_json(TextFile& file, std::span<const std::size_t> columns, const RowSet& set) const {
  std::string_view separator;
  file.append("{");
  for (const std::size_t column : columns) {
    file.print("{}{}:[", std::exchange(separator, ","), json_string(columns_[column].name));
    file.print_in_chunks(set, ",", [&](Text& text, const files::RowChunk& chunk, std::size_t i) {
      std::string scratch;
      exports::print_json(text, value(column, chunk, i, scratch));
    });
    file.append("]");
  }
  file.append("}");
}

}  // namespace strew::exports
