// Checks which way a row faces.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// Degrees: ten times a float32 quaternion's rounding.
constexpr double kYawTolerance = 1e-4;

/// True if the row has this yaw, give or take `give`.
bool has_yaw(const World& world, const Placed& object, double yaw, double give);

/// True if the row's yaw is `from` plus one that its species allows, give or take `give`.
bool yaw_fits(const World& world, const Placed& object, double from, double give);

/// The direction of a vector, anticlockwise from +x.
double degrees_of(Point way);

bool faces(const World& world, const Placed& object, Point target);

/// True if the row faces the nearest point of the obstacle or zone that its layer faces, or one that is as near.
bool faces_its_region(const World& world, const Placed& object);

/// The layer whose nearest object this one's objects turn to, if there is one.
std::optional<std::size_t> layer_faced(const model::Layer& layer);

/// A row's search for the nearest object of the layer that it faces. That object may be any way off, so the search can
/// span several worlds.
class FacingCheck {
 public:
  /// None, unless the object's yaw comes from such a search.
  static std::optional<FacingCheck> of(const World& world, const Placed& object);

  /// False if nothing in the rectangle can change the outcome.
  bool reaches(const Window& part, double skin) const;

  void search_in(const World& world);
  void judge(const World& world, Findings& findings) const;

 private:
  FacingCheck(const World& world, const Placed& object, std::size_t layer);

  Placed turned() const {
    return {.row = &row_, .footprint = {.at = {row_.x, row_.y}}, .heights = {}, .stance = stance_};
  }

  Row row_;
  const model::Stance* stance_;
  std::size_t layer_;
  Heights feet_;
  double nearest_ = model::kUnlimited;  // The distance to the nearest object that is surely on the row's level.
  double faced_ = model::kUnlimited;    // The distance to the nearest object that the row faces.
};

}  // namespace strew::verify
