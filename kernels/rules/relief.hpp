// How far the ground falls away under a body's base.
#pragma once

#include "kernels/rules/heightmap_sweep.hpp"
#include "kernels/rules/mesh_sounding.hpp"

namespace strew::rules {

/// `plane` is the base's, about the pivot. Only the body's own surface bears it. With a finite `limit`, the answer need
/// only tell whether the fall is more than that, or over nothing.
STREW_OUT_OF_LINE Fall fall_under(const Footprints& footprints, const Ground& ground, const Body& body,
                                  const Floor& floor, const Slant& plane, double limit) {
  const Surface& surface = ground.surfaces[floor.surface];
  const Section base(footprints, body, footprints.list[body.footprint].bottom);
  if (floor.on_top || surface.kind == Kind::kPlane) {
    return {.deepest = -base.least({floor.slant.z - plane.z, floor.slant.gradient - plane.gradient})};
  }
  if (surface.kind == Kind::kMesh) {
    return MeshSounding(surface, base, body, outer_radius(footprints, body), plane, floor.slant, ground.skin, limit)
        .fall();
  }
  const HeightmapSweep sweep(surface, base, body.at, plane, 1, ground.skin);
  return {.deepest = -sweep.least()};
}

}  // namespace strew::rules
