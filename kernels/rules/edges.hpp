// The edge rules: whether a footprint keeps to its surface, and off the no-go parts of it.
#pragma once

#include "kernels/geometry/flush_floor.hpp"
#include "kernels/rules/grounded_pose.hpp"

namespace strew::rules {

/// How far the ground under a body's base can be from the plane of its floor, if that is a `FlushFloor`. Else infinite.
STREW_OUT_OF_LINE double floor_deviation(const Footprints& footprints, const Ground& ground, const Floor& floor,
                                         const Body& body) {
  const Footprint& footprint = footprints.list[body.footprint];
  const Surface& surface = ground.surfaces[floor.surface];
  if (floor.on_top || surface.kind != Kind::kMesh || length(floor.slant.gradient) > 1) return kInfinity;
  const Section base(footprints, body, footprint.bottom);
  if (!base.holds(base.own({}), 0)) return kInfinity;
  return FlushFloor(surface, base.plan(), body.at, floor.slant, ground.skin).deviation();
}

/// True if the gap under the base, before any sinking, exceeds `max_gap`. `deviation` is from `floor_deviation`.
STREW_HOST_DEVICE bool hangs(const Footprints& footprints, const Ground& ground, const Grounding& grounding,
                             const GroundedPose& grounded, double deviation) {
  if (grounding.max_gap == kInfinity) return false;
  const double allowed = grounding.max_gap + ground.skin / 1e6;
  if (!std::isnan(grounded.gap)) return grounded.gap > allowed;
  const Slant base = grounded.base();
  const double radius = static_cast<double>(outer_radius(footprints, grounded.body)) + ground.skin;
  const Slant& floor = grounded.floor.slant;
  if (base.z - floor.z + length(base.gradient - floor.gradient) * radius + deviation < allowed - ground.skin / 2e6)
    return false;
  const Gap gap = gap_under(footprints, ground, grounded.body, grounded.floor, base, allowed);
  return gap.over_nothing || gap.deepest > allowed;
}

/// True if a rim is where the body's own ground ends: not the rim of another level, and not buried. `deviation` is
/// from `floor_deviation`.
STREW_OUT_OF_LINE bool ends_ground(const Footprints& footprints, const Ground& ground, const Floor& floor,
                                   const Body& body, const Stroke& rim, double reach, double deviation) {
  const Surface& mesh = ground.surfaces[floor.surface];
  const HeightInterval& ends = mesh.rims.owners[rim.owner].interval;
  const Vec<double> pivot = to_units<double>(body.at);
  const Vec<double> from = rim.from - pivot;
  const Vec<double> along = rim.to - rim.from;
  const bool leads_out = cross(from, along) >= -length(along) / kTicksPerUnit;
  double share = nearest_share(rim.from, rim.to, pivot);
  // No walk shows a nav mesh's wall, so one counts if it is within a slope of 45 degrees of the floor's plane.
  const double off_floor = std::fabs(ends.low + share * (ends.high - ends.low) - floor.slant.at(from + along * share));
  if (mesh.is_nav_mesh && (!leads_out || off_floor <= ground.skin + min(reach, ground.level_gap))) return leads_out;

  const Section base(footprints, body, footprints.list[body.footprint].bottom);
  double first = 0;
  double last = 1;
  if (base.clip(base.own(from), base.own(from + along), first, last)) {
    if (deviation < ground.level_gap / 2 && (!leads_out || off_floor > ground.skin)) return false;
    share = max(first, min(share, last));
  }
  const double inset = min(ground.skin / length(along), 0.5);
  const Vec<double> on_rim = from + along * clamped(share, inset, 1 - inset);
  const Vec<double> inwards = left_of(along) * (ground.skin / (10 * length(along)));
  const MeshWalk walk(ground, floor, pivot);
  const double level = min(floor.slant.z, floor.slant.at(on_rim)) + ground.skin;
  const double beyond = walk.ground_at(on_rim - inwards, level);
  // A rim that leads in counts here too: the rim that leads out may be buried just where it is nearest.
  if (beyond == -kInfinity) return true;
  if (!leads_out) return false;
  if (off_floor <= ground.skin) return beyond <= floor.slant.at(on_rim) + ground.skin;
  return ground.level_gap < kInfinity &&
         beyond < walk.ground_at(on_rim + inwards, level) - ground.level_gap - ground.skin;
}

STREW_HOST_DEVICE bool near_rim(const Footprints& footprints, const Ground& ground, const Floor& floor,
                                const Body& body, float margin, Tolerance tolerance, double deviation) {
  const auto reach = static_cast<double>(outer_radius(footprints, body) + margin);
  if (reach <= 0) return false;
  const Region& rims = ground.surfaces[floor.surface].rims;
  const Convex<double> shape = shape_of<double>(footprints, body, to_units<double>(body.at));
  const double beyond = gap_to(rims, outer_radius(footprints, body), margin, tolerance) + ground.skin;
  return strokes_near(footprints, rims, body, margin, tolerance, [&](const Stroke& rim) {
    // `ends_ground` is slow, so the rims that are well clear of the footprint go first.
    return !apart(shape, segment_shape(footprints, rim.from, rim.to), beyond) &&
           ends_ground(footprints, ground, floor, body, rim, reach, deviation);
  });
}

/// True if a heightmap has a void within `gap` of the shape. A pixel with no data spoils the four cells about its
/// centre.
STREW_HOST_DEVICE bool void_near(const Surface& surface, const Chart& chart, const Convex<double>& shape, double gap) {
  return flag_near(surface.heights, chart, shape, gap, kVoidPixel, 0.5);
}

/// True if the footprint and `margin` about it are over the floor's own surface.
STREW_OUT_OF_LINE bool keeps_to_surface(const Footprints& footprints, const Ground& ground, const Floor& floor,
                                        const Body& body, float margin, Tolerance tolerance, double deviation) {
  const Surface& surface = ground.surfaces[floor.surface];
  if (surface.kind == Kind::kMesh) return !near_rim(footprints, ground, floor, body, margin, tolerance, deviation);
  if (surface.kind == Kind::kPlane)
    return !surface.bounded || in_zone(footprints, surface.zone, body, margin, tolerance);
  const Chart chart = chart_at(surface.heights.map, to_units<double>(body.at));
  const Convex<double> shape = shape_of<double>(footprints, body);
  const double gap = gap_to({}, outer_radius(footprints, body), margin, tolerance);
  const PixelBox box = pixels_about(chart, shape, gap);
  return surface.heights.covers(box.low) && surface.heights.covers(box.high) && !void_near(surface, chart, shape, gap);
}

/// True if the footprint and `margin` about it leave the floor's surface only for floors that meet it.
STREW_OUT_OF_LINE bool straddles(const Footprints& footprints, const Ground& ground, const Floor& floor,
                                 const Body& body, float margin, Tolerance tolerance) {
  const SeamsNear near = seams_near(footprints, ground, floor, body, margin, tolerance);
  if (!near.leaves_own || near.meets_edge) return false;
  const double gap = gap_to({}, outer_radius(footprints, body), margin, tolerance);
  for (std::uint32_t i = 0; i <= near.count; ++i) {
    const Surface& surface = ground.surfaces[i < near.count ? near.others[i] : floor.surface];
    if (surface.kind == Kind::kHeightmap && void_near(surface, chart_at(surface.heights.map, to_units<double>(body.at)),
                                                      shape_of<double>(footprints, body), gap))
      return false;
  }
  return true;
}

/// True if the footprint and `margin` about it are over the floor, of however many surfaces that is made.
STREW_HOST_DEVICE bool keeps_to_floor(const Footprints& footprints, const Ground& ground, const Floor& floor,
                                      const Body& body, float margin, Tolerance tolerance, double deviation) {
  return keeps_to_surface(footprints, ground, floor, body, margin, tolerance, deviation) ||
         (ground.has_seams() && straddles(footprints, ground, floor, body, margin, tolerance));
}

/// The part of a face between two planes: a convex polygon whose corners are offsets from a pivot.
struct ClippedFace {
  Array<Vertex, 6> corners;
  std::uint32_t size = 0;

  /// It is built in place, since the device copies a struct of this size byte by byte.
  STREW_HOST_DEVICE ClippedFace(const Face& face, Vec<double> pivot, const Slant& bottom, const Slant& top) {
    const auto corner = [&](std::uint32_t i) { return Vertex{face.corners[i].at - pivot, face.corners[i].z}; };
    const Array<Vertex, 3> whole{{corner(0), corner(1), corner(2)}};
    Array<Vertex, 4> over;
    const std::uint32_t count = clip(whole.items, 3, bottom, 1, over.items);
    size = clip(over.items, count, top, -1, corners.items);
  }

  /// Keeps the part of a polygon that is above the plane, or for `sign` -1, below it. Returns its number of corners.
  static STREW_HOST_DEVICE std::uint32_t clip(const Vertex* polygon, std::uint32_t count, const Slant& plane,
                                              double sign, Vertex* kept) {
    std::uint32_t kept_count = 0;
    for (std::uint32_t i = 0; i < count && kept_count < 5; ++i) {
      const Vertex& from = polygon[i];
      const Vertex& to = polygon[i + 1 == count ? 0 : i + 1];
      const double start = sign * (from.z - plane.at(from.at));
      const double end = sign * (to.z - plane.at(to.at));
      if (start > 0) kept[kept_count++] = from;
      if ((start > 0) == (end > 0)) continue;
      const double share = start / (start - end);
      kept[kept_count++] = {from.at + (to.at - from.at) * share, from.z + (to.z - from.z) * share};
    }
    return kept_count;
  }

  STREW_HOST_DEVICE bool covers(Vec<double> point) const {
    bool left = true;
    bool right = true;
    for (std::uint32_t i = 0; i < size; ++i) {
      const double side = cross(corners[i + 1 == size ? 0 : i + 1].at - corners[i].at, point - corners[i].at);
      left = left && side >= 0;
      right = right && side <= 0;
    }
    return left != right;
  }

  /// A point just inside the polygon, where the polygon is nearest to the pivot.
  STREW_HOST_DEVICE Vec<double> nearest_inside(double step) const {
    if (covers({})) return {};
    Vec<double> nearest = corners[0].at;
    Vec<double> sum;
    for (std::uint32_t i = 0; i < size; ++i) {
      const Vec<double> from = corners[i].at;
      const Vec<double> to = corners[i + 1 == size ? 0 : i + 1].at;
      const Vec<double> point = from + (to - from) * nearest_share(from, to, {});
      if (dot(point, point) < dot(nearest, nearest)) nearest = point;
      sum = sum + from;
    }
    return stepped(nearest, sum * (1.0 / size), step);
  }

  /// True if the polygon is within `gap` of the shape. Unless it is negative, `gap` grows by the rounding of the
  /// corners to floats.
  STREW_HOST_DEVICE bool near(const Convex<double>& shape, double gap) const {
    if (size == 0) return false;
    Array<Vec<float>, 6> rounded;
    double furthest = 0;
    for (std::uint32_t i = 0; i < size; ++i) {
      rounded[i] = convert<float>(corners[i].at);
      furthest = max(furthest, std::fabs(corners[i].at.x) + std::fabs(corners[i].at.y));
    }
    const Convex<double> polygon{.corners = {&rounded[0], size}, .origin = {}, .x_axis = {1, 0}, .y_axis = {0, 1}};
    return !apart(shape, polygon, gap < 0 ? gap : gap + 1e-7 * furthest);
  }
};

/// True if the footprint meets a no-go part or pixel of the floor's own surface.
STREW_OUT_OF_LINE bool on_own_nogo(const Footprints& footprints, const Ground& ground, const Floor& floor,
                                   const Body& body, Tolerance tolerance) {
  const Surface& surface = ground.surfaces[floor.surface];
  if (ground.nogo_parts[floor.part] != 0) return true;
  if (!surface.has_nogo_parts && surface.classes.flags.empty()) return false;
  const Vec<double> pivot = to_units<double>(body.at);
  const Convex<double> shape = shape_of<double>(footprints, body);
  const float radius = outer_radius(footprints, body);
  const double gap = gap_to({}, radius, 0, tolerance);
  const double rise = min(static_cast<double>(radius), ground.level_gap) + ground.skin;
  // With `probe`, `tested` is a bare point, and is tested with no gap.
  const auto meets = [&](const Convex<double>& tested, bool probe) {
    if (holds(surface.classes.bounds, body.at) &&
        flag_near(surface.classes, chart_at(surface.classes.map, pivot), tested, probe ? 0 : gap, kNogoPixel, 0)) {
      return true;
    }
    return surface.has_nogo_parts && any_item(surface.faces, body.at, ticks_beyond(radius), [&](const Face& face) {
             if (ground.nogo_parts[face.part] == 0 || face.is(Face::kCap)) return false;
             const ClippedFace clipped(face, pivot, {floor.slant.z - rise, floor.slant.gradient},
                                       {floor.slant.z + rise, floor.slant.gradient});
             return probe ? clipped.covers(tested.origin) : clipped.near(tested, gap);
           });
  };
  if (gap >= 0 || radius > 0) return meets(shape, false);
  return surrounded(gap, [&](Vec<double> step) { return meets(shape_of(footprints, body, step), true); });
}

/// The same for the surfaces that carry the floor on under the footprint.
STREW_OUT_OF_LINE bool on_joined_nogo(const Footprints& footprints, const Ground& ground, const Floor& floor,
                                      const Body& body, Tolerance tolerance) {
  const SeamsNear near = seams_near(footprints, ground, floor, body, 0, tolerance);
  if (!near.leaves_own || keeps_to_surface(footprints, ground, floor, body, 0, tolerance, kInfinity)) return false;
  for (std::uint32_t i = 0; i < near.count; ++i) {
    if (on_own_nogo(footprints, ground, continued_on(ground, floor, near.others[i]), body, tolerance)) return true;
  }
  return false;
}

STREW_HOST_DEVICE bool on_nogo(const Footprints& footprints, const Ground& ground, const Floor& floor, const Body& body,
                               Tolerance tolerance) {
  return on_own_nogo(footprints, ground, floor, body, tolerance) ||
         (ground.has_seams() && on_joined_nogo(footprints, ground, floor, body, tolerance));
}

}  // namespace strew::rules
