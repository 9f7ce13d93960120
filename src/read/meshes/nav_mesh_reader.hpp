#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// Sets the surface's mesh, with the file's walls as rims, and its parts, from a Menge navigation mesh whose lengths
/// are multiplied by `scale`. Returns its nodes in plan.
std::vector<model::Polygon> read_nav_mesh(const Value& file, double scale, const Reading& reading,
                                          model::Surface& surface);

}  // namespace strew::scene
