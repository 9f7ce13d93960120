// Vectors, rotations and frames in three dimensions.
#pragma once

#include "kernels/geometry/position.hpp"

namespace strew::rules {

template <typename T>
struct Vec3 {
  T x{};
  T y{};
  T z{};

  STREW_HOST_DEVICE Vec<T> plan() const { return {x, y}; }

  friend STREW_HOST_DEVICE Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend STREW_HOST_DEVICE Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend STREW_HOST_DEVICE Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  friend STREW_HOST_DEVICE Vec3 operator*(Vec3 a, T factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
  friend STREW_HOST_DEVICE T dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend STREW_HOST_DEVICE Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend STREW_HOST_DEVICE Vec3 absolute(Vec3 a) { return {std::fabs(a.x), std::fabs(a.y), std::fabs(a.z)}; }
};

using Point3 = Vec3<double>;

template <typename T>
STREW_HOST_DEVICE T length(Vec3<T> v) {
  return std::sqrt(dot(v, v));
}

template <typename T, typename From>
STREW_HOST_DEVICE Vec3<T> convert(Vec3<From> v) {
  return {static_cast<T>(v.x), static_cast<T>(v.y), static_cast<T>(v.z)};
}

STREW_HOST_DEVICE Point3 at_height(Vec<double> plan, double z) { return {plan.x, plan.y, z}; }

/// A box along the axes.
template <typename T>
struct Box3 {
  Vec3<T> middle;
  Vec3<T> half;

  STREW_HOST_DEVICE bool meets(const Box3& other) const {
    const Vec3<T> gap = absolute(other.middle - middle) - (half + other.half);
    return max(gap.x, max(gap.y, gap.z)) <= 0;
  }

  STREW_HOST_DEVICE Box3 grown(T by) const { return {middle, half + Vec3<T>{by, by, by}}; }
};

STREW_HOST_DEVICE Box3<double> box_between(Point3 low, Point3 high) { return {(low + high) * 0.5, (high - low) * 0.5}; }

struct Quaternion {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;

  STREW_HOST_DEVICE bool is_identity() const { return x == 0 && y == 0 && z == 0 && w == 1; }

  /// The product applies `b` first.
  friend STREW_HOST_DEVICE Quaternion operator*(const Quaternion& a, const Quaternion& b) {
    return {a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
  }
};

/// A rotation and a scale, as where they take each axis.
template <typename T>
struct Axes {
  Vec3<T> x{1, 0, 0};
  Vec3<T> y{0, 1, 0};
  Vec3<T> z{0, 0, 1};

  STREW_HOST_DEVICE Vec3<T> operator*(Vec3<T> own) const { return x * own.x + y * own.y + z * own.z; }
  STREW_HOST_DEVICE Axes operator*(const Axes& first) const {
    return {*this * first.x, *this * first.y, *this * first.z};
  }

  /// The product with the transpose: the way turned back, and scaled once more.
  STREW_HOST_DEVICE Vec3<T> back(Vec3<T> way) const { return {dot(x, way), dot(y, way), dot(z, way)}; }

  /// With no signs, it takes a box's half sizes to those of the box about its image.
  STREW_HOST_DEVICE Axes unsigned_axes() const { return {absolute(x), absolute(y), absolute(z)}; }
};

STREW_HOST_DEVICE Axes<double> axes_of(const Quaternion& q) {
  return {{1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w), 2 * (q.x * q.z - q.y * q.w)},
          {2 * (q.x * q.y - q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.x * q.w)},
          {2 * (q.x * q.z + q.y * q.w), 2 * (q.y * q.z - q.x * q.w), 1 - 2 * (q.x * q.x + q.y * q.y)}};
}

/// Where a shape's own coordinates lie.
struct Frame {
  Point3 origin;
  Axes<double> axes;
  double scale = 1;  // The length of each axis.

  STREW_HOST_DEVICE Point3 outer(Point3 own) const { return origin + axes * own; }
  STREW_HOST_DEVICE Point3 own(Point3 outer) const { return axes.back(outer - origin) * (1 / (scale * scale)); }

  /// Holds the box, rounding to floats included.
  STREW_HOST_DEVICE Box3<float> own(const Box3<double>& box) const {
    const Point3 middle = own(box.middle);
    const Point3 half = axes.unsigned_axes().back(box.half) * (1 / (scale * scale));
    return {convert<float>(middle), convert<float>(half + (absolute(middle) + half) * 5e-7)};
  }

  /// The other frame as this one's own coordinates see it.
  STREW_HOST_DEVICE Frame own(const Frame& other) const {
    const double per_square = 1 / (scale * scale);
    return {own(other.origin),
            {axes.back(other.axes.x) * per_square, axes.back(other.axes.y) * per_square,
             axes.back(other.axes.z) * per_square},
            other.scale / scale};
  }
};

}  // namespace strew::rules
