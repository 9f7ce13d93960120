// The surfaces that stand in a body's way: ceilings over it and walls through it.
#pragma once

#include "kernels/rules/edges.hpp"

namespace strew::rules {

/// The free space that a body needs, between two planes about its pivot.
struct Band {
  Slant bottom;
  Slant top;
};

/// Up to the body's top, and never less than its full height from the ground.
STREW_HOST_DEVICE double own_headroom(const Footprints& footprints, const Stance& stance) {
  const Footprint& footprint = footprints.list[stance.body.footprint];
  return (footprint.top - footprint.bottom) * static_cast<double>(stance.body.scale) / rise_of(stance.lean) +
         larger(stance.clearance, 0.0);
}

STREW_HOST_DEVICE double headroom_of(const Footprints& footprints, const Footing& footing, const Stance& stance) {
  return footing.headroom < 0 ? own_headroom(footprints, stance) : footing.headroom;
}

STREW_HOST_DEVICE Band band_over(const Ground& ground, const Stance& stance, double height) {
  const Slant& floor = stance.floor.slant;
  return {{floor.z + ground.skin, floor.gradient}, {floor.z + height - ground.skin / 1e6, stance.base().gradient}};
}

/// Of the body's own surface, a face is a ceiling only where some other lies under it, nearer to the body's floor.
STREW_HOST_DEVICE bool hangs_over_own_floor(const Ground& ground, const Floor& floor, const Scrap& scrap,
                                            const Face& face, Vec<double> pivot) {
  Vec<double> nearest = scrap.corners[0].at;
  Vec<double> sum;
  for (std::uint32_t i = 0; i < scrap.size; ++i) {
    const Vec<double> from = scrap.corners[i].at;
    const Vec<double> to = scrap.corners[i + 1 == scrap.size ? 0 : i + 1].at;
    const Vec<double> point = from + (to - from) * nearest_share(from, to, {});
    if (dot(point, point) < dot(nearest, nearest)) nearest = point;
    sum = sum + from;
  }
  const Vec<double> inwards = sum * (1.0 / scrap.size) - nearest;
  const Vec<double> offset =
      face.covers(pivot) ? Vec<double>{} : nearest + inwards * smaller(ground.skin / (10 * length(inwards)), 1.0);
  return height_nearest(ground, floor.surface, pivot + offset, floor.slant.at(offset)) <
         slant_of(face, pivot + offset).z - ground.skin;
}

/// True if one of a mesh's walls, or else one of its other faces, enters the band over the footprint.
STREW_OUT_OF_LINE bool mesh_enters(const Footprints& footprints, const Ground& ground, std::uint32_t index,
                                   const Stance& stance, const Band& band, bool walls, Tolerance tolerance) {
  const Vec<double> pivot = to_units<double>(stance.body.at);
  const Convex<double> shape = shape_of<double>(footprints, stance.body);
  const float radius = outer_radius(footprints, stance.body);
  const double gap = gap_to({}, radius, 0, tolerance);
  const bool own = index == stance.floor.surface && !stance.floor.on_top;
  const auto enters = [&](const Vec<double>* probe) {
    return any_item(ground.surfaces[index].faces, stance.body.at, ticks_beyond(radius), [&](const Face& face) {
      if (face.is(Face::kWall) != walls) return false;
      const Scrap scrap = Scrap::of(face, pivot).beyond(band.bottom, 1).beyond(band.top, -1);
      return (probe != nullptr ? scrap.covers(*probe) : scrap.near(shape, gap)) &&
             (walls || !own || hangs_over_own_floor(ground, stance.floor, scrap, face, pivot));
    });
  };
  if (gap >= 0 || radius > 0 || walls) return enters(nullptr);
  return surrounded(gap, [&](Vec<double> step) { return enters(&step); });
}

/// A sheet is continuous, so it enters the band if it is somewhere over its bottom and somewhere under its top.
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
  return HeightmapSweep(sheet, plan, body.at, band.top, 1, ground.skin).least() < 0 &&
         HeightmapSweep(sheet, plan, body.at, band.bottom, -1, ground.skin).least() < 0;
}

STREW_HOST_DEVICE bool under_ceiling(const Footprints& footprints, const Ground& ground, const Stance& stance,
                                     double headroom, Tolerance tolerance) {
  const Band band = band_over(ground, stance, headroom);
  for (std::uint32_t i = 0; i < ground.surfaces.size && headroom > ground.skin; ++i) {
    const Surface& surface = ground.surfaces[i];
    const bool own = i == stance.floor.surface && !stance.floor.on_top;
    if (surface.kind == Kind::kMesh ? mesh_enters(footprints, ground, i, stance, band, false, tolerance)
                                    : !own && sheet_enters(footprints, ground, surface, stance.body, band, tolerance)) {
      return true;
    }
  }
  return false;
}

/// Walls stop a footprint with no height too.
STREW_HOST_DEVICE bool in_wall(const Footprints& footprints, const Ground& ground, const Stance& stance,
                               Tolerance tolerance) {
  for (std::uint32_t i = 0; i < ground.surfaces.size; ++i) {
    if (ground.surfaces[i].kind != Kind::kMesh) continue;
    const Band band = band_over(ground, stance, larger(own_headroom(footprints, stance), 2 * ground.skin));
    if (mesh_enters(footprints, ground, i, stance, band, true, tolerance)) return true;
  }
  return false;
}

}  // namespace strew::rules
