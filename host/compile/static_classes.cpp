#include "host/compile/static_classes.hpp"

#include <algorithm>

#include "kernels/rules/context.hpp"

namespace strew::compile {
namespace {

using rules::InDoubt;

bool centre_inside(const rules::Region& region, const Square& square) {
  return rules::in_interior(region, rules::to_units<double>(square.centre.at));
}

}  // namespace

StaticClassifier::StaticClassifier(const rules::Layer& layer, const rules::Region& outlines)
    : layer_(&layer), outlines_(&outlines), on_every_level_(rules::meets_every_level(layer)), levelless_(layer.ground) {
  for (const rules::Zone& zone : layer.static_constraints.zones) bulge_ = std::max(bulge_, zone.bulge);
  levelless_.level_gap = rules::kInfinity;
}

bool StaticClassifier::strokes_near(const rules::Region& region, const Square& square, float distance,
                                    InDoubt doubt) const {
  return rules::strokes_near(layer_->footprints, region, square.centre, distance, {doubt});
}

bool StaticClassifier::is_outside_zones(const Square& square) const {
  return !layer_->static_constraints.zones.empty() && !centre_inside(*outlines_, square) &&
         !strokes_near(*outlines_, square, square.reach + bulge_, InDoubt::kNear);
}

/// Under `per_zone` a pivot that is drawn from its own zone is deep in that one if no outline at all is near.
bool StaticClassifier::is_deep_in_zone(const Square& square) const {
  const rules::StaticConstraints& static_constraints = layer_->static_constraints;
  const float room = square.reach + static_constraints.margin + (static_constraints.pivot_only ? 0 : square.radius);
  return static_constraints.zones.empty() ||
         (!strokes_near(*outlines_, square, room * rules::kSquareLeeway, InDoubt::kNear) &&
          centre_inside(*outlines_, square));
}

/// Every pivot has at least the tags that the centre has at a shorter radius, and at most those at a longer one.
Known StaticClassifier::judge_context(const Square& square) const {
  const rules::ContextRule& rule = layer_->ground_constraints.context;
  const auto wanted = static_cast<std::uint8_t>((rule.require | rule.avoid) & ~rules::kElevated);
  const rules::Span<rules::Surface> surfaces = layer_->ground.surfaces;
  const auto is_hard_to_bound = [&](const rules::Surface& one) {
    return !one.classes.flags.empty() && (surfaces.size > 1 || one.classes.map.order > 2);
  };
  if (wanted != 0 && std::ranges::any_of(surfaces, is_hard_to_bound)) return Known::kNothing;
  const auto tags_within = [&](double radius) {
    return rules::tags_of(layer_->footprints, levelless_, square.centre, {}, {.radius = radius}, wanted);
  };
  const rules::Tags none{rules::kOpenField, rules::kOpenField};
  const auto reach = static_cast<double>(square.reach);
  const double shorter = rule.radius / static_cast<double>(rules::kSquareLeeway) - reach;
  const rules::Tags outer =
      wanted == 0 ? none : tags_within((rule.radius + reach) * static_cast<double>(rules::kSquareLeeway));
  const bool is_bare = outer.maybe == (wanted & rules::kOpenField) && outer.surely == outer.maybe;
  const rules::Tags inner = wanted != 0 && !is_bare && on_every_level_ && shorter > 0 ? tags_within(shorter) : none;
  const auto joined = [](std::uint8_t near, std::uint8_t open) {
    return static_cast<std::uint8_t>((near & ~rules::kOpenField) | (open & rules::kOpenField));
  };
  const std::uint8_t surely = joined(inner.surely, outer.surely);
  const auto maybe = static_cast<std::uint8_t>(joined(outer.maybe, inner.maybe) | rules::kElevated);
  if (rules::suits(rule, {surely, maybe})) return Known::kKept;
  return rules::suits(rule, {maybe, surely}) ? Known::kNothing : Known::kBroken;
}

}  // namespace strew::compile
