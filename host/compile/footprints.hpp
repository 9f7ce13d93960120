#pragma once

#include "host/compile/arena.hpp"
#include "host/scene.hpp"
#include "kernels/rules/body.hpp"

namespace strew::compile {

rules::Footprints compile_footprints(Arena& arena, const std::vector<model::Asset>& assets);

/// The area of all that is within `margin` of the scaled footprint.
double grown_area(const model::Asset& asset, double scale, double margin);

}  // namespace strew::compile
