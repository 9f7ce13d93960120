// The relief under a body's base: how far the ground falls away under it, and whether the ground rises into it.
#pragma once

#include "kernels/geometry/gap_query.hpp"
#include "kernels/geometry/heightmap_sweep.hpp"

namespace strew::rules {

/// The gap under a base, whose plane about the pivot is `plane`. Only the body's own surface bears the body. With a
/// finite `limit`, the answer need only tell whether the gap is deeper than that, or over nothing.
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
  const HeightmapSweep sweep(surface, base, body.at, plane, 1, ground.skin, limit < kInfinity ? -limit : kInfinity);
  return {.deepest = -sweep.minimum()};
}

/// Finds the point of a face, over the base, that is highest above a plane about the pivot. False unless that point is
/// more than `min_height` above the plane. `offset` receives the point's offset from the pivot, moved by `step` towards
/// the middle of the face, so that it lies on no other face's side.
STREW_INLINE bool find_peak(const Section& base, const Face& face, Vec<double> pivot, const Slant& plane,
                            double min_height, double step, Vec<double>& offset) {
  const Vertex negated_peak = base.lowest(base.facet_of(face, pivot, plane, -1));
  if (!(negated_peak.z < -min_height)) return false;
  Vec<double> sum;
  for (const Vertex& corner : face.corners.items) sum = sum + (corner.at - pivot);
  offset = stepped(base.offset(negated_peak.at), sum * (1.0 / 3), step);
  return true;
}

/// True if the body's own ground is anywhere under its base above this plane about the pivot. With
/// `on_lone_sheet`, every face there is known to be that ground or under it.
STREW_OUT_OF_LINE bool ground_rises_over(const Footprints& footprints, const Ground& ground, const Body& body,
                                         const Floor& floor, const Slant& plane, bool on_lone_sheet) {
  const Surface& surface = ground.surfaces[floor.surface];
  const Section base(footprints, body, footprints.list[body.footprint].bottom);
  if (floor.on_top || surface.kind == Kind::kPlane)
    return base.minimum({plane.z - floor.slant.z, plane.gradient - floor.slant.gradient}) < 0;
  if (surface.kind == Kind::kHeightmap)
    return HeightmapSweep(surface, base, body.at, plane, -1, ground.skin, 0).minimum() < 0;
  const Vec<double> pivot = to_units<double>(body.at);
  const MeshWalk walk(surface, pivot, floor.slant.z, ground.skin);
  const float radius = outer_radius(footprints, body);
  const double reach = 1.001 * static_cast<double>(radius) + ground.skin;
  const auto is_near = [&](const Face& face) { return face.bears() && !face.misses(pivot, {reach, reach}); };
  return any_wanted_item(surface.faces, body.at, ticks_beyond(radius), is_near, [&](const Face& face) {
    Vec<double> offset;
    if (!find_peak(base, face, pivot, plane, 0, ground.skin / 10, offset)) return false;
    if (on_lone_sheet) return true;
    const double z = slant_of(face, pivot + offset).z - ground.skin;
    return z <= walk.max_height_at(offset) && z <= walk.height_at(offset);
  });
}

}  // namespace strew::rules
