#include "host/verify/surroundings.hpp"

#include <fmt/format.h>

#include "host/verify/standing.hpp"

namespace strew::verify {
namespace {

using model::kRoadTag;
using model::kWallTag;
using model::kWaterTag;

constexpr unsigned kCornerTag = 4;
constexpr unsigned kElevatedTag = 16;
constexpr unsigned kOpenTag = 32;
constexpr unsigned kSolid = 64;

/// The 64 points of docs/ground.md, for a radius of 1.
const std::vector<Point>& sample_points() {
  static const std::vector<Point> points = [] {
    std::vector<Point> all;
    for (int ring = 0; ring < 16; ++ring) {
      for (int quarter = 0; quarter < 4; ++quarter)
        all.push_back(model::direction_at(90 * (quarter + ring * 0.6180339887)) * std::sqrt((ring + 0.5) / 16));
    }
    return all;
  }();
  return points;
}

bool has_context(const model::Layer& layer) {
  return layer.ground_constraints.context.radius > 0 ||
         std::ranges::any_of(layer.species, [](const model::Species& species) { return species.context.radius > 0; });
}

}  // namespace

Surroundings::Surroundings(const World& world) : world_(&world) {
  if (std::ranges::none_of(world.scene->layers, has_context)) return;
  for (const model::Obstacle& obstacle : world.scene->obstacles) {
    obstacle_tags_.push_back(obstacle.context_tags() | (obstacle.solid ? kSolid : 0));
    if ((obstacle_tags_.back() & kWallTag) == 0) continue;
    for (const model::Polygon& polygon : obstacle.region.polygons)
      model::for_each_side(polygon, [&](Point from, Point to) { add_edge(from, to, obstacle.z); });
    for (const model::Capsule& line : obstacle.region.capsules) add_edge(line.from, line.to, obstacle.z);
  }
  for (const IndexedSurface& surface : world.surfaces) {
    for (const model::Face& face : surface.model().mesh.faces) add_face(surface.triangle(face));
  }
  std::vector<model::Bounds> bounds(edges_.size());
  for (std::size_t i = 0; i < bounds.size(); ++i)
    bounds[i].add(model::Capsule{edges_[i].from, edges_[i].to, world.skin});
  index_ = BoundsIndex(bounds);
}

void Surroundings::add_edge(Point from, Point to, model::Range<double> z) {
  if (length(to - from) > world_->skin) edges_.push_back({from, to, z});
}

void Surroundings::add_face(const Triangle& face) {
  const auto [low, high] = std::ranges::minmax(face, {}, &Point3::z);
  const Point normal = normal_of(face).plan();
  if (!is_wall(face) || high.z - low.z <= world_->skin || normal == Point{}) return;
  const Point way = Point{-normal.y, normal.x} * (1 / length(normal));
  const auto along = [&, start = low.plan()](Point3 corner) { return dot(corner.plan() - start, way); };
  const auto [first, last] = std::ranges::minmax(face, {}, along);
  add_edge(low.plan() + way * along(first), low.plan() + way * along(last), {low.z, high.z});
}

bool Surroundings::is_near_corner(const Placed& object, double radius, Doubt doubt) const {
  const Point pivot = object.footprint.at;
  const double lean = 1 - static_cast<int>(doubt) * 1e-4;
  std::vector<const WallEdge*> near;
  return index_.any(bounds_about(pivot, radius), [&](std::size_t i) {
    const WallEdge& a = edges_[i];
    const auto meets = [&](const WallEdge* b) {
      const Point u = a.to - a.from;
      const Point v = b->to - b->from;
      if (std::abs(cross(u, v)) * lean < model::direction_at(20).x * length(u) * length(v)) return false;
      const Point at = b->from + v * (cross(a.from - b->from, u) / cross(v, u));
      const model::Range<double> z{std::max(a.z.min, b->z.min), std::min(a.z.max, b->z.max)};
      return length(at - pivot) <= radius && z.min < z.max &&
             std::max(length(nearest_to_origin(a.from - at, a.to - at)),
                      length(nearest_to_origin(b->from - at, b->to - at))) <= world_->skin * lean &&
             world_->same_level(object.heights, world_->heights_of(z), doubt);
    };
    const bool found = std::ranges::any_of(near, meets);
    near.push_back(&a);
    return found;
  });
}

double Surroundings::depth_of_ground(const Placed& object, const Hit& floor, double radius) const {
  double sum = 0;
  double count = 0;
  for (const Point point : sample_points()) {
    const Point offset = point * radius;
    const double expected = floor.at(offset);
    std::optional<Hit> best = world_->surfaces[floor.surface].nearest(object.footprint.at + offset, expected);
    for (const IndexedSurface& other : best ? std::span<const IndexedSurface>() : std::span(world_->surfaces)) {
      const std::optional<Hit> hit = other.nearest(object.footprint.at + offset, expected);
      if (hit && (!best || std::abs(hit->z - expected) < std::abs(best->z - expected))) best = hit;
    }
    sum += best ? floor.z - best->z : 0;
    count += best ? 1 : 0;
  }
  return sum / std::max(count, 1.0);
}

/// The object's tags apart from `elevated` and `open_field`, with `kSolid` if a solid obstacle is near.
unsigned Surroundings::tags_of(const Placed& object, const Hit& floor, double context_radius, Doubt doubt) const {
  const Footprint pivot = object.footprint.pivot();
  const double radius = context_radius - static_cast<int>(doubt) * world_->skin / 4;
  unsigned tags = 0;
  world_->any_obstacle(pivot.at, radius, [&](std::size_t i) {
    if ((obstacle_tags_[i] & ~tags) != 0 && world_->obstacles[i].closer_than(pivot, radius) &&
        world_->same_level(object.heights, world_->heights_of(world_->scene->obstacles[i].z), doubt)) {
      tags |= obstacle_tags_[i];
    }
    return false;
  });
  const auto is_near_wall = [&](const Triangle& face, const model::Face& /*face*/) {
    const auto [low, high] = std::ranges::minmax(face, {}, &Point3::z);
    const std::array plan{face[0].plan() - pivot.at, face[1].plan() - pivot.at, face[2].plan() - pivot.at};
    return is_wall(face) && high.z - low.z > world_->skin && closer_than(pivot, plan, radius) &&
           world_->same_level(object.heights, world_->heights_of({low.z, high.z}), doubt);
  };
  for (const IndexedSurface& surface : world_->surfaces)
    tags |= surface.any_face(bounds_about(pivot.at, radius), is_near_wall) ? kWallTag : 0U;
  const model::Surface& own = world_->scene->surfaces[floor.surface];
  for (const model::ClassName& named : own.class_names) {
    const unsigned news = model::tags_in(named.name) & (kRoadTag | kWaterTag) & ~tags;
    if (news != 0 &&
        any_pixel(own.classes, pivot, radius, 0, [&](float value) { return value == static_cast<float>(named.value); }))
      tags |= news;
  }
  return tags | (is_near_corner(object, radius, doubt) ? kCornerTag : 0);
}

Surroundings::Tags Surroundings::tags_at(const World& world, const Placed& object,
                                         const model::Context& context) const {
  if (context.radius <= 0) return {};
  const std::optional<Hit> floor = floor_of(world, object);
  if (!floor) return {0, ~0U};  // Reported with the ground.
  const unsigned near = tags_of(object, *floor, context.radius, Doubt::kYes);
  const unsigned surely_near = near == 0 ? 0 : tags_of(object, *floor, context.radius, Doubt::kNo);
  const double above = depth_of_ground(object, *floor, context.radius) - context.elevation;
  constexpr unsigned kEndsOpenField = kWallTag | kRoadTag | kSolid;
  return {(surely_near & ~kSolid) | ((near & kEndsOpenField) == 0 ? kOpenTag : 0) |
              (above > world_->skin ? kElevatedTag : 0),
          (near & ~kSolid) | ((surely_near & kEndsOpenField) == 0 ? kOpenTag : 0) |
              (above > -world_->skin ? kElevatedTag : 0)};
}

void Surroundings::check(const World& world, const Placed& object, Findings& findings) const {
  const Row& row = *object.row;
  const model::Layer& layer = world.layer_of(object);
  const model::Context& own = world.species_of(row).context;
  const Tags tags = tags_at(world, object, layer.ground_constraints.context);
  if (!layer.pinned &&
      (tags.break_rule_of(layer.ground_constraints.context) || tags_at(world, object, own).break_rule_of(own))) {
    world.report(findings, name_of(Reason::kContext), row,
                 [] { return "lacks a tag that its layer requires, or has one that it avoids"; });
  } else if (!world_->reading.foreign && ((tags.surely & ~unsigned{row.tags}) != 0 || (row.tags & ~tags.maybe) != 0)) {
    world.report(findings, name_of(Reason::kContext), row,
                 [&] { return fmt::format("has tags {}, where its place has {}", +row.tags, tags.surely); });
  }
}

}  // namespace strew::verify
