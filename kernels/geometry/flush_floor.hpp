// A bound on a mesh under a body: the proof that the floor there is unbroken, and flat to within half a step. Where
// that holds, every mesh walk under the body ends on that floor, so the rules need neither walks nor a gap query. It
// never changes an answer.
#pragma once

#include "kernels/geometry/section.hpp"

namespace strew::rules {

/// The faces that are *flush* with the plane of a floor, over the rectangle that holds a body's base with `2 * skin` to
/// spare.
class FlushFloor {
 public:
  /// `floor` is a plane about the pivot. The pivot must lie in `base`.
  STREW_HOST_DEVICE FlushFloor(const Surface& mesh, const Convex<double>& base, Position at, const Slant& floor,
                               double skin)
      : pivot_(to_units<double>(at)),
        axis_(base.x_axis * (1 / length(base.x_axis))),
        floor_(floor),
        skin_(skin),
        step_(mesh.step + 2 * skin),
        leeway_(mesh.step / 2 + skin / 4) {
    const Vec<double> rim{2 * skin, 2 * skin};
    low_ = -Vec<double>{base.extent(-axis_), base.extent(-left_of(axis_))} - rim;
    high_ = Vec<double>{base.extent(axis_), base.extent(left_of(axis_))} + rim;
    const double reach = length(Vec<double>{max(high_.x, -low_.x), max(high_.y, -low_.y)});
    const double swing = length(floor.gradient) * reach + leeway_ + step_;
    const auto in_range = [&](const Face& face) {
      return face.bears() && !face.is_beyond(floor.z - swing, floor.z + swing);
    };
    const bool broken = any_wanted_item(mesh.faces, at, ticks_beyond(static_cast<float>(reach)), in_range,
                                        [&](const Face& face) { return !add(face); });
    if (broken || count_ == 0 || !is_unbroken()) deviation_ = kInfinity;
  }

  /// How far the ground under the base can be from the floor's plane. Infinite if that is not known.
  STREW_HOST_DEVICE double deviation() const { return deviation_; }

 private:
  static constexpr std::uint32_t kMaxFaces = 16;

  /// Offsets from the pivot along the axes of the base's bounding rectangle.
  STREW_HOST_DEVICE Vec<double> local(const Vertex& corner) const {
    return {dot(axis_, corner.at - pivot_), cross(axis_, corner.at - pivot_)};
  }

  /// Narrows the shares [first, last] of a segment to the rectangle. False if nothing is left.
  STREW_HOST_DEVICE bool clip(Vec<double> from, Vec<double> along, double& first, double& last) const {
    return keep_left_of({1, 0}, from - low_, along, first, last) &&
           keep_left_of({0, -1}, from - low_, along, first, last) &&
           keep_left_of({-1, 0}, from - high_, along, first, last) &&
           keep_left_of({0, 1}, from - high_, along, first, last);
  }

  STREW_HOST_DEVICE bool misses(const Face& face) const {
    const Vec<double> middle = (low_ + high_) * 0.5;
    Face turned = face;
    for (Vertex& corner : turned.corners.items) corner.at = local(corner);
    return turned.misses(middle, high_ - middle);
  }

  /// Lists the face if it is flush. False if a walk could leave the flush faces for it, or there is no room for it.
  STREW_HOST_DEVICE bool add(const Face& face) {
    const double apart = leeway_ + step_;
    if (misses(face)) return true;
    const Slant slant = slant_of(face, pivot_);
    const Vec<double> tilt = slant.gradient - floor_.gradient;
    const Vec<double> low{dot(axis_, tilt) * low_.x, cross(axis_, tilt) * low_.y};
    const Vec<double> high{dot(axis_, tilt) * high_.x, cross(axis_, tilt) * high_.y};
    // The face's heights over the floor are bounded both by its corners, and by its plane over the rectangle.
    double lowest = kInfinity;
    double highest = -kInfinity;
    for (const Vertex& corner : face.corners.items) {
      lowest = min(lowest, corner.z - floor_.at(corner.at - pivot_));
      highest = max(highest, corner.z - floor_.at(corner.at - pivot_));
    }
    lowest = max(lowest, slant.z - floor_.z + min(low.x, high.x) + min(low.y, high.y));
    highest = min(highest, slant.z - floor_.z + max(low.x, high.x) + max(low.y, high.y));
    if (lowest > apart || highest < -apart) return true;
    deviation_ = max(deviation_, max(highest, -lowest));
    if (deviation_ > leeway_ || count_ == kMaxFaces) return false;
    if (!face.is(Face::kDown | Face::kWall)) faces_[count_++] = &face;
    return !face.is(Face::kWall);
  }

  /// True if the listed faces cover the rectangle: wherever a side of one crosses it, others go on beyond that side.
  STREW_HOST_DEVICE bool is_unbroken() const {
    for (std::uint32_t i = 0; i < 3 * count_; ++i) {
      const Vertex& from = faces_[i / 3]->corners[i % 3];
      const Vertex& to = faces_[i / 3]->corners[(i + 1) % 3];
      double first = 0;
      double last = 1;
      if (clip(local(from), local(to) - local(from), first, last) && !is_covered_beside(from.at, to.at, first, last))
        return false;
    }
    return true;
  }

  /// True if the listed faces cover the right of a segment, between two shares of it. Only what is as narrow as the
  /// rounding of doubles is taken for no crack.
  STREW_HOST_DEVICE bool is_covered_beside(Vec<double> from, Vec<double> to, double first, double last) const {
    const Vec<double> along = to - from;
    const double sliver = 1e-9 * skin_ / length(along);
    const Vec<double> start = (from - pivot_) - left_of(along) * sliver;
    // The ends are left out, since the line beside a side leaves the next face there.
    first += 1e4 * sliver;
    last -= 1e4 * sliver;
    for (double reached = -kInfinity; first < last && first > reached;) {
      reached = first;
      for (std::uint32_t i = 0; i < count_; ++i) {
        double enters = 0;
        double leaves = 1;
        bool meets = true;
        for (std::uint32_t j = 0; j < 3 && meets; ++j) {
          const Vec<double> corner = faces_[i]->corners[j].at;
          meets = keep_left_of(faces_[i]->corners[(j + 1) % 3].at - corner, start - (corner - pivot_), along, enters,
                               leaves);
        }
        if (meets && enters <= first + 10 * sliver) first = max(first, leaves);
      }
    }
    return first >= last;
  }

  Vec<double> pivot_;
  Vec<double> axis_;
  Vec<double> low_;
  Vec<double> high_;
  Slant floor_;
  double skin_;
  double step_;    // A walk steps neither up nor down so far while it has a flush face to go on with.
  double leeway_;  // A walk can step from any face within this of the plane to any other.
  double deviation_ = 0;
  Array<const Face*, kMaxFaces> faces_{};
  std::uint32_t count_ = 0;
};

}  // namespace strew::rules
