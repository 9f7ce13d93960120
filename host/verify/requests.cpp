#include "host/verify/requests.hpp"

#include <numbers>

#include "host/verify/facing_check.hpp"
#include "host/verify/line_check.hpp"
#include "host/verify/poses.hpp"
#include "host/verify/seats.hpp"

namespace strew::verify {
namespace {

model::Range<std::uint64_t> exactly(std::uint64_t count) { return {count, count}; }

model::Range<std::uint64_t> times(model::Range<std::uint64_t> count, std::uint64_t by) {
  return {count.min * by, count.max * by};
}

bool is_near_site(const World& world, const Placed& object, Point site) {
  const double jitter = world.layer_of(object).jitter();
  const double give = world.tolerance(object) + 1e-15 * length(object.footprint.at) + (jitter > 0 ? 1e-7 : 0);
  return length(site - object.footprint.at) <= jitter + give;
}

struct Multiples {
  model::Range<std::uint64_t> count;  // The layer's own, over all its areas.
  std::uint64_t parents = 0;
};

// Each kind has `quota_for`. One with parents has `suits`, and any other with sites has `site_for`: the point that the
// object stands for. Another tool's row has no id, so it stands for the nearest point.

// `count`, `density` and `fill`

Quota quota_for(const model::CountRequest& /*request*/, Multiples of) {
  return {.count = of.count, .exact_shares = true};
}

Quota quota_for(const model::DensityRequest& /*request*/, Multiples /*of*/) { return {}; }

Quota quota_for(const model::FillRequest& /*request*/, Multiples /*of*/) { return {.may_refuse = false}; }

// `around` and `on_top_of`

Quota quota_for(const model::Children& request, Multiples of) {
  if (request.is_total) return {.count = request.count, .exact_shares = true};
  return {.count = times(request.count, of.parents), .per_parent = true};
}

bool suits(const model::AroundRequest& request, const World& world, const Placed& child, const Placed& parent) {
  const double distance = length(child.footprint.at - parent.footprint.at);
  const double give = world.tolerance(child) + world.tolerance(parent) +
                      (request.radius.max - request.radius.min < world.skin ? 2e-7 + 1e-8 * distance : 0);
  if (distance < request.radius.min - give || distance > request.radius.max + give) return false;
  const double width = request.angle.max - request.angle.min;
  if (width >= 360 || distance < world.skin || !world.reading.has_yaw) return true;
  const double bearing = degrees_of(child.footprint.at - parent.footprint.at) - yaw_in(world, parent);
  return std::abs(std::remainder(bearing - request.angle.min - width / 2, 360)) <=
         width / 2 + 10 * kYawTolerance + yaw_doubt(world, parent) +
             (give + 1000 * world.nanometre) / distance / kDegree;
}

bool suits(const model::OnTopRequest& /*request*/, const World& world, const Placed& child, const Placed& parent) {
  return closer_than(child.footprint.pivot(), parent.footprint,
                     world.tolerance(child) + (has_own_shape(world, parent) ? rounding_of(parent) : 0));
}

// `on_seats_of`

Quota quota_for(const model::SeatsRequest& request, Multiples /*of*/) {
  return request.occupants ? Quota{.count = exactly(request.occupants->guests.size())} : Quota{};
}

bool suits(const model::SeatsRequest& /*request*/, const World& world, const Placed& child, const Placed& parent) {
  return seat_at(world, parent, child.footprint.at).has_value();
}

// `at`

Quota quota_for(const model::ListedRequest& request, Multiples /*of*/) {
  return {.count = exactly(request.points.size())};
}

std::optional<Point> site_for(const model::ListedRequest& request, const World& world, const Placed& object) {
  const std::vector<model::ListedPoint>& points = request.points;
  const std::uint64_t id = object.row->id;
  if (!world.reading.foreign) return id < points.size() ? std::optional(points[id].at) : std::nullopt;
  std::optional<Point> best;
  double nearest = model::kUnlimited;
  world.requests[object.row->layer].sites.visit_nearest(object.footprint.at, nearest, [&](std::size_t i) {
    if (const double distance = length(points[i].at - object.footprint.at); distance < nearest) {
      nearest = distance;
      best = points[i].at;
    }
    return nearest - world.nanometre;
  });
  return best;
}

// `grid`

Quota quota_for(const model::GridRequest& request, Multiples /*of*/) {
  return {.count = exactly(request.size()), .exact_shares = true};
}

std::optional<Point> site_for(const model::GridRequest& grid, const World& world, const Placed& object) {
  const std::uint64_t id = object.row->id;
  if ((world.reading.foreign ? 0 : id) >= grid.size()) return std::nullopt;
  const auto along = [&](Point way, double step, std::uint64_t count, std::uint64_t by_id) {
    if (!world.reading.foreign || step == 0) return way * (step * static_cast<double>(by_id));
    const double nearest = std::round(dot(object.footprint.at - grid.origin, way) / step);
    return way * (step * std::clamp(nearest, 0.0, static_cast<double>(count - 1)));
  };
  const Point u = model::direction_at(grid.rotation);
  return grid.origin + along(u, grid.step.x, grid.shape[0], id % grid.shape[0]) +
         along({-u.y, u.x}, grid.step.y, grid.shape[1], id / grid.shape[0]);
}

// `hex`, and `grid` with no `shape`

Quota quota_for(const model::LatticeRequest& request, Multiples of) {
  return request.count ? Quota{.count = of.count, .exact_shares = true} : Quota{};
}

/// The nearest point of the lattice through `origin` whose rows run along the unit vector `way`.
Point nearest_of_lattice(const model::LatticeRequest& lattice, Point origin, Point way, Point point) {
  const Point u = way * lattice.step.x;
  const Point v = lattice.is_hexagonal() ? u * 0.5 + model::left_of(u) * (std::numbers::sqrt3 / 2)
                                         : model::left_of(way) * lattice.step.y;
  const Point steps = (point - origin) * (1 / cross(u, v));
  const auto corner = [&](double right, double up) {
    return origin + (u * (std::floor(cross(steps, v)) + right) + v * (std::floor(cross(u, steps)) + up));
  };
  return std::ranges::min({corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)}, {},
                          [&](Point other) { return length(other - point); });
}

/// True if `test(plot, site)` accepts a plot that has a point of its own lattice where the object is.
template <typename Test>
bool any_plot_at(const model::LatticeRequest& lattice, const World& world, const Placed& object, Test test) {
  const IndexedRequest& indexed = world.requests[object.row->layer];
  return indexed.plot_index.any(bounds_about(object.footprint.at, lattice.jitter + world.skin), [&](std::size_t i) {
    const model::Plot& plot = indexed.plots[i];
    const Point site = nearest_of_lattice(lattice, plot.origin, plot.way, object.footprint.at);
    // A wide jitter can take an object nearer to another point than to its own.
    return is_near_site(world, object, site) &&
           indexed.plot_regions[i].closer_than({.at = site}, 2 * lattice.jitter + world.skin) && test(plot, site);
  });
}

std::optional<Point> site_for(const model::LatticeRequest& lattice, const World& world, const Placed& object) {
  if (lattice.plots.empty())
    return nearest_of_lattice(lattice, lattice.origin, model::direction_at(lattice.rotation), object.footprint.at);
  std::optional<Point> found;
  any_plot_at(lattice, world, object, [&](const model::Plot& /*plot*/, Point site) {
    found = site;
    return true;
  });
  return found;
}

// `along`

Quota quota_for(const model::AlongRequest& request, Multiples /*of*/) {
  return {.count = request.slots(), .exact_shares = true};
}

// `on_faces`

Quota quota_for(const model::FacesRequest& request, Multiples of) {
  return request.count ? Quota{.count = of.count, .exact_shares = true} : Quota{.may_refuse = !request.fills};
}

}  // namespace

Quota quota_of(const model::Layer& layer, std::uint64_t parents) {
  const Multiples of{layer.total_count(), parents};
  return std::visit([&](const auto& request) { return quota_for(request, of); }, layer.request);
}

bool suits_parent(const World& world, const Placed& child, const Placed& parent) {
  return std::visit(
      [&]<typename Kind>(const Kind& request) {
        if constexpr (Kind::kTraits.origin == model::Origin::kParents) return suits(request, world, child, parent);
        return false;
      },
      world.layer_of(child).request);
}

bool is_at_its_site(const World& world, const Placed& object) {
  return std::visit(
      [&]<typename Kind>(const Kind& request) {
        if constexpr (std::same_as<Kind, model::AlongRequest>) {
          return is_on_its_line(world, object, request);
        } else if constexpr (Kind::kTraits.spread == model::Spread::kAtSite &&
                             Kind::kTraits.origin != model::Origin::kParents) {
          const std::optional<Point> site = site_for(request, world, object);
          return site && is_near_site(world, object, *site);
        }
        return true;
      },
      world.layer_of(object).request);
}

bool turns_with_its_request(const World& world, const Placed& object) {
  const model::Layer& layer = world.layer_of(object);
  if (const auto* along = layer.request_as<model::AlongRequest>()) return turns_with_its_line(world, object, *along);
  const auto* lattice = layer.request_as<model::LatticeRequest>();
  if (lattice == nullptr || lattice->plots.empty()) return yaw_fits(world, object, 0, kYawTolerance);
  return any_plot_at(*lattice, world, object,
                     [&](const model::Plot& plot, Point /*site*/) {
                       return yaw_fits(world, object, degrees_of(plot.way), kYawTolerance);
                     }) ||
         !site_for(*lattice, world, object);
}

}  // namespace strew::verify
