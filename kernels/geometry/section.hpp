// A cross-section of a body, and the lowest point of a sloping facet over it.
#pragma once

#include "kernels/geometry/surface.hpp"

namespace strew::rules {

/// Clips a segment to the left of a side, by narrowing its shares [first, last]. `from` is the segment's start as seen
/// from the side's start. False if nothing is left.
STREW_HOST_DEVICE bool keep_left_of(Vec<double> side, Vec<double> from, Vec<double> along, double& first,
                                    double& last) {
  const double inside = cross(side, from);
  const double gain = cross(side, along);
  if (gain > 0) first = max(first, -inside / gain);
  if (gain < 0) last = min(last, -inside / gain);
  return first <= last && (gain != 0 || inside >= 0);
}

/// `from`, moved towards `to` by a step, or all the way if that is less.
STREW_HOST_DEVICE Vec<double> stepped(Vec<double> from, Vec<double> to, double step) {
  return from + (to - from) * min(step / length(to - from), 1.0);
}

/// Clips a segment to a face in plan, by narrowing its shares [first, last]. False if nothing is left.
STREW_HOST_DEVICE bool clip_to(const Face& face, Vec<double> from, Vec<double> along, double& first, double& last) {
  for (std::uint32_t i = 0; i < 3; ++i) {
    const Vec<double> corner = face.corners[i].at;
    if (!keep_left_of(face.corners[(i + 1) % 3].at - corner, from - corner, along, first, last)) return false;
  }
  return true;
}

/// A footprint in the tilted plane of one of a body's cross-sections. Its *own* coordinates are the footprint's, at
/// scale 1.
class Section {
 public:
  /// The section at `height` about the pivot, at scale 1.
  STREW_INLINE Section(const Footprints& footprints, const Body& body, double height)
      : plan_(upright_shape<double>(footprints, body)) {
    const Footprint& footprint = footprints.list[body.footprint];
    const Vec<double> lean = convert<double>(body.lean);
    radius_ = footprint.form == Form::kRound || plan_.half_disc ? max(static_cast<double>(footprint.outer), 1e-7) : 0;
    plan_.origin = lean * (height * static_cast<double>(body.scale));
    if (!body.upright()) {
      plan_.x_axis = tilted(plan_.x_axis, lean);
      plan_.y_axis = tilted(plan_.y_axis, lean);
    }
    per_area_ = 1 / cross(plan_.x_axis, plan_.y_axis);
  }

  /// The section in plan, about the pivot. A tilted disc gives the circle about its ellipse.
  STREW_HOST_DEVICE const Convex<double>& plan() const { return plan_; }

  /// `own` converts an offset from the pivot to own coordinates, and `offset` converts back.
  STREW_HOST_DEVICE Vec<double> own(Vec<double> offset) const {
    const Vec<double> from_origin = offset - plan_.origin;
    return Vec<double>{cross(from_origin, plan_.y_axis), cross(plan_.x_axis, from_origin)} * per_area_;
  }
  STREW_HOST_DEVICE Vec<double> offset(Vec<double> own) const {
    return plan_.origin + plan_.x_axis * own.x + plan_.y_axis * own.y;
  }

  /// The support point: the section's furthest point along `way`, both in own coordinates.
  STREW_HOST_DEVICE Vec<double> furthest(Vec<double> way) const {
    if (radius_ > 0 && (!plan_.half_disc || way.y > 0)) {
      return dot(way, way) > 0 ? way * (radius_ / length(way)) : Vec<double>{};
    }
    Vec<double> best = corner(0);
    for (std::uint32_t i = 1; i < plan_.corners.size; ++i) {
      if (dot(way, corner(i)) > dot(way, best)) best = corner(i);
    }
    return best;
  }

  /// The minimum over the section of a linear function of the offset from the pivot.
  STREW_HOST_DEVICE double minimum(const Slant& function) const {
    return function.at(
        offset(furthest({-dot(function.gradient, plan_.x_axis), -dot(function.gradient, plan_.y_axis)})));
  }

  /// Clips a segment in own coordinates to the section, by narrowing its shares [first, last]. False if nothing is
  /// left.
  STREW_HOST_DEVICE bool clip(Vec<double> from, Vec<double> to, double& first, double& last) const {
    const Vec<double> along = to - from;
    if (radius_ > 0) {
      const double squared = dot(along, along);
      const double beside = cross(from, along);
      const double room = radius_ * radius_ * squared - beside * beside;
      if (!(room >= 0) || squared == 0) return false;
      first = max(first, (-dot(from, along) - std::sqrt(room)) / squared);
      last = min(last, (-dot(from, along) + std::sqrt(room)) / squared);
    }
    for (std::uint32_t i = 0; i < straight_sides(); ++i) {
      if (!keep_left_of(side(i), from - corner(i), along, first, last)) return false;
    }
    return first <= last;
  }

  /// True if the section holds everything within `margin` of the point, both in own coordinates.
  STREW_HOST_DEVICE bool holds(Vec<double> point, double margin) const {
    if (radius_ > 0 && length(point) + margin > radius_) return false;
    for (std::uint32_t i = 0; i < straight_sides(); ++i) {
      if (cross(side(i), point - corner(i)) < margin * length(side(i))) return false;
    }
    return true;
  }

  /// A face in own coordinates, with `sign` times its heights over a plane about the pivot.
  STREW_HOST_DEVICE Array<Vertex, 3> facet_of(const Face& face, Vec<double> pivot, const Slant& plane,
                                              double sign) const {
    Array<Vertex, 3> facet;
    for (std::uint32_t i = 0; i < 3; ++i) {
      const Vec<double> from_pivot = face.corners[i].at - pivot;
      facet[i] = {own(from_pivot), sign * (face.corners[i].z - plane.at(from_pivot))};
    }
    return facet;
  }

  /// The lowest point over the section of a flat, convex, anticlockwise facet, all in own coordinates. Infinitely high
  /// if the two do not meet. The point is the section's furthest downhill, or else on a side of the facet.
  template <std::uint32_t N>
  STREW_HOST_DEVICE Vertex lowest(const Array<Vertex, N>& facet) const {
    const Vec<double> gradient = gradient_through(facet[0], facet[1], facet[2]);
    const Vec<double> downhill = furthest(-gradient);
    bool inside = true;
    for (std::uint32_t i = 0; i < N; ++i) {
      inside = inside && cross(facet[(i + 1) % N].at - facet[i].at, downhill - facet[i].at) >= 0;
    }
    if (inside && std::isfinite(gradient.x + gradient.y))
      return {downhill, facet[0].z + dot(gradient, downhill - facet[0].at)};
    Vertex lowest{{}, kInfinity};
    for (std::uint32_t i = 0; i < N; ++i) {
      const Vertex& from = facet[i];
      const Vertex& to = facet[(i + 1) % N];
      double first = 0;
      double last = 1;
      if (!clip(from.at, to.at, first, last)) continue;
      const double share = to.z < from.z ? last : first;
      const double z = from.z + (to.z - from.z) * share;
      if (z < lowest.z) lowest = {from.at + (to.at - from.at) * share, z};
    }
    return lowest;
  }

 private:
  STREW_HOST_DEVICE std::uint32_t straight_sides() const {
    return radius_ == 0 ? plan_.corners.size : plan_.half_disc ? 1 : 0;
  }
  STREW_HOST_DEVICE Vec<double> corner(std::uint32_t i) const { return convert<double>(plan_.corners[i]); }
  STREW_HOST_DEVICE Vec<double> side(std::uint32_t i) const {
    return corner(i + 1 == plan_.corners.size ? 0 : i + 1) - corner(i);
  }

  Convex<double> plan_;
  double radius_ = 0;  // The radius of the section's arc; 0 for a polygon.
  double per_area_ = 1;
};

}  // namespace strew::rules
