#include "host/verify/destination.hpp"

namespace strew::verify {
namespace {

Point nearest_in(const model::Capsule& capsule, Point point) {
  const Point way = nearest_to_origin(capsule.from - point, capsule.to - point);
  return length(way) <= capsule.radius ? point : point + way * (1 - capsule.radius / length(way));
}

/// True if the first face over a point is the top of a solid.
bool is_in_solid(const World& world, Point3 point) {
  return std::ranges::any_of(world.surfaces, [&](const IndexedSurface& surface) {
    Hit first{model::kUnlimited};
    surface.for_each_hit(point.plan(), [&](const Hit& hit) {
      if (hit.solid && hit.z > point.z + world.skin && hit.z < first.z) first = hit;
    });
    return first.solid && first.up;
  });
}

/// True if the walker could surely stand on a floor under `level`.
bool has_floor_under(const Walker& walker, Point point, double level) {
  const Walker taller(walker.scenery(), 0, walker.height() + walker.world().step);
  return std::ranges::any_of(walker.floors_at(point), [&](const Hit& floor) {
    const Point3 spot{point.x, point.y, floor.z};
    const std::optional<double> z = floor.z < level ? taller.walk(spot, point) : std::nullopt;
    return z && *z < level && !is_in_solid(walker.world(), spot);
  });
}

/// `z` are the target's heights.
bool has_arrived(const Walker& walker, Point3 from, Point target, model::Range<double> z) {
  const Point nearest = target;
  // A region may be drawn flush against a ledge, so its floor is sought a little inside it.
  if (const double distance = length(target - from.plan()); distance > 0 && z.max >= model::kUnlimited)
    target = target + (target - from.plan()) * (2 * walker.world().step / distance);
  const std::optional<double> walked = walker.walk(from, target);
  if (z.max < model::kUnlimited) {
    const auto [low, high] = std::minmax({from.z, walked.value_or(from.z)});
    if (low - walker.climb() - walker.height() / 4 > z.max || high + walker.height() + walker.world().step < z.min)
      return false;
  } else if (walked) {
    return !has_floor_under(walker, target, *walked - walker.climb()) ||
           !has_floor_under(walker, from.plan(), from.z - walker.climb());
  } else if (has_floor_under(walker, target, from.z - 2 * walker.climb()) ||
             has_floor_under(walker, nearest, from.z - 2 * walker.climb())) {
    return false;
  }
  return walked || walker.sees(from, target);
}

}  // namespace

Destination::Destination(const Scenery& scenery) : region_(scenery.reach->region), z_(scenery.reach->z) {
  const model::Reach& reach = *scenery.reach;
  // One has arrived at a solid obstacle when one is at its pad.
  const std::vector<model::Obstacle>& obstacles = scenery.world->scene->obstacles;
  const auto named = std::ranges::find(obstacles, reach.region, &model::Obstacle::region);
  const double pad = named != obstacles.end() && named->solid ? named->pad : 0;
  for (const model::Polygon& polygon : reach.region.polygons)
    model::for_each_side(polygon, [&](Point from, Point to) { parts_.push_back({{from, to, pad}, z_}); });
  for (const auto& [from, to, radius] : reach.region.capsules) parts_.push_back({{from, to, radius + pad}, z_});
  if (reach.layer >= 0) {
    for (const Placed& object : scenery.world->layers[static_cast<std::size_t>(reach.layer)].objects) {
      const double spread = object.heights.on_deck ? 0 : object.footprint.reach * scenery.gait.max_gradient;
      for (const model::Capsule& side : sides_of(object.footprint))
        parts_.push_back({side, {object.heights.ground - spread, object.heights.ground + spread}});
    }
  }
  std::vector<model::Bounds> bounds(parts_.size());
  for (std::size_t i = 0; i < bounds.size(); ++i) bounds[i].add(parts_[i].shape);
  index_ = BoundsIndex(bounds);
}

double Destination::distance_from(Point point) const {
  if (region_.polygons_hold(point)) return 0;
  double nearest = model::kUnlimited;
  index_.visit_nearest(point, nearest, [&](std::size_t i) {
    nearest = std::min(nearest, length(nearest_in(parts_[i].shape, point) - point));
    return nearest;
  });
  return nearest;
}

bool Destination::is_reached(const Walker& walker, Point3 from, double tolerance, double stride) const {
  if (region_.polygons_hold(from.plan()) && has_arrived(walker, from, from.plan(), z_)) return true;
  return index_.any(bounds_about(from.plan(), tolerance + stride), [&](std::size_t i) {
    const Point target = nearest_in(parts_[i].shape, from.plan());
    const double distance = length(target - from.plan());
    if (distance <= tolerance) return has_arrived(walker, from, target, parts_[i].z);
    if (distance > tolerance + stride) return false;
    const Point stop = target + (from.plan() - target) * (tolerance / distance);
    const std::optional<double> z = walker.walk(from, stop);
    return z && has_arrived(walker, {stop.x, stop.y, *z}, target, parts_[i].z) &&
           walker.fits(from, {stop.x, stop.y, *z});
  });
}

}  // namespace strew::verify
