#include "host/world/lazy_rules.hpp"

#include <cassert>

#include "host/compile/residence.hpp"
#include "host/compile/slots.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::world {
namespace {

constexpr double kRasterBytesPerSquare = 128 << 10;

compile::LayerPlan rules_of(const LazySource& source, std::size_t index) {
  const std::scoped_lock lock(*source.mutex);
  compile::LayerPlan plan = compile::plan_rules(*source.plan, index, source.seed, *source.earlier);
  compile::fetch_arrays(plan.store.get(), plan.rules.slots);
  return plan;
}

}  // namespace

LazyRules::LazyRules(const LazySource& source, std::size_t index)
    : source_(source), index_(index), plan_(rules_of(source, index)) {
  assert(plan_.rules.slots.in_cells());
  add_proximities();
  rules::Layer& layer = plan_.rules;
  layer.slots.blocks = {&block_, 1};
  layer.static_constraints.proximities = compile::view_of(all_);
  compile::settle_rules(layer);
  if (const double bytes = compile::raster_bytes_per_area(source.plan->scene()); bytes > 0)
    raster_side_ = ticks_over(std::sqrt(kRasterBytesPerSquare / bytes)) + 2 * source.plan->localities()[index].sight;
}

void LazyRules::add_proximities() {
  const std::scoped_lock lock(*source_.mutex);
  traced_ = source_.dependencies->traced_links(index_);
  for (const auto& [rule, named] : plan_.basis->proximities) {
    const auto link = std::ranges::find(traced_, named, &Link::layer);
    rules::Proximity own = rule;
    if (link != traced_.end()) {
      named_.push_back({all_.size(), static_cast<std::size_t>(link - traced_.begin())});
      needs_company_ = needs_company_ || rule.reason == rules::Reason::kWithin;
      all_.push_back(own);
      continue;
    }
    if (named) own.bodies = compile::fetched(plan_.store.get(), source_.earlier->named(*named, plan_.arena));
    if (own.reason != rules::Reason::kWithin && own.region.strokes.items.empty() && own.bodies.items.empty()) continue;
    fixed_.push_back(own);
    all_.push_back(own);
  }
  const auto collision_with = [&](const rules::Bvh<rules::Body>& bvh) {
    return compile::collision_with(source_.plan->scene(), plan_.rules, compile::fetched(plan_.store.get(), bvh));
  };
  for (const rules::Bvh<rules::Body>& bvh : source_.earlier->solids_for(index_, plan_.arena, true)) {
    fixed_.push_back(collision_with(bvh));
    all_.push_back(collision_with(bvh));
  }
  for (std::size_t i = 0; i < traced_.size(); ++i) {
    if (compile::can_collide(source_.plan->scene(), source_.plan->localities(), index_, traced_[i].layer))
      solid_links_.push_back(i);
  }
  if (!solid_links_.empty()) all_.push_back(collision_with({}));
  leaves_.resize(all_.size(), {.box = rules::everywhere(), .skip = 1});
}

rules::CellBlock LazyRules::block_of(rules::Position cell) const {
  const rules::Slots& slots = plan_.rules.slots;
  rules::CellBlock block = compile::block_of_cell(slots, cell);
  block.end_slot = 1U << slots.per_cell_shift;
  return block;
}

void LazyRules::focus(const rules::CellBlock& block, rules::Position at) {
  block_ = block;
  if (raster_side_ == 0) return;
  const Box square = squares_of({at, at}, raster_side_);
  const auto [found, is_new] = rasters_.try_emplace({square.low.y, square.low.x});
  Rasters& held = found->second;
  rules::Layer& layer = plan_.rules;
  if (is_new) {
    const std::scoped_lock lock(*source_.mutex);
    compile::hold_rasters(held.arena, *source_.plan, index_, *plan_.basis, ticks_of(square, raster_side_), layer);
    held.ground = layer.ground;
    held.of_fields = layer.fields.rasters;
    raster_bytes_ += held.arena.bytes();
  }
  layer.ground = held.ground;
  layer.fields.rasters = held.of_fields;
}

bool LazyRules::passes_fixed(const rules::DrawnCandidate& drawn) {
  plan_.rules.static_constraints.proximities = compile::view_of(fixed_);
  return rules::passes_static(plan_.rules, drawn);
}

rules::Reason LazyRules::static_reason(const rules::DrawnCandidate& drawn, std::span<const rules::Body> near,
                                       std::span<const std::uint32_t> ends) {
  assert(ends.size() == traced_.size());
  const auto bodies_of = [&](std::size_t link) {
    return near.first(ends[link]).subspan(link == 0 ? 0 : ends[link - 1]);
  };
  const auto give = [&](std::size_t proximity, std::span<const rules::Body> bodies) {
    leaves_[proximity].count = static_cast<std::uint32_t>(bodies.size());
    all_[proximity].bodies = {{&leaves_[proximity], 1}, {bodies.data(), leaves_[proximity].count}, {}};
  };
  for (const Open open : named_) give(open.proximity, bodies_of(open.link));
  solids_.clear();
  for (const std::size_t link : solid_links_) std::ranges::copy(bodies_of(link), std::back_inserter(solids_));
  if (!solid_links_.empty()) give(all_.size() - 1, solids_);
  plan_.rules.static_constraints.proximities = compile::view_of(all_);
  return rules::static_reason(plan_.rules, drawn);
}

}  // namespace strew::world
