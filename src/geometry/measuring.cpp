#include "src/geometry/measuring.hpp"

#include "host/model/degrees.hpp"
#include "host/model/limits.hpp"
#include "host/model/point2.hpp"
#include "host/model/solids.hpp"
#include "src/geometry/resting_poses.hpp"

namespace strew::scene {
namespace {

/// Every corner is tested against every other, so a finer hull is replaced by so many of its tangents.
constexpr std::size_t kMaxMeasuredCorners = model::kTangents;

/// Corners that are all but the same would give a side with no direction as floats.
void drop_near_duplicates(model::Ring& corners, double size) {
  const auto near = [&](model::Point a, model::Point b) {
    return std::abs(a.x - b.x) + std::abs(a.y - b.y) < 1e-6 * size;
  };
  corners.erase(std::ranges::unique(corners, near).begin(), corners.end());
  if (corners.size() > 1 && near(corners.front(), corners.back())) corners.pop_back();
}

/// A mesh is flat, and a point touches the floor, to within this share of the mesh's size.
constexpr double kThinnest = 2e-4;

/// The shortest rotation that takes a unit vector straight down.
model::Quaternion turn_down(model::Point3 way) {
  if (way.z > 1 - 1e-12) return {1, 0, 0, 0};
  const double size = length(model::Point3{way.x, way.y, 1 - way.z});
  return {0 - way.y / size, way.x / size, 0, (1 - way.z) / size};
}

/// The steepest floor, in any direction, on which the centre of mass stays over the points that touch it.
double tipping_steepness(std::span<const model::Point3> points, model::Point3 centre, const model::Stance& stance,
                         const PolygonTools& tools) {
  const double touching = stance.z.min + kThinnest * std::max(stance.reach(), stance.z.max - stance.z.min);
  centre = stance.turn.turn(centre);
  model::Ring contacts;
  for (const model::Point3 point : points) {
    if (const model::Point3 turned = stance.turn.turn(point); turned.z <= touching)
      contacts.push_back(turned.plan() - centre.plan());
  }
  contacts = tools.convex_hull(contacts);
  double margin = contacts.empty() ? 0 : model::kUnlimited;
  model::for_each_side(contacts,
                       [&](model::Point a, model::Point b) { margin = std::min(margin, cross(a, b) / length(b - a)); });
  return std::max(margin, 0.0) / (centre.z - stance.z.min);
}

}  // namespace

model::Range<double> measure_footprint(std::vector<model::Point3> points, const model::Quaternion& turn,
                                       const PolygonTools& tools, model::Plan& footprint) {
  model::Ring plan;
  double size = 0;
  for (model::Point3& point : points) {
    point = turn.turn(point);
    plan.push_back(point.plan());
    size = std::max({size, std::abs(point.x), std::abs(point.y)});
  }
  const auto [low, high] = std::ranges::minmax(points, {}, &model::Point3::z);
  footprint.radius = 0;
  footprint.corners = tools.convex_hull(plan);
  if (footprint.corners.size() > kMaxMeasuredCorners || model::signed_area(footprint.corners) < 1e-5 * size * size) {
    const double thickness =
        footprint.corners.size() > kMaxMeasuredCorners ? 0 : 1e-4 * size;  // A card or a stick still takes room.
    footprint.corners = tools.convex_hull(model::tangent_polygon([&](model::Point way) {
      double furthest = -model::kUnlimited;
      for (const model::Point point : footprint.corners.empty() ? plan : footprint.corners)
        furthest = std::max(furthest, way.x * point.x + way.y * point.y);
      return furthest + thickness;
    }));
  }
  drop_near_duplicates(footprint.corners, size);
  if (footprint.corners.size() < 3) footprint.corners.clear();
  footprint.form = footprint.corners.empty() ? model::Form::kPoint : model::Form::kPolygon;
  return {low.z, high.z};
}

std::vector<model::Stance> stances_of(const model::Mesh& mesh, const PolygonTools& tools) {
  const ConvexHull hull = convex_hull_of(mesh.vertices);
  if (hull.faces.empty()) return {};
  std::vector<model::Point3> corners;
  std::vector<bool> is_listed(mesh.vertices.size());
  for (const HullFace& face : hull.faces) {
    for (const std::uint32_t corner : face.corners) {
      if (!is_listed[corner]) corners.push_back(mesh.vertices[corner]);
      is_listed[corner] = true;
    }
  }
  const model::Point3 centre = model::centre_of_mass(mesh);
  std::vector<model::Stance> stances;
  for (const RestingPose& pose : resting_poses(mesh.vertices, hull, centre, model::kMaxStances)) {
    model::Stance& stance = stances.emplace_back();
    stance.turn = turn_down(pose.down);
    stance.z = measure_footprint(corners, stance.turn, tools, stance);
    model::Bounds plan;
    plan.add(stance.corners);
    if (stance.z.max - stance.z.min <= kThinnest * plan.longest_side()) return {};
    stance.chance = pose.chance;
    stance.max_steepness = tipping_steepness(corners, centre, stance, tools);
  }
  return stances;
}

}  // namespace strew::scene
