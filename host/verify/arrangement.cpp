#include "host/verify/arrangement.hpp"

#include <fmt/format.h>

#include "host/verify/facing_check.hpp"
#include "host/verify/seats.hpp"

namespace strew::verify {
namespace {

using model::Request;

std::optional<Point> nearest_listed(const World& world, const Placed& object) {
  const std::vector<model::ListedPoint>& points = world.layer_of(object).points;
  std::optional<Point> best;
  double nearest = model::kUnlimited;
  world.listed_points[object.row->layer].visit_nearest(object.footprint.at, nearest, [&](std::size_t i) {
    if (const double distance = length(points[i].at - object.footprint.at); distance < nearest) {
      nearest = distance;
      best = points[i].at;
    }
    return nearest - world.nanometre;
  });
  return best;
}

std::optional<Point> grid_site_of(const World& world, const Placed& object) {
  const model::Lattice& grid = world.layer_of(object).lattice;
  const std::uint64_t id = object.row->id;
  if ((world.reading.foreign ? 0 : id) >= grid.shape[0] * grid.shape[1]) return std::nullopt;
  const auto along = [&](Point way, double step, std::uint64_t count, std::uint64_t by_id) {
    if (!world.reading.foreign || step == 0) return way * (step * static_cast<double>(by_id));
    const double nearest = std::round(dot(object.footprint.at - grid.origin, way) / step);
    return way * (step * std::clamp(nearest, 0.0, static_cast<double>(count - 1)));
  };
  const Point u = model::direction_at(grid.rotation);
  return grid.origin + along(u, grid.step.x, grid.shape[0], id % grid.shape[0]) +
         along({-u.y, u.x}, grid.step.y, grid.shape[1], id / grid.shape[0]);
}

/// The listed or lattice point that it stands for. For another tool's row, which has no id, that is the nearest.
std::optional<Point> site_of(const World& world, const Placed& object) {
  const model::Layer& layer = world.layer_of(object);
  const model::Lattice& lattice = layer.lattice;
  const std::uint64_t id = object.row->id;
  if (layer.request == Request::kGrid) return grid_site_of(world, object);
  if (layer.request == Request::kListed) {
    if (world.reading.foreign) return nearest_listed(world, object);
    return id < layer.points.size() ? std::optional(layer.points[id].at) : std::nullopt;
  }
  const Point u = model::direction_at(lattice.rotation);
  const Point v = model::direction_at(lattice.rotation + 60);
  const Point steps = (object.footprint.at - lattice.origin) * (1 / (lattice.step.x * cross(u, v)));
  const auto corner = [&](double right, double up) {
    return lattice.origin +
           (u * (std::floor(cross(steps, v)) + right) + v * (std::floor(cross(u, steps)) + up)) * lattice.step.x;
  };
  return std::ranges::min({corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)}, {},
                          [&](Point point) { return length(point - object.footprint.at); });
}

/// A gaze is judged apart.
bool has_its_yaw(const World& world, const Placed& object, const model::ListedPoint& listed) {
  const model::Layer& layer = world.layer_of(object);
  if (!std::isnan(listed.yaw)) return yaw_fits(world, *object.row, listed.yaw, {}, kYawTolerance);
  if (layer.request == Request::kSeats) {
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
      !foreign && row.id < layer.points.size() ? layer.points[row.id] : model::ListedPoint{};
  const bool in_mix =
      row.asset < 0 ? foreign || std::ranges::none_of(
                                     layer.assets, [](const model::Weight& used) { return used.weight > 0; })
                    : std::ranges::count(layer.assets, static_cast<std::size_t>(row.asset), &model::Weight::asset) > 0;
  if (listed.asset >= 0 ? row.asset != listed.asset : !in_mix)
    world.report(findings, "asset", row, [] { return "has an asset that its layer does not give it"; });
  if (foreign && !layer.points.empty()) return;  // Which point a row stands for is unknown, and so is what it may be.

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
  if (layer.parents.empty() ? row.parent != -1 : object.parent == nullptr && !object.is_orphan)
    world.report(findings, "parent", row, [] { return "is not about, on or at a parent as its layer asks"; });
  if (layer.request != Request::kListed && layer.request != Request::kGrid && layer.request != Request::kHex) return;
  const std::optional<Point> site = site_of(world, object);
  const double give = world.tolerance(object) + 1e-15 * length(object.footprint.at) + (layer.jitter > 0 ? 1e-7 : 0);
  if (!site || length(*site - object.footprint.at) > layer.jitter + give)
    world.report(findings, "site", row, [] { return "is not at its point, or within `jitter` of it"; });
}

}  // namespace strew::verify
