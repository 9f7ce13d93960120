#include "host/compile/lattices.hpp"

#include "host/compile/footprints.hpp"
#include "host/compile/mix.hpp"
#include "host/compile/plot_sites.hpp"
#include "host/compile/regions.hpp"
#include "host/compile/slots.hpp"
#include "kernels/backend/zone_squares.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::compile {
namespace {

using Vec = rules::Vec<double>;

/// Lattices are walked in squares this many pitches wide, so that work follows the zone and not its bounds.
constexpr double kSquarePitches = 64;

/// Calls `visit(row, column)` for the lattice's points in the box.
template <typename Visit>
void for_each_point(const Lattice& lattice, const rules::Box& box, Visit visit) {
  const rules::Box indices = lattice.indices_over(box);
  for (std::int64_t row = indices.low.y; row <= indices.high.y; ++row) {
    for (std::int64_t column = indices.low.x; column <= indices.high.x; ++column) {
      if (rules::holds(box, rules::nearest_ticks(lattice.site_of({row, column}).at))) visit(row, column);
    }
  }
}

/// One of the layer's zones, grown so that its bounds hold a point on its outline.
rules::Zone zone_with_outline(const rules::Layer& compiled, std::uint32_t zone) {
  rules::Zone reached = compiled.static_constraints.zones[zone];
  reached.bulge += static_cast<float>(compiled.ground.skin);
  return reached;
}

bool fits_at(const rules::Layer& compiled, std::uint32_t footprint, std::uint32_t zone, const rules::Site& site) {
  return rules::has_room(compiled, footprint, {.cell_origin = {}, .zone = zone}, site, rules::nearest_ticks(site.at));
}

/// Keeps the `count` items with the lowest lots, in their order. Ties go to the lower id.
template <typename Item, typename IdOf>
void keep_lowest_lots(std::span<const std::uint32_t> lots, std::size_t count, std::vector<Item>& items, IdOf id_of) {
  if (count >= items.size()) return;
  std::vector<std::pair<std::uint32_t, std::uint64_t>> sorted(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) sorted[i] = {lots[i], id_of(items[i])};
  const auto first_loser = sorted.begin() + static_cast<std::ptrdiff_t>(count);
  std::ranges::nth_element(sorted, first_loser);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (std::pair(lots[i], id_of(items[i])) < *first_loser) items[kept++] = items[i];
  }
  items.resize(kept);
}

template <typename Item, typename IdOf>
std::vector<std::uint32_t> random_lots(std::uint64_t key, const std::vector<Item>& items, IdOf id_of) {
  std::vector<std::uint32_t> lots(items.size());
  std::ranges::transform(items, lots.begin(), [&](const Item& item) { return rules::lot_of(key, id_of(item)); });
  return lots;
}

/// Up to `count` of the plots' sites in one zone where the footprint fits, drawn by seed.
std::vector<rules::Site> chosen_in_plots(const PlotSites& plots, const rules::Layer& compiled, std::uint32_t zone,
                                         std::uint32_t footprint, std::size_t count) {
  std::vector<rules::Site> sites = plots.in(bounds_with_outline(compiled, zone));
  parallel_chunks(sites.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (!fits_at(compiled, footprint, zone, sites[i])) sites[i] = nowhere();
    }
  });
  std::erase_if(sites, [](const rules::Site& site) { return site.at.x == rules::kNowhere; });
  const auto id_of = [](const rules::Site& site) { return site.id; };
  keep_lowest_lots(random_lots(compiled.slots.key, sites, id_of), count, sites, id_of);
  return sites;
}

}  // namespace

Lattice lattice_of(const model::LatticeRequest& given, model::Point origin, model::Point way) {
  const Vec along_row = vec_of(way) * given.step.x;
  return given.is_hexagonal() ? Lattice::hexagonal(vec_of(origin), along_row)
                              : Lattice{vec_of(origin), along_row, left_of(vec_of(way)) * given.step.y};
}

Lattice lattice_of(const model::LatticeRequest& given) {
  return lattice_of(given, given.origin, model::direction_at(given.rotation));
}

std::uint32_t footprint_to_fit(const model::Scene& scene, std::size_t index) {
  const model::Layer& layer = scene.layers[index];
  const bool alike = layer.assets.size() == 1 && !layer.rests && !layer.is_free() && layer.yaw.min == layer.yaw.max &&
                     layer.face.to == model::FaceTo::kNothing && layer.species_at(0).yaw.min == layer.yaw.min &&
                     layer.species_at(0).yaw.max == layer.yaw.max;
  return alike ? static_cast<std::uint32_t>(layer.assets[0].asset + 1) : envelope_of(scene, index);
}

Box bounds_with_outline(const rules::Layer& compiled, std::uint32_t zone) {
  const rules::Zone reached = zone_with_outline(compiled, zone);
  return zone_bounds({.zones = {&reached, 1}}).value_or(kNoBox);
}

std::vector<LatticePoint> points_in_zone(const model::Layer& layer, const rules::Layer& compiled, std::uint32_t zone,
                                         const Lattice& lattice, std::optional<std::uint32_t> footprint) {
  const rules::Zone reached = zone_with_outline(compiled, zone);
  const double pitch = std::max(length(lattice.u), length(lattice.v));
  const double side = std::min(kSquarePitches * pitch, rules::kLargestCoordinate) * rules::kTicksPerUnit;
  const auto squares = zone_squares({.zones = {&reached, 1}}, {}, static_cast<std::int64_t>(side), kMaxSites / 1024);
  if (!squares) reject_as_too_large(layer);
  const std::uint32_t levels = levels_in(compiled);
  double expected = 0;
  for (const ZoneSquare& square : *squares) {
    const Vec size = rules::to_units<double>(square.reached.high - square.reached.low);
    expected += levels * size.x * size.y / cross(lattice.u, lattice.v);
  }
  if (expected > kMaxSites) reject_as_too_large(layer);

  std::vector<std::vector<LatticePoint>> parts(squares->size());
  parallel_for(parts.size(), [&](std::size_t i) {
    for_each_point(lattice, (*squares)[i].reached, [&](std::int64_t row, std::int64_t column) {
      for (std::uint32_t level = 0; level < levels; ++level) {
        const LatticePoint point{row, column, static_cast<std::uint8_t>(level)};
        if (!footprint || fits_at(compiled, *footprint, zone, lattice.site_of(point))) parts[i].push_back(point);
      }
    });
  });
  std::vector<LatticePoint> points;
  points.reserve(static_cast<std::size_t>(expected));
  for (const std::vector<LatticePoint>& part : parts) points.insert(points.end(), part.begin(), part.end());
  return points;
}

void keep_lowest_points(std::span<const std::uint32_t> lots, std::size_t count, std::vector<LatticePoint>& points) {
  keep_lowest_lots(lots, count, points, [](LatticePoint point) { return point.id(); });
  std::ranges::sort(points, [](LatticePoint a, LatticePoint b) { return a < b; });
}

std::vector<rules::Site> listed_sites(const model::ListedRequest& listed) {
  std::vector<rules::Site> sites;
  sites.reserve(listed.points.size());
  for (const model::ListedPoint& point : listed.points) {
    const bool has_yaw = !std::isnan(point.yaw);
    const bool has_scale = !std::isnan(point.scale);
    sites.push_back({.at = vec_of(point.at),
                     .id = sites.size(),
                     .yaw = has_yaw ? angle_of_degrees(point.yaw) : 0,
                     .scale = has_scale ? static_cast<float>(point.scale) : 1,
                     .choice = static_cast<std::uint16_t>(point.floor + 1),
                     .footprint = static_cast<std::uint16_t>(point.asset + 1),
                     .given = static_cast<std::uint8_t>(rules::Site::kAt | (has_yaw ? rules::Site::kYaw : 0) |
                                                        (has_scale ? rules::Site::kScale : 0) |
                                                        (point.asset >= 0 ? rules::Site::kFootprint : 0))});
  }
  return sites;
}

std::vector<rules::Site> grid_sites(const model::GridRequest& grid) {
  const Vec way = vec_of(model::direction_at(grid.rotation));
  std::vector<rules::Site> sites;
  sites.reserve(grid.size());
  for (std::uint64_t row = 0; row < grid.shape[1]; ++row) {
    for (std::uint64_t column = 0; column < grid.shape[0]; ++column) {
      const Vec offset =
          way * (static_cast<double>(column) * grid.step.x) + left_of(way) * (static_cast<double>(row) * grid.step.y);
      sites.push_back({.at = vec_of(grid.origin) + offset, .id = sites.size()});
    }
  }
  return sites;
}

std::vector<rules::Site> lattice_sites(const model::Scene& scene, std::size_t index, const rules::Layer& compiled) {
  const model::Layer& layer = scene.layers[index];
  const auto& request = std::get<model::LatticeRequest>(layer.request);
  if (!request.plots.empty()) return PlotSites(scene, layer, levels_in(compiled)).in(bounds_with_outline(compiled, 0));
  const Lattice lattice = lattice_of(request);
  std::vector<LatticePoint> points = points_in_zone(layer, compiled, 0, lattice, std::nullopt);
  std::ranges::sort(points, {}, [](LatticePoint point) { return point.id(); });  // A lambda is inlined.
  if (std::ranges::adjacent_find(points, {}, &LatticePoint::id) != points.end()) reject_as_too_large(layer);
  std::vector<rules::Site> sites;
  sites.reserve(points.size());
  for (const LatticePoint point : points) sites.emplace_back(lattice.site_of(point)).id = point.id();
  return sites;
}

std::vector<rules::Site> chosen_lattice_sites(const model::Scene& scene, std::size_t index,
                                              const rules::Layer& compiled) {
  const model::Layer& layer = scene.layers[index];
  const auto& request = std::get<model::LatticeRequest>(layer.request);
  const std::uint32_t footprint = footprint_to_fit(scene, index);
  const Lattice lattice = lattice_of(request);
  std::optional<PlotSites> plots;
  if (!request.plots.empty()) plots.emplace(scene, layer, levels_in(compiled));
  std::vector<rules::Site> sites;
  for (std::uint32_t zone = 0; zone < compiled.slots.quotas.size; ++zone) {
    const std::uint32_t end = compiled.slots.quotas[zone].end_slot;
    if (plots) {
      std::ranges::copy(chosen_in_plots(*plots, compiled, zone, footprint, end - sites.size()),
                        std::back_inserter(sites));
    } else {
      std::vector<LatticePoint> points = points_in_zone(layer, compiled, zone, lattice, footprint);
      keep_lowest_points(random_lots(compiled.slots.key, points, [](LatticePoint point) { return point.id(); }),
                         end - sites.size(), points);
      for (const LatticePoint point : points) sites.push_back(lattice.site_of(point));
    }
    sites.resize(end, nowhere());
  }
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i].id = i;
  return sites;
}

}  // namespace strew::compile
