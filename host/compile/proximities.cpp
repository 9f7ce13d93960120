#include "host/compile/proximities.hpp"

#include "host/compile/ground.hpp"
#include "host/compile/regions.hpp"
#include "host/model/units.hpp"

namespace strew::compile {
namespace {

using rules::Reason;

/// Half of the micrometre that is promised. The rest is for the rounding of footprints and positions.
constexpr double kUndercutInMetres = 5e-7;

rules::Region target_region(Arena& arena, const model::Scene& scene, const model::Relation& relation) {
  if (relation.target == model::Target::kLayer) return {};
  RegionBuilder builder;
  if (relation.target == model::Target::kObstacle && scene.obstacles[relation.index].has_heights())
    builder.owned_by({interval_of(scene, scene.obstacles[relation.index].z)});
  return builder.add(scene.region_of(relation)).build(arena);
}

}  // namespace

rules::Tolerance tolerance_for(const model::Scene& scene, const model::Layer& layer, double distance,
                               rules::InDoubt doubt) {
  if (!layer.is_exact()) return {doubt};
  const double undercut = kUndercutInMetres / model::metres_per_unit(scene.units);
  const double rounding = distance - static_cast<double>(static_cast<float>(distance));
  return {doubt, true, static_cast<float>(rounding + (doubt == rules::InDoubt::kNear ? -undercut : undercut))};
}

rules::Region compile_solid_obstacles(Arena& arena, const model::Scene& scene, std::optional<bool> with_shapes) {
  const bool owned = std::ranges::any_of(scene.obstacles, &model::Obstacle::has_heights);
  RegionBuilder solid;
  for (const model::Obstacle& obstacle : scene.obstacles) {
    if (!obstacle.solid || with_shapes == obstacle.shape.faces.empty()) continue;
    if (owned) solid.owned_by({{0, obstacle.z.min, obstacle.z.max}});
    solid.add(obstacle.region, obstacle.pad);
  }
  return solid.build(arena);
}

std::vector<OpenProximity> compile_relations(Arena& arena, const model::Scene& scene, const model::Layer& layer,
                                             std::span<const model::Relation> within,
                                             std::span<const model::Relation> keep_away) {
  std::vector<OpenProximity> list;
  const auto add = [&](Reason reason, std::span<const model::Relation> relations, rules::InDoubt doubt) {
    for (const model::Relation& relation : relations) {
      list.push_back({{reason,
                       relation.by.measure == model::Measure::kCenter,
                       static_cast<float>(relation.by.distance),
                       target_region(arena, scene, relation),
                       {},
                       tolerance_for(scene, layer, relation.by.distance, doubt)},
                      relation.target == model::Target::kLayer ? std::optional(relation.index) : std::nullopt});
    }
  };
  add(Reason::kWithin, within, rules::InDoubt::kFar);
  add(Reason::kKeepAway, keep_away, rules::InDoubt::kNear);
  return list;
}

std::vector<OpenProximity> compile_proximities(Arena& arena, const model::Scene& scene, const model::Layer& layer,
                                               const rules::Region& solid_obstacles) {
  const rules::Tolerance touching = tolerance_for(scene, layer, 0);
  std::vector<OpenProximity> list;
  list.push_back({{Reason::kExcluded, false, 0, RegionBuilder().add(layer.exclude).build(arena), {}, touching}});
  if (layer.ground_constraints.headroom > 0 && !solid_obstacles.owners.empty())
    list.push_back({{Reason::kHeadroom, false, 0, solid_obstacles, {}, touching}});
  const auto has_shape = [](const model::Obstacle& obstacle) { return !obstacle.shape.faces.empty(); };
  if (layer.true_shapes && std::ranges::any_of(scene.obstacles, has_shape)) {
    for (const bool with_shapes : {false, true})
      list.push_back({{Reason::kObstacle,
                       false,
                       0,
                       compile_solid_obstacles(arena, scene, with_shapes),
                       {},
                       touching,
                       with_shapes}});
  } else {
    list.push_back({{Reason::kObstacle, false, 0, solid_obstacles, {}, touching}});
  }
  std::ranges::copy(compile_relations(arena, scene, layer, layer.within, layer.keep_away), std::back_inserter(list));
  return list;
}

}  // namespace strew::compile
