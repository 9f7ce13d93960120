#include "host/compile/layer_plan.hpp"

#include "host/compile/footprints.hpp"
#include "host/compile/hints.hpp"
#include "host/compile/mix.hpp"
#include "host/compile/regions.hpp"
#include "host/compile/sizing.hpp"
#include "host/compile/slots.hpp"
#include "host/compile/trapezoids.hpp"
#include "host/compile/trees.hpp"
#include "kernels/parallel.hpp"

namespace strew::compile {
namespace {

using rules::Reason;

rules::Crowding crowding_of(const model::Layer& layer, bool has_footprints) {
  const auto spacing = static_cast<float>(layer.spacing.distance);
  const bool edge_to_edge = has_footprints && spacing > 0 && layer.spacing.measure == model::Measure::kFootprint;
  return {.pivot_gap = edge_to_edge ? 0 : spacing,
          .edge_gap = edge_to_edge ? spacing : 0,
          .footprints = edge_to_edge || (has_footprints && layer.collides)};
}

Reason last_reason_of(const rules::Layer& layer) {
  const float kept_by_collision = layer.collides ? std::max(2 * rules::least_inner_radius(layer), 0.0F) : 0;
  if (layer.crowding.edge_gap > 0 || layer.crowding.pivot_gap > kept_by_collision) return Reason::kSpacing;
  if (layer.collides) return Reason::kCollision;
  const rules::Span<rules::Proximity> proximities = layer.screen.proximities;
  return proximities.empty() ? Reason::kZone : proximities[proximities.size - 1].reason;
}

bool refers_to_layer(const std::vector<model::Relation>& relations, std::size_t index) {
  return std::ranges::any_of(relations, [&](const model::Relation& relation) {
    return relation.target == model::Target::kLayer && relation.index == index;
  });
}

}  // namespace

Planner::Planner(const model::Scene& scene, std::uint64_t seed, bool with_hints)
    : scene_(&scene),
      seed_(seed),
      with_hints_(with_hints),
      footprints_(compile_footprints(arena_, scene.assets)),
      named_(scene.layers.size()) {
  RegionBuilder solid;
  for (const model::Obstacle& obstacle : scene.obstacles) {
    if (obstacle.solid) solid.add(obstacle.region, obstacle.pad);
  }
  solid_obstacles_ = solid.build(arena_);
}

bool Planner::can_collide(const model::Layer& a, const model::Layer& b) const {
  return a.collides && b.collides && (scene_->has_footprints(a) || scene_->has_footprints(b));
}

std::vector<rules::Proximity> Planner::proximities_of(std::size_t index, Arena& arena) const {
  const model::Layer& layer = scene_->layers[index];
  std::vector<rules::Proximity> list;
  const auto add_relations = [&](Reason reason, const std::vector<model::Relation>& relations) {
    for (const model::Relation& relation : relations) {
      const bool to_layer = relation.target == model::Target::kLayer;
      list.push_back({reason, relation.by.measure == model::Measure::kCenter, static_cast<float>(relation.by.distance),
                      to_layer ? rules::Region() : RegionBuilder().add(scene_->region_of(relation)).build(arena),
                      to_layer ? named_[relation.index].tree : rules::Tree<rules::Body>()});
    }
  };
  list.push_back({Reason::kExcluded, false, 0, RegionBuilder().add(layer.exclude).build(arena), {}});
  list.push_back({Reason::kObstacle, false, 0, solid_obstacles_, {}});
  add_relations(Reason::kWithin, layer.within);
  add_relations(Reason::kKeepAway, layer.keep_away);
  const auto collide_with = [&](const std::vector<Bodies>& solids) {
    for (const Bodies& bodies : solids) {
      arena.share(bodies.arena);  // The plan outlives the merging of these trees.
      list.push_back({Reason::kCollision, false, 0, {}, bodies.tree});
    }
  };
  if (layer.collides) collide_with(solid_footprints_);
  if (layer.collides && scene_->has_footprints(layer)) collide_with(solid_points_);
  std::erase_if(list, [](const rules::Proximity& rule) {
    return rule.reason != Reason::kWithin && rule.region.strokes.items.empty() && rule.bodies.items.empty();
  });
  return list;
}

LayerPlan Planner::plan(std::size_t index) const {
  const model::Layer& layer = scene_->layers[index];
  LayerPlan plan;
  rules::Layer& compiled = plan.rules;
  compiled.footprints = footprints_;
  compiled.crowding = crowding_of(layer, scene_->has_footprints(layer));
  compiled.collides = layer.collides && scene_->has_footprints(layer);
  compiled.strict_attempts = layer.attempts;
  compiled.relax = float_at_most(layer.relax);

  std::vector<rules::Zone> zones;
  std::vector<std::vector<rules::Trapezoid>> pieces;
  RegionBuilder all_outlines;
  for (const std::size_t area : layer.areas) {
    RegionBuilder outline;
    outline.add(scene_->areas[area].outline);
    zones.push_back(compile_zone(plan.arena, scene_->areas[area], outline));
    pieces.push_back(outline.pieces());
    plan.zone_area += area_of(outline.pieces());
    if (layer.areas.size() > 1) all_outlines.add(scene_->areas[area].outline);
  }
  const rules::Region outlines = zones.size() > 1 ? all_outlines.build(plan.arena) : zones[0].outline;
  compiled.screen = {.zones = plan.arena.keep(std::move(zones)),
                     .pivot_only = layer.contain_pivot,
                     .margin = static_cast<float>(layer.margin),
                     .proximities = plan.arena.keep(proximities_of(index, plan.arena)),
                     .grid = {}};

  compile_slots(plan.arena, *scene_, layer, seed_, pieces, compiled);
  compiled.last_reason = last_reason_of(compiled);
  size_indexes(*scene_, layer, plan.zone_area, compiled);
  if (with_hints_) compiled.screen.grid = compile_hints(plan.arena, compiled, outlines, usual_outer_radius(compiled));
  return plan;
}

Planner::Bodies Planner::index_bodies(const std::vector<rules::Body>& bodies) const {
  Bodies indexed;
  indexed.tree = build_tree(indexed.arena, bodies, [&](const rules::Body& body) {
    return rules::box_about(body.at, rules::ticks_beyond(rules::outer_radius(footprints_, body)));
  });
  return indexed;
}

/// Merges trees of like size, so that neither a query nor the rebuilding grows with the number of layers (Bentley and
/// Saxe, 1980).
void Planner::add_to_solids(Bodies bodies, std::vector<Bodies>& solids) const {
  for (; !solids.empty() && solids.back().tree.items.size / 2 <= bodies.tree.items.size; solids.pop_back()) {
    std::vector<rules::Body> both(bodies.tree.items.begin(), bodies.tree.items.end());
    both.insert(both.end(), solids.back().tree.items.begin(), solids.back().tree.items.end());
    bodies = index_bodies(both);
  }
  solids.push_back(std::move(bodies));
}

void Planner::record(std::size_t index, const LayerPlan& plan, std::span<const Placement> placements) {
  const model::Layer& layer = scene_->layers[index];
  const std::span<const model::Layer> later = std::span(scene_->layers).subspan(index + 1);
  const bool solid = std::ranges::any_of(later, [&](const model::Layer& other) { return can_collide(layer, other); });
  const bool named = std::ranges::any_of(later, [&](const model::Layer& other) {
    return refers_to_layer(other.keep_away, index) || refers_to_layer(other.within, index);
  });
  if (!solid && !named) return;
  std::vector<rules::Body> bodies(placements.size());
  parallel_chunks(placements.size(), 8192, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      bodies[i] = rules::body_of(footprints_, rules::draw(plan.rules.slots, placements[i].slot, placements[i].attempt));
    }
  });
  const Bodies indexed = index_bodies(bodies);
  if (named) named_[index] = indexed;
  if (solid) add_to_solids(indexed, scene_->has_footprints(layer) ? solid_footprints_ : solid_points_);
}

}  // namespace strew::compile
