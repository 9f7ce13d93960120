// The mesh walk, which decides which faces are the ground about a pivot: the faces that a walk straight out from the
// pivot treads on.
#pragma once

#include "kernels/geometry/seam_crossing.hpp"

namespace strew::rules {

/// A face within 15 degrees of vertical is always a wall. This is the tangent of 75.
constexpr double kWallSteepness = 3.732050807568877;

/// The walk keeps to its face, takes any face that rises out of that one, and at a ledge drops to what is beneath. So
/// it tells a hillside from a shelf by how they join the floor. It never treads on the underside of a solid. Any other
/// face that points down may be carelessly wound ground, so it takes one where no face that points up goes on.
class MeshWalk {
 public:
  /// Walks the floor's mesh. If the floor is `continued_on` that mesh, the walk steps on to it at a seam.
  STREW_HOST_DEVICE MeshWalk(const Ground& ground, const Floor& floor, Vec<double> pivot)
      : ground_(&ground), floor_(&floor), mesh_(&ground.surfaces[floor.surface]), pivot_(pivot), skin_(ground.skin) {}

  /// An upper bound on `height_at(offset)`, unless the walk climbs a wall.
  STREW_HOST_DEVICE double max_height_at(Vec<double> offset) const {
    return floor_->slant.z + kWallSteepness * length(offset) + mesh_->step + skin_ +
           (starts_at_seam() ? kSkinsInASeam * skin_ : 0);
  }

  /// The height at which the walk to this offset from the pivot ends. Minus infinity over nothing.
  STREW_OUT_OF_LINE double height_at(Vec<double> offset) const {
    const double total = length(offset);
    double z = floor_->slant.z;
    if (total == 0) return z;
    const Line line{offset * (1 / total), total};
    const SeamPoint seam = starts_at_seam() ? seams_crossed(*ground_, floor_->slant, pivot_, offset).last : SeamPoint();
    // Floors that meet may differ by a seam's width, and climb as much again across the crack.
    if (seam.exists()) z = seam.z + 2 * kSkinsInASeam * skin_;
    for (double at = max(seam.distance, 0.0);;) {
      // Meshes have hairline cracks, and those are no ledges.
      const double ahead = min(at + skin_ / 10, total);
      const Stretch own = stretch_taken(line, at, ahead, z);
      const double end = max(own.empty() ? next_foothold(line, ahead, z) : next_crease(line, own, ahead), ahead);
      if (end >= total) return own.empty() ? -kInfinity : own.at(total);
      if (!own.empty()) z = own.at(end);
      at = end;
    }
  }

  /// The height of the ground at the offset, or of a face above the ground that is no higher than `level`.
  STREW_HOST_DEVICE double ground_at(Vec<double> offset, double level) const {
    const double max_height = max_height_at(offset);
    double highest = -kInfinity;
    bool may_be_buried = false;
    for_each_hit(*mesh_, pivot_ + offset, [&](const Face& face, double z) {
      if (face.bears() && z <= level) highest = max(highest, z);
      may_be_buried = may_be_buried || (z > level && z <= max_height);
    });
    return may_be_buried ? max(highest, height_at(offset)) : highest;
  }

  /// True if the mesh, which is at height `z` at the offset, is hidden there under a floor that is joined to it.
  STREW_HOST_DEVICE bool is_under_joined_floor(Vec<double> offset, double z) const {
    const SeamsCrossed seams = seams_crossed(*ground_, floor_->slant, pivot_, offset);
    if (seams.at_end.exists()) return z < seams.at_end.z - 3 * kSkinsInASeam * skin_;
    return seams.last.exists() ? seams.beyond != floor_->surface : starts_at_seam();
  }

 private:
  STREW_HOST_DEVICE bool starts_at_seam() const { return !floor_->found && ground_->has_seams(); }

  struct Line {
    Vec<double> way;
    double length = 0;
  };

  /// A face along the line, by distance from the pivot.
  struct Stretch {
    double first = 1;
    double last = 0;
    double z = 0;
    double rise = 0;
    bool points_down = false;

    STREW_HOST_DEVICE bool empty() const { return first > last; }
    STREW_HOST_DEVICE double at(double distance) const { return z + rise * distance; }
  };

  /// Calls `visit(stretch)` for each face that the line crosses between two distances, and perhaps for others.
  template <typename Visit>
  STREW_HOST_DEVICE void for_each_stretch(const Line& line, double from, double to, Visit visit) const {
    const Vec<double> middle = pivot_ + line.way * ((from + to) / 2);
    const double reach = (to - from) / 2 + skin_;
    const auto is_near = [&](const Face& face) {
      return face.bears() && !face.is_underside() && !face.misses(middle, {reach, reach});
    };
    any_wanted_item(
        mesh_->faces, to_ticks(middle), ticks_beyond(static_cast<float>(reach)), is_near, [&](const Face& face) {
          Stretch stretch{.first = 0, .last = line.length};
          if (!clip_to(face, pivot_, line.way, stretch.first, stretch.last)) return false;
          const Slant slant = slant_of(face, pivot_);
          visit(Stretch{stretch.first, stretch.last, slant.z, dot(slant.gradient, line.way), face.is(Face::kDown)});
          return false;
        });
  }

  /// What the walk goes on with from height `z`: the face beneath it, or one a step up if that is nearer.
  STREW_HOST_DEVICE Stretch stretch_taken(const Line& line, double at, double ahead, double z) const {
    Stretch beneath;
    Stretch above;
    Stretch onward;  // The highest face that goes on from `z` and points up.
    double drop = kInfinity;
    double climb = mesh_->step + skin_;
    for_each_stretch(line, ahead, ahead, [&](const Stretch& stretch) {
      if (stretch.first > ahead || stretch.last < ahead) return;
      const double gain = stretch.at(max(at, stretch.first)) - z;
      if (!stretch.points_down && std::fabs(gain) <= skin_) {
        if (onward.empty() || stretch.at(ahead) > onward.at(ahead)) onward = stretch;
      } else if (gain > skin_ && gain <= climb) {
        above = stretch;
        climb = gain;
      } else if (gain <= skin_ && (beneath.empty() || stretch.at(ahead) > beneath.at(ahead))) {
        beneath = stretch;
        drop = -gain;
      }
    });
    if (!onward.empty()) return onward;
    return !above.empty() && climb < drop ? above : beneath;
  }

  /// Over nothing: where the next face starts that can be stepped on to from height `z`.
  STREW_HOST_DEVICE double next_foothold(const Line& line, double from, double z) const {
    double next = line.length;
    for_each_stretch(line, from, next, [&](const Stretch& stretch) {
      if (stretch.first > from && stretch.at(stretch.first) <= z + mesh_->step + skin_) next = min(next, stretch.first);
    });
    return next;
  }

  /// The distance at which another face rises out of `own`, or else at which `own` ends.
  STREW_HOST_DEVICE double next_crease(const Line& line, const Stretch& own, double from) const {
    double next = own.last;
    for_each_stretch(line, from, own.last, [&](const Stretch& other) {
      const double first = max(from, other.first);
      const double last = min(own.last, other.last);
      const double start = other.at(first) - own.at(first);
      const double end = other.at(last) - own.at(last);
      if (first < last && start <= skin_ && end > skin_ && (own.points_down || !other.points_down))
        next = min(next, first + (last - first) * (max(-start, 0.0) / (end - start)));
    });
    return next;
  }

  const Ground* ground_;
  const Floor* floor_;
  const Surface* mesh_;
  Vec<double> pivot_;
  double skin_;
};

}  // namespace strew::rules
