// The names that the scene model's enumerations have in output folders, in the order of their values.
#pragma once

#include <array>
#include <string_view>

#include "host/model/scene.hpp"

namespace strew::model {

template <typename... Texts>
constexpr auto names(Texts... texts) {
  return std::array{std::string_view(texts)...};
}

constexpr auto names_of(Form /*any*/) { return names("point", "disc", "rectangle", "semicircle", "polygon"); }
constexpr auto names_of(SurfaceKind /*any*/) { return names("plane", "heightmap", "mesh", "navmesh"); }
constexpr auto names_of(LevelPick /*any*/) { return names("highest", "lowest", "all", "numbered", "parents"); }
constexpr auto names_of(SeatStyle /*any*/) { return names("none", "round", "rect", "semi", "main_table"); }
constexpr auto names_of(FaceTo /*any*/) { return names("nothing", "point", "layer", "obstacle", "zone"); }
constexpr auto names_of(LineSide /*any*/) { return names("center", "left", "right", "both", "inside", "outside"); }
constexpr auto names_of(Turn /*any*/) { return names("forward", "toward", "away"); }
constexpr auto names_of(Measure /*any*/) { return names("center", "footprint"); }
constexpr auto names_of(Target /*any*/) { return names("obstacle", "zone", "layer"); }
constexpr auto names_of(FieldSource /*any*/) {
  return names("constant", "raster", "noise", "altitude", "slope", "aspect", "distance", "edge", "attribute", "product",
               "sum", "min", "max");
}

template <typename Enum>
concept Named = requires(Enum value) { names_of(value); };

template <Named Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

}  // namespace strew::model
