// `in_sight`: whether anything stands between a child and its parent.
#pragma once

#include "kernels/rules/overhead.hpp"
#include "kernels/rules/sites.hpp"

namespace strew::rules {

/// The line in plan from a child's pivot to its parent's.
class LineOfSight {
 public:
  STREW_HOST_DEVICE LineOfSight(const Footprints& footprints, const Ground& ground, const GroundedPose& child,
                                const Anchor& parent)
      : footprints_(&footprints),
        ground_(&ground),
        child_(&child),
        parent_(&parent),
        pivot_(to_units<double>(child.body.at)),
        way_(to_units<double>(parent.body.at - child.body.at)),
        middle_(child.body.at + to_ticks(way_ * 0.5)),
        reach_(ticks_beyond(static_cast<float>(length(way_) / 2 + ground.skin))) {}

  /// True if the line meets a stroke of the region that `counts`.
  template <typename Counts = Everything>
  STREW_HOST_DEVICE bool crosses(const Region& region, const Counts& counts = {}) const {
    return any_stroke(region, middle_, reach_, [&](const Stroke& stroke) {
      return meets(stroke.from, stroke.to, stroke.radius) && counts(stroke);
    });
  }

  /// True if the parent is in the zone, and the line leaves the zone.
  STREW_HOST_DEVICE bool leaves(const Zone& zone) const {
    return in_interior(zone.outline, pivot_ + way_) && crosses(zone.outline);
  }

  /// True if the line passes through a wall of a mesh, or over an edge of the floor that the two share.
  STREW_HOST_DEVICE bool is_cut_by_ground() const {
    constexpr double kSkinsOfAPoint = 500;  // What has no height looks from half a metre.
    const double height = max(own_headroom(*footprints_, *child_), kSkinsOfAPoint * ground_->skin);
    const double z = child_->floor.slant.z;
    const Vec<double> gradient = way_ * ((parent_->body.ground - z) / max(dot(way_, way_), 1e-18));
    const Slant bottom{z + height / 8, gradient};
    const Slant top{z + height, gradient};
    for (const Surface& surface : ground_->surfaces) {
      if (any_item(surface.faces, middle_, reach_, [&](const Face& face) {
            return face.is(Face::kWall) && !face.is(Face::kCap) &&
                   ClippedFace(face, pivot_, bottom, top).near(segment_shape(*footprints_, {}, way_), 0);
          }))
        return true;
    }
    if (child_->floor.on_top || parent_->surface != child_->floor.surface) return false;
    const Surface& own = ground_->surfaces[child_->floor.surface];
    const auto is_no_seam = [&](const Stroke& stroke) { return !is_seam_at(crossing_of(stroke)); };
    return crosses(own.zone.outline, is_no_seam) || crosses(own.rims, [&](const Stroke& rim) {
             const HeightInterval& ends = own.rims.owners[rim.owner].interval;
             const Vec<double> point = crossing_of(rim);
             const double rim_z = ends.low + (ends.high - ends.low) * nearest_share(rim.from, rim.to, point);
             return std::fabs(rim_z - (z + dot(gradient, point - pivot_))) < height / 2 && !is_seam_at(point);
           });
  }

 private:
  STREW_OUT_OF_LINE bool meets(Vec<double> from, Vec<double> to, double radius) const {
    return !apart(segment_shape(*footprints_, {}, way_), segment_shape(*footprints_, from - pivot_, to - pivot_),
                  radius);
  }

  STREW_HOST_DEVICE Vec<double> crossing_of(const Stroke& stroke) const {
    const Vec<double> along = stroke.to - stroke.from;
    const double across = cross(way_, along);
    return across == 0 ? pivot_ : pivot_ + way_ * (cross(stroke.from - pivot_, along) / across);
  }

  STREW_HOST_DEVICE bool is_seam_at(Vec<double> point) const {
    const double reach = ground_->skin;
    return any_item(ground_->edges, to_ticks(point), ticks_beyond(static_cast<float>(reach)),
                    [&](const FloorEdge& edge) {
                      return edge.is_seam() && edge.surface == child_->floor.surface &&
                             squared_distance_to_axis({edge.from.at, edge.to.at}, point) <= reach * reach;
                    });
  }

  const Footprints* footprints_;
  const Ground* ground_;
  const GroundedPose* child_;
  const Anchor* parent_;
  Vec<double> pivot_;
  Vec<double> way_;
  Position middle_;
  std::int64_t reach_;
};

}  // namespace strew::rules
