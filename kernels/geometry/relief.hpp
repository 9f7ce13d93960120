// How far the ground falls away under a body's base, and how far it rises into it.
#pragma once

#include "kernels/geometry/gap_query.hpp"
#include "kernels/geometry/heightmap_sweep.hpp"

namespace strew::rules {

/// `plane` is the base's, about the pivot. Only the body's own surface bears it. With a finite `limit`, the answer need
/// only tell whether the fall is more than that, or over nothing.
STREW_OUT_OF_LINE Gap gap_under(const Footprints& footprints, const Ground& ground, const Body& body,
                                const Floor& floor, const Slant& plane, double limit) {
  const Surface& surface = ground.surfaces[floor.surface];
  const Section base(footprints, body, footprints.list[body.footprint].bottom);
  if (floor.on_top || surface.kind == Kind::kPlane) {
    return {.deepest = -base.minimum({floor.slant.z - plane.z, floor.slant.gradient - plane.gradient})};
  }
  if (surface.kind == Kind::kMesh) {
    return MeshGapQuery(surface, base, body, outer_radius(footprints, body), plane, floor.slant, ground.skin, limit)
        .gap();
  }
  const HeightmapSweep sweep(surface, base, body.at, plane, 1, ground.skin);
  return {.deepest = -sweep.minimum()};
}

/// Moves an offset from the pivot so far towards the middle of a face.
STREW_HOST_DEVICE Vec<double> towards_middle_of(const Face& face, Vec<double> pivot, Vec<double> offset, double step) {
  Vec<double> sum;
  for (const Vertex& corner : face.corners.items) sum = sum + (corner.at - pivot);
  return stepped(offset, sum * (1.0 / 3), step);
}

/// True if the body's own ground is anywhere under its base above this plane about the pivot.
STREW_OUT_OF_LINE bool ground_rises_over(const Footprints& footprints, const Ground& ground, const Body& body,
                                         const Floor& floor, const Slant& plane) {
  const Surface& surface = ground.surfaces[floor.surface];
  const Section base(footprints, body, footprints.list[body.footprint].bottom);
  if (floor.on_top || surface.kind == Kind::kPlane)
    return base.minimum({plane.z - floor.slant.z, plane.gradient - floor.slant.gradient}) < 0;
  if (surface.kind == Kind::kHeightmap)
    return HeightmapSweep(surface, base, body.at, plane, -1, ground.skin).minimum() < 0;
  const Vec<double> pivot = to_units<double>(body.at);
  const MeshWalk walk(surface, pivot, floor.slant.z, ground.skin);
  return any_item(surface.faces, body.at, ticks_beyond(outer_radius(footprints, body)), [&](const Face& face) {
    if (!face.bears()) return false;
    const Vertex highest = base.lowest(base.facet_of(face, pivot, plane, -1));
    if (!(highest.z < 0)) return false;
    const Vec<double> offset = towards_middle_of(face, pivot, base.offset(highest.at), ground.skin / 10);
    const double z = slant_of(face, pivot + offset).z - ground.skin;
    return z <= walk.max_height_at(offset) && z <= walk.height_at(offset);
  });
}

}  // namespace strew::rules
