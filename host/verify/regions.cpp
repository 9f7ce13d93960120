#include "host/verify/regions.hpp"

#include "host/model/round_parts.hpp"

namespace strew::verify {
namespace {

constexpr std::size_t kSidesPerRun = 8;

template <typename Capsules>
bool any_closer_than(const Capsules& capsules, const Footprint& footprint, double distance) {
  return capsules.any(bounds_about(footprint.at, footprint.reach + distance),
                      [&](const model::Capsule& capsule) { return closer_than(footprint, capsule, distance); });
}

/// The even-odd rule: counts the sides that a ray towards +x crosses.
bool sides_enclose(const IndexedSides& sides, Point point) {
  bool inside = false;
  sides.any({point, {std::numeric_limits<double>::infinity(), point.y}}, [&](const model::Capsule& side) {
    const Point a = side.from;
    const Point b = side.to;
    if ((a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x))
      inside = !inside;
    return false;
  });
  return inside;
}

}  // namespace

IndexedCapsules::IndexedCapsules(std::vector<model::Capsule> capsules) : capsules_(std::move(capsules)) {
  std::vector<model::Bounds> bounds(capsules_.size());
  for (std::size_t i = 0; i < bounds.size(); ++i) bounds[i].add(capsules_[i]);
  index_ = BoundsIndex(bounds);
}

double IndexedCapsules::distance_to_rims(Point point, double reach) const {
  index_.visit_nearest(point, reach, [&](std::size_t i) {
    const auto& [from, to, radius] = capsules_[i];
    reach = std::min(reach, std::abs(length(nearest_to_origin(from - point, to - point)) - radius));
    return reach;
  });
  return reach;
}

IndexedSides::IndexedSides(const model::Polygon& polygon) {
  std::size_t count = 0;
  for (const model::Ring& ring : polygon) count += ring.size() + 1;
  corners_.reserve(count);
  std::vector<model::Bounds> bounds;
  for (const model::Ring& ring : polygon) {
    if (ring.empty()) continue;
    const std::size_t start = corners_.size();
    corners_.insert(corners_.end(), ring.begin(), ring.end());
    corners_.push_back(ring[0]);
    for (std::size_t first = start; first + 1 < corners_.size(); first += kSidesPerRun) {
      const std::size_t last = std::min(first + kSidesPerRun, corners_.size() - 1);
      runs_.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last)});
      model::Bounds& about = bounds.emplace_back();
      for (std::size_t i = first; i <= last; ++i) about.add(corners_[i]);
    }
  }
  index_ = BoundsIndex(bounds);
}

double IndexedSides::distance_to(Point point, double reach) const {
  index_.visit_nearest(point, reach, [&](std::size_t run) {
    for (std::uint32_t i = runs_[run].min; i < runs_[run].max; ++i)
      reach = std::min(reach, length(nearest_to_origin(corners_[i] - point, corners_[i + 1] - point)));
    return reach;
  });
  return reach;
}

IndexedRegion::IndexedRegion(const std::vector<model::Polygon>& polygons, std::vector<model::Capsule> capsules,
                             double slack)
    : capsules_(std::move(capsules)), slack_(slack) {
  std::vector<model::Bounds> bounds;
  for (const model::Polygon& polygon : polygons) {
    model::Bounds& about = bounds.emplace_back();
    for (const model::Ring& ring : polygon) about.add(ring);
    sides_.emplace_back(polygon);
  }
  polygons_ = BoundsIndex(bounds);
}

bool IndexedRegion::polygons_hold(Point point) const {
  return polygons_.any({point, point}, [&](std::size_t i) { return sides_enclose(sides_[i], point); });
}

bool IndexedRegion::edges_closer_than(const Footprint& footprint, double distance) const {
  return any_edge(bounds_about(footprint.at, footprint.reach + distance),
                  [&](const model::Capsule& edge) { return verify::closer_than(footprint, edge, distance); });
}

double IndexedRegion::distance_to_edges(Point point, double reach) const {
  reach = capsules_.distance_to_rims(point, reach);
  polygons_.visit_nearest(point, reach, [&](std::size_t i) {
    reach = sides_[i].distance_to(point, reach);
    return reach;
  });
  return reach;
}

bool IndexedRegion::closer_than(const Footprint& footprint, double distance) const {
  if (edges_closer_than(footprint, distance)) return true;
  const Point middle = footprint.middle();
  if (is_enclosed(footprint, distance, [&](Point offset) { return polygons_hold(middle + offset); })) return true;
  return polygons_.any({middle, middle}, [&](std::size_t i) {
    const bool barely = distance < 0 && footprint.is_point() && any_closer_than(sides_[i], footprint, -distance);
    return !barely && sides_enclose(sides_[i], middle);
  });
}

IndexedArea::IndexedArea(const model::Area& area, double metres_per_unit)
    : area_(&area),
      outline_(area.outline.polygons, {}, area.outline.slack),
      circles_(area.outline.capsules),
      round_parts_(area.round_parts),
      metres_per_unit_(metres_per_unit) {}

bool IndexedArea::reaches(Point point, double tolerance) const {
  return outline_.closer_than({.at = point}, tolerance) || any_closer_than(round_parts_, {.at = point}, tolerance);
}

bool IndexedArea::holds(const Footprint& footprint, double margin, double tolerance) const {
  const bool in_a_round_part =
      round_parts_.any(bounds_about(footprint.middle(), tolerance),
                       [&](const model::Capsule& part) { return verify::holds(part, footprint, margin - tolerance); });
  if (in_a_round_part) return true;
  if (area_->is_one_capsule) return false;
  // What straddles round parts is held to their inscribed outline, and forgiven what that cuts off.
  const double give = tolerance + area_->bulge;
  const Footprint middle{.at = footprint.middle()};
  std::vector<model::Polygon> near;
  circles_.any(bounds_about(footprint.at, footprint.reach + std::abs(margin) + give),
               [&](const model::Capsule& circle) {
                 near.push_back({model::inscribed(circle, model::sides_for(circle, metres_per_unit_))});
                 return false;
               });
  const IndexedRegion circles(near, {}, 0);
  const auto holds_middle = [&](const IndexedRegion& part) {
    return part.polygons_hold(middle.at) || (margin <= give && part.edges_closer_than(middle, give));
  };
  return (holds_middle(outline_) || holds_middle(circles)) && !outline_.edges_closer_than(footprint, margin - give) &&
         !circles.edges_closer_than(footprint, margin - give);
}

}  // namespace strew::verify
