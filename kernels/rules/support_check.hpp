// Whether a parent's own shape bears a child that rests in it, and leaves it room.
#pragma once

#include "kernels/rules/shelves.hpp"

namespace strew::rules {

/// For so many attempts a child looks for a floor that all its feet are on. Then any that it touches will do.
constexpr std::uint32_t kAttemptsOnAllFeet = 32;

/// The corners of a polygon that holds a footprint and its margin, about the pivot.
class Outline {
 public:
  static constexpr std::uint32_t kMaxCorners = 64;

  STREW_HOST_DEVICE Outline(const Footprints& footprints, const Body& body, double margin)
      : shape_(shape_of<double>(footprints, body)) {
    is_own_ = margin == 0 && shape_.margin == 0 && !shape_.half_disc && shape_.corners.size <= kMaxCorners;
    if (is_own_) return;
    constexpr Vec<double> kStep{0.9238795325112867, 0.3826834323650898};  // A sixteenth of a turn.
    Vec<double> way = convert<double>(body.facing);
    double reach = shape_.extent(way) + margin;
    STREW_ROLLED
    for (std::uint32_t i = 0; i < kTangents; ++i) {
      const Vec<double> next = way * kStep.x + left_of(way) * kStep.y;
      const double next_reach = shape_.extent(next) + margin;
      tangents_[i] = (left_of(way) * next_reach - left_of(next) * reach) * (1 / kStep.y);
      way = next;
      reach = next_reach;
    }
  }

  STREW_HOST_DEVICE std::uint32_t size() const { return is_own_ ? shape_.corners.size : kTangents; }
  STREW_HOST_DEVICE Vec<double> operator[](std::uint32_t i) const { return is_own_ ? shape_.corner(i) : tangents_[i]; }

 private:
  static constexpr std::uint32_t kTangents = 16;

  Convex<double> shape_;
  Array<Vec<double>, kTangents> tangents_;
  bool is_own_;
};

class SupportCheck {
 public:
  /// The child is taken where it would rest, however far it is then sunk.
  STREW_HOST_DEVICE SupportCheck(const Layer& layer, const Anchor& support, const GroundedPose& grounded)
      : layer_(&layer),
        grounded_(&grounded),
        child_(layer.footprints, grounded.body, grounded.z + grounded.sunk, grounded.body.at),
        parent_(layer.footprints, support.body, support.z, grounded.body.at),
        mesh_(parent_.mesh()) {}

  /// The reasons are `kZone`, `kGrounding` and `kObstacle`.
  STREW_HOST_DEVICE Reason first_broken(std::uint32_t attempt) const {
    const StaticConstraints& constraints = layer_->static_constraints;
    const bool whole = !constraints.pivot_only || layer_->posing.rests;
    const Outline outline(layer_->footprints, whole ? grounded_->body : pivot_of(grounded_->body),
                          static_cast<double>(constraints.margin));
    std::uint32_t feet_in_the_air = (1U << Solid::kFeet) - 1;
    if (!is_over_parent(outline, feet_in_the_air)) return Reason::kZone;
    const bool needs_all_feet = layer_->posing.rests || attempt < min(kAttemptsOnAllFeet, layer_->strict_attempts / 2);
    if (needs_all_feet && feet_in_the_air != 0) return Reason::kGrounding;
    return cuts_parent(constraints.pivot_only ? 0 : static_cast<double>(constraints.margin)) ? Reason::kObstacle
                                                                                             : Reason::kNone;
  }

 private:
  /// True if the parent is under each corner of the outline, or rises beside the child there. Slits between the
  /// corners are bridged. Clears the bit of each foot that is on a floor.
  STREW_HOST_DEVICE bool is_over_parent(const Outline& outline, std::uint32_t& feet_in_the_air) const {
    const double skin = layer_->ground.skin;
    const Slant& floor = grounded_->floor.slant;
    const Box3<double> own = child_.box();
    const double reach = 1.03 * (length(own.middle.plan()) + max(own.half.x, own.half.y) +
                                 static_cast<double>(layer_->static_constraints.margin));
    const double top = max(own.middle.z + own.half.z, floor.z + length(floor.gradient) * reach) + kSkinsInAStep * skin;
    const double bottom = floor.z - (length(floor.gradient) + kMaxFallOfSupport) * reach - kSkinsInAStep * skin;
    std::uint64_t bare = ~std::uint64_t{0} >> (Outline::kMaxCorners - outline.size());
    mesh_.any_in(box_between({-reach, -reach, bottom}, {reach, reach, top}), [&](const Facet& facet) {
      const Triangle triangle = triangle_of(facet, mesh_.frame);
      const Face face = face_of(triangle, facet.flags);
      if (!face.bears() || face.is_underside() || face.misses({}, {reach, reach})) return false;
      const Slant plane = slant_of(face, {});
      STREW_ROLLED
      for (std::uint32_t i = 0; i < outline.size(); ++i) {
        if (((bare >> i) & 1U) == 0) continue;
        const Vec<double> corner = outline[i];
        if (face.covers(corner) && plane.at(corner) <= top &&
            floor.at(corner) - plane.at(corner) <= kSkinsInAStep * skin + kMaxFallOfSupport * length(corner))
          bare &= ~(std::uint64_t{1} << i);
      }
      STREW_ROLLED
      for (std::uint32_t i = 0; i < Solid::kFeet && feet_in_the_air != 0 && !is_steep(triangle); ++i) {
        const Point3 given = convert<double>(child_.solid().feet[i]);
        const Point3 foot = child_.frame().outer(given);
        const double slack = skin / 2 + (given.z * child_.frame().scale - child_.bottom());
        if (face.covers(foot.plan()) && std::fabs(plane.at(foot.plan()) - foot.z) <= slack)
          feet_in_the_air &= ~(1U << i);
      }
      return bare == 0 && feet_in_the_air == 0;
    });
    return bare == 0;
  }

  /// Walls meet the child as it would stand on its floor's plane, so that it never comes to rest on top of a step.
  STREW_HOST_DEVICE bool cuts_parent(double margin) const {
    const double hair = child_.hair(parent_.radius());
    const double slack = with_slack(0, child_.radius() + parent_.radius());
    const double rise = max(grounded_->clearance + grounded_->sunk, 0.0);
    const BodyInSpace raised = child_.moved({0, 0, hair + max(-grounded_->sunk, 0.0)});
    const BodyInSpace lowered = child_.moved({0, 0, hair - rise});
    const double base = grounded_->floor.slant.z + hair;
    const Box3<double> high = raised.box();
    const Box3<double> low = lowered.box();
    const Point3 beside{margin, margin, 0};
    const Box3<double> box =
        box_between(low.middle - low.half - beside, high.middle + high.half + beside + Point3{0, 0, margin})
            .grown(slack);
    return mesh_.any_in(box, [&](const Facet& facet) {
      const Triangle triangle = triangle_of(facet, mesh_.frame);
      const Box3<double> own = triangle.box();
      if (!own.meets(box)) return false;
      const bool is_wall = (rise > 0 || margin > 0) && is_steep(triangle) && own.middle.z + own.half.z > base;
      return raised.is_near(triangle, slack) || (is_wall && lowered.is_near(triangle, margin + slack));
    });
  }

  const Layer* layer_;
  const GroundedPose* grounded_;
  BodyInSpace child_;
  BodyInSpace parent_;
  PosedMesh mesh_;
};

/// The first rule that a child breaks against the mesh that it stands in.
STREW_HOST_DEVICE Reason reason_in_support(const Layer& layer, const Slot& slot, const GroundedPose& grounded,
                                           std::uint32_t attempt) {
  if (grounded.gap == kInfinity) return Reason::kZone;
  const ShelvesAbout shelves(layer, slot, grounded.body.at);
  const Shelf* shelf = shelves.under(grounded.body);
  if (shelf != nullptr && shelves.has_room_for(*shelf, grounded.body, grounded.clearance)) return Reason::kNone;
  return SupportCheck(layer, layer.slots.supports[slot.anchor], grounded).first_broken(attempt);
}

}  // namespace strew::rules
