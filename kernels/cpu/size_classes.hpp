// The sizes that a layer's objects can have, and the bounds on a leaning one that let the broad phase take it for
// upright.
#pragma once

#include <vector>

#include "kernels/rules/layer.hpp"

namespace strew::cpu {

struct SizeClass {
  std::uint32_t footprint = 0;
  float least_scale = 1;
  float most_scale = 1;
};

/// One for each footprint that the layer deals or lists.
std::vector<SizeClass> size_classes(const rules::Layer& layer);

/// These three are at scale 1, for any lean up to this. It is as `Footprint::inner`, but may be any amount negative.
float inner_at(const rules::Footprint& footprint, float lean);

/// No point of the upright footprint is further than this from the leaning one.
float shrinkage_at(const rules::Footprint& footprint, float lean);

/// No point of the leaning footprint is further than this from the upright one.
float growth_at(const rules::Footprint& footprint, float lean);

/// No object of the layer has a smaller inner radius at this lean.
float least_inner_radius(const rules::Layer& layer, float lean);

/// Any two objects on one level that lean no more, and whose pivots are this close, crowd each other in a strict round.
float surely_crowded_within(const rules::Layer& layer, float lean);

/// Of those of the layer's objects that lean no more.
float largest_personal_radius(const rules::Layer& layer, float lean);

/// True if some object may be too large for the tiles' grids, by its size or by its lean.
bool has_large_objects(const rules::Layer& layer);

}  // namespace strew::cpu
