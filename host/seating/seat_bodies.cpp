#include "host/seating/seat_bodies.hpp"

#include <algorithm>

#include "kernels/rules/verdict.hpp"

namespace strew::seating {
namespace {

double max_personal_radius(const rules::Layer& layer, std::int32_t asset) {
  const rules::Share own{0, to_index(asset + 1)};
  const rules::Span<rules::Share> shares = asset < 0                ? rules::footprints_of(layer)
                                           : layer.posing.applies() ? layer.posing.of_asset(own.footprint)
                                                                    : rules::Span<rules::Share>{&own, 1};
  float outer = 0;
  for (const rules::Share& share : shares)
    outer = std::max(outer, layer.footprints.list[share.footprint].outer_at(layer.ground_constraints.max_lean));
  constexpr double kRounding = 1.002;  // More than any test leans towards refusing.
  return kRounding * static_cast<double>(layer.pair_constraint.personal_radius(outer * layer.slots.max_scale)) + 1e-6;
}

}  // namespace

SeatBodies::SeatBodies(const compile::LayerPlan& plan, std::span<const Placement* const> placed,
                       std::span<const std::int32_t> assets)
    : layer_(plan.rules), placed_(placed), assets_(assets) {
  if (assets.size() == 1) return;
  sites_.assign(layer_.slots.sites.begin(), layer_.slots.sites.end());
  layer_.slots.sites = {sites_.data(), count_of(sites_)};
  layer_.static_constraints.grid = {};
  layer_.pair_constraint = plan.basis->rules.pair_constraint;  // As it was before the cell classes.
  if (!layer_.pair_constraint.applies()) return;
  for (const std::int32_t asset : assets) radii_.push_back(max_personal_radius(layer_, asset));
  reach_ = 2 * std::ranges::max(radii_);
  for (Index seat = 0; seat < sites_.size(); ++seat) by_cell_.emplace_back(cell_of(seat), seat);
  std::ranges::sort(by_cell_);
}

rules::Pose SeatBodies::pose_of(Sitter sitter) {
  const std::uint32_t draw = placed_[sitter.seat] != nullptr ? placed_[sitter.seat]->draw : 0;
  if (sitter.kind == 0) return rules::pose_of(layer_, sitter.seat, draw);
  rules::Site& site = sites_[sitter.seat];
  const rules::Site bare = site;
  site.footprint = static_cast<std::uint16_t>(assets_[sitter.kind] + 1);
  site.given |= rules::Site::kFootprint;
  const rules::Pose pose = rules::pose_of(layer_, sitter.seat, draw);
  site = bare;
  return pose;
}

bool SeatBodies::fits(Sitter sitter) {
  return sitter.kind == 0 ? placed_[sitter.seat] != nullptr : rules::passes_static(layer_, pose_of(sitter));
}

bool SeatBodies::clash(Sitter a, Sitter b) {
  if (radii_.empty() || (a.kind == 0 && b.kind == 0) || !are_within(a.seat, b.seat, radii_[a.kind] + radii_[b.kind]))
    return false;
  const rules::Pose first = pose_of(a);
  const rules::Pose second = pose_of(b);
  const std::uint32_t attempt = std::max(rules::attempt_of(first.draw), rules::attempt_of(second.draw));
  return rules::conflicts(layer_.footprints, rules::pair_constraint_at(layer_, attempt), first.grounded.body,
                          second.grounded.body);
}

std::vector<Index> SeatBodies::near(Index seat) const {
  std::vector<Index> found;
  if (by_cell_.empty()) return found;
  const auto [column, row] = cell_of(seat);
  for (std::int64_t x = column - 1; x <= column + 1; ++x) {
    auto other = std::ranges::lower_bound(by_cell_, std::pair(Cell{x, row - 1}, Index{0}));
    for (; other != by_cell_.end() && other->first <= Cell{x, row + 1}; ++other) {
      if (other->second != seat && are_within(seat, other->second, reach_)) found.push_back(other->second);
    }
  }
  return found;
}

SeatBodies::Cell SeatBodies::cell_of(Index seat) const {
  return {static_cast<std::int64_t>(std::floor(sites_[seat].at.x / reach_)),
          static_cast<std::int64_t>(std::floor(sites_[seat].at.y / reach_))};
}

bool SeatBodies::are_within(Index a, Index b, double distance) const {
  const rules::Vec<double> offset = sites_[a].at - sites_[b].at;
  return dot(offset, offset) <= distance * distance;
}

}  // namespace strew::seating
