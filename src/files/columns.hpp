// Typed columns, as the table formats and the GDAL module see them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace strew::exports {

/// Ordered so that each type can hold the values of the types before it.
enum class Type : std::uint8_t { kInteger, kReal, kText };

struct Column {
  std::string name;
  Type type = Type::kText;
};

/// A cell of a table; std::monostate is an empty cell.
using Value = std::variant<std::monostate, std::int64_t, std::uint64_t, double, std::string_view>;

}  // namespace strew::exports
