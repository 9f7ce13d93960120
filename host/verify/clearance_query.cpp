#include "host/verify/clearance_query.hpp"

#include <numbers>

#include "host/model/units.hpp"
#include "host/verify/own_floors.hpp"
#include "host/verify/profile.hpp"

namespace strew::verify {
namespace {

/// A distance that stands for touching.
constexpr double kTouch = 1e-12;

Hit raised(Hit plane, double height) {
  plane.z += height;
  return plane;
}

Point stepped(Point from, Point to, double step) {
  return from == to ? to : from + (to - from) * std::min(step / length(to - from), 1.0);
}

/// A point just inside the polygon, where it is nearest to the origin.
Point nearest_inside(const std::vector<Point>& polygon, double step) {
  if (closer_than({}, polygon, 0)) return {};
  Point nearest = polygon[0];
  Point middle;
  model::for_each_side(polygon, [&](Point a, Point b) {
    nearest = std::ranges::min(nearest, nearest_to_origin(a, b), {}, [](Point point) { return length(point); });
    middle = middle + a * (1 / static_cast<double>(polygon.size()));
  });
  return stepped(nearest, middle, step);
}

/// True if a plane or a heightmap lies between the two planes somewhere over the footprint.
bool sheet_enters(const IndexedSurface& sheet, const Footprint& footprint, const Hit& bottom, const Hit& top,
                  double tolerance) {
  const model::Surface& model = sheet.model();
  if (model.kind == model::SurfaceKind::kPlane && model.bounded) {
    const IndexedRegion& outline = sheet.extent().outline();
    if (model.is_deck() && !footprint.is_tilted() && bottom.gradient == Point{})
      return model.origin.z > bottom.z && model.origin.z < top.z && outline.closer_than(footprint, -tolerance);
    if (!outline.closer_than(footprint, model.extent.bulge - tolerance)) return false;
  }
  const Point middle = footprint.middle() - footprint.at;
  const auto enters_at = [&](Point offset) {
    const Point inside = middle + (offset - middle) * 0.999;
    const std::optional<Hit> hit = sheet.nearest(footprint.at + inside, 0);
    return hit && hit->z > bottom.at(inside) && hit->z < top.at(inside);
  };
  return enters_at(middle) || std::ranges::any_of(boundary_points(footprint), enters_at);
}

bool top_bears(const model::Scene& scene, const Placed& support, const Footprint& footprint, double margin) {
  if (support.footprint.plan == nullptr) return false;
  Footprint top = support.footprint.section(support.footprint.z.max);
  top.plan = &scene.assets[static_cast<std::size_t>(support.row->asset)].top_face();
  if (!top.is_tilted()) top.reach = top.plan->reach() * static_cast<double>(support.row->scale);
  const auto fits = [&](Point way) {
    return dot(way, footprint.at - top.at + footprint.furthest(way)) + margin * length(way) <=
           dot(way, top.furthest(way));
  };
  bool all = fits(footprint.at - top.at) && fits({top.x_axis.y, -top.x_axis.x});
  model::for_each_side(top.plan->corners,
                       [&](Point a, Point b) { all = all && fits({top.turned(b - a).y, -top.turned(b - a).x}); });
  return all && std::ranges::all_of(boundary_points(footprint),
                                    [&](Point point) { return fits(footprint.at + point - top.at); });
}

bool is_nogo(const model::Surface& surface, float value) {
  return std::ranges::any_of(surface.class_names, [&](const model::ClassName& named) {
    return static_cast<float>(named.value) == value && surface.is_nogo(named.name);
  });
}

/// The middle of a section, and points all round its edge.
std::vector<Point> sample_points_of(const Footprint& section) {
  const std::vector<Point> edge = boundary_points(section);
  std::vector<Point> points{section.middle() - section.at};
  model::for_each_side(edge, [&](Point a, Point b) {
    points.push_back(a);
    if (edge.size() < 12) points.push_back((a + b) * 0.5);
  });
  return points;
}

}  // namespace

std::vector<Point> between(const Triangle& triangle, Point pivot, const Hit& bottom, const Hit& top) {
  std::vector<Point3> corners;
  for (const Point3 corner : triangle) corners.push_back({corner.x - pivot.x, corner.y - pivot.y, corner.z});
  for (const double sign : {1, -1}) {
    const auto beyond = [&](Point3 point) { return sign * (point.z - (sign > 0 ? bottom : top).at(point.plan())); };
    std::vector<Point3> kept;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const Point3 a = corners[i];
      const Point3 b = corners[(i + 1) % corners.size()];
      if (beyond(a) > 0) kept.push_back(a);
      if ((beyond(a) > 0) == (beyond(b) > 0)) continue;
      const double share = beyond(a) / (beyond(a) - beyond(b));
      kept.push_back({std::lerp(a.x, b.x, share), std::lerp(a.y, b.y, share), std::lerp(a.z, b.z, share)});
    }
    corners = std::move(kept);
  }
  std::vector<Point> plan(corners.size());
  std::ranges::transform(corners, plan.begin(), &Point3::plan);
  return plan;
}

double ClearanceQuery::ground_at(Point offset, Doubt doubt) const {
  const double own = own_ground_at(offset, doubt);
  if (joined.empty()) return own;
  const Point point = object->footprint.at + offset;
  const double partners = joined.ground_at(point, doubt);
  if (own > -model::kUnlimited && (on_mesh() || surface().nearest(point, 0)))
    return doubt == Doubt::kYes ? std::max(own, partners) : own;
  if (partners > -model::kUnlimited) return partners;
  // A crack between two floors is not nothing.
  double beside = own;
  for (const Point way : {Point{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
    if (beside == -model::kUnlimited) beside = joined.ground_at(point + way * (1.5 * world->step), doubt);
  }
  return beside;
}

double ClearanceQuery::own_ground_at(Point offset, Doubt doubt) const {
  if (on_mesh()) return ground_in_profile(*world, floor, object->footprint.at, offset, doubt);
  if (object->support != nullptr || surface().model().kind == model::SurfaceKind::kPlane) return floor.at(offset);
  return surface().nearest(object->footprint.at + offset, 0).value_or(Hit{-model::kUnlimited}).z;
}

double ClearanceQuery::highest_face(Point offset, double level) const {
  double highest = -model::kUnlimited;
  surface().for_each_hit(object->footprint.at + offset, [&](const Hit& hit) {
    if (hit.z <= level) highest = std::max(highest, hit.z);
  });
  return highest;
}

double ClearanceQuery::support_at(Point offset) const {
  return std::max(highest_face(offset, std::max(floor.z, floor.at(offset)) + 2 * world->skin),
                  ground_at(offset, Doubt::kYes));
}

bool ClearanceQuery::may_rise(double reach) const {
  const Point pivot = object->footprint.at;
  const double step = surface().model().step(world->scene->level_gap, model::metres_per_unit(world->scene->units));
  return surface().any_face(bounds_about(pivot, reach), [&](const Triangle& triangle, const model::Face& /*face*/) {
    const auto height = [&](Point3 corner) { return corner.z - floor.at(corner.plan() - pivot); };
    const auto [low, high] = std::ranges::minmax(triangle, {}, height);
    return height(low) <= step + 2 * world->skin && height(high) > world->skin / 2 && !is_edge_on(normal_of(triangle));
  });
}

bool ClearanceQuery::is_own_rim(const model::Rim& rim, const Footprint& footprint, double margin) const {
  const Point from = rim.from.plan() - footprint.at;
  const Point to = rim.to.plan() - footprint.at;
  if (cross(from, to) <= 0) return false;
  const Point nearest = nearest_to_origin(from, to);
  const double share = length(nearest - from) / length(to - from);
  if (world->reading.early_mesh_rules || surface().model().kind == model::SurfaceKind::kNavMesh) {
    return std::abs(std::lerp(rim.from.z, rim.to.z, share) - floor.at(nearest)) <=
           std::min(footprint.reach + margin, world->scene->level_gap);
  }
  const bool is_in_plane =
      std::max(std::abs(rim.from.z - floor.at(from)), std::abs(rim.to.z - floor.at(to))) < world->skin / 2;
  if (is_in_plane && !may_rise(footprint.reach + margin)) return true;
  const double inset = std::min(world->skin / length(to - from), 0.5);
  const Point on_rim = from + (to - from) * std::clamp(share, inset, 1 - inset);
  if (!closer_than(footprint, std::array{on_rim}, margin - world->skin)) return false;
  const Point outwards = Point{to.y - from.y, from.x - to.x} * (world->skin / 10 / length(to - from));
  const double beyond = support_at(on_rim + outwards);
  return beyond == -model::kUnlimited ||
         beyond < ground_at(on_rim - outwards, Doubt::kNo) - world->scene->level_gap - 3 * world->skin;
}

/// Goes by the faces alone, so that a rim which the reader missed still shows.
bool ClearanceQuery::is_over_nothing(const Footprint& footprint) const {
  const auto has_ledge = [](const Triangle& /*triangle*/, const model::Face& face) {
    return (face.flags & (7 * model::Face::kLedge)) != 0;
  };
  if (footprint.reach < 10 * world->skin || !surface().any_face(bounds_about(footprint.at, footprint.reach), has_ledge))
    return false;
  const Point middle = footprint.middle() - footprint.at;
  return std::ranges::any_of(sample_points_of(footprint), [&](Point point) {
    // A crack is not nothing.
    return std::ranges::all_of(std::array{1.0, 2.5}, [&](double skins) {
      return support_at(stepped(point, middle, skins * world->skin)) == -model::kUnlimited;
    });
  });
}

bool ClearanceQuery::bears(const Footprint& footprint, double margin) const {
  return joined.empty() ? own_surface_bears(footprint, margin) : joined_floors_bear(footprint, margin);
}

bool ClearanceQuery::joined_floors_bear(const Footprint& footprint, double margin) const {
  const auto is_own = [&](const OutlineSide& side) { return !on_mesh() || is_own_rim(side, footprint, margin); };
  const auto has_edge = [&](const Partner& partner) {
    return joined.has_edge_within(partner.floor.surface, footprint, margin, [](const OutlineSide&) { return true; });
  };
  return !joined.has_edge_within(floor.surface, footprint, margin, is_own) &&
         std::ranges::none_of(joined.partners(), has_edge) &&
         !surface().has_void_under(footprint, margin - world->tolerance(*object)) &&
         !(on_mesh() && is_over_nothing(footprint));
}

bool ClearanceQuery::own_surface_bears(const Footprint& footprint, double margin) const {
  const model::Surface& model = surface().model();
  const double tolerance = world->tolerance(*object, model.extent.outline.slack);
  if (is_on_own_floors(*world, *object)) return own_floors_bear(*world, *object, floor, footprint, margin);
  if (object->support != nullptr) return top_bears(*world->scene, *object->support, footprint, margin - tolerance);
  if (model.kind == model::SurfaceKind::kHeightmap) return surface().has_data_under(footprint, margin - tolerance);
  if (model.kind == model::SurfaceKind::kPlane)
    return !model.bounded || surface().extent().holds(footprint, margin, tolerance);
  const bool crosses_rim =
      surface().any_rim(bounds_about(footprint.at, footprint.reach + margin), [&](const model::Rim& rim) {
        return closer_than(footprint, model::Capsule{rim.from.plan(), rim.to.plan()}, margin - tolerance) &&
               is_own_rim(rim, footprint, margin);
      });
  return !crosses_rim && (world->reading.early_mesh_rules || !is_over_nothing(footprint));
}

bool ClearanceQuery::meets_nogo_beyond_seam() const {
  const Footprint& footprint = object->footprint;
  const auto is_on_nogo = [&](const Partner& partner) {
    const IndexedSurface& other = world->surfaces[partner.floor.surface];
    const model::Surface& model = other.model();
    return !model.nogo.empty() && std::ranges::any_of(sample_points_of(footprint), [&](Point offset) {
      const Point point = stepped(footprint.at + offset, footprint.middle(), world->step);
      const std::optional<Hit> hit = other.nearest(point, partner.floor.z);
      const std::optional<Hit> own = surface().nearest(point, floor.z);
      if (!hit || std::abs(hit->z - floor.at(offset)) > std::min(footprint.reach, world->scene->level_gap) ||
          std::abs(hit->z - joined.ground_at(point, Doubt::kNo)) > world->skin ||
          (own && own->z >= hit->z - world->step - world->skin))
        return false;
      return model.is_nogo(model.parts[hit->part]) ||
             any_pixel(model.classes, {.at = point}, kTouch, 0, [&](float value) { return is_nogo(model, value); });
    });
  };
  return std::ranges::any_of(joined.partners(), is_on_nogo);
}

bool ClearanceQuery::meets_nogo() const {
  if (meets_nogo_beyond_seam()) return true;
  const model::Surface& model = surface().model();
  if (model.nogo.empty() || object->support != nullptr) return false;
  const Footprint& footprint = object->footprint;
  const double tolerance = world->tolerance(*object);
  const double rise = std::min(footprint.reach, world->scene->level_gap) + world->skin / 2;
  const auto meets = [&](const Footprint& tested, double distance) {
    return any_pixel(model.classes, tested, distance, 0, [&](float value) { return is_nogo(model, value); }) ||
           surface().any_face(
               bounds_about(tested.at, tested.reach), [&](const Triangle& triangle, const model::Face& face) {
                 return model.is_nogo(model.parts[face.part]) &&
                        closer_than(tested, between(triangle, tested.at, raised(floor, -rise), raised(floor, rise)),
                                    distance);
               });
  };
  return model.is_nogo(model.parts[floor.part]) || meets(footprint, -tolerance) ||
         is_enclosed(footprint, -tolerance, [&](Point offset) { return meets({.at = footprint.at + offset}, kTouch); });
}

bool ClearanceQuery::is_barrier(const Triangle& triangle, const model::Face& face, Barrier barrier) const {
  if ((face.flags & model::Face::kBridge) != 0) return false;
  if (barrier != Barrier::kUnderside && is_lip(*world, *object, floor, triangle)) return false;
  if (is_wall(triangle)) return barrier == Barrier::kWall;
  const Point3 normal = normal_of(triangle);
  if (barrier != Barrier::kWall) return barrier == Barrier::kCeiling || !face.faces_up(normal.z > 0);
  const double steeper = std::atan2(length(normal.plan()), std::abs(normal.z)) - std::atan(length(floor.gradient));
  return steeper > std::numbers::pi / 4 + 1e-6 && !world->reading.early_mesh_rules;
}

bool ClearanceQuery::is_off_the_ground(const Triangle& triangle, bool is_own_underside, const std::vector<Point>& part,
                                       Barrier barrier) const {
  const Point nearest = nearest_inside(part, world->skin / 10);
  const Point pivot = object->footprint.at;
  const Hit plane = plane_at(triangle, pivot);
  if (world->reading.early_mesh_rules) {
    const std::optional<Hit> under = surface().nearest(pivot + nearest, floor.at(nearest));
    return under && under->z < plane.at(nearest) - 3 * world->skin;
  }
  // A section that runs along a ledge may go either way, so those beside it have to agree.
  const auto is_off_at = [&](Point point) {
    const double z = plane.at(point);
    const Point aside = Point{point.y, -point.x} * (world->skin / 4 / std::max(length(point), world->skin));
    return std::ranges::all_of(std::array{point, point + aside, point - aside}, [&](Point offset) {
      return barrier == Barrier::kCeiling ? z > ground_at(offset, Doubt::kYes) + 3 * world->skin
                                          : z < ground_at(offset, Doubt::kNo) - 3 * world->skin;
    });
  };
  if (is_off_at(nearest)) return true;
  if (barrier != Barrier::kCeiling || !is_own_underside) return false;
  // An underside may start on the ground and rise out of it.
  const Point highest = object->footprint.section(object->footprint.z.min).furthest(plane.gradient - floor.gradient);
  std::vector<Point> about(part.size());
  std::ranges::transform(part, about.begin(), [&](Point corner) { return corner - highest; });
  return closer_than({}, about, 0) && is_off_at(highest);
}

bool ClearanceQuery::is_entered(const Hit& base, const Hit& top, Barrier barrier) const {
  const Footprint& footprint = object->footprint;
  const Hit bottom = raised(floor, 1.1 * world->skin);
  const Hit sunk_bottom = raised(base, 1.1 * world->skin);
  const double tolerance =
      world->tolerance(*object) + (world->layer_of(*object).is_exact() ? 1e-7 * footprint.reach : 0);
  const bool walls = barrier == Barrier::kWall;
  for (std::size_t i = 0; i < world->surfaces.size(); ++i) {
    const IndexedSurface& other = world->surfaces[i];
    const bool own = i == floor.surface && object->support == nullptr;
    const bool carries_on = own || joined.has(i);
    if (barrier == Barrier::kUnderside && !own) continue;
    const auto enters_over = [&](const Triangle& triangle, const model::Face& face, bool sunk,
                                 std::optional<Point> nudge) {
      const std::vector<Point> part =
          between(triangle, footprint.at + nudge.value_or(Point{}), sunk ? sunk_bottom : bottom, top);
      return closer_than(footprint, part, nudge ? kTouch : -tolerance) &&
             (walls || (!carries_on && !sunk) ||
              is_off_the_ground(triangle, own && !face.faces_up(normal_of(triangle).z > 0), part, barrier));
    };
    const auto mesh_enters = [&](std::optional<Point> nudge) {
      return other.any_face(bounds_about(footprint.at, footprint.reach + 2 * tolerance),
                            [&](const Triangle& triangle, const model::Face& face) {
                              return is_barrier(triangle, face, barrier) &&
                                     ((barrier != Barrier::kUnderside && enters_over(triangle, face, false, nudge)) ||
                                      (!world->reading.early_mesh_rules && enters_over(triangle, face, true, nudge)));
                            });
    };
    if (mesh_enters(std::nullopt) || (!walls && is_enclosed(footprint, -tolerance, mesh_enters))) return true;
    if (!walls && !carries_on && !other.model().has_faces() && sheet_enters(other, footprint, bottom, top, tolerance))
      return true;
  }
  return false;
}

double ClearanceQuery::deepest_gap(const Hit& base, double sunk, bool void_counts) const {
  const Footprint section = object->footprint.section(object->footprint.z.min);
  double deepest = -model::kUnlimited;
  const auto sample = [&](Point offset) {
    // Under `contain: pivot`, a base may hang over a real edge, and need not be sunk to what is beyond it.
    if (!joined.empty() && world->layer_of(*object).contain_pivot &&
        !surface().nearest(object->footprint.at + offset, 0))
      return;
    double ground = on_mesh() && joined.empty() ? -model::kUnlimited : ground_at(offset, Doubt::kYes);
    const auto settled = [&] { return !on_mesh() || base.at(offset) - ground <= deepest; };
    // Whatever is within a slope of 45 degrees of the floor's plane was ground under the early rules. It may be for a
    // footprint with no height too, which no ceiling keeps from under it.
    const bool takes_any = world->reading.early_mesh_rules || object->footprint.z.min == object->footprint.z.max;
    const double level = 2 * world->skin + std::max(base.at(offset) + sunk,
                                                    takes_any ? floor.at(offset) + length(offset) : -model::kUnlimited);
    // Cracks in a mesh are no gaps, so a point goes by the best of a few about it.
    for (const Point way : {Point{0, 0}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
      const Point nudged = offset + way * (world->skin / 5);
      if (!settled()) ground = std::max(ground, highest_face(nudged, level));
      if (!settled() && base.at(offset) - ground > world->skin)
        ground = std::max(ground, ground_at(nudged, Doubt::kYes));
    }
    if (void_counts || ground > -model::kUnlimited) deepest = std::max(deepest, base.at(offset) - ground);
  };
  sample(section.furthest(base.gradient - floor.gradient));
  std::ranges::for_each(sample_points_of(section), sample);
  return deepest;
}

double ClearanceQuery::highest_rise(const Hit& base) const {
  const Footprint section = object->footprint.section(object->footprint.z.min);
  std::vector<Point> points = sample_points_of(section);
  points.push_back(section.furthest(floor.gradient - base.gradient));
  double highest = -model::kUnlimited;
  for (const Point point : points) {
    const Point offset = stepped(point, points[0], on_mesh() ? world->skin / 5 : 0);
    highest = std::max(highest, ground_at(offset, Doubt::kNo) - base.at(offset));
  }
  return highest;
}

}  // namespace strew::verify
