// The overhead rules, on surfaces that stand in a body's way: ceilings over it, walls through it, and undersides that
// it sinks to.
#pragma once

#include "kernels/geometry/lone_sheet.hpp"
#include "kernels/rules/edges.hpp"

namespace strew::rules {

/// The free space that a body needs, between planes about its pivot: under `top`, and over either `bottom` or `base`.
struct Band {
  Slant bottom;  // The floor's plane.
  Slant base;    // The body's base plane, less what `grounding: pivot` buries.
  Slant top;

  /// `lowest` and `highest` bound the band's heights within `reach` of the pivot.
  STREW_HOST_DEVICE double lowest(double reach) const {
    return min(bottom.z - length(bottom.gradient) * reach, base.z - length(base.gradient) * reach);
  }
  STREW_HOST_DEVICE double highest(double reach) const { return top.z + length(top.gradient) * reach; }

  /// True if some of the body is under the plane of its floor.
  STREW_HOST_DEVICE bool dips() const {
    const Vec<double> tilt = base.gradient - bottom.gradient;
    return base.z < bottom.z || std::fabs(tilt.x) + std::fabs(tilt.y) > 1e-9;
  }
};

enum class Barrier : std::uint8_t { kUnderside, kCeiling, kWall };

/// The headroom that a body needs by default: up to its top, and never less than its full height from the ground.
STREW_HOST_DEVICE double own_headroom(const Footprints& footprints, const GroundedPose& grounded) {
  const Footprint& footprint = footprints.list[grounded.body.footprint];
  return (footprint.top - footprint.bottom) * static_cast<double>(grounded.body.scale) / rise_of(grounded.lean) +
         max(grounded.clearance, 0.0);
}

STREW_HOST_DEVICE double headroom_of(const Footprints& footprints, const GroundConstraints& ground_constraints,
                                     const GroundedPose& grounded) {
  return ground_constraints.headroom < 0 ? own_headroom(footprints, grounded) : ground_constraints.headroom;
}

STREW_HOST_DEVICE Band band_over(const Ground& ground, const GroundedPose& grounded, double height) {
  const Slant& floor = grounded.floor.slant;
  const Vec<double> tilt = grounded.base().gradient;
  return {{floor.z + ground.skin, floor.gradient},
          {floor.z + ground.skin + max(grounded.clearance, -grounded.sunk), tilt},
          {floor.z + height - ground.skin / 1e6, tilt}};
}

/// The steepness beyond which a face is a wall to a body on a floor of this `steepness`: 45 degrees more.
STREW_HOST_DEVICE double wall_steepness_for(double steepness) {
  return steepness < 0.6 ? (1 + steepness) / (1 - steepness) * (1 + 1e-9) : kInfinity;  // Beyond, `kWall` says more.
}

STREW_HOST_DEVICE bool may_be(Barrier barrier, const Face& face, double wall_steepness) {
  if (barrier == Barrier::kCeiling) return !face.is(Face::kWall);
  if (face.is(Face::kCap)) return false;
  if (barrier == Barrier::kUnderside) return face.is(Face::kDown) && !face.is(Face::kWall);
  if (face.is(Face::kWall)) return true;
  const Vec<double> gradient = gradient_through(face.corners[0], face.corners[1], face.corners[2]);
  return dot(gradient, gradient) > wall_steepness * wall_steepness;
}

/// How far a face of the `index`th surface is above the body's own ground, at an offset from the pivot.
STREW_OUT_OF_LINE double height_over_ground(const Ground& ground, const Floor& floor, std::uint32_t index,
                                            const Face& face, Vec<double> pivot, Vec<double> offset) {
  const double z = slant_of(face, pivot + offset).z;
  const Surface& own = ground.surfaces[floor.surface];
  if (floor.on_top) return z - floor.slant.at(offset);
  if (own.kind != Kind::kMesh) return z - height_nearest(ground, floor.surface, pivot + offset, z);
  const MeshWalk walk(ground, floor, pivot);
  // Most faces of a terrain are the only one that a walk could end on: it has no lower face or void to drop to.
  const double range = walk.max_height_at(offset) - floor.slant.z;
  bool alone = index == floor.surface && !face.has_ledge() && face.bears() && z - floor.slant.z <= range &&
               !on_edge(own.rims, pivot, length(offset));
  if (alone) {
    for_each_hit(own, pivot + offset, [&](const Face& /*other*/, double hit) {
      alone = alone && (std::fabs(hit - z) <= ground.skin || hit - floor.slant.z > range);
    });
  }
  return alone ? 0 : z - walk.height_at(offset);
}

/// True if a face is only the step between two floors that meet, or the higher of them. To a small body, as on a tray,
/// it is still in the way.
STREW_HOST_DEVICE bool is_step_of_seam(const Footprints& footprints, const Ground& ground, const GroundedPose& grounded,
                                       const ClippedFace& clipped) {
  constexpr double kSkinsOfATallBody = 500;
  constexpr double kMaxSteepness = 0.2;  // On a steeper floor, a true wall may well keep near the floor's plane.
  if (length(grounded.floor.slant.gradient) > kMaxSteepness) return false;
  for (std::uint32_t i = 0; i < clipped.size; ++i) {
    const Vertex& corner = clipped.corners[i];
    if (std::fabs(corner.z - grounded.floor.slant.at(corner.at)) > kSkinsInASeam * ground.skin) return false;
  }
  return own_headroom(footprints, grounded) > kSkinsOfATallBody * ground.skin;
}

/// For a face whose `clipped` part is in the band: false if the face is merely the body's own ground, or buried in that
/// ground. `over_floor` says that the band was taken from its `bottom`, and not from its `base`.
STREW_HOST_DEVICE bool is_in_the_way(const Footprints& footprints, const Ground& ground, const GroundedPose& grounded,
                                     std::uint32_t index, const Face& face, const ClippedFace& clipped, Barrier barrier,
                                     bool over_floor) {
  const bool own = index == grounded.floor.surface && !grounded.floor.on_top;
  // The underside of a solid is never ground.
  const bool is_no_ground = own ? face.is_underside() : over_floor;
  const bool may_be_step = barrier == Barrier::kWall || !face.is(Face::kDown);
  if (may_be_step && is_step_of_seam(footprints, ground, grounded, clipped)) return false;
  if (barrier == Barrier::kWall || (barrier == Barrier::kCeiling && is_no_ground)) return true;
  const Vec<double> pivot = to_units<double>(grounded.body.at);
  const auto height_at = [&](Vec<double> offset) {
    return height_over_ground(ground, grounded.floor, index, face, pivot, offset);
  };
  const double nearest = height_at(clipped.nearest_inside(ground.skin / 10));
  if (barrier == Barrier::kUnderside) return nearest < -ground.skin;
  if (nearest > ground.skin || !own || !face.is(Face::kDown)) return nearest > ground.skin;
  // A face that points down can rise out of the ground without becoming ground, so its highest point counts too.
  const Section base(footprints, grounded.body, footprints.list[grounded.body.footprint].bottom);
  Vec<double> peak;
  return find_peak(base, face, pivot, grounded.floor.slant, -kInfinity, ground.skin / 10, peak) &&
         height_at(peak) > ground.skin;
}

/// No face of the mesh that is further than this from the pivot can meet the footprint.
STREW_HOST_DEVICE double reach_into(const Footprints& footprints, const Ground& ground, const Surface& mesh,
                                    const Body& body, Tolerance tolerance) {
  const float radius = outer_radius(footprints, body);
  return 1.001 * static_cast<double>(radius) + 2 * std::fabs(gap_to({}, radius, 0, tolerance)) + 20 * ground.skin +
         static_cast<double>(rounding_of_faces(mesh.faces)) / kTicksPerUnit;
}

/// True only if the body's floor, which is on a mesh, is a lone sheet as far as the body reaches.
STREW_HOST_DEVICE bool stands_on_lone_sheet(const Footprints& footprints, const Ground& ground,
                                            const GroundedPose& grounded, Tolerance tolerance) {
  const Surface& mesh = ground.surfaces[grounded.floor.surface];
  const double reach = reach_into(footprints, ground, mesh, grounded.body, tolerance);
  // A face under both the band and any such sheet, by more than a step, is neither met nor walked on.
  const double lowest =
      min(band_over(ground, grounded, 0).lowest(reach), grounded.floor.slant.z - kWallSteepness * reach);
  return is_lone_sheet(mesh, grounded.body.at, reach, lowest - mesh.step - 4 * ground.skin);
}

/// True if a face of the `index`th surface, a mesh, is a barrier of this kind and enters the band over the footprint.
STREW_OUT_OF_LINE bool mesh_enters(const Footprints& footprints, const Ground& ground, std::uint32_t index,
                                   const GroundedPose& grounded, const Band& band, Barrier barrier,
                                   Tolerance tolerance) {
  const Vec<double> pivot = to_units<double>(grounded.body.at);
  const Convex<double> shape = shape_of<double>(footprints, grounded.body);
  const float radius = outer_radius(footprints, grounded.body);
  const double gap = gap_to({}, radius, 0, tolerance);
  const double wall_steepness = wall_steepness_for(length(grounded.floor.slant.gradient));
  const int first = barrier == Barrier::kUnderside ? 1 : 0;  // 0 is the band's `bottom`, and 1 its `base`.
  const int last = first == 1 || band.dips() ? 1 : 0;
  // The band's heights where a face could meet the footprint. They rule out the faces of other levels at little cost.
  const double reach = reach_into(footprints, ground, ground.surfaces[index], grounded.body, tolerance);
  const double lowest = band.lowest(reach) - ground.skin / 1e3;
  const double highest = band.highest(reach) + ground.skin / 1e3;
  const auto in_range = [&](const Face& face) { return !face.is_beyond(lowest, highest); };
  const auto enters = [&](const Vec<double>* probe) {
    return any_wanted_item(
        ground.surfaces[index].faces, grounded.body.at, ticks_beyond(radius), in_range, [&](const Face& face) {
          if (!may_be(barrier, face, wall_steepness) || face.misses(pivot, {reach, reach})) return false;
          for (int i = first; i <= last; ++i) {
            const ClippedFace clipped(face, pivot, i == 0 ? band.bottom : band.base, band.top);
            const bool meets = probe != nullptr ? clipped.covers(*probe) : clipped.near(shape, gap);
            if (meets && is_in_the_way(footprints, ground, grounded, index, face, clipped, barrier, i == 0))
              return true;
          }
          return false;
        });
  };
  if (gap >= 0 || radius > 0 || barrier == Barrier::kWall) return enters(nullptr);
  return surrounded(gap, [&](Vec<double> step) { return enters(&step); });
}

/// True if a plane or heightmap enters the band. Such a sheet is continuous, so it enters if it is somewhere over the
/// band's bottom and somewhere under the band's top.
STREW_OUT_OF_LINE bool sheet_enters(const Footprints& footprints, const Ground& ground, const Surface& sheet,
                                    const Body& body, const Band& band, Tolerance tolerance) {
  if (sheet.kind == Kind::kPlane) {
    const Convex<double> shape = shape_of<double>(footprints, body);
    const Slant plane = plane_at(sheet, body.at);
    return plane.z - band.bottom.z + shape.extent(plane.gradient - band.bottom.gradient) > 0 &&
           band.top.z - plane.z + shape.extent(band.top.gradient - plane.gradient) > 0 &&
           (!sheet.bounded || region_near(footprints, sheet.zone.outline, body, sheet.zone.bulge, tolerance));
  }
  if (!box_in_reach(sheet.heights.bounds, body.at, ticks_beyond(outer_radius(footprints, body)))) return false;
  const Footprint disc{.half = {}, .outer = outer_radius(footprints, body)};
  const Section plan = body.upright() ? Section(footprints, body, 0) : Section({{&disc, 1}, footprints.corners}, {}, 0);
  return HeightmapSweep(sheet, plan, body.at, band.top, 1, ground.skin, 0).minimum() < 0 &&
         HeightmapSweep(sheet, plan, body.at, band.bottom, -1, ground.skin, 0).minimum() < 0;
}

/// For another surface that enters the band: true if all of it that does is the body's floor, carried on over a seam.
STREW_OUT_OF_LINE bool carries_floor_on(const Footprints& footprints, const Ground& ground, std::uint32_t index,
                                        const GroundedPose& grounded, const Band& band, Tolerance tolerance) {
  const Floor& floor = grounded.floor;
  const SeamsNear near = seams_near(footprints, ground, floor, grounded.body, 0, tolerance);
  if (near.meets_edge || !near.joins(index)) return false;
  if (ground.surfaces[index].kind != Kind::kMesh) {
    const Floor over = floor_of_sheet(ground, index, grounded.body.at);
    return !over.found || over.slant.z <= floor.slant.z + kSkinsInASeam * ground.skin;
  }
  GroundedPose on_mesh = grounded;
  on_mesh.floor = continued_on(ground, floor, index);
  return !mesh_enters(footprints, ground, index, on_mesh, band, Barrier::kCeiling, tolerance);
}

/// `on_lone_sheet` may be true only if `stands_on_lone_sheet` is.
STREW_HOST_DEVICE bool under_ceiling(const Footprints& footprints, const Ground& ground, const GroundedPose& grounded,
                                     double headroom, Tolerance tolerance, bool on_lone_sheet) {
  const Band band = band_over(ground, grounded, headroom);
  for (std::uint32_t i = 0; i < ground.surfaces.size && headroom > ground.skin; ++i) {
    const Surface& surface = ground.surfaces[i];
    const bool own = i == grounded.floor.surface && !grounded.floor.on_top;
    const bool enters = surface.kind == Kind::kMesh
                            ? !(own && on_lone_sheet) &&
                                  mesh_enters(footprints, ground, i, grounded, band, Barrier::kCeiling, tolerance)
                            : !own && sheet_enters(footprints, ground, surface, grounded.body, band, tolerance);
    if (enters && (own || !ground.has_seams() || !carries_floor_on(footprints, ground, i, grounded, band, tolerance)))
      return true;
  }
  return false;
}

/// True if the ground rises into the base by more than `max_sink`, or the body comes out of the underside of its mesh.
/// `deviation` is from `floor_deviation`, and `on_lone_sheet` is as for `under_ceiling`.
STREW_HOST_DEVICE bool sinks_too_far(const Footprints& footprints, const Ground& ground, const Grounding& grounding,
                                     const GroundedPose& grounded, Tolerance tolerance, double deviation,
                                     bool on_lone_sheet) {
  const Floor& floor = grounded.floor;
  if (grounding.max_sink < kInfinity) {
    const Slant base = grounded.base();
    const Slant highest{base.z + grounding.max_sink + ground.skin / 1e6, base.gradient};
    const double tilt = length(base.gradient - floor.slant.gradient) * outer_radius(footprints, grounded.body);
    const bool may_rise = floor.slant.z + 1.001 * tilt + deviation >= highest.z - ground.skin / 2e6;
    if (may_rise && ground_rises_over(footprints, ground, grounded.body, floor, highest, on_lone_sheet)) return true;
  }
  if (on_lone_sheet || floor.on_top || ground.surfaces[floor.surface].kind != Kind::kMesh) return false;
  const double height = own_headroom(footprints, grounded);
  return height > ground.skin && mesh_enters(footprints, ground, floor.surface, grounded,
                                             band_over(ground, grounded, height), Barrier::kUnderside, tolerance);
}

/// True if a wall of any mesh passes through the body. Walls stop a footprint with no height too.
STREW_HOST_DEVICE bool in_wall(const Footprints& footprints, const Ground& ground, const GroundedPose& grounded,
                               Tolerance tolerance) {
  for (std::uint32_t i = 0; i < ground.surfaces.size; ++i) {
    if (ground.surfaces[i].kind != Kind::kMesh) continue;
    const Band band = band_over(ground, grounded, max(own_headroom(footprints, grounded), 2 * ground.skin));
    if (mesh_enters(footprints, ground, i, grounded, band, Barrier::kWall, tolerance)) return true;
  }
  return false;
}

}  // namespace strew::rules
