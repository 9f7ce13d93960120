#include "host/verify/walker.hpp"

#include "host/model/units.hpp"

namespace strew::verify {

/// A piece of something, in the vertical plane over a transect.
struct Walker::Slice {
  Stretch stretch;
  std::array<double, 2> z{};  // At the two ends. For a block, the bottom and the top.
  double bow = 0;             // How far its middle is over the straight line between its ends.
  bool is_block = false;
  bool bears = false;
  bool obstructs = true;
  double climb = 0;                  // The highest step on or off it.
  const Walkway* walkway = nullptr;  // A block that has one obstructs only that.
  std::int64_t obstacle = -1;
  bool is_solid = false;  // An obstacle or an object.

  double height_at(double distance) const {
    const double size = stretch.max - stretch.min;
    const double share = size > 0 ? std::clamp((distance - stretch.min) / size, 0.0, 1.0) : 0;
    return z[0] + (z[1] - z[0] + 4 * bow * (1 - share)) * share;
  }

  /// Its gradient along the transect, up to that of a steep stair.
  double steepness() const {
    return stretch.max > stretch.min ? std::min(std::abs(z[1] - z[0]) / (stretch.max - stretch.min), 1.5) : 0;
  }

  /// Where two floors cross within a part, or else its end.
  double crossing_with(const Slice& other, Stretch part, double tiny) const {
    const double before = height_at(part.min) - other.height_at(part.min);
    const double after = height_at(part.max) - other.height_at(part.max);
    if (before * after >= 0 || std::min(std::abs(before), std::abs(after)) < climb / 4) return part.max;
    return std::min(std::max(std::lerp(part.min, part.max, before / (before - after)), part.min + tiny), part.max);
  }
};

std::vector<model::Capsule> sides_of(const Footprint& footprint) {
  if (footprint.is_round()) return {{footprint.at, footprint.at, footprint.reach}};
  std::vector<model::Capsule> sides;
  model::for_each_side(boundary_points(footprint),
                       [&](Point a, Point b) { sides.push_back({footprint.at + a, footprint.at + b}); });
  return sides;
}

bool Scenery::any_edge(const model::Bounds& query, const std::function<bool(const Edge&)>& test) const {
  const Point middle = (query.low + query.high) * 0.5;
  const auto of_obstacle = [&](std::size_t i) {
    const model::Obstacle& obstacle = world->scene->obstacles[i];
    return obstacle.solid && world->obstacles[i].any_edge(query.grown(obstacle.pad), [&](const model::Capsule& side) {
      return test({{side.from, side.to, side.radius + obstacle.pad}, obstacle.z, static_cast<std::int64_t>(i)});
    });
  };
  const auto of_object = [&](const Placed& object) {
    // Nobody steps over what has no height.
    const double top = object.footprint.z.min < object.footprint.z.max
                           ? object.heights.high
                           : object.heights.low + 2 * (gait.climb + world->step);
    return !object.footprint.is_point() &&
           std::ranges::any_of(sides_of(object.footprint),
                               [&](const model::Capsule& side) { return test({side, {object.heights.low, top}}); });
  };
  return world->any_obstacle(middle, query.longest_side() / 2, of_obstacle) ||
         std::ranges::any_of(blockers, [&](std::size_t layer) {
           return world->find(layer, {middle, length(query.high - middle)}, of_object) != nullptr;
         });
}

Walker::Walker(const Scenery& scenery, double radius, double height)
    : scenery_(&scenery),
      radius_(radius),
      height_(height - 2 * scenery.world->skin),
      climb_(scenery.gait.climb),
      tiny_(scenery.world->skin / 1000),
      verge_((scenery.world->step + scenery.world->skin) / 2) {}

/// A wall may stand between two polygons of a nav mesh. Where another surface goes on, it is only a seam.
void Walker::slice_nav_walls(const Walkway& walkway, const Transect& line, double climb,
                             std::vector<Slice>& slices) const {
  walkway.surface->any_rim(line.bounds(0), [&](const model::Rim& rim) {
    const std::optional<Stretch> part = line.stretch_in({rim.from.plan(), rim.to.plan()});
    const Point along = rim.to.plan() - rim.from.plan();
    if (!part || along == Point{}) return false;
    const Point point = line.at(part->min);
    const double z = std::lerp(rim.from.z, rim.to.z, length(point - rim.from.plan()) / length(along));
    const Point beyond = point + Point{along.y, -along.x} * (2 * verge_ / length(along));
    const auto goes_on = [&](const Walkway& other) {
      const std::optional<Hit> hit = &other == &walkway ? std::nullopt : other.surface->nearest(beyond, z);
      return hit && std::abs(hit->z - z) <= climb_ + 2 * verge_;
    };
    const double hurdle = z + climb + world().step;
    if (std::ranges::none_of(scenery_->walkways, goes_on))
      slices.push_back({.stretch = *part, .z = {hurdle, hurdle}, .is_block = true});
    return false;
  });
}

void Walker::slice_mesh(const Walkway& walkway, const Transect& line, std::vector<Slice>& slices) const {
  // A nav mesh draws a stair as one slope, which meets the floors beside it at whatever heights they have.
  const bool joins_loosely = walkway.model().kind == model::SurfaceKind::kNavMesh &&
                             climb_ >= model::kUsualStepInMetres / model::metres_per_unit(world().scene->units);
  const double climb = joins_loosely ? std::max(climb_, height_ / 2 + 3 * world().skin) : climb_;
  if (walkway.model().kind == model::SurfaceKind::kNavMesh) slice_nav_walls(walkway, line, climb, slices);
  walkway.surface->any_face(line.bounds(verge_), [&](const Triangle& corners, const model::Face& face) {
    const bool bears = walkway.is_walkable(face);
    if (const auto ends = line.cut_through(corners)) {
      const auto [near, far] = *ends;
      const bool is_upright = far.x - near.x < tiny_;
      slices.push_back(
          {.stretch = {near.x, far.x},
           .z = {is_upright ? std::min(near.y, far.y) : near.y, is_upright ? std::max(near.y, far.y) : far.y},
           .is_block = is_upright,
           .bears = bears && !is_upright,
           .climb = climb,
           .walkway = is_upright ? nullptr : &walkway});
    }
    for (std::size_t side = 0; side < 3 && bears; ++side) {
      const Point3 a = corners.at(side);
      const Point3 b = corners.at((side + 1) % 3);
      const auto part = walkway.is_border(face, side) ? line.stretch_in({a.plan(), b.plan(), verge_}) : std::nullopt;
      if (!part) continue;
      const auto height_beside = [&](double distance) {
        const Point on_side = nearest_on(a.plan(), b.plan(), line.at(distance));
        return std::lerp(a.z, b.z, length(on_side - a.plan()) / length(b.plan() - a.plan()));
      };
      slices.push_back({.stretch = *part,
                        .z = {height_beside(part->min), height_beside(part->max)},
                        .bears = true,
                        .obstructs = false,
                        .climb = climb,
                        .walkway = &walkway});
    }
    return false;
  });
}

void Walker::slice_sheet(const Walkway& walkway, const Transect& line, std::vector<Slice>& slices) const {
  const model::Surface& surface = walkway.model();
  walkway.steep.for_each_under(line, verge_, [&](Stretch part, const std::array<Point, 2>& ends, bool is_barred) {
    // The very ends may belong to a void beside the cell.
    const auto height_at = [&](double share) {
      return height_at_pixel(surface, ends[0] + (ends[1] - ends[0]) * share);
    };
    const std::array z{height_at(1e-6), height_at(1 - 1e-6)};
    const double bow = height_at(0.5) - (z[0] + z[1]) / 2;
    if (!std::isnan(bow))
      slices.push_back(
          {.stretch = part, .z = z, .bow = bow, .bears = !is_barred, .climb = climb_, .walkway = &walkway});
  });
  if (surface.kind != model::SurfaceKind::kPlane) return;
  const auto add = [&](Stretch part, bool obstructs) {
    slices.push_back({.stretch = part,
                      .z = {surface.plane_height(line.at(part.min)), surface.plane_height(line.at(part.max))},
                      .bears = walkway.is_walkable(),
                      .obstructs = obstructs,
                      .climb = climb_,
                      .walkway = &walkway});
  };
  if (!surface.bounded) {
    add({0, line.span}, true);
    return;
  }
  const Transect::Stretches parts = line.stretches_in(walkway.outline, verge_ + surface.extent.bulge);
  for (const Stretch part : parts.on_edges) add(part, false);
  for (const Stretch part : parts.inside) add(part, true);
}

void Walker::slice_solids(const Transect& line, std::vector<Slice>& slices) const {
  const auto add = [&](Stretch part, model::Range<double> z, std::int64_t obstacle) {
    slices.push_back({.stretch = part, .z = {z.min, z.max}, .is_block = true, .obstacle = obstacle, .is_solid = true});
  };
  scenery_->any_edge(line.bounds(0), [&](const Scenery::Edge& edge) {
    if (const std::optional<Stretch> part = line.stretch_in(edge.shape)) add(*part, edge.z, edge.obstacle);
    return false;
  });
  // A ramp may lead into an obstacle from above or below, past none of its sides.
  world().any_obstacle(line.at(line.span / 2), line.span / 2, [&](std::size_t i) {
    const model::Obstacle& obstacle = world().scene->obstacles[i];
    if (!obstacle.solid || !obstacle.has_heights()) return false;
    for (const Stretch part : line.stretches_in(world().obstacles[i], 0).inside)
      add(part, obstacle.z, static_cast<std::int64_t>(i));
    return false;
  });
}

std::vector<Walker::Slice> Walker::slices_along(const Transect& line) const {
  std::vector<Slice> slices;
  slices.reserve(16);
  const model::Bounds bounds = line.bounds(verge_);
  for (const Walkway& walkway : scenery_->walkways) {
    if (!walkway.surface->may_meet(bounds)) continue;
    const std::size_t before = slices.size();
    walkway.model().has_faces() ? slice_mesh(walkway, line, slices) : slice_sheet(walkway, line, slices);
    if (slices.size() == before || walkway.nogo.empty()) continue;
    walkway.nogo.for_each_under(line, 0, [&](Stretch part, const std::array<Point, 2>& /*ends*/, bool is_barred) {
      if (is_barred)
        slices.push_back(
            {.stretch = part, .z = {-model::kUnlimited, model::kUnlimited}, .is_block = true, .walkway = &walkway});
    });
  }
  slice_solids(line, slices);
  return slices;
}

bool Walker::obstructs(const Slice& other, const Slice& floor, Stretch stretch) const {
  const double near = std::max(stretch.min, other.stretch.min);
  const double far = std::min(stretch.max, other.stretch.max);
  if (!other.obstructs || near > far) return false;
  if (other.is_block && other.walkway != nullptr) return other.walkway == floor.walkway;
  const auto rise = [&](double distance, std::size_t end) {
    return (other.is_block ? other.z.at(end) : other.height_at(distance)) - floor.height_at(distance);
  };
  // The heights of a solid are measured from the floor under the body's axis, which may be a radius off.
  const double doubt = other.is_solid ? radius_ * floor.steepness() + world().step : 0;
  return std::max(rise(near, 1), rise(far, 1)) > std::max(floor.climb, other.climb) + doubt &&
         std::min(rise(near, 0), rise(far, 0)) < height_ - doubt;
}

std::optional<double> Walker::walk(Point3 from, Point to) const {
  const Transect line(from.plan(), to, 4 * tiny_);
  std::vector<Slice> slices = slices_along(line);
  std::ranges::sort(slices, {}, [](const Slice& slice) { return slice.stretch.min; });

  // A sweep along the line, in parts over which no floor starts, ends or crosses another. Where floors lie within a
  // step of each other, the body may be on any of them.
  struct Footing {
    double z = 0;
    double climb = 0;
  };
  const auto climb_from = [&](const Slice& floor) { return floor.climb + 2 * verge_ * floor.steepness(); };
  std::vector<Footing> footings{{from.z, climb_}};
  std::vector<Footing> next;
  std::vector<const Slice*> floors;
  auto first = slices.begin();  // Those before it have ended.
  for (double at = 0; at < line.span - tiny_;) {
    double end = line.span;
    floors.clear();
    auto slice = first;
    for (; slice != slices.end() && slice->stretch.min < end; ++slice) {
      if (!slice->bears || slice->stretch.max <= at + tiny_) continue;
      const bool has_started = slice->stretch.min <= at + tiny_;
      end = std::min(end, has_started ? slice->stretch.max : slice->stretch.min);
      if (has_started) floors.push_back(&*slice);
    }
    for (const Slice* one : floors) {
      for (const Slice* other : floors) end = one->crossing_with(*other, {at, end}, tiny_);
    }
    slice = std::find_if(first, slices.end(), [&](const Slice& one) { return one.stretch.min > end; });
    next.clear();
    for (const Slice* floor : floors) {
      const auto leads_on = [&](const Footing& footing) {
        return std::abs(floor->height_at(at) - footing.z) <= std::max(footing.climb, climb_from(*floor));
      };
      const auto is_in_way = [&](const Slice& other) { return obstructs(other, *floor, {at, end}); };
      if (std::ranges::any_of(footings, leads_on) && std::none_of(first, slice, is_in_way))
        next.push_back({floor->height_at(end), climb_from(*floor)});
    }
    if (next.empty()) return std::nullopt;
    std::swap(footings, next);
    at = end;
    first = std::partition(first, slice, [&](const Slice& one) { return one.stretch.max < at; });
    std::sort(first, slice, [](const Slice& a, const Slice& b) { return a.stretch.min < b.stretch.min; });
  }
  return std::ranges::max(footings, {}, &Footing::z).z;
}

std::vector<model::Capsule> Walker::edges_in(const model::Bounds& bounds, model::Range<double> z) const {
  std::vector<model::Capsule> edges;
  const auto add = [&](const model::Capsule& edge) {
    edges.push_back(edge);
    return false;
  };
  const auto add_cell = [&](const std::array<Point, 4>& corners) {
    for (std::size_t i = 0; i < 4; ++i) add({corners.at(i), corners.at((i + 1) % 4)});
    return false;
  };
  for (const Walkway& walkway : scenery_->walkways) {
    walkway.outline.any_edge(bounds, add);
    if (walkway.model().kind == model::SurfaceKind::kNavMesh)
      walkway.surface->any_rim(bounds, [&](const model::Rim& rim) { return add({rim.from.plan(), rim.to.plan()}); });
    for (const BarredCells* cells : {&walkway.steep, &walkway.nogo})
      cells->any_near((bounds.low + bounds.high) * 0.5, bounds.longest_side() / 2, add_cell);
    walkway.surface->any_face(bounds, [&](const Triangle& corners, const model::Face& face) {
      const auto [low, high] = std::ranges::minmax(corners, {}, &Point3::z);
      for (std::size_t side = 0; side < 3 && low.z <= z.max && high.z >= z.min; ++side) {
        if (!walkway.is_walkable(face) || walkway.is_border(face, side))
          add({corners.at(side).plan(), corners.at((side + 1) % 3).plan()});
      }
      return false;
    });
  }
  scenery_->any_edge(bounds, [&](const Scenery::Edge& edge) { return add(edge.shape); });
  return edges;
}

/// Two floors that slope differently may be joined along only a short part of an edge.
bool Walker::fits_across(Point3 from, Point to, const model::Capsule& edge) const {
  const Transect line(from.plan(), to, 0);
  const std::optional<Stretch> crossing = edge.radius == 0 ? line.stretch_in(edge) : std::nullopt;
  if (!crossing || edge.from == edge.to || line.span == 0) return true;
  const Point middle = line.at(crossing->min);
  const std::optional<double> z = walk(from, middle);
  const Point along = (edge.to - edge.from) * (radius_ / length(edge.to - edge.from));
  const Point across = Point{-along.y, along.x} * 0.28;
  return !z || std::ranges::all_of(std::array{0.95, -0.95}, [&](double share) {
    const Point near = middle + along * share - across;
    const std::optional<double> beside = walk({middle.x, middle.y, *z}, near);
    return beside && walk({near.x, near.y, *beside}, near + across * 2);
  });
}

/// Where the body has room, its axis could also walk a radius off the line in any direction. That is tried towards each
/// edge that is so near.
bool Walker::fits(Point3 from, Point3 to) const {
  const double skin = world().skin;
  model::Bounds bounds;
  bounds.add(model::Capsule{from.plan(), to.plan(), radius_});
  std::vector<std::array<Point, 2>> tried;
  const auto is_free = [&](Point start, Point way) {
    const Point end = start + way * radius_;
    const auto is_same = [&](const std::array<Point, 2>& ray) {
      return length(ray[0] - start) + length(ray[1] - end) < skin / 10;
    };
    if (std::ranges::any_of(tried, is_same)) return true;
    tried.push_back({start, end});
    const std::optional<double> z = start == from.plan() ? from.z : start == to.plan() ? to.z : walk(from, start);
    return !z || walk({start.x, start.y, *z}, end).has_value();
  };
  const auto has_room = [&](Point start, Point aim, double width) {
    const double distance = length(aim - start);
    if (distance >= radius_ + width || distance == 0) return true;
    const Point way = (aim - start) * (1 / distance);
    // On a verge, the axis is already beyond the edge.
    return is_free(start, way) && (distance > 2 * verge_ || is_free(start, way * -1));
  };
  const double spread = climb_ + radius_ + length(to.plan() - from.plan()) / 2;
  const model::Range<double> z{std::min(from.z, to.z) - spread, std::max(from.z, to.z) + height_ + spread};
  return std::ranges::all_of(edges_in(bounds, z), [&](const model::Capsule& edge) {
    // A ray at the very end of an edge could pass a thin wall, or run along the verge of the next edge.
    const Point inset = (edge.to - edge.from) * (2 * verge_ / std::max(length(edge.to - edge.from), 4 * verge_));
    const Point a = edge.from + inset;
    const Point b = edge.to - inset;
    return fits_across(from, to.plan(), edge) && has_room(to.plan(), nearest_on(a, b, to.plan()), edge.radius) &&
           has_room(from.plan(), nearest_on(a, b, from.plan()), edge.radius) &&
           has_room(nearest_on(from.plan(), to.plan(), a), a, edge.radius) &&
           has_room(nearest_on(from.plan(), to.plan(), b), b, edge.radius);
  });
}

bool Walker::sees(Point3 from, Point to) const {
  const Transect line(from.plan(), to, tiny_);
  const double waist = from.z + (climb_ + height_) / 2;
  const double end = line.span - 3 * world().step;  // `to` may lie in the thickness of a wall.
  return std::ranges::none_of(slices_along(line), [&](const Slice& slice) {
    const auto index = static_cast<std::size_t>(slice.obstacle);
    const auto [low, high] = std::ranges::minmax(slice.z);
    return !slice.bears && (!slice.is_block || slice.walkway == nullptr) && slice.stretch.max < end && low < waist &&
           high > waist &&
           (slice.obstacle < 0 ||
            !world().obstacles[index].closer_than({.at = to}, world().scene->obstacles[index].pad + 3 * world().step));
  });
}

std::vector<Hit> Walker::floors_at(Point point) const {
  std::vector<Hit> floors;
  for (const Walkway& walkway : scenery_->walkways) {
    if (!walkway.model().has_faces()) {
      const std::optional<Hit> hit = walkway.surface->nearest(point, 0);
      if (hit && (walkway.is_walkable() || !walkway.steep.empty())) floors.push_back(*hit);
    }
    walkway.surface->any_face({point, point}, [&](const Triangle& corners, const model::Face& face) {
      const std::optional<Hit> hit = walkway.is_walkable(face) ? hit_on_face(corners, face, point) : std::nullopt;
      if (hit) floors.push_back(*hit);
      return false;
    });
  }
  return floors;
}

}  // namespace strew::verify
