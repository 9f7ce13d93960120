// The verifier's geometry. It shares no code with the kernels, and uses another method, in doubles throughout.
#pragma once

#include <span>

#include "host/results.hpp"
#include "host/scene.hpp"

namespace strew::verify {

using model::Point;

/// An asset's footprint where a row puts it. No asset: a point.
struct Footprint {
  const model::Asset* asset = nullptr;
  Point at;
  Point x_axis{1, 0};  // Its length is the scale.
  double reach = 0;    // No part of it is further from `at`.

  static Footprint of(const model::Scene& scene, const Row& row);

  bool is_point() const { return asset == nullptr || asset->form == model::Form::kPoint; }
  Footprint pivot() const { return {.at = at}; }

  /// From the asset's own coordinates to an offset from `at`.
  Point turned(Point local) const {
    return {x_axis.x * local.x - x_axis.y * local.y, x_axis.y * local.x + x_axis.x * local.y};
  }

  /// A point well inside it.
  Point middle() const;
};

/// True if the gap is less than `distance`. Below 0, that means an overlap deeper than its size.
bool closer_than(const Footprint& a, const Footprint& b, double distance);
bool closer_than(const Footprint& footprint, const model::Capsule& capsule, double distance);

/// True if the capsule holds the footprint and all within `margin` of it.
bool holds(const model::Capsule& capsule, const Footprint& footprint, double margin);

/// The row's yaw in degrees, from 0 up to 360.
double yaw_of(const Row& row);

}  // namespace strew::verify
