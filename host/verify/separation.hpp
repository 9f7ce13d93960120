// How far an object is from another, or from an obstacle: in plan, in space, or by their true shapes.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

inline Footprint measured(const Footprint& footprint, model::Measure measure) {
  return measure == model::Measure::kCenter ? footprint.pivot() : footprint;
}

/// A box about the pivot, and about the prism too if that is what is measured.
Box bounds_in_space(const World& world, const Placed& object, model::Measure measure);

bool closer_in_space(const World& world, const Placed& a, const Placed& b, model::Distance by, Doubt doubt);

/// The distance is in plan, unless either object is free.
inline bool closer_than(const World& world, const Placed& a, const Placed& b, model::Distance by, Doubt doubt) {
  if (world.is_free(a) || world.is_free(b)) return closer_in_space(world, a, b, by, doubt);
  return closer_than(measured(a.footprint, by.measure), measured(b.footprint, by.measure), by.distance);
}

/// The distance is in space, and the obstacle is its region, grown in plan by `pad`, between its heights.
bool closer_than(const World& world, const Placed& object, std::size_t obstacle, double pad, model::Distance by,
                 Doubt doubt);

/// True if the object has `collision: mesh`, either has a shape of its own, and their true shapes keep the distance.
bool clears_by_true_shape(const World& world, const Placed& object, const Placed& other, double distance);

/// The same for an obstacle and its `pad`.
bool clears_by_true_shape(const World& world, const Placed& object, std::size_t obstacle);

}  // namespace strew::verify
