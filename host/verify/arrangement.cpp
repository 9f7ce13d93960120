#include "host/verify/arrangement.hpp"

#include <fmt/format.h>

#include "host/verify/facing_check.hpp"
#include "host/verify/requests.hpp"
#include "host/verify/seats.hpp"

namespace strew::verify {
namespace {

/// A yaw towards the nearest object of another layer is left to `FacingCheck`.
bool has_its_yaw(const World& world, const Placed& object, const model::ListedPoint& listed) {
  const model::Layer& layer = world.layer_of(object);
  if (!std::isnan(listed.yaw)) return yaw_fits(world, *object.row, listed.yaw, {}, kYawTolerance);
  if (layer.request_as<model::SeatsRequest>() != nullptr) {
    const auto seat = object.parent == nullptr ? std::nullopt : seat_at(world, *object.parent, object.footprint.at);
    return !seat ||
           yaw_fits(world, *object.row, seat->yaw, layer.yaw, world.reading.foreign ? 0.5 : 10 * kYawTolerance);
  }
  if (layer.face.to == model::FaceTo::kNothing) return yaw_fits(world, *object.row, 0, layer.yaw, kYawTolerance);
  if (layer.face.to == model::FaceTo::kPoint) return faces(world, *object.row, layer.face.point);
  if (layer_faced(layer)) return true;
  return object.parent == nullptr || world.reading.foreign || faces(world, *object.row, object.parent->footprint.at);
}

void check_traits(const World& world, const Placed& object, Findings& findings) {
  const Row& row = *object.row;
  const model::Layer& layer = world.layer_of(object);
  const bool foreign = world.reading.foreign;
  const model::ListedPoint listed =
      !foreign && row.id < layer.points().size() ? layer.points()[row.id] : model::ListedPoint{};
  const bool in_mix =
      row.asset < 0 ? foreign || std::ranges::none_of(
                                     layer.assets, [](const model::Weight& used) { return used.weight > 0; })
                    : std::ranges::count(layer.assets, static_cast<std::size_t>(row.asset), &model::Weight::asset) > 0;
  if (listed.asset >= 0 ? row.asset != listed.asset : !in_mix)
    world.report(findings, "asset", row, [] { return "has an asset that its layer does not give it"; });
  if (foreign && !layer.points().empty()) return;  // Which point a row stands for is unknown, and so is what it may be.

  const auto scale = static_cast<double>(row.scale);
  const model::Range<double> scales =
      std::isnan(listed.scale) ? layer.scale : model::Range<double>{listed.scale, listed.scale};
  if (world.reading.has_scale && (scale < scales.min * (1 - 1e-6) || scale > scales.max * (1 + 1e-6)))
    world.report(findings, "pose", row,
                 [&] { return fmt::format("has scale {:g}, outside its layer's range", scale); });
  if (world.reading.has_yaw && !has_its_yaw(world, object, listed)) {
    world.report(findings, "pose", row, [&] {
      return fmt::format("has yaw {:g}, outside its layer's range", yaw_of(attitude_of(*world.scene, row)));
    });
  }
}

}  // namespace

void check_arrangement(const World& world, const Placed& object, Findings& findings) {
  const Row& row = *object.row;
  const model::Layer& layer = world.layer_of(object);
  check_traits(world, object, findings);
  if (object.is_orphan || object.on_unknown_top) findings.waive(Waiver::kParent);
  if (layer.has_parents() ? object.parent == nullptr && !object.is_orphan : row.parent != -1)
    world.report(findings, "parent", row, [] { return "is not about, on or at a parent as its layer asks"; });
  if (!is_at_its_site(world, object))
    world.report(findings, "site", row, [] { return "is not at its point, or within `jitter` of it"; });
}

}  // namespace strew::verify
