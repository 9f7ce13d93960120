#include "host/compile/plot_sites.hpp"

#include "host/compile/lattices.hpp"
#include "host/compile/regions.hpp"
#include "host/compile/slots.hpp"
#include "host/model/plots.hpp"
#include "host/model/point2.hpp"
#include "host/model/units.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::compile {
namespace {

/// An id names a square of the world, with this many to the lattice's shortest step. Where two plots have a point in
/// one square, the earlier keeps it.
constexpr double kIdSquaresPerStep = 16;

/// Calls `visit(row, first column, end column)` for the lattice's points in the polygon, in their order, by scan lines.
template <typename Visit>
void for_each_run(const Lattice& lattice, const model::Polygon& polygon, model::Range<double> rows, Visit visit) {
  std::vector<std::pair<std::int64_t, double>> crossings;
  model::for_each_side(polygon, [&](model::Point a, model::Point b) {
    rules::Vec<double> low = lattice.indices_of(vec_of(a));
    rules::Vec<double> high = lattice.indices_of(vec_of(b));
    if (low.y > high.y) std::swap(low, high);
    const auto end = static_cast<std::int64_t>(std::ceil(std::min(high.y, rows.max + 1)));
    for (auto row = static_cast<std::int64_t>(std::ceil(std::max(low.y, rows.min))); row < end; ++row)
      crossings.emplace_back(row, low.x + (high.x - low.x) * ((static_cast<double>(row) - low.y) / (high.y - low.y)));
  });
  std::ranges::sort(crossings);
  for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
    visit(crossings[i].first, static_cast<std::int64_t>(std::ceil(crossings[i].second)),
          static_cast<std::int64_t>(std::ceil(crossings[i + 1].second)));
  }
}

/// The points of one plot's lattice that lie in it, and in no later plot.
std::vector<LatticePoint> points_in_plot(const Lattice& lattice, std::span<const model::Plot> plots, std::size_t own,
                                         const model::BoundsIndex& index) {
  std::vector<LatticePoint> points;
  for_each_run(lattice, plots[own].polygon, {-model::kUnlimited, model::kUnlimited},
               [&](std::int64_t row, std::int64_t first, std::int64_t end) {
                 for (std::int64_t column = first; column < end; ++column) points.push_back({row, column});
               });
  if (points.empty()) return points;
  model::Bounds bounds;
  bounds.add(plots[own].polygon[0]);
  const model::Range<double> rows{static_cast<double>(points.front().row), static_cast<double>(points.back().row)};
  std::vector<bool> covered(points.size());
  const auto place_of = [&](std::int64_t row, std::int64_t column) {
    return std::ranges::lower_bound(points, LatticePoint{row, column}, std::less()) - points.begin();
  };
  index.any(bounds, [&](std::size_t other) {
    if (other <= own) return false;
    for_each_run(lattice, plots[other].polygon, rows, [&](std::int64_t row, std::int64_t first, std::int64_t end) {
      std::fill(covered.begin() + place_of(row, first), covered.begin() + place_of(row, end), true);
    });
    return false;
  });
  std::vector<LatticePoint> kept;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!covered[i]) kept.push_back(points[i]);
  }
  return kept;
}

/// A high estimate of the points in a plot, and of the rows that its sides cross.
double work_in_plot(const Lattice& lattice, const model::Plot& plot) {
  double work = std::abs(model::signed_area(plot.polygon[0])) / cross(lattice.u, lattice.v);
  model::for_each_side(plot.polygon, [&](model::Point a, model::Point b) {
    work += length(lattice.indices_of(vec_of(b)) - lattice.indices_of(vec_of(a))) / 2;
  });
  return work;
}

}  // namespace

PlotSites::PlotSites(const model::Scene& scene, const model::Layer& layer, std::uint32_t levels) {
  const auto& request = std::get<model::LatticeRequest>(layer.request);
  const std::vector<model::Plot> plots = model::plots_of(request, model::metres_per_unit(scene.units));
  const auto lattice_in = [&](const model::Plot& plot) { return lattice_of(request, plot.origin, plot.way); };
  std::vector<model::Bounds> bounds(plots.size());
  double work = 0;
  for (std::size_t i = 0; i < plots.size(); ++i) {
    bounds[i].add(plots[i].polygon[0]);
    work += levels * work_in_plot(lattice_in(plots[i]), plots[i]);
  }
  if (!(work <= kMaxSites)) reject_as_too_large(layer);
  index_ = model::BoundsIndex(bounds);

  const double shortest = request.is_hexagonal() ? request.step.x : std::min(request.step.x, request.step.y);
  const auto square_at = [&](double coordinate) {
    return static_cast<std::int64_t>(std::floor(coordinate / shortest * kIdSquaresPerStep));
  };
  sites_.resize(plots.size());
  parallel_chunks(plots.size(), 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const Lattice lattice = lattice_in(plots[i]);
      const rules::Angle heading = rules::angle_of(vec_of(plots[i].way));
      for (LatticePoint point : points_in_plot(lattice, plots, i, index_)) {
        for (std::uint32_t level = 0; level < levels; ++level) {
          point.level = static_cast<std::uint8_t>(level);
          rules::Site& site = sites_[i].emplace_back(lattice.site_of(point));
          site.id = LatticePoint{square_at(site.at.y), square_at(site.at.x), point.level}.id();
          site.yaw = heading;
          site.given |= rules::Site::kHeading;
        }
      }
    }
  });
}

std::vector<rules::Site> PlotSites::in(const rules::Box& box) const {
  const rules::Vec<double> low = rules::to_units<double>(box.low);
  const rules::Vec<double> high = rules::to_units<double>(box.high);
  std::vector<std::size_t> near;
  index_.any({{low.x, low.y}, {high.x, high.y}}, [&](std::size_t plot) {
    near.push_back(plot);
    return false;
  });
  std::ranges::sort(near);
  std::vector<rules::Site> sites;
  for (const std::size_t plot : near) {
    std::ranges::copy_if(sites_[plot], std::back_inserter(sites),
                         [&](const rules::Site& site) { return rules::holds(box, rules::nearest_ticks(site.at)); });
  }
  std::ranges::stable_sort(sites, {}, [](const rules::Site& site) { return site.id; });
  sites.erase(std::ranges::unique(sites, {}, &rules::Site::id).begin(), sites.end());
  return sites;
}

}  // namespace strew::compile
