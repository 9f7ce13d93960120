// The relief under a body's base: how far the ground falls away under it, and whether the ground rises into it.
#pragma once

#include "kernels/geometry/gap_query.hpp"
#include "kernels/geometry/heightmap_sweep.hpp"
#include "kernels/geometry/seams.hpp"

namespace strew::rules {

/// `gap_under`, for the floor's own surface. `is_joined` is as for a `MeshGapQuery`.
STREW_OUT_OF_LINE Gap gap_over_surface(const Footprints& footprints, const Ground& ground, const Body& body,
                                       const Floor& floor, const Slant& plane, double limit, bool is_joined = false) {
  const Surface& surface = ground.surfaces[floor.surface];
  const Section base(footprints, body, footprints.list[body.footprint].bottom);
  if (floor.on_top || surface.kind == Kind::kPlane) {
    return {.deepest = -base.minimum({floor.slant.z - plane.z, floor.slant.gradient - plane.gradient})};
  }
  if (surface.kind == Kind::kMesh) {
    return MeshGapQuery(ground, floor, base, body, outer_radius(footprints, body), plane, limit, is_joined).gap();
  }
  const HeightmapSweep sweep(surface, base, body.at, plane, 1, ground.skin, limit < kInfinity ? -limit : kInfinity);
  return {.deepest = -sweep.minimum()};
}

/// `gap_under`, in a scene where floors meet.
STREW_OUT_OF_LINE Gap gap_over_seams(const Footprints& footprints, const Ground& ground, const Body& body,
                                     const Floor& floor, const Slant& plane, double limit) {
  const SeamsNear near = seams_near(footprints, ground, floor, body, 0, {InDoubt::kFar});
  const bool is_on_mesh = ground.surfaces[floor.surface].kind == Kind::kMesh;
  // A mesh has no edge at a ledge over a floor of its own, where another surface may still carry the upper one on.
  const bool may_leave_by_ledge = is_on_mesh && near.count > 0 && !near.meets_edge;
  if (!near.leaves_own && !may_leave_by_ledge) return gap_over_surface(footprints, ground, body, floor, plane, limit);
  const Section base(footprints, body, footprints.list[body.footprint].bottom);
  Gap gap{plane.z - floor.slant.z, near.meets_edge && is_on_mesh};
  for (std::uint32_t i = 0; i <= near.count; ++i) {
    const Floor part = i < near.count ? continued_on(ground, floor, near.others[i]) : floor;
    const Surface& surface = ground.surfaces[part.surface];
    gap.deepest =
        max(gap.deepest,
            surface.kind == Kind::kPlane
                ? -minimum_on_plane(surface, base, body.at, outer_radius(footprints, body), plane, 1)
                : gap_over_surface(footprints, ground, body, part, plane, kInfinity, !near.meets_edge).deepest);
  }
  return gap;
}

/// The gap under a base, whose plane about the pivot is `plane`. The body's own surface bears it, with any that meet
/// that one under it. With a finite `limit`, the answer need only tell whether the gap is deeper than that, or over
/// nothing.
STREW_HOST_DEVICE Gap gap_under(const Footprints& footprints, const Ground& ground, const Body& body,
                                const Floor& floor, const Slant& plane, double limit) {
  return ground.has_seams() ? gap_over_seams(footprints, ground, body, floor, plane, limit)
                            : gap_over_surface(footprints, ground, body, floor, plane, limit);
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

/// `ground_rises_over`, for the floor's own surface.
STREW_OUT_OF_LINE bool surface_rises_over(const Footprints& footprints, const Ground& ground, const Body& body,
                                          const Floor& floor, const Slant& plane, bool on_lone_sheet) {
  const Surface& surface = ground.surfaces[floor.surface];
  const Section base(footprints, body, footprints.list[body.footprint].bottom);
  if (floor.on_top || surface.kind == Kind::kPlane)
    return base.minimum({plane.z - floor.slant.z, plane.gradient - floor.slant.gradient}) < 0;
  if (surface.kind == Kind::kHeightmap)
    return HeightmapSweep(surface, base, body.at, plane, -1, ground.skin, 0).minimum() < 0;
  const Vec<double> pivot = to_units<double>(body.at);
  const MeshWalk walk(ground, floor, pivot);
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

/// `ground_rises_over`, in a scene where floors meet.
STREW_OUT_OF_LINE bool seams_rise_over(const Footprints& footprints, const Ground& ground, const Body& body,
                                       const Floor& floor, const Slant& plane, bool on_lone_sheet) {
  const SeamsNear near = seams_near(footprints, ground, floor, body, 0, {InDoubt::kFar});
  if (near.count == 0) return surface_rises_over(footprints, ground, body, floor, plane, on_lone_sheet);
  const Section base(footprints, body, footprints.list[body.footprint].bottom);
  for (std::uint32_t i = 0; i <= near.count; ++i) {
    const Floor part = i < near.count ? continued_on(ground, floor, near.others[i]) : floor;
    const Surface& surface = ground.surfaces[part.surface];
    if (surface.kind == Kind::kPlane
            ? minimum_on_plane(surface, base, body.at, outer_radius(footprints, body), plane, -1) < 0
            : surface_rises_over(footprints, ground, body, part, plane, false))
      return true;
  }
  return false;
}

/// True if the body's ground is anywhere under its base above this plane about the pivot. With `on_lone_sheet`, every
/// face of its own mesh there is known to be that ground or under it.
STREW_HOST_DEVICE bool ground_rises_over(const Footprints& footprints, const Ground& ground, const Body& body,
                                         const Floor& floor, const Slant& plane, bool on_lone_sheet) {
  return ground.has_seams() ? seams_rise_over(footprints, ground, body, floor, plane, on_lone_sheet)
                            : surface_rises_over(footprints, ground, body, floor, plane, on_lone_sheet);
}

}  // namespace strew::rules
