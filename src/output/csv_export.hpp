#pragma once

#include <span>

#include "host/results.hpp"
#include "host/scene.hpp"

namespace strew::output {

constexpr std::string_view kCsvHeader =
    "id,layer,asset,x,y,z,qx,qy,qz,qw,scale,attempt,relaxed,surface,clearance,tags,parent,yaw,dominant\n";

/// Lines of placements.csv. Every number reads back, as a float or as a double, to exactly the stored value.
std::string csv_lines(const model::Scene& scene, std::span<const Row> rows);

}  // namespace strew::output
