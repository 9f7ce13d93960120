// The levels that a picture or a plan shows apart, and what is on each.
#pragma once

#include <functional>

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew::preview {

/// What one panel shows: the floors, and the objects standing on them, in a band of heights.
struct Level {
  double z = 0;  // The typical height of the level's floor.
  model::Range<double> band{-model::kUnlimited, model::kUnlimited};

  bool is_one_of_several() const { return band.min > -model::kUnlimited || band.max < model::kUnlimited; }

  bool holds(double height) const { return height >= band.min && height < band.max; }

  bool shows(const model::Obstacle& obstacle) const {
    return obstacle.z.min < band.max && (obstacle.z.max > z || obstacle.z.min >= band.min);
  }
};

/// The levels from the bottom up: just one, unless floors lie over one another.
std::vector<Level> find_levels(const model::Scene& scene, const model::Bounds& bounds);

/// The index of the level that holds the ground under a row.
std::size_t level_of(const model::Scene& scene, const std::vector<Level>& levels, const Row& row);

/// In plan: the two ends of each edge of the level's floors, and the three corners of each face that is a wall on it.
void for_each_wall(const model::Scene& scene, const Level& level, const std::function<void(const model::Ring&)>& visit);

/// The edges and walls of `for_each_wall` as lines, each once.
model::Region walls_of(const model::Scene& scene, const Level& level);

}  // namespace strew::preview
