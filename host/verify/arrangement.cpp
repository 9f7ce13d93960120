#include "host/verify/arrangement.hpp"

#include <fmt/format.h>

#include "host/verify/facing_check.hpp"
#include "host/verify/poses.hpp"
#include "host/verify/requests.hpp"
#include "host/verify/seats.hpp"

namespace strew::verify {
namespace {

/// A yaw towards the nearest object of another layer is left to `FacingCheck`.
bool has_its_yaw(const World& world, const Placed& object, const model::ListedPoint& listed) {
  const model::Layer& layer = world.layer_of(object);
  if (!std::isnan(listed.yaw)) return has_yaw(world, object, listed.yaw, kYawTolerance);
  if (layer.request_as<model::SeatsRequest>() != nullptr) {
    const auto seat = object.parent == nullptr ? std::nullopt : seat_at(world, *object.parent, object.footprint.at);
    return !seat || yaw_fits(world, object, seat->yaw, world.reading.foreign ? 0.5 : 10 * kYawTolerance);
  }
  if (layer.face.to == model::FaceTo::kNothing) return turns_with_its_request(world, object);
  if (layer.face.to == model::FaceTo::kObstacle || layer.face.to == model::FaceTo::kZone)
    return faces_its_region(world, object);
  if (layer.face.to == model::FaceTo::kPoint) return faces(world, object, layer.face.point);
  if (layer_faced(layer)) return true;
  return object.parent == nullptr || world.reading.foreign || faces(world, object, object.parent->footprint.at);
}

void check_yaw(const World& world, const Placed& object, Findings& findings) {
  const Row& row = *object.row;
  const std::span<const model::ListedPoint> points = world.layer_of(object).points();
  // Which point another tool's row stands for is unknown, and so is what it may be.
  if (world.reading.foreign && !points.empty()) return;
  const model::ListedPoint listed = row.id < points.size() ? points[row.id] : model::ListedPoint{};
  if (world.reading.has_yaw && !has_its_yaw(world, object, listed)) {
    world.report(findings, "pose", row,
                 [&] { return fmt::format("has yaw {:g}, outside its layer's range", yaw_in(world, object)); });
  }
}

}  // namespace

void check_arrangement(const World& world, const Placed& object, Findings& findings) {
  const Row& row = *object.row;
  const model::Layer& layer = world.layer_of(object);
  check_yaw(world, object, findings);
  if (object.is_orphan || object.on_unknown_top) findings.waive(Waiver::kParent);
  if (layer.has_parents() ? object.parent == nullptr && !object.is_orphan : row.parent != -1)
    world.report(findings, "parent", row, [] { return "is not about, on or at a parent as its layer asks"; });
  if (is_at_its_site(world, object)) return;
  world.report(findings, "site", row, [&] {
    return layer.request_as<model::AlongRequest>() != nullptr
               ? "is not at the side, distance or step that `along` gives it"
               : "is not at its point, or within `jitter` of it";
  });
}

}  // namespace strew::verify
