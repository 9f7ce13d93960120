#include "host/model/footprint.hpp"

#include <numbers>

namespace strew::model {

Point middle_of(const Plan& plan) {
  if (plan.form == Form::kSemicircle) return {0, plan.radius / 2};
  Point sum;
  for (const Point corner : plan.corners) sum = sum + corner;
  return plan.corners.empty() ? sum : sum * (1 / static_cast<double>(plan.corners.size()));
}

const Stance* stance_of(const Scene& scene, const Row& row, Point3 up) {
  if (row.asset < 0 || row.layer >= scene.layers.size() || !scene.layers[row.layer].rests) return nullptr;
  const std::vector<Stance>& stances = scene.assets[static_cast<std::size_t>(row.asset)].stances;
  const Point3 own_up = attitude_of(scene, row, nullptr).inverse().turn(up);
  const auto best = std::ranges::max_element(stances, {}, [&](const Stance& one) { return one.turn.turn(own_up).z; });
  return best == stances.end() ? nullptr : &*best;
}

Quaternion attitude_of(const Scene& scene, const Row& row, const Stance* stance) {
  const auto wide = [](float value) { return static_cast<double>(value); };
  const Quaternion whole{wide(row.qx), wide(row.qy), wide(row.qz), wide(row.qw)};
  const Point3 rotate = row.asset < 0 ? Point3{} : scene.assets[static_cast<std::size_t>(row.asset)].rotate;
  if (rotate == Point3{} && stance == nullptr) return whole;
  Quaternion attitude = whole * Quaternion::of_angles(rotate).inverse();
  if (stance != nullptr) attitude = attitude * stance->turn.inverse();
  const bool only_rounding = std::abs(attitude.x) + std::abs(attitude.y) < 2e-7;
  return only_rounding ? Quaternion{0, 0, attitude.z, attitude.w} : attitude;
}

double yaw_of(const Quaternion& attitude) {
  return std::fmod(std::atan2(attitude.z, attitude.w) * 360 / std::numbers::pi + 720, 360);
}

Footprint Footprint::of(const Scene& scene, const Row& row, const Stance* stance) {
  if (row.asset < 0) return {.at = {row.x, row.y}};
  const Asset& asset = scene.assets[static_cast<std::size_t>(row.asset)];
  const Plan& plan = stance != nullptr ? static_cast<const Plan&>(*stance) : asset;
  const Range<double> z = stance != nullptr ? stance->z : asset.z;
  const Quaternion attitude = attitude_of(scene, row, stance);
  const auto scale = static_cast<double>(row.scale);
  const Point z_axis = attitude.turn({0, 0, scale}).plan();
  return {&plan,
          {row.x, row.y},
          attitude.turn({scale, 0, 0}).plan(),
          attitude.turn({0, scale, 0}).plan(),
          z_axis,
          z,
          plan.reach() * scale + length(z_axis) * std::max(-z.min, z.max)};
}

Point Footprint::middle() const {
  return is_point() ? at : at + turned(middle_of(*plan)) + z_axis * ((z.min + z.max) / 2);
}

Point Footprint::furthest_of_plan(Point way) const {
  const Point local{dot(x_axis, way), dot(y_axis, way)};
  if (!plan->corners.empty())
    return *std::ranges::max_element(plan->corners, {}, [&](Point corner) { return dot(corner, local); });
  const bool on_arc = local.y > 0 || (local.y < 0 && plan->form == Form::kDisc);
  return on_arc ? local * (plan->radius / length(local)) : Point{std::copysign(plan->radius, local.x), 0};
}

Point Footprint::furthest(Point way) const {
  if (is_round()) return dot(way, way) > 0 ? way * (reach / length(way)) : Point{};
  return turned(furthest_of_plan(way)) + z_axis * (dot(z_axis, way) > 0 ? z.max : z.min);
}

double ground_under(const Scene& scene, const Row& row) {
  return row.z + Footprint::of(scene, row).z.min * static_cast<double>(row.scale) - static_cast<double>(row.clearance);
}

}  // namespace strew::model
