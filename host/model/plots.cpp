#include "host/model/plots.hpp"

#include <numbers>

#include "host/model/curve.hpp"
#include "host/model/round_parts.hpp"

namespace strew::model {
namespace {

/// The first of the longest sides, running with the ring's inside on its left.
Curve longest_edge_of(const Ring& ring) {
  const bool anticlockwise = signed_area(ring) > 0;
  Curve longest;
  for_each_side(ring, [&](Point from, Point to) {
    if (length(to - from) > longest.length * (1 + 1e-9))
      longest = anticlockwise ? segment_between(from, to) : segment_between(to, from);
  });
  return longest;
}

/// The first row lies half a step inside the longest edge, and leaves as much room at one end of it as at the other.
Plot fitted_plot(Polygon polygon, const LatticeRequest& lattice) {
  const Curve edge = longest_edge_of(polygon[0]);
  const double between_rows = lattice.is_hexagonal() ? lattice.step.x * std::numbers::sqrt3 / 2 : lattice.step.y;
  const double points = std::max(std::floor(edge.length / lattice.step.x + 1e-6), 1.0);
  const Point first = point_on(edge, (edge.length - (points - 1) * lattice.step.x) / 2);
  return {std::move(polygon), first + left_of(edge.way) * (between_rows / 2), edge.way};
}

}  // namespace

std::vector<Plot> plots_of(const LatticeRequest& lattice, double metres_per_unit) {
  std::vector<Plot> plots;
  for (const Polygon& polygon : lattice.plots.polygons) {
    if (signed_area(polygon[0]) != 0) plots.push_back(fitted_plot(polygon, lattice));
  }
  for (const Capsule& round : lattice.plots.capsules) {
    if (round.radius <= 0) continue;
    plots.push_back({Polygon{inscribed(round, sides_for(round, metres_per_unit))}, (round.from + round.to) * 0.5,
                     segment_between(round.from, round.to).way});
  }
  for (Plot& plot : plots) plot.origin = lattice.has_origin ? lattice.origin : plot.origin;
  return plots;
}

}  // namespace strew::model
