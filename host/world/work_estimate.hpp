// What placing a layer will come to, told from the scene alone, so that a job with no end in sight is never begun.
#pragma once

#include "host/compile/scene_plan.hpp"

namespace strew::world {

/// Estimates that err on the low side.
struct WorkEstimate {
  double objects = 0;
  double refusals = 0;
  double vain_draws = 0;  // The draws of slots that cannot be placed, which use up all their attempts.
  double asked = 0;       // The objects that a `density` asks for.
};

/// A `density` that claims so many times the ground was most likely meant for a larger unit of area.
constexpr double kAbsurdCover = 10;

std::string advice_on_density_units(const model::Scene& scene, const model::Layer& layer);

/// An estimate for the part of each layer in the box, in one of so many scenes.
std::vector<WorkEstimate> estimate_work(const compile::ScenePlan& plan, const Box& box, double scenes);

/// Throws InputError if the layer would spend hours on vain draws, or on reading rasters.
void check_length(const compile::ScenePlan& plan, std::size_t index, const Box& box, const WorkEstimate& estimate);

}  // namespace strew::world
