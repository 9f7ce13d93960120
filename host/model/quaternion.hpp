#pragma once

#include "host/model/degrees.hpp"

namespace strew::model {

struct Quaternion {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;

  bool operator==(const Quaternion&) const = default;

  /// The rotation about x, then y, then z, in degrees.
  static Quaternion of_angles(Point3 degrees) {
    const Point x = direction_at(degrees.x / 2);
    const Point y = direction_at(degrees.y / 2);
    const Point z = direction_at(degrees.z / 2);
    return Quaternion{0, 0, z.y, z.x} * Quaternion{0, y.y, 0, y.x} * Quaternion{x.y, 0, 0, x.x};
  }

  /// The product applies `b` first.
  friend Quaternion operator*(const Quaternion& a, const Quaternion& b) {
    return {a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
  }

  Quaternion inverse() const { return {-x, -y, -z, w}; }

  /// The quaternion need not be of unit length.
  Point3 turn(Point3 point) const {
    const Quaternion turned = *this * Quaternion{point.x, point.y, point.z, 0} * inverse();
    const double size = x * x + y * y + z * z + w * w;
    return {turned.x / size, turned.y / size, turned.z / size};
  }
};

}  // namespace strew::model
