#pragma once

#include "host/compile/arena.hpp"
#include "kernels/geometry/body.hpp"

namespace strew::compile {

/// Sets the `shelves` and the `bottom` of a footprint's solid, which is a mesh.
void find_shelves(Arena& arena, const rules::Footprints& footprints, std::uint16_t footprint, double skin,
                  rules::Solid& solid);

/// The most floors that the mesh has over one point, found by sampling its faces.
std::uint32_t max_floors_of(const rules::Footprints& footprints, std::uint16_t footprint, double skin);

}  // namespace strew::compile
