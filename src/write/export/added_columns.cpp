#include "src/write/export/added_columns.hpp"

#include <algorithm>
#include <cmath>

#include "src/files/encoding.hpp"
#include "src/files/words.hpp"

namespace strew::exports {
namespace {

std::optional<Type> column_type_of(const files::AddedField& field) {
  if (field.type.size() < 3 || field.type[0] == '>') return std::nullopt;
  const char kind = field.type[1];
  if (kind == 'U' || kind == 'S') return Type::kText;
  if (kind == 'f' && (field.size == 4 || field.size == 8)) return Type::kReal;
  const bool is_whole = kind == 'i' || kind == 'u' || kind == 'b';
  return is_whole && field.size >= 1 && field.size <= 8 ? std::optional(Type::kInteger) : std::nullopt;
}

template <typename T>
T number_in(std::string_view bytes) {
  T number{};
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

}  // namespace

AddedColumns::AddedColumns(const files::RowFile& rows, std::string_view taken, OtherTypes other_types) : rows_(&rows) {
  for (const files::AddedField& field : rows.added_fields()) {
    const std::optional<Type> type = column_type_of(field);
    if (!type && other_types == OtherTypes::kLeftOut) continue;
    if (!type) {
      throw InputError({rows.path().string()}, "has the field '" + field.name + "' of type " + field.type +
                                                   ", and only numbers and text can be exported");
    }
    std::string name = files::is_utf8(field.name) ? field.name : files::from_encoding("ISO-8859-1", field.name);
    const std::string used = files::lower_case(std::string(taken) + names());
    while (std::ranges::count(files::split(used, ','), files::lower_case(name)) > 0) name.insert(0, "source_");
    columns_.push_back({name, *type});
    fields_.push_back(&field);
  }
}

std::string AddedColumns::names() const {
  std::string names;
  for (const Column& column : columns_) names += "," + files::lower_case(column.name);
  return names;
}

Value AddedColumns::value(std::size_t column, const files::RowChunk& chunk, std::size_t row,
                          std::string& scratch) const {
  const files::AddedField& field = *fields_[column];
  const std::string_view bytes = rows_->bytes_of(field, chunk, row);
  if (columns_[column].type == Type::kText) {
    scratch = field.type[1] == 'U' ? files::from_encoding("UTF-32LE", bytes) : std::string(bytes);
    scratch.erase(scratch.find_last_not_of('\0') + 1);
    return scratch.empty() ? Value() : std::string_view(scratch);
  }
  if (columns_[column].type == Type::kReal) {
    const double real = bytes.size() == 4 ? static_cast<double>(number_in<float>(bytes)) : number_in<double>(bytes);
    return std::isfinite(real) ? Value(real) : Value();
  }
  const auto bits = number_in<std::uint64_t>(bytes);
  const std::size_t unused = 64 - 8 * bytes.size();
  return field.type[1] == 'i' ? Value(static_cast<std::int64_t>(bits << unused) >> unused) : Value(bits);
}

}  // namespace strew::exports
