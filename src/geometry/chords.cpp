#include "src/geometry/chords.hpp"

#include <array>
#include <cassert>
#include <cmath>
#include <numbers>

#include "host/model/bounds_index.hpp"
#include "host/model/round_parts.hpp"
#include "kernels/geometry/region.hpp"

namespace strew::scene {
namespace {

using model::Point;
using Vec = rules::Vec<double>;

/// What is this far apart cannot come to touch. Each round of a merge may move a side by a tick, and where GEOS fails
/// without snapping, it snaps by some parts in 10^12 of the coordinates.
double clearance_at(Vec at) { return 256 / rules::kTicksPerUnit + 1e-10 * std::max(std::abs(at.x), std::abs(at.y)); }

double on_tick(double value) { return std::round(value * rules::kTicksPerUnit) / rules::kTicksPerUnit; }

/// Whether a coordinate on a half tick goes up or down depends on the steps that the merge takes.
bool is_negative_half_tick(double value) { return value - on_tick(value) == 0.5 / rules::kTicksPerUnit; }

/// Marks the corners that lie on a half tick, and their neighbours: a chord that ended there could not be found again.
std::vector<bool> corners_about_half_ticks(const model::Ring& circle) {
  std::vector<bool> marked(circle.size());
  for (std::size_t i = 0; i < circle.size(); ++i) {
    if (!is_negative_half_tick(circle[i].x) && !is_negative_half_tick(circle[i].y)) continue;
    for (const std::size_t near : {i + circle.size() - 1, i, i + 1}) marked[near % circle.size()] = true;
  }
  return marked;
}

/// A side of a polygon, or an arc of a circle with a power of two of them.
struct Edge {
  std::uint32_t polygon = 0;
  std::uint32_t first = 0;
  std::uint32_t sides = 1;
  rules::Stroke hull;  // The edge's chord, with a radius that takes in the arc.
};

Vec vec_of(Point point) { return {point.x, point.y}; }

Edge arc_of(const model::Ring& circle, std::uint32_t polygon, std::uint32_t first, std::uint32_t sides) {
  Edge arc{polygon, first, sides, {vec_of(circle[first]), vec_of(circle[(first + sides) % circle.size()])}};
  arc.hull.radius = std::sqrt(squared_distance_to_axis(arc.hull, vec_of(circle[first + sides / 2])));
  return arc;
}

bool parts_ends_of(const rules::Stroke& knife, const rules::Stroke& other) {
  const Vec along = knife.to - knife.from;
  return cross(along, other.from - knife.from) * cross(along, other.to - knife.from) < 0;
}

bool may_touch(const rules::Stroke& a, const rules::Stroke& b) {
  const double reach = a.radius + b.radius + clearance_at(a.from);
  return (parts_ends_of(a, b) && parts_ends_of(b, a)) ||
         std::min({squared_distance_to_axis(a, b.from), squared_distance_to_axis(a, b.to),
                   squared_distance_to_axis(b, a.from), squared_distance_to_axis(b, a.to)}) <= reach * reach;
}

model::Bounds bounds_of(const rules::Stroke& hull) {
  model::Bounds bounds;
  bounds.add(model::Capsule{{hull.from.x, hull.from.y}, {hull.to.x, hull.to.y}, hull.radius + clearance_at(hull.from)});
  return bounds;
}

/// Rounding could change the shape of a circle whose sides are only some ticks long.
bool is_worth_shortening(const model::Ring& circle) {
  return circle[1].y - circle[0].y > 4 * clearance_at(vec_of(circle[0]));
}

/// Finds the corners that the circles must keep.
class CornerKeeper {
 public:
  CornerKeeper(const std::vector<model::Ring>& circles, const std::vector<model::Polygon>& others)
      : circles_(&circles), kept_(circles.size()) {
    std::vector<Edge> edges;
    for (std::uint32_t i = 0; i < circles.size(); ++i) {
      model::for_each_side(others[i],
                           [&](Point from, Point to) { edges.push_back({i, 0, 1, {vec_of(from), vec_of(to)}}); });
      kept_[i] = corners_about_half_ticks(circles[i]);
      const auto quarter = static_cast<std::uint32_t>(circles[i].size() / 4);
      for (std::uint32_t first = 0; first < circles[i].size(); first += quarter) {
        kept_[i][first] = true;
        edges.push_back(arc_of(circles[i], i, first, quarter));
      }
    }
    std::vector<model::Bounds> bounds;
    bounds.reserve(edges.size());
    for (const Edge& edge : edges) bounds.push_back(bounds_of(edge.hull));
    const model::BoundsIndex index(bounds);
    for (std::size_t i = 0; i < edges.size(); ++i) {
      if (edges[i].sides == 1) continue;
      index.any(bounds[i], [&](std::size_t j) {
        if (edges[j].polygon != edges[i].polygon && (j < i || edges[j].sides == 1))
          halve_until_apart(edges[i], edges[j]);
        return false;
      });
    }
  }

  bool keeps(std::uint32_t polygon, std::uint32_t corner) const { return kept_[polygon][corner]; }

 private:
  void halve_until_apart(const Edge& a, const Edge& b) {
    if ((a.sides == 1 && b.sides == 1) || !may_touch(a.hull, b.hull)) return;
    const bool halve_a = b.sides == 1 || (a.sides > 1 && a.hull.radius >= b.hull.radius);
    const Edge& arc = halve_a ? a : b;
    const std::uint32_t half = arc.sides / 2;
    kept_[arc.polygon][arc.first + half] = true;
    for (const std::uint32_t first : {arc.first, arc.first + half})
      halve_until_apart(arc_of((*circles_)[arc.polygon], arc.polygon, first, half), halve_a ? b : a);
  }

  const std::vector<model::Ring>* circles_;
  std::vector<std::vector<bool>> kept_;
};

}  // namespace

Chords::Chords(std::vector<model::Polygon> polygons, std::vector<model::Capsule> circles)
    : shortened_(std::move(polygons)), circles_(std::move(circles)) {
  assert(circles_.empty() || circles_.size() == shortened_.size());
  if (std::ranges::none_of(circles_, [](const model::Capsule& circle) { return circle.radius > 0; })) return;
  std::vector<model::Ring> rings(shortened_.size());
  for (std::size_t i = 0; i < rings.size(); ++i) {
    if (circles_[i].radius > 0 && is_worth_shortening(shortened_[i][0])) rings[i].swap(shortened_[i][0]);
  }
  const CornerKeeper keeper(rings, shortened_);
  for (std::uint32_t i = 0; i < rings.size(); ++i) {
    const model::Ring ring = std::move(rings[i]);  // The ring's memory goes to the next circles' chords.
    const auto corners = static_cast<std::uint32_t>(ring.size());
    for (std::uint32_t first = 0, last = 0; first < corners; first = last) {
      ++last;
      while (last < corners && !keeper.keeps(i, last)) ++last;
      shortened_[i][0].push_back(ring[first]);
      if (last > first + 1) arcs_.push_back({i, corners, first, last});
    }
  }
}

void Chords::restore(std::vector<model::Polygon>& merged) const {
  if (arcs_.empty()) return;
  const auto corner_of = [&](const Arc& arc, std::uint32_t corner) {
    const Point point = model::corner_in_circle(circles_[arc.circle], arc.corners / 2, corner % arc.corners);
    return Point{on_tick(point.x), on_tick(point.y)};
  };
  // One number is quick to search by. Few chords share this one, even where the circles lie on a grid.
  std::vector<std::pair<double, const Arc*>> by_key;
  by_key.reserve(arcs_.size());
  const auto key_of = [](Point a, Point b) { return (a.x + b.x) + std::numbers::pi * (a.y + b.y); };
  for (const Arc& arc : arcs_) by_key.emplace_back(key_of(corner_of(arc, arc.first), corner_of(arc, arc.last)), &arc);
  std::ranges::sort(by_key);
  model::Ring whole;
  const auto add_side = [&](Point from, Point to) {
    whole.push_back(from);
    for (const auto& [key, arc] :
         std::ranges::equal_range(by_key, key_of(from, to), {}, [](const auto& entry) { return entry.first; })) {
      const std::array ends{corner_of(*arc, arc->first), corner_of(*arc, arc->last)};
      const bool forwards = ends == std::array{from, to};
      if (!forwards && ends != std::array{to, from}) continue;
      for (std::uint32_t i = 1; i < arc->last - arc->first; ++i)
        whole.push_back(corner_of(*arc, forwards ? arc->first + i : arc->last - i));
    }
  };
  for (model::Polygon& polygon : merged) {
    for (model::Ring& ring : polygon) {
      whole.clear();
      model::for_each_side(ring, add_side);
      ring = whole;
    }
  }
}

}  // namespace strew::scene
