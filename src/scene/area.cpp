#include "src/scene/area.hpp"

#include <bit>
#include <numbers>
#include <span>
#include <utility>

#include "kernels/parallel.hpp"
#include "kernels/rules/angle.hpp"
#include "src/scene/contacts.hpp"

namespace strew::scene {
namespace {

/// In metres: how far a round part may reach beyond its outline, unless that would take over `kMostSides`.
constexpr double kBulge = 0.004;
constexpr std::uint32_t kMostSides = 1024;

/// A zone with no more parts than this is merged without waking a thread.
constexpr std::size_t kGroupsPerTask = 8;

/// For half a turn. It depends on the capsule alone, so that adding one changes no other.
std::uint32_t sides_for(const model::Capsule& capsule, double metres_per_unit) {
  const double needed = std::numbers::pi * std::sqrt(capsule.radius * metres_per_unit / (8 * kBulge));
  const double least = capsule.from == capsule.to ? 64 : 8;
  return std::bit_ceil(static_cast<std::uint32_t>(std::clamp(std::ceil(needed), least, double{kMostSides})));
}

/// Corners on the arc of `radius` about `centre`, from the direction `start` anticlockwise through half a turn.
model::Ring half_circle(model::Point centre, double radius, model::Point start, std::uint32_t sides) {
  model::Ring corners;
  for (std::uint64_t i = 0; i <= sides; ++i) {
    const auto turn = rules::direction<double>(static_cast<rules::Angle>((i << 31) / sides)) * radius;
    corners.push_back(
        {centre.x + (start.x * turn.x - start.y * turn.y), centre.y + (start.y * turn.x + start.x * turn.y)});
  }
  return corners;
}

model::Ring inscribed(const model::Capsule& capsule, std::uint32_t sides) {
  const model::Point along{capsule.to.x - capsule.from.x, capsule.to.y - capsule.from.y};
  const double length = std::sqrt(along.x * along.x + along.y * along.y);
  const model::Point right = length > 0 ? model::Point{along.y / length, -along.x / length} : model::Point{1, 0};
  model::Ring ring = half_circle(capsule.to, capsule.radius, right, sides);
  const model::Ring back = half_circle(capsule.from, capsule.radius, {-right.x, -right.y}, sides);
  ring.insert(ring.end(), back.begin() + (length > 0 ? 0 : 1), back.end() - (length > 0 ? 0 : 1));
  return ring;
}

}  // namespace

model::Area merge_into_area(const model::Region& region, double metres_per_unit) {
  std::size_t vertices = 0;
  for (const model::Capsule& capsule : region.capsules)
    vertices += capsule.radius > 0 ? std::size_t{2} * sides_for(capsule, metres_per_unit) : 0;
  if (vertices > kMostVertices)
    throw std::runtime_error("the outline of its round parts " + too_many(kMostVertices, "vertices"));
  model::Area area{.outline = {region.polygons, {}, region.slack}, .round_parts = {}};
  for (const model::Capsule& capsule : region.capsules) {
    if (capsule.radius <= 0) continue;
    const std::uint32_t sides = sides_for(capsule, metres_per_unit);
    const double step = std::numbers::pi / sides;
    area.outline.polygons.push_back({inscribed(capsule, sides)});
    area.round_parts.push_back(capsule);
    area.bulge = std::max(area.bulge, capsule.radius * step * step / 7.9);  // Just over r (1 - cos(step / 2)).
  }
  area.is_one_capsule = region.polygons.empty() && area.round_parts.size() == 1;
  std::vector<std::vector<model::Polygon>> groups = group_by_bounds(std::exchange(area.outline.polygons, {}));
  parallel_chunks(groups.size(), kGroupsPerTask, [&](std::size_t begin, std::size_t end) {
    const PolygonTools tools;
    for (std::vector<model::Polygon>& group : std::span(groups).subspan(begin, end - begin)) {
      if (group.size() > 1) group = tools.merge(group);
    }
  });
  for (std::vector<model::Polygon>& group : groups) std::ranges::move(group, std::back_inserter(area.outline.polygons));
  return area;
}

}  // namespace strew::scene
