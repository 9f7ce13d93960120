// Estimates of the memory that layers take. They decide how a world is cut, and never what is placed.
#pragma once

#include "host/compile/scene_plan.hpp"
#include "host/results.hpp"

namespace strew::world {

struct Cost {
  double slots = 0;
  double objects = 0;
  double solving = 0;  // Bytes, at the peak.
  double keeping = 0;  // Bytes that stay for later layers.
};

/// The cost of the layer's slots whose homes are in the box. Only a layer of cells and its descendants are cut to it.
Cost cost_of(const compile::ScenePlan& plan, std::size_t index, const Box& homes, Backend backend);

/// Throws InputError if so many scenes would surely give more bytes of rows in the box than `spare_bytes`, which is
/// called only for a large job, and which `what` names; or if a layer would take too long.
void check_output_fits(const compile::ScenePlan& plan, const Box& box, const std::function<double()>& spare_bytes,
                       std::string_view what, double scenes = 1);

}  // namespace strew::world
