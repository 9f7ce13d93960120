#include "src/geometry/area.hpp"

#include <numbers>
#include <utility>

#include "host/model/round_parts.hpp"
#include "kernels/core/parallel.hpp"
#include "src/geometry/contacts.hpp"

namespace strew::scene {
namespace {

/// A zone with no more parts than this is merged without waking a thread.
constexpr std::size_t kGroupsPerTask = 8;

/// Round parts with more corners than this in all are many: it pays to treat the circles among them as such.
constexpr std::size_t kFewCorners = 1 << 16;

model::Polygon polygon_in(const model::Capsule& part, double metres_per_unit) {
  model::Polygon polygon;
  polygon.push_back(model::inscribed(part, model::sides_for(part, metres_per_unit)));
  return polygon;
}

/// A region's polygons and then its round parts, whose polygons are made only when they are needed.
struct Parts {
  const std::vector<model::Polygon>* polygons;
  const std::vector<model::Capsule>* round;
  double metres_per_unit;

  std::size_t size() const { return polygons->size() + round->size(); }
  const model::Capsule& round_part(std::size_t i) const { return (*round)[i - polygons->size()]; }
  bool is_circle(std::size_t i) const { return i >= polygons->size() && round_part(i).from == round_part(i).to; }

  model::Polygon polygon(std::size_t i) const {
    return i < polygons->size() ? (*polygons)[i] : polygon_in(round_part(i), metres_per_unit);
  }

  /// The bounds of each polygon. A circle's polygon has corners at its four extremes.
  std::vector<model::Bounds> bounds() const {
    std::vector<model::Bounds> all(size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (is_circle(i)) {
        all[i].add(round_part(i));
      } else if (i < polygons->size()) {
        all[i].add((*polygons)[i][0]);
      } else {
        all[i].add(polygon(i)[0]);
      }
    }
    return all;
  }
};

}  // namespace

model::Area merge_into_area(const model::Region& region, double metres_per_unit, bool keep_circles) {
  model::Area area{.outline = {{}, {}, region.slack}, .round_parts = {}};
  std::size_t corners = 0;
  for (const model::Capsule& capsule : region.capsules) {
    if (capsule.radius <= 0) continue;
    const std::uint32_t sides = model::sides_for(capsule, metres_per_unit);
    const double step = std::numbers::pi / sides;
    corners += std::size_t{2} * sides;
    area.round_parts.push_back(capsule);
    area.bulge = std::max(area.bulge, capsule.radius * step * step / 7.9);  // Just over r (1 - cos(step / 2)).
  }
  if (corners > kMaxVertices)
    throw std::runtime_error("the outline of its round parts " + too_many(kMaxVertices, "vertices"));
  area.is_one_capsule = region.polygons.empty() && area.round_parts.size() == 1;

  const Parts parts{&region.polygons, &area.round_parts, metres_per_unit};
  const auto is_one_of_many_circles = [&](std::size_t part) { return corners > kFewCorners && parts.is_circle(part); };
  std::vector<Group> groups;
  for (Group& group : group_by_bounds(parts.bounds())) {
    if (keep_circles && group.size() == 1 && is_one_of_many_circles(group[0])) {
      area.outline.capsules.push_back(parts.round_part(group[0]));
    } else {
      groups.push_back(std::move(group));
    }
  }
  std::vector<std::vector<model::Polygon>> merged(groups.size());
  parallel_chunks(groups.size(), kGroupsPerTask, [&](std::size_t begin, std::size_t end) {
    const PolygonTools tools;
    for (std::size_t i = begin; i < end; ++i) {
      std::vector<model::Capsule> circles;
      for (const std::size_t part : groups[i]) {
        merged[i].push_back(parts.polygon(part));
        circles.push_back(is_one_of_many_circles(part) ? parts.round_part(part) : model::Capsule());
      }
      if (merged[i].size() > 1) merged[i] = tools.merge(std::move(merged[i]), circles);
    }
  });
  for (std::vector<model::Polygon>& group : merged) std::ranges::move(group, std::back_inserter(area.outline.polygons));
  return area;
}

void cut_to(const std::vector<model::Polygon>& ground, double metres_per_unit, const PolygonTools& tools,
            model::Area& area) {
  const std::vector<model::Capsule> circles = std::exchange(area.outline.capsules, {});
  std::vector<model::Bounds> bounds(circles.size());
  for (std::size_t i = 0; i < circles.size(); ++i) bounds[i].add(circles[i]);
  const std::vector<bool> covered = tools.cover(ground, bounds);
  for (std::size_t i = 0; i < circles.size(); ++i) {
    if (covered[i]) {
      area.outline.capsules.push_back(circles[i]);
    } else {
      area.outline.polygons.push_back(polygon_in(circles[i], metres_per_unit));
    }
  }
  area.outline.polygons = tools.intersect(area.outline.polygons, ground);
}

}  // namespace strew::scene
