#include "src/write/crowd/goals.hpp"

#include "host/model/footprint.hpp"
#include "src/geometry/placed_outline.hpp"
#include "src/write/export/row_sets.hpp"

namespace strew::crowd {
namespace {

/// A goal that is just off the ground, as in a wall's door, is moved onto it.
constexpr double kGoalReach = 0.5;

bool holds(const Polygon& polygon, Point point) {
  bool is_inside = false;
  model::for_each_side(polygon, [&](Point from, Point to) {
    if ((from.y > point.y) != (to.y > point.y) && (cross(to - from, point - from) > 0) == (to.y > from.y))
      is_inside = !is_inside;
  });
  return is_inside;
}

/// With no heights, a target is on the lowest floor.
bool is_on_its_floor(const WalkMesh& mesh, Footing footing, const Prism& target, Gait gait) {
  const double z = mesh.plane_of(footing.node).at(footing.at);
  if (target.terrain != kNone) return true;
  if (target.z.max - target.z.min < model::kUnlimited / 1e6) return z <= target.z.max && z + gait.height > target.z.min;
  return std::ranges::none_of(mesh.other_floors_at(footing),
                              [&](std::size_t other) { return mesh.plane_of(other).at(footing.at) < z; });
}

/// Adds points all along the target's outline, where that comes within `reach` of the ground.
void add_outline(const WalkMesh& mesh, const Prism& target, double reach, Gait gait, std::vector<Goal>& goals) {
  constexpr double kPitch = 2;
  constexpr double kMaxPerSide = 64;
  model::for_each_side(target.plan, [&](Point from, Point to) {
    const Segment side{from, to};
    for (const std::size_t node : mesh.nodes_near(side.bounds(reach))) {
      const Ring& corners = mesh.nodes[node].corners;
      Interval shares{0, 1};
      bool meets = true;
      model::for_each_side(corners, [&](Point a, Point b) {
        meets = meets && narrow(shares, Segment{a, b}.beyond(from), Segment{a, b}.beyond(to), {-1e9, reach});
      });
      if (!meets) continue;
      const double span = shares.max - shares.min;
      const auto count = static_cast<int>(std::clamp(std::ceil(span * side.size() / kPitch), 1.0, kMaxPerSide));
      for (int i = 0; i < count; ++i) {
        const Point on_side = side.at(shares.min + span * (i + 0.5) / count);
        const Footing footing = mesh.footing_in(node, on_side);
        if (length(footing.at - on_side) <= 2 * reach && is_on_its_floor(mesh, footing, target, gait))
          goals.push_back({{}, footing, true});
      }
    }
  });
}

void add_outlines(const WalkMesh& mesh, const std::vector<Prism>& targets, Gait gait, std::vector<Goal>& goals) {
  for (const Prism& target : targets) {
    const std::size_t before = goals.size();
    add_outline(mesh, target, kSmoothing, gait, goals);
    if (goals.size() == before) add_outline(mesh, target, kGoalReach, gait, goals);
  }
}

void mark_arrivals(const std::vector<Prism>& targets, std::size_t destination, Gait gait, Crowd& crowd) {
  std::vector<model::Bounds> bounds;
  bounds.reserve(targets.size());
  for (const Prism& target : targets) bounds.push_back(bounds_of(target.plan[0]));
  const model::BoundsIndex index(bounds);
  for (Person& person : crowd.people) {
    const Footing footing = person.footing;
    if (crowd.destination_by_layer[person.row.layer] != destination || footing.node == kNone) continue;
    person.has_arrived = index.any({footing.at, footing.at}, [&](std::size_t i) {
      return holds(targets[i].plan, footing.at) && is_on_its_floor(crowd.mesh, footing, targets[i], gait);
    });
  }
}

std::size_t terrain_under(const model::Scene& scene, const Crowd& crowd, const Row& row) {
  const auto record = static_cast<std::size_t>(row.surface);
  if (record >= crowd.surfaces.size()) return kNone;
  const std::size_t surface = crowd.surfaces[record].surface;
  return scene.surfaces[surface].kind == model::SurfaceKind::kHeightmap ? surface : kNone;
}

}  // namespace

Footing footing_of(const model::Scene& scene, const Crowd& crowd, const Row& row, double reach) {
  constexpr double kRise = 0.5;  // A tilted or sunken object is a little off its floor.
  return crowd.mesh.footing_near(crowd.frame.local(Point3{row.x, row.y, model::ground_under(scene, row)}), reach,
                                 terrain_under(scene, crowd, row) == kNone ? kRise : model::kUnlimited);
}

Prism prism_of(const model::Scene& scene, const Crowd& crowd, const Row& row) {
  constexpr double kUsualHeight = 1;
  const Frame& frame = crowd.frame;
  const output::Outline outline = output::top_face_of(scene, row);
  model::Region region;
  if (outline.corners.empty()) {
    region.capsules.push_back({{row.x, row.y}, {row.x, row.y}, outline.radius});
  } else {
    region.polygons.push_back({outline.corners});
  }
  const Interval own = model::Footprint::of(scene, row).z;
  const double bottom = frame.height(row.z + own.min * static_cast<double>(row.scale));
  const double height = (own.max - own.min) * static_cast<double>(row.scale) * frame.metres;
  return {frame.local(region)[0],
          {bottom, bottom + (height > 0 ? height : kUsualHeight)},
          scene.layers[row.layer].is_free() ? kNone : terrain_under(scene, crowd, row)};
}

void find_goals(const model::Scene& scene, const std::vector<std::vector<Casting>>& castings,
                const std::vector<Member>& targets, Gait gait, Crowd& crowd) {
  std::vector<Goal>& goals = crowd.goals;
  goals.clear();
  const auto number_from = [&](std::size_t first, std::vector<std::size_t>& numbers) {
    while (first < goals.size()) numbers.push_back(first++);
  };
  std::vector<std::vector<std::size_t>> by_layer(scene.layers.size());
  for (const Member& target : targets) {
    const std::size_t first = goals.size();
    if (castings[target.row.layer][exports::asset_number_of(target.row)].role == Role::kProp) {
      add_outlines(crowd.mesh, {prism_of(scene, crowd, target.row)}, gait, goals);
    } else {
      goals.push_back({target, footing_of(scene, crowd, target.row, kGoalReach)});
    }
    number_from(first, by_layer[target.row.layer]);
  }
  crowd.goals_by_destination.assign(crowd.destinations.size(), {});
  for (std::size_t i = 0; i < crowd.destinations.size(); ++i) {
    std::vector<std::size_t>& own = crowd.goals_by_destination[i];
    for (const std::size_t layer : crowd.destinations[i].layers)
      own.insert(own.end(), by_layer[layer].begin(), by_layer[layer].end());
    const model::Reach* reach = crowd.destinations[i].reach;
    if (reach == nullptr) continue;
    std::vector<Prism> parts;
    for (Polygon& plan : crowd.frame.local(reach->region))
      parts.push_back({std::move(plan), {crowd.frame.height(reach->z.min), crowd.frame.height(reach->z.max)}});
    const std::size_t first = goals.size();
    add_outlines(crowd.mesh, parts, gait, goals);
    number_from(first, own);
    mark_arrivals(parts, i, gait, crowd);
  }
}

}  // namespace strew::crowd
