// Where a row puts its asset: its rotation, and its footprint in plan.
#pragma once

#include "host/model/point2.hpp"
#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew::model {

/// The way in which a row of a `rest: stable` layer lies: the one that leaves its axis nearest to `up`. Else null.
const Stance* stance_of(const Scene& scene, const Row& row, Point3 up = {0, 0, 1});

/// A row's rotation without its asset's `rotate` and its stance: tilt times yaw.
Quaternion attitude_of(const Scene& scene, const Row& row, const Stance* stance);
inline Quaternion attitude_of(const Scene& scene, const Row& row) {
  return attitude_of(scene, row, stance_of(scene, row));
}

inline void set_rotation(Row& row, const Quaternion& turn) {
  row.qx = static_cast<float>(turn.x);
  row.qy = static_cast<float>(turn.y);
  row.qz = static_cast<float>(turn.z);
  row.qw = static_cast<float>(turn.w);
}

/// In degrees, from 0 up to 360.
double yaw_of(const Quaternion& attitude);

/// The plan of an asset's prism where a row puts it. No asset: a point.
struct Footprint {
  const Plan* plan = nullptr;
  Point at;
  Point x_axis{1, 0};  // `x_axis`, `y_axis` and `z_axis` are the asset's axes in plan, scaled.
  Point y_axis{0, 1};
  Point z_axis;
  Range<double> z;   // The asset's heights.
  double reach = 0;  // No part of the footprint is further from `at`.

  static Footprint of(const Scene& scene, const Row& row, const Stance* stance);
  static Footprint of(const Scene& scene, const Row& row) { return of(scene, row, stance_of(scene, row)); }

  bool is_tilted() const { return z_axis != Point{}; }
  bool is_point() const { return plan == nullptr || (plan->form == Form::kPoint && !is_tilted()); }
  bool is_round() const { return is_point() || (plan->form == Form::kDisc && !is_tilted()); }
  Footprint pivot() const { return {.at = at}; }

  /// The prism's section at one of the asset's heights.
  Footprint section(double height) const {
    Footprint flat = *this;
    flat.z = {height, height};
    return flat;
  }

  /// From the asset's own coordinates to an offset from `at`.
  Point turned(Point local) const { return x_axis * local.x + y_axis * local.y; }

  /// A point well inside the footprint.
  Point middle() const;

  /// The point of `plan` that ends up furthest in a direction, in the asset's own coordinates.
  Point furthest_of_plan(Point way) const;

  /// The support function: the footprint's furthest point in a direction, as an offset from `at`.
  Point furthest(Point way) const;
};

/// A point well inside the plan, in the asset's own coordinates.
Point middle_of(const Plan& plan);

/// The height of what a row stands on or floats over, under its pivot.
double ground_under(const Scene& scene, const Row& row);

}  // namespace strew::model
