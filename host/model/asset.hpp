// An asset: its footprint, its mesh, and the ways in which it can lie.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "host/model/arrangement.hpp"
#include "host/model/ground.hpp"
#include "host/model/quaternion.hpp"

namespace strew::model {

enum class Form : std::uint8_t { kPoint, kDisc, kRectangle, kSemicircle, kPolygon };

/// A footprint about a pivot.
struct Plan {
  Form form = Form::kPoint;
  double radius = 0;  // The radius of a disc or semicircle.
  Ring corners;       // The corners of a rectangle or polygon: convex and anticlockwise.

  /// The distance from the pivot to the furthest part of the footprint.
  double reach() const {
    double furthest = radius;
    for (const Point corner : corners)
      furthest = std::max(furthest, std::sqrt(corner.x * corner.x + corner.y * corner.y));
    return furthest;
  }

  /// The distance from the pivot to the middle of the footprint, if that is further than the footprint is long. Else 0.
  double offset_from_pivot() const {
    Bounds bounds;
    bounds.add(corners);
    const Point middle{(bounds.low.x + bounds.high.x) / 2, (bounds.low.y + bounds.high.y) / 2};
    const double offset = std::sqrt(middle.x * middle.x + middle.y * middle.y);
    return !corners.empty() && offset > bounds.longest_side() ? offset : 0;
  }
};

/// One way in which an asset can lie, with its footprint and heights when it does.
struct Stance : Plan {
  Quaternion turn;  // It comes after the asset's `rotate`.
  Range<double> z;
  double chance = 0;
  double max_steepness = 0;  // On a steeper floor it could tip over.
};

/// A value of the user's that strew only passes on.
struct Setting {
  std::string name;
  std::string value;
};

/// An asset's footprint and heights are those after `rotate`, and with room for the chairs.
struct Asset : Plan {
  std::string name;
  Range<double> z;
  std::string model;
  std::string class_name;
  Point3 rotate;
  std::string mesh;  // As from the scene file's folder.
  Mesh shape;        // About the pivot, before `rotate`. A folder leaves out those that it does not use.
  MeshSource source;
  // From the file to `shape`, in this order.
  bool y_up = false;
  double unit_scale = 1;  // With `fit`.
  double turn = 0;        // Degrees about z, which bring the file's `front` to +x.
  Point3 shift;

  bool is_its_mesh = false;     // The mesh is its true shape. Else that is the prism of its footprint and heights.
  std::vector<Stance> stances;  // Only if a layer has `rest: stable` for it.
  std::string set;              // The entry of `assets` whose pattern matched its file, if any.
  Seats seats;
  Plan table;  // The footprint without the room for chairs, if the asset has seats.
  std::vector<Setting> settings;

  const Plan& top_face() const { return seats.style == SeatStyle::kNone ? *this : table; }
};

}  // namespace strew::model
