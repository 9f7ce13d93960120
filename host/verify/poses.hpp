// What a row's pose makes of its asset, and the tilt that its layer asks for.
#pragma once

#include <numbers>

#include "host/verify/bodies.hpp"
#include "host/verify/prisms.hpp"
#include "host/verify/world.hpp"

namespace strew::verify {

constexpr double kDegree = std::numbers::pi / 180;

struct Fault {
  std::string_view rule;  // Empty: no fault.
  const char* what = nullptr;
};

/// Tilt times yaw.
inline model::Quaternion attitude_in(const World& world, const Placed& object) {
  return attitude_of(*world.scene, *object.row, object.stance);
}

inline Point3 axis_of(const World& world, const Placed& object) { return attitude_in(world, object).turn({0, 0, 1}); }
inline Point3 pivot_of(const Placed& object) { return {object.row->x, object.row->y, object.row->z}; }

/// Sets the rotation of a row that has no stance.
void set_attitude(const model::Scene& scene, Row& row, const model::Quaternion& attitude);

/// In degrees.
double yaw_in(const World& world, const Placed& object);

/// In degrees: the nearer a free object's axis is to -z, the less its rotation says of its yaw.
double yaw_doubt(const World& world, const Placed& object);

Prism prism_in(const World& world, const Placed& object);

/// The object's true shape. The scene must have posed layers.
Body body_in(const World& world, const Placed& object);

/// False if the object's true shape is only the prism of its footprint.
bool has_own_shape(const World& world, const Placed& object);

/// True if the object stands on the floors of its support's true shape, and not on a flat top or a surface.
inline bool is_on_own_floors(const World& world, const Placed& object) {
  return object.support != nullptr && has_own_shape(world, *object.support);
}

/// How far a float32 rotation and scale may have moved a part of the object.
double rounding_of(const Placed& object);

/// How deep one true shape may be in another: 0.1 mm, or for bodies of over 3 m in all, 32 millionths of their size.
inline double cut_allowed(const World& world, const Placed& object, const Placed* other = nullptr) {
  return std::max(world.skin / 10, 32 * (rounding_of(object) + (other != nullptr ? rounding_of(*other) : 0)));
}

/// The plane through the object's section at one of its asset's heights, about the pivot. Its axis must point upwards.
Hit plane_of(const World& world, const Placed& object, double height);

Point3 axis_asked_for(const model::Species& species, Point gradient);

/// The shortest rotation from +z to a unit vector, and a half turn about x for -z.
model::Quaternion tilt_to(Point3 axis);

/// Checks that the object's axis is as far from `asked` as its `lean` says, give or take `give` radians.
Fault tilt_fault(const World& world, const Placed& object, Point3 asked, double give);

/// The same for an object over a floor.
Fault tilt_fault(const World& world, const Placed& object, const Hit& floor);

/// Checks the `slope` and `altitude` of the layer and of the species. `give` is for the altitude.
Fault terrain_fault(const World& world, const Placed& object, double slope, double altitude, double give);

/// The index that a row's `surface` has on this floor.
std::size_t record_of(const World& world, const Hit& floor);

}  // namespace strew::verify
