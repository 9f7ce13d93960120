#include "host/verify/sight.hpp"

#include "host/verify/requests.hpp"
#include "host/verify/seams.hpp"
#include "host/verify/transect.hpp"

namespace strew::verify {
namespace {

/// Whatever is lower looks from half a metre.
constexpr double kMinEyeHeightInSteps = 50;

class SightLine {
 public:
  SightLine(const World& world, const Placed& child, const Placed& parent)
      : world_(&world), child_(&child), parent_(&parent), line_(parent.footprint.at, child.footprint.at, world.skin) {}

  bool is_clear() const { return !meets_obstacle() && !meets_wall() && !leaves_surface() && !leaves_zone(); }

 private:
  /// The height of the line that joins the two floors.
  double floor_at(double distance) const {
    return std::lerp(parent_->heights.ground, child_->heights.ground, distance / line_.span);
  }

  /// Either pivot may touch what is beside it.
  bool is_between(Stretch part) const { return part.max > world_->skin && part.min < line_.span - world_->skin; }

  /// Where the line passes through an edge. To graze it, or an end of it, is not enough.
  std::optional<Stretch> stretch_through(const model::Capsule& edge) const {
    const double give = world_->skin / 10;
    const Point inset = (edge.to - edge.from) * (give / std::max(length(edge.to - edge.from), 2 * give));
    const std::optional<Stretch> part =
        line_.stretch_in({edge.from + inset, edge.to - inset, std::max(edge.radius - give, 0.0)});
    const bool runs_along = edge.radius == 0 && std::abs(cross(line_.way, edge.to - edge.from)) < give;
    return part && is_between(*part) && !runs_along ? part : std::nullopt;
  }

  bool meets_obstacle() const {
    return world_->any_obstacle(line_.at(line_.span / 2), line_.span / 2, [&](std::size_t i) {
      const model::Obstacle& obstacle = world_->scene->obstacles[i];
      const Heights heights{0, obstacle.z.min, obstacle.z.max};
      const double over_floor = std::max(parent_->heights.ground, child_->heights.ground) +
                                (child_->heights.high - child_->heights.ground) / 8;
      return obstacle.solid && obstacle.z.max > over_floor &&
             world_->share_height(child_->heights, heights, Doubt::kNo) &&
             (obstacle.z.min <= parent_->heights.ground ||
              world_->share_height(parent_->heights, heights, Doubt::kNo)) &&
             world_->obstacles[i].any_edge(
                 line_.bounds(0), [&](const model::Capsule& edge) { return stretch_through(edge).has_value(); });
    });
  }

  bool meets_wall() const {
    const Footprint& footprint = child_->footprint;
    const auto scale = static_cast<double>(child_->row->scale);
    const double height = (footprint.z.max - footprint.z.min) * scale;
    const double top = std::max(height, kMinEyeHeightInSteps * world_->step);
    // A child that is tilted or raised reaches higher over its floor.
    const double upright = std::sqrt(1 - dot(footprint.z_axis, footprint.z_axis) / (scale * scale));
    const double bottom =
        std::max(height / upright + std::max(static_cast<double>(child_->row->clearance), 0.0), top) / 8;
    const auto is_in_way = [&](const Triangle& corners, const model::Face& /*face*/) {
      const auto ends = is_wall(corners) ? line_.cut_through(corners) : std::nullopt;
      if (!ends) return false;
      const auto [near, far] = *ends;
      const std::array rises{near.y - floor_at(near.x), far.y - floor_at(far.x)};
      const auto [low, high] = std::ranges::minmax(rises);
      return is_between({near.x, far.x}) && high - low > world_->skin && high > bottom + world_->skin &&
             low < top - world_->skin;
    };
    return std::ranges::any_of(
        world_->surfaces, [&](const IndexedSurface& surface) { return surface.any_face(line_.bounds(0), is_in_way); });
  }

  bool leaves_surface() const {
    const auto surface_of = [&](const Placed* object) {
      return world_->records[static_cast<std::size_t>(object->row->surface)].surface;
    };
    const std::size_t surface = surface_of(child_);
    if (surface != surface_of(parent_) || child_->support != nullptr || parent_->support != nullptr) return false;
    const model::Surface& model = world_->scene->surfaces[surface];
    const std::vector<OutlineSide> sides = outline_near(*world_, surface, line_.bounds(0));
    // A slab has a second side under each seam.
    const auto has_seam_at = [&](double distance) {
      return std::ranges::any_of(sides, [&](const OutlineSide& side) {
        const std::optional<Stretch> part = stretch_through({side.from.plan(), side.to.plan()});
        return part && std::abs(part->min - distance) <= world_->skin &&
               !floors_beyond(*world_, surface, side, line_.at(part->min)).empty();
      });
    };
    return std::ranges::any_of(sides, [&](const OutlineSide& side) {
      const std::optional<Stretch> part = stretch_through({side.from.plan(), side.to.plan()});
      if (!part) return false;
      const Point point = line_.at(part->min);
      const double share = length(point - side.from.plan()) / length(side.to.plan() - side.from.plan());
      const bool is_on_their_level = !model.has_faces() || std::abs(std::lerp(side.from.z, side.to.z, share) -
                                                                    floor_at(part->min)) <= world_->step;
      // A round outline lies outside its sides.
      const bool is_rounded = model.extent.bulge > 0 && stays_in(world_->surfaces[surface].extent());
      return is_on_their_level && !is_rounded && !has_seam_at(part->min);
    });
  }

  /// A crack between two floors is no gap in the area.
  bool stays_in(const IndexedArea& area) const {
    constexpr int kSteps = 16;
    std::vector<double> stops;
    for (int i = 0; i <= kSteps; ++i) stops.push_back(line_.span * i / kSteps);
    for (const Stretch part : line_.stretches_in(area.outline(), 0).on_edges) stops.push_back(part.min);
    std::ranges::sort(stops);
    return std::ranges::adjacent_find(stops, [&](double near, double far) {
             return !area.holds({.at = line_.at((near + far) / 2)}, 0, (world_->step + world_->skin) / 2);
           }) == stops.end();
  }

  bool leaves_zone() const {
    const std::vector<std::size_t>& areas = world_->layer_of(*child_).areas;
    bool leaves = false;
    for (const std::size_t i : areas) {
      const IndexedArea& area = world_->areas[i];
      if (!area.holds(child_->footprint.pivot(), 0, world_->skin)) continue;
      if (!area.holds(parent_->footprint.pivot(), 2 * world_->scene->areas[i].bulge + world_->skin, 0) ||
          stays_in(area))
        return false;
      leaves = true;
    }
    return leaves;
  }

  const World* world_;
  const Placed* child_;
  const Placed* parent_;
  Transect line_;
};

}  // namespace

void check_sight(const World& world, const Placed& child, Findings& findings) {
  const auto* around = world.layer_of(child).request_as<model::AroundRequest>();
  if (around == nullptr || !around->in_sight || child.parent == nullptr) return;
  if (SightLine(world, child, *child.parent).is_clear()) return;
  // Another tool's row may be the child of any parent that suits it.
  const auto is_seen = [&](const Placed& parent) {
    return suits_parent(world, child, parent) && world.same_level(child.heights, parent.heights, Doubt::kYes) &&
           SightLine(world, child, parent).is_clear();
  };
  if (world.reading.foreign &&
      world.find(around->parent, {child.footprint.at, around->radius.max + world.skin}, is_seen) != nullptr)
    return;
  world.report(findings, name_of(Reason::kObstacle), *child.row, [] { return "is not in sight of its parent"; });
}

}  // namespace strew::verify
