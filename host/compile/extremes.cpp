#include "host/compile/extremes.hpp"

#include <algorithm>
#include <span>

#include "host/model/solids.hpp"

namespace strew::compile {
namespace {

using rules::kInfinity;

model::Range<double> scales_of(const model::Layer& layer) {
  model::Range<double> scales = layer.scale;
  for (const model::ListedPoint& point : layer.points())
    scales = {std::fmin(scales.min, point.scale), std::fmax(scales.max, point.scale)};
  return scales;
}

/// Two of the layer's objects whose floors are closer than this share a height. Negative if that is never sure.
double sure_overlap(const model::Scene& scene, const model::Layer& layer) {
  if (layer.may_tilt() || layer.ground_constraints.embed || layer.assets.empty() || model::is_posed(scene, layer))
    return -1;
  const model::Range<double> scales = scales_of(layer);
  double lowest_top = kInfinity;
  double highest_bottom = -kInfinity;
  for (const model::Weight& used : layer.assets) {
    const model::Range<double> z = scene.assets[used.asset].z;
    const double base = layer.ground_constraints.by_pivot ? 0 : z.min;
    for (const double scale : {scales.min, scales.max}) {
      lowest_top = std::min(lowest_top, (z.max - base) * scale);
      highest_bottom = std::max(highest_bottom, (z.min - base) * scale);
    }
  }
  return lowest_top - highest_bottom - 1e-3 * (std::abs(lowest_top) + std::abs(highest_bottom));
}

bool may_stand_on_objects(const model::Scene& scene, const model::Layer& layer) {
  return layer.stands_on_parents() || std::ranges::any_of(layer.parents(), [&](std::size_t parent) {
           return may_stand_on_objects(scene, scene.layers[parent]);
         });
}

}  // namespace

rules::Extremes extremes_of(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled) {
  double bottom = 0;
  double top = 0;
  bool pivots_inside = !compiled.posing.applies();
  for (const model::Weight& used : layer.assets) {
    const model::Range<double> z = model::bulk_of(layer, scene.assets[used.asset]).z;
    bottom = std::min(bottom, z.min);
    top = std::max(top, z.max);
    pivots_inside = pivots_inside &&
                    compiled.footprints.list[static_cast<std::uint32_t>(used.asset + 1)].holds_pivot() &&
                    (!layer.may_tilt() || (z.min <= 0 && z.max >= 0));
  }
  const double scale = 1.0001 * scales_of(layer).max;
  return {.axis = static_cast<float>(std::max(-bottom, top) * scale),
          .height = static_cast<float>((top - bottom) * scale),
          .pivots_inside = pivots_inside,
          .usual_lean = compiled.ground_constraints.max_lean,
          .max_lean = compiled.ground_constraints.max_lean};
}

rules::Levels levels_of(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled) {
  const rules::Ground& ground = compiled.ground;
  if (layer.is_free()) {
    return {.same_within = -1,
            .apart_beyond = 2.002F * compiled.pair_constraint.personal_radius(compiled.extremes.axis),
            .error = static_cast<float>(16 * ground.skin)};
  }
  std::vector<double> decks;
  bool only_decks = true;
  for (std::uint32_t i = 0; i < ground.surfaces.size; ++i) {
    const rules::Surface& surface = ground.surfaces[i];
    const std::span ranks(compiled.ground_constraints.choice.ranks.data + surface.part, scene.surfaces[i].parts.size());
    if (layer.point_floors().empty() && std::ranges::count(ranks, 0) == std::ssize(ranks)) continue;
    only_decks = only_decks && surface.is_deck();
    if (surface.is_deck()) decks.push_back(surface.plane.z);
  }
  // Two decks are different levels however near they are, and any other two floors are one within the gap.
  double same = only_decks ? kInfinity : ground.level_gap;
  std::ranges::sort(decks);
  for (std::size_t i = 1; i < decks.size(); ++i) {
    if (decks[i] > decks[i - 1]) same = std::min(same, decks[i] - decks[i - 1]);
  }
  const bool on_objects = may_stand_on_objects(scene, layer);
  same = std::max(on_objects ? -1 : 0.999 * same, sure_overlap(scene, layer));
  const bool only_level = only_decks || layer.stands_on_parents();
  const double error = only_level || on_objects ? 0 : std::min(same, ground.level_gap) / 16;
  return {.same_within = static_cast<float>(same),
          .apart_beyond = only_level ? 0 : static_cast<float>(1.001 * ground.level_gap),
          .error = static_cast<float>(std::max(error, 16 * ground.skin))};
}

}  // namespace strew::compile
