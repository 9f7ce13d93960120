#include "host/verify/requests.hpp"

#include "host/model/curve.hpp"
#include "host/verify/seats.hpp"

namespace strew::verify {
namespace {

model::Range<std::uint64_t> exactly(std::uint64_t count) { return {count, count}; }

model::Range<std::uint64_t> times(model::Range<std::uint64_t> count, std::uint64_t by) {
  return {count.min * by, count.max * by};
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
  return distance >= request.radius.min - give && distance <= request.radius.max + give;
}

bool suits(const model::OnTopRequest& /*request*/, const World& world, const Placed& child, const Placed& parent) {
  return closer_than(child.footprint.pivot(), parent.footprint, world.tolerance(child));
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
  world.listed_points[object.row->layer].visit_nearest(object.footprint.at, nearest, [&](std::size_t i) {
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
  const Point v = lattice.is_hexagonal() ? u * 0.5 + model::left_of(u) * (std::sqrt(3.0) / 2)
                                         : model::left_of(way) * lattice.step.y;
  const Point steps = (point - origin) * (1 / cross(u, v));
  const auto corner = [&](double right, double up) {
    return origin + (u * (std::floor(cross(steps, v)) + right) + v * (std::floor(cross(u, steps)) + up));
  };
  return std::ranges::min({corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)}, {},
                          [&](Point other) { return length(other - point); });
}

std::optional<Point> site_for(const model::LatticeRequest& lattice, const World& /*world*/, const Placed& object) {
  return nearest_of_lattice(lattice, lattice.origin, model::direction_at(lattice.rotation), object.footprint.at);
}

// `along`

Quota quota_for(const model::AlongRequest& request, Multiples /*of*/) {
  return {.count = request.slots(), .exact_shares = true};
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
        if constexpr (Kind::kTraits.spread == model::Spread::kAtSite &&
                      Kind::kTraits.origin != model::Origin::kParents && !std::same_as<Kind, model::AlongRequest>) {
          const std::optional<Point> site = site_for(request, world, object);
          const double give =
              world.tolerance(object) + 1e-15 * length(object.footprint.at) + (request.jitter > 0 ? 1e-7 : 0);
          if (!site || length(*site - object.footprint.at) > request.jitter + give) return false;
        }
        return true;
      },
      world.layer_of(object).request);
}

}  // namespace strew::verify
