#include "src/geometry/contacts.hpp"

#include "host/model/bounds_index.hpp"
#include "kernels/geometry/position.hpp"

namespace strew::scene {
namespace {

using model::Bounds;
using model::Point;
using model::Polygon;

/// Merging rounds to ticks, so what is this near may come to touch.
constexpr double kPad = 1 / rules::kTicksPerUnit;

bool meet(const Bounds& a, const Bounds& b) { return !a.cut_to(b).empty(); }

/// The bounds of those sides that come into `within`.
std::vector<Bounds> sides_in(const Polygon& polygon, const Bounds& within) {
  std::vector<Bounds> sides;
  model::for_each_side(polygon, [&](Point from, Point to) {
    Bounds side;
    side.add(from, kPad);
    side.add(to, kPad);
    if (meet(side, within)) sides.push_back(side);
  });
  return sides;
}

/// The even-odd rule, for a point that is in no side's bounds, so that rounding cannot matter.
bool holds(const Polygon& polygon, Point point) {
  bool inside = false;
  model::for_each_side(polygon, [&](Point from, Point to) {
    if ((from.y > point.y) != (to.y > point.y) && from.x > point.x) inside = !inside;
  });
  return inside;
}

/// `common` is where the polygons' bounds meet.
bool may_touch(const Polygon& a, const Polygon& b, const Bounds& common) {
  const std::vector<Bounds> others = sides_in(b, common);
  for (const Bounds& side : sides_in(a, common)) {
    if (std::ranges::any_of(others, [&](const Bounds& other) { return meet(side, other); })) return true;
  }
  return holds(a, b[0][0]) || holds(b, a[0][0]);
}

/// `joins` is asked only about polygons whose bounds meet, and is told where.
template <typename Joins>
std::vector<Group> group(std::vector<Bounds> bounds, Joins joins) {
  for (Bounds& own : bounds) own = own.grown(kPad);
  const model::BoundsIndex index(bounds);
  std::vector<bool> grouped(bounds.size());
  std::vector<Group> groups;
  for (std::size_t first = 0; first < bounds.size(); ++first) {
    if (grouped[first]) continue;
    grouped[first] = true;
    Group found{first};
    for (std::size_t next = 0; next < found.size(); ++next) {
      const std::size_t own = found[next];
      index.any(bounds[own], [&](std::size_t other) {
        if (!grouped[other] && joins(own, other, bounds[own].cut_to(bounds[other]))) {
          found.push_back(other);
          grouped[other] = true;
        }
        return false;
      });
    }
    std::ranges::sort(found);
    groups.push_back(std::move(found));
  }
  return groups;
}

}  // namespace

std::vector<Group> group_by_bounds(std::vector<Bounds> bounds) {
  return group(std::move(bounds), [](std::size_t, std::size_t, const Bounds&) { return true; });
}

std::vector<Group> group_by_sides(const std::vector<Polygon>& polygons) {
  std::vector<Bounds> bounds(polygons.size());
  for (std::size_t i = 0; i < polygons.size(); ++i) bounds[i].add(polygons[i][0]);
  return group(std::move(bounds), [&](std::size_t a, std::size_t b, const Bounds& common) {
    return may_touch(polygons[a], polygons[b], common);
  });
}

}  // namespace strew::scene
