#include "host/verify/poses.hpp"

#include "host/model/solids.hpp"

namespace strew::verify {
namespace {

/// Radians: the rounding of a float32 rotation.
constexpr double kTiltTolerance = 3e-6;

/// Radians. A parent's floors are turned by its float32 rotation, and a small face magnifies that.
constexpr double kTiltToleranceOnOwnFloors = 1e-3;

/// Radians. Another tool finds its own resting poses, and those within a degree are one.
constexpr double kForeignTiltTolerance = 0.02;

/// `limits` is the layer's ground constraints or the species.
template <typename Limits>
Fault fault_by(const Limits& limits, double slope, double slope_give, double altitude, double give) {
  if (slope < limits.slope.min - slope_give || slope > limits.slope.max + slope_give)
    return {name_of(Reason::kSlope), "is on a slope outside its layer's range"};
  if (altitude < limits.altitude.min - give || altitude > limits.altitude.max + give)
    return {name_of(Reason::kAltitude), "is at an altitude outside its layer's range"};
  return {};
}

bool hangs_straight_down(const model::Quaternion& attitude) {
  return std::abs(attitude.z) + std::abs(attitude.w) < 1e-12;
}

}  // namespace

void set_attitude(const model::Scene& scene, Row& row, const model::Quaternion& attitude) {
  const Point3 rotate = row.asset < 0 ? Point3{} : scene.assets[static_cast<std::size_t>(row.asset)].rotate;
  set_rotation(row, attitude * model::Quaternion::of_angles(rotate));
}

double yaw_in(const World& world, const Placed& object) {
  const model::Quaternion attitude = attitude_in(world, object);
  return yaw_of(hangs_straight_down(attitude) ? tilt_to({0, 0, -1}).inverse() * attitude : attitude);
}

double yaw_doubt(const World& world, const Placed& object) {
  if (!world.is_free(object)) return 0;
  const model::Quaternion attitude = attitude_in(world, object);
  return hangs_straight_down(attitude) ? 0 : 1e-4 / std::hypot(attitude.z, attitude.w);
}

Prism prism_in(const World& world, const Placed& object) {
  return {Frame::of(pivot_of(object), attitude_in(world, object), static_cast<double>(object.row->scale)),
          object.footprint.plan, object.footprint.z};
}

Body body_in(const World& world, const Placed& object) {
  const Row& row = *object.row;
  return {&world.shapes->of_asset(row.asset, world.layer_of(object).rests),
          Frame::of(pivot_of(object), attitude_of(*world.scene, row, nullptr), static_cast<double>(row.scale))};
}

bool has_own_shape(const World& world, const Placed& object) {
  const std::int32_t asset = object.row->asset;
  return asset >= 0 && model::has_floors(world.layer_of(object), world.scene->assets[static_cast<std::size_t>(asset)]);
}

double rounding_of(const Placed& object) {
  const Footprint& footprint = object.footprint;
  return 1e-6 *
         (footprint.reach + std::max(-footprint.z.min, footprint.z.max) * static_cast<double>(object.row->scale));
}

Hit plane_of(const World& world, const Placed& object, double height) {
  const Point3 axis = axis_of(world, object);
  return {object.row->z + height * static_cast<double>(object.row->scale) / axis.z, axis.plan() * (-1 / axis.z)};
}

Point3 axis_asked_for(const model::Species& species, Point gradient) {
  const double tilt = species.align * std::atan(length(gradient));
  const Point lean = tilt == 0 ? Point{} : gradient * (-std::sin(tilt) / length(gradient));
  return {lean.x, lean.y, std::cos(tilt)};
}

model::Quaternion tilt_to(Point3 axis) {
  const double cosine = std::sqrt(std::max(1 + axis.z, 0.0) / 2);
  if (cosine < 1e-6) return {1, 0, 0, 0};
  return {-axis.y / (2 * cosine), axis.x / (2 * cosine), 0, cosine};
}

Fault tilt_fault(const World& world, const Placed& object, Point3 asked, double give) {
  const model::Layer& layer = world.layer_of(object);
  const bool is_given = world.reading.gives_rotation(layer);
  if (is_given) give = std::max(give, kForeignTiltTolerance);
  const model::Range<double> range = world.species_of(*object.row).lean;
  const double apart = length(axis_of(world, object) - asked);
  if (range.max > 0 && (is_given || !world.reading.foreign)) {
    const double lean = 2 * std::asin(std::min(apart / 2, 1.0)) / kDegree;
    const double spare = std::max(1e-3, give / kDegree);
    if (lean >= range.min - spare && lean <= range.max + spare) return {};
  } else if (apart * std::max(asked.z, 0.1) <= give) {
    return {};
  }
  if (layer.rests) return {"pose", "is not in one of its asset's resting poses, tilted as `align` asks"};
  return {"pose", range.max > 0 ? "does not lean as `lean` asks" : "is not tilted as `align` asks"};
}

Fault tilt_fault(const World& world, const Placed& object, const Hit& floor) {
  return tilt_fault(world, object, axis_asked_for(world.species_of(*object.row), floor.gradient),
                    is_on_own_floors(world, object) ? kTiltToleranceOnOwnFloors : kTiltTolerance);
}

Fault terrain_fault(const World& world, const Placed& object, double slope, double altitude, double give) {
  const model::Layer& layer = world.layer_of(object);
  const bool on_faces = layer.request_as<model::FacesRequest>() != nullptr;
  const double slope_give = on_faces || is_on_own_floors(world, object) ? kTiltToleranceOnOwnFloors / kDegree : 1e-4;
  const Fault fault = fault_by(layer.ground_constraints, slope, slope_give, altitude, give);
  // A species on faces has no `slope` of its own.
  return fault.rule.empty()
             ? fault_by(world.species_of(*object.row), slope, on_faces ? 180 : slope_give, altitude, give)
             : fault;
}

std::size_t record_of(const World& world, const Hit& floor) {
  const auto is_own = [&](const model::SurfaceRecord& record) {
    return record.surface == floor.surface &&
           (record.part == floor.part || world.scene->surfaces[floor.surface].kind != model::SurfaceKind::kNavMesh);
  };
  return static_cast<std::size_t>(std::ranges::find_if(world.records, is_own) - world.records.begin());
}

}  // namespace strew::verify
