// Which of the floors that meet bears a point near a pivot: the one that a straight line out to it ends on.
#pragma once

#include "kernels/geometry/seams.hpp"

namespace strew::rules {

/// A point of a seam.
struct SeamPoint {
  double distance = -1;  // From the pivot. Negative if there is no such point.
  double z = 0;
  double off_floor = kInfinity;  // How far it is over or under the plane that the floor has at the pivot.

  STREW_HOST_DEVICE bool exists() const { return distance >= 0; }
};

struct SeamsCrossed {
  SeamPoint last;            // Where the line crosses its last seam.
  std::uint32_t beyond = 0;  // The surface that it is on from there.
  SeamPoint at_end;          // Of a seam so near to the line's end that the end may be in a crack.
};

/// `floor` is the plane about the pivot. The seams of other levels do not count.
STREW_OUT_OF_LINE SeamsCrossed seams_crossed(const Ground& ground, const Slant& floor, Vec<double> pivot,
                                             Vec<double> offset) {
  const double width = kSkinsInASeam * ground.skin;
  const double total = length(offset);
  const auto may_lead = [&](double run, double rise) {
    return std::fabs(rise) <= 3 * width + 2 * std::fabs(run) * ground.steepest_joined;
  };
  SeamsCrossed crossed;
  any_item(ground.edges, to_ticks(pivot), ticks_beyond(static_cast<float>(total + width)), [&](const FloorEdge& edge) {
    if (!edge.is_seam()) return false;
    const Vec<double> from = edge.from.at - pivot;
    const Vec<double> along = edge.to.at - edge.from.at;
    const auto point_at = [&](double share) {
      const Vec<double> at = from + along * share;
      const double z = edge.from.z + (edge.to.z - edge.from.z) * share;
      const SeamPoint point{length(at), z, std::fabs(z - floor.at(at))};
      return may_lead(point.distance, point.off_floor) && point.off_floor <= ground.level_gap / 2 + 3 * width
                 ? point
                 : SeamPoint();
    };
    const double nearest = nearest_share(from, from + along, offset);
    if (length(from + along * nearest - offset) <= width) {
      const SeamPoint point = point_at(nearest);
      if (point.off_floor < crossed.at_end.off_floor) crossed.at_end = point;
    }

    const double turn = cross(offset, along);  // Positive where the line leaves the edge's own surface.
    if (turn == 0) return false;
    const double on_edge = cross(from, offset) / turn;
    const double ahead = total * cross(from, along) / turn;
    if (std::fabs(on_edge - 0.5) > 0.5 + ground.skin / length(along) || ahead < -ground.skin || ahead > total)
      return false;
    const SeamPoint point = point_at(on_edge);
    const SeamPoint& last = crossed.last;
    const bool is_one_level = last.exists() && may_lead(point.distance - last.distance, point.z - last.z);
    if (is_one_level ? point.distance > last.distance : point.off_floor < last.off_floor) {
      crossed.last = point;
      crossed.beyond = turn > 0 ? edge.partner : edge.surface;
    }
    return false;
  });
  return crossed;
}

}  // namespace strew::rules
