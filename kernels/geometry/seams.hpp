// Seams: the edges at which the floors of two surfaces meet, and so make one floor.
#pragma once

#include "kernels/geometry/section.hpp"

namespace strew::rules {

/// Floors that differ by so many times `Ground::skin` still meet: a centimetre, and a little for rounding.
constexpr double kSkinsInASeam = 10.1;

/// A straight line in plan, as a convex shape.
STREW_HOST_DEVICE Convex<double> segment_shape(const Footprints& footprints, Vec<double> from, Vec<double> to) {
  return {.corners = {footprints.corners.data, 2}, .origin = from, .x_axis = to - from, .y_axis = {}};
}

/// The edges of joined floors that a footprint comes within `margin` of, on its own level.
struct SeamsNear {
  static constexpr std::uint32_t kMaxSurfaces = 12;

  Array<std::uint16_t, kMaxSurfaces> others{};  // The other surfaces that meet at those seams.
  std::uint32_t count = 0;
  bool leaves_own = false;  // The body's own surface ends in a seam there.
  bool meets_edge = false;  // Some floor ends there with no other to carry it on, or the surfaces are too many to list.

  STREW_HOST_DEVICE bool joins(std::uint32_t surface) const {
    for (std::uint32_t i = 0; i < count; ++i) {
      if (others[i] == surface) return true;
    }
    return false;
  }

  STREW_HOST_DEVICE void add(std::uint32_t surface) {
    if (joins(surface)) return;
    if (count == kMaxSurfaces) {
      meets_edge = true;
    } else {
      others[count++] = static_cast<std::uint16_t>(surface);
    }
  }
};

/// False only if no chain of joined floors can lead from the floor at `pivot` to the edge, within `reach`.
STREW_HOST_DEVICE bool may_be_on_level(const Ground& ground, const Floor& floor, Vec<double> pivot, double reach,
                                       const FloorEdge& edge) {
  if (edge.surface == floor.surface && ground.surfaces[floor.surface].kind != Kind::kMesh) return true;
  const double rise = edge.to.z - edge.from.z;
  const double z = edge.from.z + rise * nearest_share(edge.from.at, edge.to.at, pivot);
  const double steepness = max(length(floor.slant.gradient), ground.steepest_joined);
  return std::fabs(z - floor.slant.z) <= 3 * kSkinsInASeam * ground.skin + 2 * reach * steepness;
}

STREW_OUT_OF_LINE SeamsNear seams_near(const Footprints& footprints, const Ground& ground, const Floor& floor,
                                       const Body& body, float margin, Tolerance tolerance) {
  SeamsNear near;
  if (floor.on_top) return near;
  const float radius = outer_radius(footprints, body);
  const Vec<double> pivot = to_units<double>(body.at);
  const Convex<double> shape = shape_of<double>(footprints, body);
  const double gap = gap_with(ground.edge_slack, radius, margin, tolerance);
  // A seam that the footprint only just touches counts, as it does where the surface alone is tested.
  const double seam_gap = max(gap, 0.0) + ground.skin / 100;
  const double reach = static_cast<double>(radius) + seam_gap;
  any_item(ground.edges, body.at, ticks_beyond(static_cast<float>(reach)), [&](const FloorEdge& edge) {
    if (!may_be_on_level(ground, floor, pivot, reach, edge) ||
        apart(shape, segment_shape(footprints, edge.from.at - pivot, edge.to.at - pivot),
              edge.is_seam() ? seam_gap : gap))
      return false;
    near.meets_edge = near.meets_edge || !edge.is_seam();
    if (!edge.is_seam()) return false;
    near.leaves_own = near.leaves_own || edge.surface == floor.surface;
    if (edge.surface != floor.surface) near.add(edge.surface);
    if (edge.partner != floor.surface) near.add(edge.partner);
    return false;
  });
  return near;
}

/// The body's floor, as if it were of a surface that is joined to its own. It is not `found` under the pivot.
STREW_HOST_DEVICE Floor continued_on(const Ground& ground, Floor floor, std::uint32_t surface) {
  if (ground.surfaces[surface].kind != Kind::kMesh) floor.part = ground.surfaces[surface].part;
  floor.surface = surface;
  floor.found = false;
  return floor;
}

/// The minimum of `sign` x (a plane surface less a plane about the pivot), over the part of a section that the surface
/// reaches. Infinite if there is none.
STREW_OUT_OF_LINE double minimum_on_plane(const Surface& surface, const Section& section, Position at, float radius,
                                          const Slant& plane, double sign) {
  const Slant own = plane_at(surface, at);
  const Slant over{sign * (own.z - plane.z), (own.gradient - plane.gradient) * sign};
  if (!surface.bounded) return section.minimum(over);
  const Vec<double> pivot = to_units<double>(at);
  const auto corner = [&](double x, double y) {
    const Vec<double> offset = Vec<double>{x, y} - pivot;
    return Vertex{section.own(offset), over.at(offset)};
  };
  double lowest = kInfinity;
  any_piece(surface.zone.outline, at, ticks_beyond(radius), [&](const Trapezoid& piece) {
    const Vertex first = corner(piece.bottom_left, piece.bottom);
    const Vertex third = corner(piece.top_right, piece.top);
    if (piece.bottom_left < piece.bottom_right)
      lowest = min(lowest, section.lowest<3>({{first, corner(piece.bottom_right, piece.bottom), third}}).z);
    if (piece.top_left < piece.top_right)
      lowest = min(lowest, section.lowest<3>({{first, third, corner(piece.top_left, piece.top)}}).z);
    return false;
  });
  return lowest;
}

}  // namespace strew::rules
