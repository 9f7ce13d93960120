// Where a body is in space.
#pragma once

#include <array>

#include "host/model/quaternion.hpp"
#include "host/verify/space_index.hpp"

namespace strew::verify {

struct Frame {
  Point3 at;
  std::array<Point3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  // Of unit length.
  double scale = 1;

  static Frame of(Point3 at, const model::Quaternion& turn, double scale) {
    return {at, {turn.turn({1, 0, 0}), turn.turn({0, 1, 0}), turn.turn({0, 0, 1})}, scale};
  }

  Point3 turned(Point3 way) const { return axes[0] * way.x + axes[1] * way.y + axes[2] * way.z; }
  Point3 unturned(Point3 way) const { return {dot(axes[0], way), dot(axes[1], way), dot(axes[2], way)}; }
  Point3 to_world(Point3 local) const { return at + turned(local) * scale; }
  Point3 to_local(Point3 point) const { return unturned(point - at) * (1 / scale); }

  std::array<Point3, 3> to_world(const std::array<Point3, 3>& local) const {
    return {to_world(local[0]), to_world(local[1]), to_world(local[2])};
  }

  /// A box about the turned box.
  Box bounds_of(const Box& local) const {
    const auto positive = [](Point3 way) { return Point3{std::abs(way.x), std::abs(way.y), std::abs(way.z)}; };
    const Point3 half = (local.high - local.low) * (scale / 2);
    const Point3 reach = positive(axes[0]) * half.x + positive(axes[1]) * half.y + positive(axes[2]) * half.z;
    const Point3 middle = to_world(local.middle());
    return {middle - reach, middle + reach};
  }

  /// This frame, in the other's own coordinates.
  Frame seen_from(const Frame& other) const {
    return {other.to_local(at),
            {other.unturned(axes[0]), other.unturned(axes[1]), other.unturned(axes[2])},
            scale / other.scale};
  }
};

}  // namespace strew::verify
