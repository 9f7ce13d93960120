#pragma once

#include <optional>
#include <string_view>

namespace strew::scene {

/// The metres in a unit as raster files spell it, such as "ftUS" or "metres above sea level". Nothing if the name is no
/// known length.
std::optional<double> metres_in_unit(std::string_view name);

}  // namespace strew::scene
