#include "host/compile/scene_plan.hpp"

#include "host/compile/extremes.hpp"
#include "host/compile/face_patches.hpp"
#include "host/compile/ground_constraints.hpp"
#include "host/compile/mix.hpp"
#include "host/compile/packed_polygons.hpp"
#include "host/compile/reach/reach_plan.hpp"
#include "host/compile/regions.hpp"
#include "host/compile/requests.hpp"
#include "host/compile/sizing.hpp"
#include "host/compile/slots.hpp"
#include "host/compile/species.hpp"
#include "host/compile/strata.hpp"
#include "host/compile/tracks.hpp"
#include "host/compile/trapezoids.hpp"
#include "host/model/units.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::compile {
namespace {

/// So many obstacles are not worth waking a thread for.
constexpr std::size_t kFewShapes = 1000;

rules::Facing facing_region(Arena& arena, const model::Scene& scene, const model::Facing& face) {
  const model::Target target = face.to == model::FaceTo::kObstacle ? model::Target::kObstacle : model::Target::kZone;
  return {.to = rules::Facing::To::kRegion,
          .outline = RegionBuilder().add(scene.region_of({target, face.layer, {}})).build(arena).strokes};
}

rules::PairConstraint pair_constraint_of(const model::Scene& scene, const model::Layer& layer) {
  if (layer.pinned)
    return {.true_shapes = layer.true_shapes, .is_free = layer.is_free(), .pivot_tolerance = {}, .edge_tolerance = {}};
  const bool has_footprints = scene.has_footprints(layer);
  const double gap = has_footprints && layer.collides ? scene.gap : 0;
  const bool edge_to_edge = has_footprints && layer.spacing.measure == model::Measure::kFootprint;
  const double spacing = edge_to_edge && layer.spacing.distance <= gap ? 0 : layer.spacing.distance;
  const double edge_gap = std::max(edge_to_edge ? spacing : 0, gap);
  const bool varies = !layer.species.empty() && layer.min_spacing < spacing;
  return {.pivot_gap = edge_to_edge ? 0 : static_cast<float>(spacing),
          .edge_gap = static_cast<float>(edge_gap),
          .footprints = edge_gap > 0 || (has_footprints && layer.collides),
          .true_shapes = layer.true_shapes,
          .is_free = layer.is_free(),
          .pivot_tolerance = tolerance_for(scene, layer, spacing),
          .edge_tolerance = tolerance_for(scene, layer, edge_gap),
          .own_share = varies ? 0.5F : 0,
          .min_share = varies ? float_at_most(0.999999 * layer.min_spacing / spacing) : 1,
          .min_gap = static_cast<float>(gap)};
}

}  // namespace

ScenePlan::ScenePlan(const model::Scene& scene, bool with_cell_classes)
    : scene_(&scene),
      with_cell_classes_(with_cell_classes),
      shapes_(scene),
      localities_(localities_of(scene)),
      bases_(scene.layers.size()) {
  std::size_t shapes = 0;
  for (const model::Obstacle& obstacle : scene.obstacles)
    shapes += obstacle.region.polygons.size() + obstacle.region.capsules.size();
  parallel_chunks(2, shapes > kFewShapes ? 1 : 2, [&](std::size_t begin, std::size_t end) {
    if (begin == 0) solid_obstacles_ = compile_solid_obstacles(arena_, scene);
    if (end == 2) ground_ = GroundPlan(scene);
  });
}

/// Compiles the layer's zones, and the patches that it draws from.
void ScenePlan::compile_zones(const model::Layer& layer, LayerBasis& basis) const {
  std::vector<rules::Zone> zones;
  std::vector<const model::Region*> outlines;
  PatchList patches;
  const double metres_per_unit = model::metres_per_unit(scene_->units);
  const auto pack = [&](std::span<const model::Region* const> regions) {
    return packed_region(basis.arena, regions, metres_per_unit);
  };
  for (std::size_t i = 0; i < layer.areas.size(); ++i) {
    const model::Area& area = scene_->areas[layer.areas[i]];
    const model::Region* source = layer.sources.empty() ? &area.outline : &scene_->areas[layer.sources[i]].outline;
    outlines.push_back(&area.outline);
    RegionBuilder plain;
    const bool packed = needs_packing(area.outline);
    zones.push_back(compile_zone(basis.arena, area, packed ? plain : plain.add(area.outline)));
    if (packed) zones.back().outline = pack({&outlines.back(), 1});
    if (source == &area.outline) {
      basis.zone_area += packed ? patches.add(basis.arena, zones.back().outline.packed) : patches.add(plain.pieces());
    } else {
      basis.zone_area += needs_packing(*source) ? patches.add(basis.arena, pack({&source, 1}).packed)
                                                : patches.add(cut_into_trapezoids(source->polygons));
    }
  }
  patches.move_to(basis.arena, basis.rules.slots);
  if (zones.size() == 1) {
    basis.outlines = zones[0].outline;
  } else if (std::ranges::any_of(outlines, [](const model::Region* outline) { return needs_packing(*outline); })) {
    basis.outlines = pack(outlines);
  } else {
    RegionBuilder all;
    for (const model::Region* outline : outlines) all.add(*outline);
    basis.outlines = all.build(basis.arena);
  }
  basis.rules.static_constraints = {.zones = basis.arena.keep(std::move(zones)),
                                    .pivot_only = layer.contain_pivot,
                                    .pinned = layer.pinned,
                                    .margin = static_cast<float>(layer.margin),
                                    .tolerance = tolerance_for(*scene_, layer, layer.margin)};
}

/// No redraws where there is nothing to hit, or nothing to miss. A child's redraws do not follow its parents' share of
/// hits, which would differ between the parts of a world.
void ScenePlan::allow_for_misses(std::size_t index, LayerBasis& basis) const {
  rules::Slots& slots = basis.rules.slots;
  if (slots.in_cells()) basis.zone_area *= 1 << (slots.per_cell_shift - slots.per_level_shift);
  if (slots.in_cells() || slots.request == rules::Request::kSites || !slots.tracks.stations.empty() ||
      !basis.rules.ground_constraints.matters)
    return;
  const model::Layer& layer = scene_->layers[index];
  if (!slots.faces.empty() && !layer.count()) return;
  if (layer.request_as<model::CountRequest>() == nullptr) {
    // Children in a mesh often have nowhere to go, and so many attempts can afford to miss.
    constexpr std::uint32_t kManyAttempts = 256;
    const bool can_miss = basis.rules.posing.applies() && layer.has_parents() && layer.attempts >= kManyAttempts &&
                          !rules::is_masked(basis.rules);
    slots.redraws = can_miss ? 0 : rules::kRedraws;
    return;
  }
  Arena arena;
  rules::Layer sampled = basis.rules;
  hold_rasters(arena, *this, index, basis, localities_[index].bounds, sampled);
  allow_for_misses_of_count(*scene_, layer, sampled, basis);
}

LayerBasis ScenePlan::compile_basis(std::size_t index) const {
  const model::Layer& layer = scene_->layers[index];
  LayerBasis basis;
  rules::Layer& compiled = basis.rules;
  compiled.footprints = shapes_.footprints;
  compiled.posing = shapes_.posings[index];
  compiled.in_space =
      compiled.posing.applies() || std::ranges::any_of(std::span(scene_->layers).first(index), &model::Layer::is_free);
  compiled.pair_constraint = pair_constraint_of(*scene_, layer);
  compiled.touching = tolerance_for(*scene_, layer, 0);
  compiled.colliding = tolerance_for(*scene_, layer, scene_->gap);
  compiled.collides = layer.collides && !layer.pinned && scene_->has_footprints(layer);
  compiled.strict_attempts = layer.attempts;
  compiled.relax = float_at_most(layer.relax);
  compiled.slots.request = slot_kind_of(layer);
  compiled.slots.saturates = layer.saturates();
  compiled.slots.jitter = layer.jitter();
  compiled.slots.tracks = compile_tracks(basis.arena, *scene_, layer);
  set_pose_ranges(layer, compiled.slots);
  compile_ground_constraints(*scene_, ground_, layer, basis);
  if (layer.ground_constraints.reach.applies) {
    basis.reach = std::make_shared<const ReachPlan>(*this, index, compiled);
    compiled.ground_constraints.reach = basis.reach->rule();
  }
  compiled.extremes = extremes_of(*scene_, layer, compiled);
  if (compiled.pair_constraint.stacked && with_cell_classes_) {
    compiled.levels = levels_of(*scene_, layer, compiled);
    compiled.pair_constraint.stacked = !std::isinf(compiled.levels.same_within);
  }
  compile_zones(layer, basis);
  if (layer.request_as<model::FacesRequest>() != nullptr)
    compile_face_patches(*scene_, layer, localities_[index].bounds, basis);
  basis.proximities = compile_proximities(basis.arena, *scene_, layer, solid_obstacles_);
  share_assets(basis.arena, layer, compiled.slots);
  basis.variety = variety_of(basis.arena, *scene_, index);
  compile_fields(*scene_, layer, basis);
  if (layer.face.to > model::FaceTo::kLayer) compiled.slots.facing = facing_region(basis.arena, *scene_, layer.face);
  if (layer.in_cells()) set_cells(*scene_, layer, compiled);
  allow_for_misses(index, basis);
  return basis;
}

const std::shared_ptr<const LayerBasis>& ScenePlan::basis(std::size_t index) const {
  if (!bases_[index]) bases_[index] = std::make_shared<const LayerBasis>(compile_basis(index));
  return bases_[index];
}

std::size_t ScenePlan::bytes() const {
  std::size_t sum = arena_.bytes() + shapes_.arena.bytes() + ground_.arena.bytes();
  for (const std::shared_ptr<const LayerBasis>& basis : bases_) {
    if (basis) sum += basis->arena.bytes() + (basis->reach ? basis->reach->bytes() : 0);
  }
  return sum;
}

bool is_planar(const rules::Layer& layer) {
  const rules::Slots& slots = layer.slots;
  return (slots.request == rules::Request::kCount || slots.in_cells()) && slots.redraws == 0 && !rules::varies(layer) &&
         slots.facing.to == rules::Facing::To::kNothing &&
         layer.ground_constraints.choice.sheet != rules::FloorChoice::kSeveral &&
         layer.ground_constraints.max_lean == 0 && !layer.pair_constraint.stacked;
}

void hold_rasters(Arena& arena, const ScenePlan& plan, std::size_t index, const LayerBasis& basis, const Box& draws,
                  rules::Layer& layer) {
  if (!has_large_rasters(plan.scene())) return;
  const model::Layer& asked = plan.scene().layers[index];
  const Locality& own = plan.localities()[index];
  const Sight seen{grown(overlap(draws, own.bounds), own.sight), asked.where};
  layer.ground = ground_about(arena, plan.scene(), plan.ground(), seen);
  layer.fields.rasters = compile_rasters(arena, plan.scene(), basis.field_links, seen);
}

}  // namespace strew::compile
