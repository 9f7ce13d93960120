// The surfaces and obstacles of a MuJoCo model.
#pragma once

#include "src/write/export/mjcf/geoms.hpp"

namespace strew::exports {

/// Returns the lines of the world's geoms. What is endless or very large is cut to the ground about the rows.
std::string add_ground(const model::Scene& scene, std::span<const Row> rows, MjcfAssets& assets);

}  // namespace strew::exports
