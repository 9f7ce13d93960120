#include "host/run/advice.hpp"

#include <fmt/format.h>

#include <numbers>

#include "host/compile/ground_sample.hpp"
#include "host/compile/sizing.hpp"
#include "host/report/layer_stats.hpp"
#include "host/report/rows.hpp"
#include "host/world/work_estimate.hpp"

namespace strew {
namespace {

using compile::kSampleTrials;
using rules::Reason;

/// Random packing has all but stopped by this cover, and no arrangement of unlike shapes gets far past the next.
constexpr double kSaturatingCover = 0.42;
constexpr double kOrderlyCover = 0.9;

bool is_on_faces(const model::Layer& layer) { return layer.request_as<model::FacesRequest>() != nullptr; }

class Adviser {
 public:
  /// `ground` is the area that the layer's objects can claim. A negative `legal_share` is not known.
  Adviser(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled,
          const LayerSummary& summary, const compile::GroundSample& sample, double ground)
      : scene_(&scene), layer_(&layer), compiled_(&compiled), summary_(&summary), sample_(sample), ground_(ground) {}

  std::string advice() const {
    if (summary_->refused == 0) {
      if (sample_.legal_share == 0) return on_ground(sample_.commonest);
      if (layer_->request_as<model::AlongRequest>() != nullptr)
        return "its shape has no line or outline on that side; check `of`, `side` and `offset`";
      if (is_on_faces(*layer_))
        return "its faces are too small for one object at this `density`; raise that, or use a `count`";
      if (!layer_->in_cells())
        return fmt::format("zone too small: no point of the lattice is legal; narrow the `{}`", lattice_key());
      return "zone too small: no draw from the cells about it landed on legal ground; use a `count`, which draws from "
             "the zone itself";
    }
    const Reason reason = rules::reason_named(summary_->reasons.front().reason).value_or(Reason::kZone);
    if (reason == Reason::kNoSeat)
      return fmt::format("too few seats: unseated.csv says who has none, and why; {}", remedy_for(reason));
    if (const auto* along = layer_->request_as<model::AlongRequest>()) return on_lines(*along, reason);
    if (layer_->has_sites()) return on_sites(reason);
    const bool by_pairs =
        reason == Reason::kSpacing || (reason == Reason::kCollision && compiled_->collides && summary_->placed > 0);
    if (!by_pairs) return on_ground(reason);
    if (layer_->floats) return "no room in the air: widen `lift` or the zone, ask for fewer, or raise `attempts`";

    const double whole = ground_;
    const double legal = whole * std::max(sample_.unexcluded_share, 1.0 / kSampleTrials);
    const double asked = claimed_ground(&AssetCount::requested, summary_->requested);
    const bool whole_zone_would_do = asked / whole < kOrderlyCover && sample_.unexcluded_share < 0.5;
    if (whole_zone_would_do && asked / legal > kSaturatingCover) return on_ground(sample_.commonest);
    return on_pairs(asked / legal, claimed_ground(&AssetCount::placed, summary_->placed) / legal, reason);
  }

 private:
  std::string_view lattice_key() const {
    const auto* lattice = layer_->request_as<model::LatticeRequest>();
    return lattice == nullptr || lattice->is_hexagonal() ? "pitch" : "step";
  }

  static std::string on_lines(const model::AlongRequest& along, Reason reason) {
    if (reason == Reason::kMask) return "its `mask` leaves these places on the line out; ease `mask`";
    if (reason != Reason::kCollision && reason != Reason::kSpacing) {
      return fmt::format(
          "the line is blocked in places, mostly by `{}`; change its `side`, `offset` or `gap`, or add `jitter`",
          name_of(reason));
    }
    return along.has_stations()
               ? "the steps are too short for the objects, or others are in the way; lengthen `every`, or add `jitter`"
               : "the lines are too short for so many; lower the `count`, or add `rows`";
  }

  std::string on_sites(Reason reason) const {
    if (reason == Reason::kZone && layer_->draws_from_zone())
      return fmt::format("zone too small: only {} of the lattice's points are legal; narrow the `{}`", summary_->placed,
                         lattice_key());
    return fmt::format("given points break the rules, most of them `{}`; move them{}", name_of(reason),
                       layer_->has_parents() ? " with their tables" : ", or give them `jitter`");
  }

  /// The assets of which none was placed.
  std::vector<const model::Asset*> starved_assets() const {
    std::vector<const model::Asset*> starved;
    for (std::size_t i = 0; i < layer_->assets.size() && i < summary_->assets.size(); ++i) {
      if (summary_->assets[i].placed == 0 && (summary_->assets[i].requested > 0 || summary_->requested == 0))
        starved.push_back(&scene_->assets[layer_->assets[i].asset]);
    }
    return starved;
  }

  /// Empty unless an asset lies far from its pivot, and so off the ground that its pivot is on.
  std::string on_pivots() const {
    for (const model::Weight& used : layer_->assets) {
      const model::Asset& asset = scene_->assets[used.asset];
      if (asset.offset_from_pivot() == 0) continue;
      return fmt::format(
          "the asset '{}' lies {:.3g} {} from its pivot, so it seldom lands where its pivot may; move it to its origin",
          asset.name, asset.offset_from_pivot(), scene_->units);
    }
    return {};
  }

  /// Several keys can refuse for `grounding`, so its remedy names the ones that the layer has.
  std::string_view remedy_here(Reason reason) const {
    const bool gap = layer_->ground_constraints.max_gap < model::kUnlimited;
    const bool sink = layer_->ground_constraints.max_sink < model::kUnlimited;
    if (reason != Reason::kGrounding || (!gap && !sink)) return remedy_for(reason);
    return gap && sink ? "ease `max_gap` or `max_sink`" : gap ? "ease `max_gap`" : "ease `max_sink`";
  }

  std::string on_ground(Reason reason) const {
    if (const std::string advice = on_pivots();
        !advice.empty() && (reason == Reason::kZone || reason == Reason::kNoGround))
      return advice;
    if (const auto starved = starved_assets(); reason == Reason::kZone && !starved.empty() && starved[0]->reach() > 0) {
      return fmt::format(
          "zone too small: the asset '{}', which reaches {:.4g} {} from its pivot, never fits inside it with `margin`; "
          "{}",
          starved[0]->name, starved[0]->reach() * layer_->scale.min, scene_->units, remedy_for(reason));
    }
    if (reason == Reason::kZone) {
      return fmt::format("zone too small: the footprint and `margin` seldom or never fit inside it; {}",
                         remedy_for(reason));
    }
    const std::string_view remedy = remedy_here(reason);
    if (sample_.legal_share < 0)
      return fmt::format("exclusions leave little about the parents; {}, or raise `attempts`", remedy);
    if (sample_.legal_share == 0 && summary_->placed == 0)
      return fmt::format("exclusions leave nothing: no legal ground was found; {}", remedy);
    const std::string share =
        sample_.legal_share < 0.001 ? "under 0.1" : fmt::format("about {:.1f}", 100 * sample_.legal_share);
    return fmt::format("exclusions leave little: {}% of the zone is legal; {}, or raise `attempts`", share, remedy);
  }

  std::string on_pairs(double asked_cover, double placed_cover, Reason reason) const {
    constexpr std::string_view kShrink = remedy_for(Reason::kSpacing);
    if (asked_cover > world::kAbsurdCover && layer_->density() > 0)
      return fmt::format("zone too small: the request claims {:.0f} times the legal ground; {}", asked_cover,
                         world::advice_on_density_units(*scene_, *layer_));
    if (asked_cover > kOrderlyCover) {
      return fmt::format("zone too small: the request claims {:.1f} times the legal ground; {}", asked_cover, kShrink);
    }
    // A handful of objects have no packing to speak of: it is the zone's shape that stops them.
    if (summary_->placed < 8 && asked_cover > kSaturatingCover)
      return fmt::format("zone too small: only {} found room; {}", summary_->placed, kShrink);
    if (layer_->is_packed())
      return fmt::format("zone too small: even packed, only {} found room; {}", summary_->placed, kShrink);
    if (placed_cover > kSaturatingCover) {
      return fmt::format(
          "random packing saturated with room left: it stops near 55% cover, this layer reached {:.0f}% and "
          "asks for {:.0f}%; {}ask for about {}, or give more `attempts`{}",
          100 * placed_cover, 100 * asked_cover, packing_would_help() ? "use `arrange: packed`, " : "",
          summary_->placed, reason == Reason::kSpacing ? " or `relax`" : "");
    }
    return fmt::format("attempts ran out in tight spots, at {:.0f}% cover; {}", 100 * placed_cover,
                       remedy_for_tight_spots());
  }

  /// Packing goes by each object's circle, so it gains nothing on long or unlike shapes.
  bool packing_would_help() const {
    const double circle = std::numbers::pi * std::pow(compiled_->hash.largest_radius, 2);
    return layer_->scatters_over_zone() && claimed_ground(&AssetCount::requested, summary_->requested) >
                                               0.62 * circle * static_cast<double>(summary_->requested);
  }

  std::string remedy_for_tight_spots() const {
    const auto starved = std::ranges::max_element(summary_->assets, {}, [](const AssetCount& asset) {
      return static_cast<double>(asset.requested - asset.placed) / static_cast<double>(asset.requested + 1);
    });
    if (summary_->assets.size() > 1 && starved->requested - starved->placed == summary_->refused) {
      return fmt::format("only '{}' was refused, so place it in an earlier layer", starved->name);
    }
    if (compiled_->ground_constraints.choice.numbers.size > 1 &&
        compiled_->pair_constraint.level_gap == rules::kInfinity && scene_->has_meshes()) {
      return "set `level_gap`, or objects on a mesh's different floors stand in each other's way; or raise `attempts`";
    }
    if (layer_->density() > 0)
      return "a `density` keeps each object near its first place, so a few may find no room: raise `attempts`, or use "
             "a "
             "`count`";
    return layer_->areas.size() > 1
               ? "raise `attempts`, or see whether one of the listed zones is too small for its count"
               : "raise `attempts`";
  }

  double claimed_ground(std::uint64_t AssetCount::* count, std::uint64_t total) const {
    const rules::PairConstraint& pair_constraint = compiled_->pair_constraint;
    if (layer_->assets.empty()) return static_cast<double>(total) * compile::claimed_area(*layer_, pair_constraint, {});
    double claimed = 0;
    for (std::size_t i = 0; i < layer_->assets.size(); ++i) {
      claimed += static_cast<double>(summary_->assets[i].*count) *
                 compile::claimed_area(*layer_, pair_constraint, scene_->assets[layer_->assets[i].asset]);
    }
    return claimed;
  }

  const model::Scene* scene_;
  const model::Layer* layer_;
  const rules::Layer* compiled_;
  const LayerSummary* summary_;
  compile::GroundSample sample_;
  double ground_;
};

/// The zones, and the band about them that objects at the edge may claim: most of the ground, in a thin zone.
double claimable_ground(const model::Scene& scene, const model::Layer& layer, const compile::LayerPlan& plan) {
  const rules::Layer& compiled = plan.rules;
  const float outer = compile::usual_outer_radius(compiled);
  const float inside = layer.contain_pivot ? 0 : outer;
  const float spacing_beyond =
      std::max(compiled.pair_constraint.pivot_gap / 2 - inside, compiled.pair_constraint.edge_gap / 2);
  const auto band =
      static_cast<double>(layer.contain_pivot ? compiled.pair_constraint.personal_radius(outer) : spacing_beyond);
  double ground = plan.zone_area;
  if (layer.has_parents() || is_on_faces(layer)) return ground;
  for (const std::size_t area : layer.areas) {
    for (const model::Polygon& polygon : scene.areas[area].outline.polygons) {
      ground += std::numbers::pi * band * band;
      model::for_each_side(polygon, [&](model::Point a, model::Point b) {
        ground += band * std::sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
      });
    }
    for (const model::Capsule& circle : scene.areas[area].outline.capsules)
      ground += std::numbers::pi * band * (band + 2 * circle.radius);
  }
  return ground;
}

LayerSummary summary_of(const model::Scene& scene, std::size_t index, Solved& solved) {
  LayerStats layer_stats(scene, scene.layers[index]);
  const bool counted = solved.try_on_device([&](const DevicePlacements& placements) {
    const RowCounts counts = placements.count_rows({0, placements.size()});
    const std::vector<RefusedObject> refusals = placements.describe_refusals();
    layer_stats.add_counted(counts.by_footprint, counts.relaxed);
    for (const RefusedObject& object : refusals) {
      const Refusal refusal = expand_refusal(0, solved.plan.rules, object);
      layer_stats.add({}, {&refusal, 1});
    }
  });
  if (counted) return layer_stats.summary();
  const auto expand = [&](RefusedSlot slot) { return expand_refusal(0, solved.plan.rules, slot); };
  for (const Placement& placement : solved.outcome.placements.span()) {
    const Row row{.asset = expand(RefusedSlot{placement.slot}).asset};
    layer_stats.add({&row, 1}, {});
  }
  for (const RefusedSlot slot : solved.outcome.refusals) {
    const Refusal refusal = expand(slot);
    layer_stats.add({}, {&refusal, 1});
  }
  return layer_stats.summary();
}

bool asks_for_none(const model::Layer& layer, std::uint64_t requested) {
  if (layer.in_cells() || (is_on_faces(layer) && !layer.count())) return !layer.saturates() && layer.density() == 0;
  return requested == 0 && !layer.has_optional_sites();
}

constexpr const char* kNoFaces =
    "no face is left: its `slope`, `altitude` and `zone`, and the surface's `nogo`, rule out all; a face that looks "
    "down has a slope over 90";

constexpr const char* kNoArea =
    "zone too small: it has no area; it is empty, or its lines need a `width` and its points a `radius`";

/// The rule that most likely left a layer with no legal ground, where the fixed ground has some.
std::optional<rules::Reason> earlier_layers_rule(const compile::ScenePlan& plan, std::size_t index) {
  for (const auto& [rule, earlier] : plan.basis(index)->proximities) {
    if (earlier) return rule.reason;
  }
  for (std::size_t i = 0; i < index; ++i) {
    if (can_collide(plan.scene(), plan.localities(), index, i)) return rules::Reason::kCollision;
  }
  return std::nullopt;
}

}  // namespace

std::string advise_on_whole(const model::Scene& scene, std::size_t index, Solved& solved) {
  const model::Layer& layer = scene.layers[index];
  const compile::LayerPlan& plan = solved.plan;
  const std::size_t placed = solved.placed();
  if (asks_for_none(layer, placed + solved.outcome.refusals.size()) || (solved.outcome.refusals.empty() && placed > 0))
    return {};
  if (layer.shares_a_total() && plan.rules.slots.anchors.empty())
    return "no parents: nothing in the layer that it names was placed";
  if (plan.parties && plan.parties->surplus() > 0) {
    return fmt::format("too few parents: the {} of them can have only {} children; raise `count`, or lower `total`",
                       plan.parties->counts().size(), plan.rules.slots.count - plan.parties->surplus());
  }
  if (plan.zone_area == 0) return is_on_faces(layer) ? kNoFaces : kNoArea;
  const LayerSummary summary = summary_of(scene, index, solved);
  return Adviser(scene, layer, plan.rules, summary, compile::sample_ground(plan.rules, kSampleTrials, plan.store.get()),
                 claimable_ground(scene, layer, plan))
      .advice();
}

std::string advise_on_local(const compile::ScenePlan& plan, std::size_t index, const LayerSummary& summary,
                            const Box& box) {
  const model::Layer& layer = plan.scene().layers[index];
  if (asks_for_none(layer, summary.requested) || (summary.refused == 0 && summary.placed > 0)) return {};
  const compile::LayerBasis& basis = *plan.basis(index);
  if (layer.in_cells() && basis.zone_area == 0) return kNoArea;
  const auto requested = static_cast<double>(summary.requested);
  compile::GroundSample sample{.legal_share = -1, .unexcluded_share = 1};
  double ground = 1;
  if (summary.requested == 0) {
    sample = compile::sample_fixed_ground(plan, index, box);
    // Where several cells would have found the fixed ground legal, the earlier layers took it.
    const std::optional<rules::Reason> rule = earlier_layers_rule(plan, index);
    const double cell = rules::to_units<double>({basis.rules.slots.cell, 0}).x;
    if (rule && sample.legal_share * basis.zone_area > 2 * cell * cell) sample = {.commonest = *rule};
  } else if (layer.in_cells()) {
    ground = requested / layer.density();  // Its slots exist only on legal ground.
  } else {
    const model::Children* children = layer.children();
    const std::uint64_t twice_mean = children != nullptr ? children->count.min + children->count.max : 0;
    const double parents = 2 * requested / static_cast<double>(std::max<std::uint64_t>(twice_mean, 1));
    const model::Range<double> ring = layer.ring().value_or(
        model::Range<double>{0, 0.8 * rules::to_units<double>({plan.localities()[layer.parents()[0]].outer, 0}).x});
    ground = std::max(parents * std::numbers::pi * (ring.max * ring.max - ring.min * ring.min), 1e-9);
  }
  return Adviser(plan.scene(), layer, basis.rules, summary, sample, ground).advice();
}

}  // namespace strew
