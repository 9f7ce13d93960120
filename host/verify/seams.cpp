#include "host/verify/seams.hpp"

#include "host/verify/profile.hpp"
#include "host/verify/transect.hpp"

namespace strew::verify {
namespace {

/// A little over 45 degrees.
constexpr double kMaxGradientAtSeam = 1.005;

/// Half a metre.
constexpr double kMinStridingHeightInSteps = 50;

Point outwards_of(const OutlineSide& side) {
  const Point along = side.to.plan() - side.from.plan();
  return Point{along.y, -along.x} * (1 / length(along));
}

double height_of_side(const World& world, std::size_t surface, const OutlineSide& side, Point point) {
  const IndexedSurface& indexed = world.surfaces[surface];
  if (indexed.model().kind != model::SurfaceKind::kHeightmap)
    return std::lerp(side.from.z, side.to.z,
                     length(point - side.from.plan()) / length(side.to.plan() - side.from.plan()));
  return indexed.nearest(point - outwards_of(side) * world.skin, 0).value_or(Hit{-model::kUnlimited}).z;
}

/// False for the rim of a mesh's underside.
bool bounds_a_floor(const World& world, std::size_t surface, const OutlineSide& side, Point point) {
  const double z = height_of_side(world, surface, side, point);
  return !world.scene->surfaces[surface].has_faces() ||
         std::ranges::any_of(world.surfaces[surface].floors(point - outwards_of(side) * (world.skin / 2), false),
                             [&](const Hit& hit) { return std::abs(hit.z - z) <= world.step; });
}

/// Points along the part of a side that is within `margin` of the footprint.
std::vector<Point> points_near(const World& world, const OutlineSide& side, const Footprint& footprint, double margin) {
  constexpr int kSteps = 16;
  const Point from = side.from.plan();
  const Point to = side.to.plan();
  if (!closer_than(footprint, model::Capsule{from, to}, margin)) return {};
  const Transect line(from, to, 0);
  const std::optional<Stretch> part = line.stretch_in({footprint.at, footprint.at, footprint.reach + margin});
  if (!part) return {};
  const Point towards = footprint.at + footprint.furthest(outwards_of(side));
  std::vector<Point> points{nearest_on(from, to, footprint.at), nearest_on(from, to, towards)};
  const int steps = std::clamp(static_cast<int>((part->max - part->min) / world.step), 1, kSteps);
  for (int i = 0; i < steps; ++i) points.push_back(line.at(std::lerp(part->min, part->max, (i + 0.5) / steps)));
  std::erase_if(points, [&](Point point) { return !closer_than(footprint, model::Capsule{point, point}, margin); });
  return points;
}

}  // namespace

std::vector<OutlineSide> outline_near(const World& world, std::size_t surface, const model::Bounds& query) {
  const IndexedSurface& indexed = world.surfaces[surface];
  const model::Surface& model = indexed.model();
  std::vector<OutlineSide> sides;
  const auto add = [&](const OutlineSide& side) {
    if (side.from.plan() != side.to.plan()) sides.push_back(side);
    return false;
  };
  if (model.has_faces()) {
    indexed.any_rim(query, add);
  } else if (model.bounded) {
    const auto lifted = [&](Point point) { return Point3{point.x, point.y, model.plane_height(point)}; };
    const IndexedRegion& outline = indexed.extent().outline();
    outline.any_edge(query, [&](const model::Capsule& edge) {
      if (edge.from == edge.to) return false;
      const OutlineSide side{lifted(edge.from), lifted(edge.to)};
      const bool is_turned =
          outline.polygons_hold((edge.from + edge.to) * 0.5 + outwards_of(side) * (world.skin / 100));
      return add(is_turned ? OutlineSide{side.to, side.from} : side);
    });
  }
  return sides;
}

std::vector<Partner> floors_beyond(const World& world, std::size_t surface, const OutlineSide& side, Point point) {
  const double z = height_of_side(world, surface, side, point);
  const Point outwards = outwards_of(side);
  const double crack = world.step + world.skin / 2 + world.scene->surfaces[surface].extent.bulge;
  const model::Bounds about = bounds_about(point, 2 * crack);
  std::vector<const IndexedSurface*> others;
  for (const IndexedSurface& other : world.surfaces) {
    if (&other != &world.surfaces[surface] && other.may_meet(about)) others.push_back(&other);
  }
  std::vector<Partner> found;
  // The last two forgive a seam whose end is out by a crack's width.
  for (const Point offset : {Point{world.skin / 2, 0}, {crack / 2, 0}, {crack, 0}, {crack, crack}, {crack, -crack}}) {
    const Point at = point + outwards * offset.x + Point{-outwards.y, outwards.x} * offset.y;
    for (const IndexedSurface* other : others) {
      other->for_each_hit(at, [&](const Hit& hit) {
        const double steepness = length(hit.gradient);
        if (steepness <= kMaxGradientAtSeam && (hit.up || !hit.solid) &&
            std::abs(hit.z - z) <= world.step + world.skin + steepness * length(offset))
          found.push_back({at, hit});
      });
    }
    if (!found.empty()) break;
  }
  return found;
}

bool is_lip(const World& world, const Placed& object, const Hit& floor, const Triangle& face) {
  const Footprint& footprint = object.footprint;
  const double height = (footprint.z.max - footprint.z.min) * static_cast<double>(object.row->scale);
  return world.reading.joins_floors && height >= kMinStridingHeightInSteps * world.step - world.skin &&
         std::ranges::all_of(face, [&](Point3 corner) {
           return corner.z <= floor.at(corner.plan() - footprint.at) + world.step + world.skin;
         });
}

JoinedFloors::JoinedFloors(const World& world, const Placed& object, const Hit& floor)
    : world_(&world), pivot_(object.footprint.at), floor_(floor) {
  if (world.surfaces.size() == 1 || !world.reading.joins_floors || object.support != nullptr) return;
  const double margin = world.layer_of(object).margin + world.step + world.skin;
  const model::Bounds query = bounds_about(pivot_, object.footprint.reach + margin);
  for (std::size_t i = 0; i < world.surfaces.size(); ++i) {
    if (!world.surfaces[i].may_meet(query)) continue;
    const std::optional<Hit> over = i == floor.surface ? std::nullopt : world.surfaces[i].nearest(pivot_, floor.z);
    if (over && std::abs(over->z - floor.z) <= world.step + world.skin) add({pivot_, *over});
    for (const OutlineSide& side : outline_near(world, i, query)) {
      for (const Point point : points_near(world, side, object.footprint, margin)) add_seam(i, side, point);
    }
  }
}

void JoinedFloors::add_seam(std::size_t surface, const OutlineSide& side, Point point) {
  const double z = height_of_side(*world_, surface, side, point);
  // A mesh's own ground may drop to a seam.
  if (!is_on_floor(surface, side, point) && (surface != floor_.surface || z > floor_.z)) return;
  if (!bounds_a_floor(*world_, surface, side, point)) return;
  for (const Partner& beyond : floors_beyond(*world_, surface, side, point)) {
    add(beyond);
    add({point - outwards_of(side) * (world_->skin / 2), {.z = z, .surface = surface}});
  }
}

void JoinedFloors::add(const Partner& partner) {
  if (partner.floor.surface == floor_.surface) return;
  if (!has(partner.floor.surface)) partners_.push_back(partner);
  entries_.push_back(partner);
}

bool JoinedFloors::has(std::size_t surface) const {
  return std::ranges::any_of(partners_, [&](const Partner& partner) { return partner.floor.surface == surface; });
}

bool JoinedFloors::is_on_floor(std::size_t surface, const OutlineSide& side, Point point) const {
  const double plane = floor_.at(point - pivot_);
  const double off = std::abs(height_of_side(*world_, surface, side, point) - plane);
  const double steepness = kMaxGradientAtSeam + length(floor_.gradient);
  if (off > 2 * (world_->step + world_->skin) + steepness * length(point - pivot_)) return false;
  return std::ranges::none_of(world_->surfaces[surface].floors(point - outwards_of(side) * world_->skin, false),
                              [&](const Hit& hit) { return std::abs(hit.z - plane) < off - world_->step; });
}

double JoinedFloors::ground_at(Point point, Doubt doubt) const {
  double highest = -model::kUnlimited;
  for (const Partner& partner : partners_) {
    const IndexedSurface& surface = world_->surfaces[partner.floor.surface];
    const std::optional<Hit> hit = surface.nearest(point, partner.floor.z);
    if (!hit) continue;
    const Partner& entry = *std::ranges::min_element(entries_, {}, [&](const Partner& one) {
      return one.floor.surface == partner.floor.surface ? length(one.at - point) : model::kUnlimited;
    });
    highest = std::max(highest, surface.model().has_faces()
                                    ? ground_in_profile(*world_, entry.floor, entry.at, point - entry.at, doubt)
                                    : hit->z);
  }
  return highest;
}

bool JoinedFloors::is_backed(const OutlineSide& side, Point point) const {
  const Point beyond = point + outwards_of(side) * (world_->step + world_->skin);
  const double plane = floor_.at(beyond - pivot_);
  const std::optional<Hit> own = world_->surfaces[floor_.surface].nearest(beyond, plane);
  const bool has_levels = world_->scene->surfaces[floor_.surface].has_faces();
  return (own && (!has_levels || std::abs(own->z - plane) <= world_->step + length(beyond - pivot_))) ||
         ground_at(beyond, Doubt::kYes) >= plane - world_->step - world_->skin;
}

bool JoinedFloors::has_edge_within(std::size_t surface, const Footprint& footprint, double margin,
                                   const std::function<bool(const OutlineSide&)>& counts) const {
  margin -= world_->skin + world_->scene->surfaces[surface].extent.bulge;
  const auto has_edge = [&](const OutlineSide& side) {
    const auto is_edge = [&](Point point) {
      return floors_beyond(*world_, surface, side, point).empty() && bounds_a_floor(*world_, surface, side, point) &&
             (surface == floor_.surface || (is_on_floor(surface, side, point) && !is_backed(side, point)));
    };
    const bool ends_a_crack = length(side.to.plan() - side.from.plan()) < 3 * world_->step;
    return !ends_a_crack && std::ranges::any_of(points_near(*world_, side, footprint, margin), is_edge) && counts(side);
  };
  return std::ranges::any_of(outline_near(*world_, surface, bounds_about(footprint.at, footprint.reach + margin)),
                             has_edge);
}

}  // namespace strew::verify
