// Typed columns, as the table formats and the GDAL module see them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace strew::exports {

/// Each can hold the one before it.
enum class Type : std::uint8_t { kInteger, kReal, kText };

struct Column {
  std::string name;
  Type type = Type::kText;
};

/// The first stands for no value.
using Value = std::variant<std::monostate, std::int64_t, std::uint64_t, double, std::string_view>;

}  // namespace strew::exports
