// Which way a row looks.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// Degrees: ten times a float32 quaternion's rounding.
constexpr double kYawTolerance = 1e-4;

/// True if its yaw is `from` plus something in the range, give or take `give`.
bool yaw_fits(const World& world, const Row& row, double from, model::Range<double> range, double give);

bool faces(const World& world, const Row& row, Point target);

/// The layer whose nearest object this one's objects turn to, if there is one.
std::optional<std::size_t> layer_faced(const model::Layer& layer);

/// A row's search for the nearest object of that layer. It may be any way off, so the search can span several worlds.
class FacingCheck {
 public:
  /// None, unless the object's yaw comes from such a search.
  static std::optional<FacingCheck> of(const World& world, const Placed& object);

  /// False if nothing in the rectangle can change the outcome.
  bool reaches(const Window& part, double skin) const;

  void look_in(const World& world);
  void judge(const World& world, Findings& findings) const;

 private:
  FacingCheck(const Placed& object, std::size_t layer);

  Row row_;
  std::size_t layer_;
  Heights feet_;
  double nearest_ = model::kUnlimited;  // Of those that are surely on its level.
  double faced_ = model::kUnlimited;    // Of those that it faces.
};

}  // namespace strew::verify
