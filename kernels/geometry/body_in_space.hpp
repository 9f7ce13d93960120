// A body in three dimensions: the prism of its footprint, which bounds it, and its true shape.
#pragma once

#include "kernels/geometry/posed_mesh.hpp"

namespace strew::rules {

/// The height of a standing body's pivot, which `set_heights` has folded into its `low`.
STREW_HOST_DEVICE double pivot_height(const Footprints& footprints, const Body& body) {
  const Footprint& footprint = footprints.list[body.footprint];
  if (footprint.is_free) return body.ground;
  const Vec<double> lean = convert<double>(body.lean);
  const double dip = body.upright() ? 0 : upright_shape<double>(footprints, body).extent(lean);
  return body.ground + static_cast<double>(body.low) + dip -
         footprint.bottom * rise_of(lean) * static_cast<double>(body.scale);
}

class BodyInSpace {
 public:
  /// With its pivot at the height `z`, and its plan measured from `origin`.
  STREW_HOST_DEVICE BodyInSpace(const Footprints& footprints, const Body& body, double z, Position origin)
      : solid_(&footprints.solids[body.footprint]) {
    const bool is_free = footprints.list[body.footprint].is_free;
    prism_ = &footprints.list[is_free ? solid_->asset_footprint : body.footprint];
    corners_ = corners_of(footprints, *prism_);
    const auto scale = static_cast<double>(body.scale);
    const Vec<double> facing = convert<double>(body.facing) * scale;
    frame_ = {at_height(to_units<double>(body.at - origin), z),
              {{facing.x, facing.y, 0}, {-facing.y, facing.x, 0}, {0, 0, scale}},
              scale};
    if (!body.upright()) frame_.axes = axes_of(tilt_of(convert<double>(body.lean), is_free)) * frame_.axes;
    radius_ = length(Vec<double>{static_cast<double>(prism_->outer), max(-prism_->bottom, prism_->top)}) * scale;
  }

  STREW_HOST_DEVICE const Solid& solid() const { return *solid_; }
  STREW_HOST_DEVICE const Frame& frame() const { return frame_; }
  STREW_HOST_DEVICE Point3 pivot() const { return frame_.origin; }
  STREW_HOST_DEVICE double radius() const { return radius_; }  // Of the sphere about the pivot.
  STREW_HOST_DEVICE double reach() const { return static_cast<double>(prism_->outer) * frame_.scale; }
  STREW_HOST_DEVICE double bottom() const { return prism_->bottom * frame_.scale; }
  STREW_HOST_DEVICE double height() const { return (prism_->top - prism_->bottom) * frame_.scale; }

  STREW_HOST_DEVICE BodyInSpace moved(Point3 by) const {
    BodyInSpace copy = *this;
    copy.frame_.origin = frame_.origin + by;
    return copy;
  }

  /// A step that takes the body off what it touches, by more than the slack of a test against something so large.
  STREW_HOST_DEVICE double hair(double other_radius) const {
    return 8 * static_cast<double>(kSlack) * (radius_ + other_radius);
  }

  /// The prism's support point.
  STREW_OUT_OF_LINE Point3 furthest(Point3 way) const {
    const Point3 own = frame_.axes.back(way);
    const Vec<double> level = own.plan();
    Vec<double> best = convert<double>(corners_[0]);
    if (prism_->form == Form::kRound || (prism_->form == Form::kHalfDisc && level.y > 0)) {
      if (dot(level, level) > 0) best = level * (static_cast<double>(prism_->outer) / length(level));
    } else if (dot(level, level) > 0) {
      double most = dot(level, best);
      for (const Vec<float> corner : corners_) {
        const double reach = dot(level, convert<double>(corner));
        if (reach <= most) continue;
        most = reach;
        best = convert<double>(corner);
      }
    }
    return frame_.outer(at_height(best, own.z > 0 ? prism_->top : prism_->bottom));
  }

  /// Holds the prism.
  STREW_HOST_DEVICE Box3<double> box() const {
    const double outer = prism_->outer;
    const Point3 axis = frame_.axes.z * ((prism_->top - prism_->bottom) / 2);
    const Point3 x = frame_.axes.x;
    const Point3 y = frame_.axes.y;
    const Point3 disc{length(Vec<double>{x.x, y.x}), length(Vec<double>{x.y, y.y}), length(Vec<double>{x.z, y.z})};
    return {frame_.outer({0, 0, (prism_->bottom + prism_->top) / 2}), absolute(axis) + disc * outer};
  }

  STREW_HOST_DEVICE PosedMesh mesh() const {
    if (solid_->turn.is_identity()) return {solid_->tree, frame_};
    return {solid_->tree, {frame_.origin, frame_.axes * axes_of(solid_->turn), frame_.scale}};
  }

  /// True if the true shape comes within `distance` of the triangle.
  STREW_HOST_DEVICE bool is_near(const Triangle& triangle, double distance) const {
    const Point3 normal = triangle.normal();
    const Point3 way =
        normal * dot(normal, frame_.outer({0, 0, (prism_->bottom + prism_->top) / 2}) - triangle.corners[0]);
    return convex_near(triangle, *this, way, distance) && (!solid_->is_mesh || mesh().is_near(triangle, distance));
  }

 private:
  const Solid* solid_;
  const Footprint* prism_;
  Span<Vec<float>> corners_;
  Frame frame_;
  double radius_;
};

/// `distance`, with the slack of a test between things so large.
STREW_HOST_DEVICE double with_slack(double distance, double size, InDoubt doubt = InDoubt::kNear) {
  return distance + static_cast<int>(doubt) * static_cast<double>(kSlack) * (size + distance);
}

STREW_HOST_DEVICE bool prisms_near(const BodyInSpace& a, const BodyInSpace& b, double distance, InDoubt doubt) {
  const double radii = a.radius() + b.radius();
  const Point3 offset = b.pivot() - a.pivot();
  distance = with_slack(distance, radii, doubt);
  return length(offset) <= radii + distance &&
         (radii == 0 || convex_near(a, b, offset, distance, doubt == InDoubt::kNear));
}

/// For two bodies whose footprints or prisms are within `distance`. Two prisms are their own true shapes.
STREW_HOST_DEVICE bool true_shapes_near(const BodyInSpace& a, const BodyInSpace& b, double distance) {
  return (!a.solid().is_mesh && !b.solid().is_mesh) ||
         meshes_near(a.mesh(), b.mesh(), with_slack(distance, a.radius() + b.radius()));
}

}  // namespace strew::rules
