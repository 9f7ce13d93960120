#include "host/verify/open_ground.hpp"

#include "host/model/heightmap.hpp"

namespace strew::verify {
namespace {

/// The space over a disc, from a little under a floor's plane to over a walker's head.
class Airspace {
 public:
  /// The floor may be `give` off its plane.
  Airspace(const Walker& walker, Point centre, const Hit& floor, double radius, double give)
      : walker_(&walker),
        centre_(centre),
        floor_(floor),
        radius_(radius),
        give_(give),
        z_{-2 * give, walker.height() + 2 * give} {}

  /// True if it holds nothing but walkable faces near the plane, with no border among them.
  bool is_open() const {
    const auto spoils = [&](const Walkway& walkway) {
      const Part part = walkway.model().has_faces() ? part_of_mesh(walkway)
                        : walkway.steep.empty()     ? part_of_plane(walkway)
                                                    : part_of_heightmap(walkway);
      return part == Part::kObstruction || (part == Part::kFloor && walkway.nogo.any_within(centre_, radius_));
    };
    return !holds_solid() && std::ranges::none_of(walker_->scenery().walkways, spoils);
  }

 private:
  enum class Part : std::uint8_t { kNone, kFloor, kObstruction };

  /// What is inside of a convex polygon or a segment, about the centre and the floor's plane.
  std::vector<Point3> inside_of(std::span<const Point3> shape) const {
    std::vector<Point3> corners;
    for (const Point3 corner : shape) {
      const Point offset = corner.plan() - centre_;
      corners.push_back({offset.x, offset.y, corner.z - floor_.at(offset)});
    }
    const std::array<std::pair<Point3, double>, 6> limits{{{{0, 0, 1}, z_.max},
                                                           {{0, 0, -1}, -z_.min},
                                                           {{1, 0, 0}, radius_},
                                                           {{-1, 0, 0}, radius_},
                                                           {{0, 1, 0}, radius_},
                                                           {{0, -1, 0}, radius_}}};
    std::vector<Point3> kept;
    for (const auto& [way, limit] : limits) {
      kept.clear();
      for (std::size_t i = 0; i < corners.size(); ++i) {
        const Point3 a = corners[i];
        const Point3 b = corners[(i + 1) % corners.size()];
        if (dot(a, way) <= limit) kept.push_back(a);
        if ((dot(a, way) <= limit) != (dot(b, way) <= limit))
          kept.push_back(a + (b - a) * ((limit - dot(a, way)) / dot(b - a, way)));
      }
      std::swap(corners, kept);
    }
    if (std::ranges::any_of(corners, [&](Point3 corner) { return length(corner.plan()) < radius_; })) return corners;
    std::vector<Point> plan(corners.size());
    std::ranges::transform(corners, plan.begin(), &Point3::plan);
    return closer_than({}, plan, radius_) ? corners : std::vector<Point3>();
  }

  bool is_near_plane(std::span<const Point3> corners) const {
    return std::ranges::all_of(corners, [&](Point3 corner) { return std::abs(corner.z) <= give_; });
  }

  Part part_of_mesh(const Walkway& walkway) const {
    Part part = Part::kNone;
    const auto obstructs = [&](const Triangle& corners, const model::Face& face) {
      const std::vector<Point3> inside = inside_of(corners);
      if (inside.empty()) return false;
      part = Part::kFloor;
      if (!walkway.is_walkable(face) || !is_near_plane(inside)) return true;
      return std::ranges::any_of(std::array<std::size_t, 3>{0, 1, 2}, [&](std::size_t side) {
        return walkway.is_border(face, side) &&
               !inside_of(std::array{corners.at(side), corners.at((side + 1) % 3)}).empty();
      });
    };
    const auto is_inside = [&](const model::Rim& rim) { return !inside_of(std::array{rim.from, rim.to}).empty(); };
    const model::Bounds bounds = bounds_about(centre_, radius_);
    const bool has_wall =
        walkway.model().kind == model::SurfaceKind::kNavMesh && walkway.surface->any_rim(bounds, is_inside);
    return has_wall || walkway.surface->any_face(bounds, obstructs) ? Part::kObstruction : part;
  }

  Part part_of_plane(const Walkway& walkway) const {
    const bool ends = walkway.outline.edges_closer_than({.at = centre_}, radius_);
    if (walkway.model().bounded && !ends && !walkway.outline.polygons_hold(centre_)) return Part::kNone;
    std::vector<Point3> corners;
    for (const Point corner : bounds_about(centre_, radius_).ring())
      corners.push_back({corner.x, corner.y, walkway.model().plane_height(corner)});
    corners = inside_of(corners);
    if (corners.empty()) return Part::kNone;
    return !ends && walkway.is_walkable() && is_near_plane(corners) ? Part::kFloor : Part::kObstruction;
  }

  Part part_of_heightmap(const Walkway& walkway) const {
    const model::Bounds pixels = walkway.steep.pixels_near(centre_, radius_);
    if (pixels.empty()) return Part::kNone;
    const model::Raster& raster = walkway.model().heights;
    if (!is_mapped(raster, centre_)) return Part::kObstruction;
    const Point middle = raster.map.pixel_of(centre_);
    const auto [per_x, per_y] = pixel_steps(raster, centre_);
    const Point gradient{floor_.gradient.x * per_y.y - floor_.gradient.y * per_x.y,
                         floor_.gradient.y * per_x.x - floor_.gradient.x * per_y.x};
    const Hit plane{floor_.z, gradient * (1 / cross(per_x, per_y))};  // Over pixel coordinates.
    const auto lines = [](double low, double high) {
      std::vector<double> found{low};
      while (found.back() < high) found.push_back(std::min(std::floor(found.back() + 0.5) + 0.5, high));
      return found;
    };
    const std::vector<double> columns = lines(pixels.low.x, pixels.high.x);
    model::Range<double> rise{model::kUnlimited, -model::kUnlimited};
    const auto enters = [&] { return rise.min <= z_.max && rise.max >= z_.min; };
    for (const double y : lines(pixels.low.y, pixels.high.y)) {
      for (const double x : columns) {
        const double own = height_at_pixel(walkway.model(), {x, y}) - plane.at(Point{x, y} - middle);
        if (!std::isnan(own)) rise = {std::min(rise.min, own), std::max(rise.max, own)};
      }
      if (enters() && std::max(-rise.min, rise.max) > give_) return Part::kObstruction;
    }
    if (!enters()) return Part::kNone;
    const bool ends =
        walkway.outline.edges_closer_than({.at = centre_}, radius_) || walkway.steep.any_within(centre_, radius_);
    return ends ? Part::kObstruction : Part::kFloor;
  }

  bool holds_solid() const {
    const World& world = walker_->world();
    const double spread = radius_ * length(floor_.gradient);
    const auto shares = [&](model::Range<double> z) {
      return z.min <= floor_.z + z_.max + spread && z.max >= floor_.z + z_.min - spread;
    };
    const auto is_near = [&](const Scenery::Edge& edge) {
      return shares(edge.z) && closer_than({.at = centre_}, edge.shape, radius_);
    };
    return walker_->scenery().any_edge(bounds_about(centre_, radius_), is_near) ||
           world.any_obstacle(centre_, 0, [&](std::size_t i) {
             const model::Obstacle& obstacle = world.scene->obstacles[i];
             return obstacle.solid && shares(obstacle.z) && world.obstacles[i].polygons_hold(centre_);
           });
  }

  const Walker* walker_;
  Point centre_;
  Hit floor_;
  double radius_;
  double give_;
  model::Range<double> z_;  // Over the floor's plane.
};

}  // namespace

std::optional<double> open_about(const Walker& walker, Point point, const Hit& floor, double distance) {
  const double skin = walker.world().skin;
  if (Airspace(walker, point, floor, distance, 2 * skin).is_open()) return 2 * skin;
  const auto may_undulate = [](const Walkway& walkway) { return walkway.model().kind != model::SurfaceKind::kPlane; };
  if (std::ranges::none_of(walker.scenery().walkways, may_undulate)) return std::nullopt;
  const std::vector<Hit> floors = walker.floors_at(point);
  for (const double give : {distance / 8, 2 * distance}) {
    // With no border in the space, a second sheet in it would pass over or under the point.
    const auto is_second = [&](const Hit& other) {
      return std::abs(other.z - floor.z) <= give && std::abs(other.z - floor.z) > skin;
    };
    if (std::ranges::none_of(floors, is_second) && Airspace(walker, point, floor, distance, give).is_open())
      return give;
  }
  return std::nullopt;
}

double grain_about(const Scenery& scenery, Point point, double distance) {
  const model::Bounds bounds = bounds_about(point, distance);
  const Walkway* only = nullptr;
  for (const Walkway& walkway : scenery.walkways) {
    if (walkway.surface->any_face(bounds, [](const Triangle&, const model::Face&) { return true; })) return 0;
    const bool is_endless = walkway.model().kind == model::SurfaceKind::kPlane && !walkway.model().bounded;
    if (!is_endless && !walkway.outline.closer_than({.at = point}, distance)) continue;
    if (only != nullptr) return 0;
    only = &walkway;
  }
  if (only == nullptr || scenery.any_edge(bounds, [](const Scenery::Edge& /*edge*/) { return true; })) return 0;
  const bool ends = only->outline.edges_closer_than({.at = point}, distance);
  if (only->nogo.any_within(point, distance))
    return ends || only->steep.any_within(point, distance) ? 0 : only->nogo.cell_size(point);
  // The cells along a heightmap's outline are half as wide as the others.
  return only->steep.empty() ? 0 : only->steep.cell_size(point) / (ends ? 2 : 1);
}

}  // namespace strew::verify
