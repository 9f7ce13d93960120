#include "host/verify/separation.hpp"

#include "host/verify/poses.hpp"

namespace strew::verify {
namespace {

Prism measured_in_space(const World& world, const Placed& object, model::Measure measure) {
  return measure == model::Measure::kCenter || object.footprint.plan == nullptr ? Prism{{pivot_of(object)}}
                                                                                : prism_in(world, object);
}

/// What to take off a distance to the object, for the doubt.
double doubt_about(const Placed& object, model::Measure measure, Doubt doubt) {
  return measure == model::Measure::kCenter ? 0 : static_cast<int>(doubt) * rounding_of(object);
}

/// `depth` is how deep they may be in each other, and `rounding` how far they may undercut a distance.
bool bodies_keep(const Body& a, const Body& b, double distance, double depth, double rounding) {
  return !bodies_cut(a, b, depth) && (distance <= rounding || !faces_closer_than(a, b, distance - rounding));
}

}  // namespace

Box bounds_in_space(const World& world, const Placed& object, model::Measure measure) {
  Box box = Box::about(pivot_of(object), 0);
  if (measure == model::Measure::kFootprint && object.footprint.plan != nullptr)
    box.add(prism_in(world, object).bounds());
  return box;
}

bool closer_in_space(const World& world, const Placed& a, const Placed& b, model::Distance by, Doubt doubt) {
  const double distance = by.distance - doubt_about(a, by.measure, doubt) - doubt_about(b, by.measure, doubt);
  const Point3 offset = pivot_of(a) - pivot_of(b);
  if (by.measure == model::Measure::kCenter || (a.footprint.plan == nullptr && b.footprint.plan == nullptr))
    return length(offset) < distance;
  return length(offset.plan()) < a.footprint.reach + b.footprint.reach + distance &&
         closer_than(measured_in_space(world, a, by.measure), measured_in_space(world, b, by.measure), distance);
}

bool closer_than(const World& world, const Placed& object, std::size_t obstacle, double pad, model::Distance by,
                 Doubt doubt) {
  return closer_than(measured_in_space(world, object, by.measure), world.obstacles[obstacle], pad,
                     world.scene->obstacles[obstacle].z, by.distance - doubt_about(object, by.measure, doubt));
}

bool clears_by_true_shape(const World& world, const Placed& object, const Placed& other, double distance) {
  return world.layer_of(object).true_shapes && (has_own_shape(world, object) || has_own_shape(world, other)) &&
         bodies_keep(body_in(world, object), body_in(world, other), distance, cut_allowed(world, object, &other),
                     world.tolerance(object) + rounding_of(object) + rounding_of(other));
}

bool clears_by_true_shape(const World& world, const Placed& object, std::size_t obstacle) {
  const model::Obstacle& other = world.scene->obstacles[obstacle];
  return world.layer_of(object).true_shapes && !other.shape.faces.empty() &&
         bodies_keep(body_in(world, object), {&world.shapes->of_obstacle(obstacle)}, other.pad,
                     cut_allowed(world, object), world.tolerance(object) + rounding_of(object));
}

}  // namespace strew::verify
