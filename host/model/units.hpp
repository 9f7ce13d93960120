#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace strew::model {

struct Unit {
  std::string_view name;
  double metres = 1;
};

constexpr std::array<Unit, 4> kUnits{{{"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"ft", 0.3048}}};

constexpr double metres_per_unit(std::string_view name) {
  const auto* unit = std::ranges::find(kUnits, name, &Unit::name);
  return unit == kUnits.end() ? 1 : unit->metres;
}

}  // namespace strew::model
