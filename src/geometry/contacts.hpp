// Sorts polygons into groups that can be merged apart. Within each they keep their order, which shows in the result.
#pragma once

#include "host/model/geometry.hpp"

namespace strew::scene {

/// The numbers of a group's polygons, in ascending order.
using Group = std::vector<std::size_t>;

/// No two groups' bounds meet. Most zones are mostly groups of one, which need no merging.
std::vector<Group> group_by_bounds(std::vector<model::Bounds> bounds);

/// Smaller groups, where no two have polygons that touch or overlap. At worst it compares every side with every other.
std::vector<Group> group_by_sides(const std::vector<model::Polygon>& polygons);

}  // namespace strew::scene
