// Sorts polygons into groups that can be merged apart. Within each they keep their order, which shows in the result.
#pragma once

#include "host/geometry.hpp"

namespace strew::scene {

/// No two groups' bounds meet. Most zones are mostly groups of one, which need no merging.
std::vector<std::vector<model::Polygon>> group_by_bounds(std::vector<model::Polygon> polygons);

/// Smaller groups, where no two have polygons that touch or overlap. At worst it compares every side with every other.
std::vector<std::vector<model::Polygon>> group_by_sides(std::vector<model::Polygon> polygons);

}  // namespace strew::scene
