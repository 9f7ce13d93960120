#include "host/run/probe.hpp"

#include <numbers>

#include "host/base/execution_context.hpp"
#include "host/compile/ground_constraints.hpp"
#include "host/compile/landmarks.hpp"
#include "host/compile/regions.hpp"
#include "host/model/units.hpp"
#include "host/report/rows.hpp"
#include "host/run/field_sampler.hpp"
#include "host/run/retries.hpp"
#include "kernels/rules/context.hpp"
#include "kernels/rules/floors.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew {
namespace {

std::string class_at(const model::Surface& surface, rules::Position at) {
  compile::Arena arena;
  const compile::Sight sight{rules::box_about(at, 1), {}};
  const double value =
      rules::nearest_value(compile::compile_raster(arena, surface.classes, sight), at, rules::kInfinity);
  const auto named = std::ranges::find(surface.class_names, value, &model::ClassName::value);
  return named == surface.class_names.end() ? "" : named->name;
}

std::string surface_name(const model::Scene& scene, const compile::GroundPlan& ground, const rules::Floor& floor) {
  return floor.found ? model::records_of(scene.surfaces)[static_cast<std::size_t>(ground.records[floor.part])].name
                     : "";
}

std::vector<ProbedSurface> probe_surfaces(const model::Scene& scene, const compile::GroundPlan& plan,
                                          const rules::Footprints& footprints, rules::Position at, double radius) {
  compile::Arena arena;
  rules::Ground ground = compile::ground_about(arena, scene, plan, {rules::box_about(at, ticks_over(radius)), {}});
  if (ground.landmarks.owners.empty()) ground.landmarks = compile::compile_landmarks(arena, scene, ground);
  const rules::FloorStack stack(ground, compile::any_floor(arena, ground).ranks, at);
  const rules::ContextRule context{radius, model::kUsualElevationInMetres / model::metres_per_unit(scene.units)};
  std::vector<ProbedSurface> surfaces;
  for (std::uint32_t i = 0; i < stack.size(); ++i) {
    const rules::Floor floor = stack[i];
    const rules::Body body{.at = at, .on_deck = floor.on_deck, .lean = {}, .ground = floor.slant.z};
    const std::uint8_t tags = rules::tags_of(footprints, ground, body, floor, context, rules::kAllTags).surely;
    ProbedSurface& surface =
        surfaces.emplace_back(ProbedSurface{surface_name(scene, plan, floor),
                                            static_cast<int>(stack.size() - i),
                                            floor.slant.z,
                                            std::atan(length(floor.slant.gradient)) * 180 / std::numbers::pi,
                                            class_at(scene.surfaces[floor.surface], at),
                                            {},
                                            std::string(model::dominant_tag(tags))});
    for (std::size_t bit = 0; bit < model::kTagNames.size(); ++bit) {
      if (((tags >> bit) & 1) != 0) surface.tags.emplace_back(model::kTagNames.at(bit));
    }
  }
  return surfaces;
}

/// The slots that could draw the point: one for each zone, or for each parent that reaches it.
std::vector<rules::Slot> slots_reaching(const rules::Layer& layer, bool has_parents, rules::Position at) {
  std::vector<rules::Slot> slots;
  const rules::Slots& own = layer.slots;
  for (std::uint32_t i = 0; i < own.anchors.size; ++i) {
    const rules::Anchor& parent = own.anchors[i];
    const double distance = length(rules::to_units<double>(at - parent.body.at));
    if (own.request == rules::Request::kAround
            ? distance >= own.min_radius && distance <= own.max_radius
            : distance <= static_cast<double>(rules::outer_radius(layer.footprints, parent.body))) {
      slots.push_back({.cell_origin = {}, .zone = parent.zone, .anchor = i});
    }
  }
  for (std::uint32_t zone = 0; !has_parents && zone < std::max(layer.static_constraints.zones.size, 1U); ++zone)
    slots.push_back({.cell_origin = {}, .zone = zone});
  return slots;
}

/// One layer's rules at one point, with chance taken out: a mask or a weight stops an object only where it is 0.
class PointTrial {
 public:
  PointTrial(const model::Layer& asked, const rules::Layer& layer, rules::Position at)
      : layer_(layer),
        mask_(asked.saturates() ? layer.thinning : layer.ground_constraints.mask),
        mix_(layer.mix),
        lists_assets_(!asked.points().empty()),
        at_(at) {
    layer_.ground_constraints.mask = {};
    layer_.slots.strata = {};
    layer_.slots.faces = {};  // A point in plan is on a floor, and on no wall.
    if (layer_.slots.in_cells()) layer_.slots.request = rules::Request::kCount;
    std::vector<rules::Species> smallest(mix_.species.begin(), mix_.species.end());
    for (rules::Species& species : smallest) {
      species.mask = {};
      species.max_scale = species.min_scale;
    }
    layer_.mix.species = arena_.keep(std::move(smallest));
    layer_.mix.by_place = false;
    anywhere_ = layer_;
    anywhere_.slots.request = rules::Request::kCount;
    anywhere_.slots.tracks = {};
    anywhere_.slots.facing = {};
  }

  const rules::Layer& layer() const { return layer_; }

  /// The first rule that the asset breaks at its smallest scale. `turn` picks its yaw, as a random word would.
  rules::Reason reason_for(const rules::Slot& slot, const rules::Floor& floor, std::uint16_t footprint,
                           std::uint32_t turn) const {
    const rules::Candidate candidate =
        rules::varied_candidate(anywhere_, slot, {layer_.slots.min_scale, footprint}, {at_, {.d = turn}, 0, floor});
    const rules::GroundedPose grounded =
        rules::grounded_on(layer_, rules::body_of(layer_.footprints, candidate), floor, true);
    const rules::Reason fixed = rules::static_reason(layer_, slot, grounded, {rules::CellClass::kTestAll}, 0);
    if (layer_.static_constraints.pinned) return fixed;
    const bool is_masked = !admits(mask_, floor) || (!mix_.empty() && !has_a_share(mix_.of(footprint), floor));
    return rules::first_of(rules::first_of(fixed, candidate.veto),
                           is_masked ? rules::Reason::kMask : rules::Reason::kNone);
  }

 private:
  bool admits(const rules::Mask& mask, const rules::Floor& floor) const {
    return rules::chance_of(layer_.fields, layer_.footprints, mask, at_, floor) > 0;
  }

  bool has_a_share(const rules::Species& species, const rules::Floor& floor) const {
    const double by = rules::value_of(layer_.fields, layer_.footprints, species.weight_by, at_, floor);
    return admits(species.mask, floor) && (lists_assets_ || species.weight * by > 0);
  }

  compile::Arena arena_;
  rules::Layer layer_;
  rules::Layer anywhere_;  // Without the sites, tracks and facing that would give a draw its asset or its yaw.
  rules::Mask mask_;
  rules::Mix mix_;
  bool lists_assets_;
  rules::Position at_;
};

/// Tries each asset at several yaws and on each level, and keeps what gets furthest.
ProbedLayer probe_layer(const model::Scene& scene, const compile::GroundPlan& ground, const model::Layer& asked,
                        const rules::Layer& compiled, rules::Position at) {
  constexpr std::uint64_t kYaws = 12;
  const PointTrial trial(asked, compiled, at);
  const rules::Layer& layer = trial.layer();
  rules::Reason furthest = rules::Reason::kZone;
  ProbedLayer probed{asked.name, "", ""};
  for (const rules::Slot& slot : slots_reaching(layer, asked.has_parents(), at)) {
    for (std::uint32_t level = 0; level < std::max(layer.ground_constraints.choice.numbers.size, 1U); ++level) {
      const rules::Site site{.at = {}, .level = static_cast<std::uint8_t>(level), .given = rules::Site::kLevel};
      const rules::Floor floor = rules::floor_for(layer, slot, &site, at, 0);
      for (std::uint64_t i = 0; i < kYaws * std::max<std::size_t>(asked.assets.size(), 1); ++i) {
        const auto footprint = static_cast<std::uint16_t>(asked.assets.empty() ? 0 : asked.assets[i / kYaws].asset + 1);
        const rules::Reason reason =
            trial.reason_for(slot, floor, footprint, rules::low_word(((i % kYaws) << 32) / kYaws));
        if (reason == rules::Reason::kNone || reason > furthest) probed.surface = surface_name(scene, ground, floor);
        if (reason == rules::Reason::kNone) return probed;
        furthest = std::max(furthest, reason);
      }
    }
  }
  probed.reason = name_of(furthest);
  return probed;
}

std::vector<ProbedField> probe_fields(const compile::ScenePlan& plan, world::Solver& solver, std::uint64_t seed,
                                      rules::Position at) {
  std::vector<ProbedField> fields;
  std::vector<model::FieldId> ids;
  for (std::size_t i = 0; i < plan.scene().fields.size(); ++i) {
    if (plan.scene().fields[i].name.empty()) continue;
    fields.push_back({plan.scene().fields[i].name});
    ids.push_back(static_cast<model::FieldId>(i));
  }
  FieldSampler sampler(plan, solver, seed, ids);
  sampler.look_at({at, at});
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i].value = sampler.value(i, at);
  return fields;
}

}  // namespace

Probe probe_scene(const model::Scene& scene, model::Point point, double radius, const Options& options) {
  const rules::Position at = rules::nearest_ticks(compile::vec_of(point));
  Probe probe{radius, {}, {}};
  const std::uint32_t retry = retry_that_stands(scene, options);
  ExecutionContext(options).run([&] {
    const compile::ScenePlan plan(scene, options.backend != Backend::kReference);
    Placer placer(options.backend, options.memory, {}, options.device);
    const std::uint64_t seed = options.seed.value_or(scene.seed);
    world::Solver solver(plan, placer, seed, retry, {});
    probe.surfaces = probe_surfaces(scene, plan.ground(), plan.footprints(), at, radius);
    for (std::size_t i = 0; i < scene.layers.size(); ++i) {
      const compile::LayerPlan about = solver.plan_about(i, at);
      probe.layers.push_back(probe_layer(scene, plan.ground(), scene.layers[i], about.rules, at));
    }
    probe.fields = probe_fields(plan, solver, seed, at);
  });
  return probe;
}

}  // namespace strew
