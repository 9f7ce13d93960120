#include "host/compile/capacities.hpp"

#include "host/compile/children.hpp"
#include "host/compile/mix.hpp"
#include "host/compile/requests.hpp"
#include "host/compile/slots.hpp"

namespace strew::compile {
namespace {

/// What a layer's children need to know of it, with the widest ids that a seed can give.
struct AsParents {
  IdLayout ids = kPlainIds;
  bool local = false;
};

/// A share that rounding alone has put over a whole number gets no further ticket.
std::uint64_t max_tickets(const rules::Portion& portion, std::uint32_t count) {
  const std::uint32_t whole = portion.whole_share_of(count);
  return whole + (portion.share_of(count) * (1 - 1e-12) > whole ? 1U : 0U);
}

void bound_assets(const model::Layer& layer, const rules::Slots& slots, Capacity& capacity) {
  std::uint64_t drawn = capacity.slots;
  for (const rules::Site& site : slots.sites) {
    if (!site.has(rules::Site::kFootprint)) continue;
    ++capacity.by_asset[site.footprint - 1];
    --drawn;
  }
  const auto add = [&](std::uint32_t footprint, std::uint64_t count) {
    capacity.by_asset[static_cast<std::int32_t>(footprint) - 1] += std::min(count, drawn);
  };
  const std::vector<rules::Portion> portions = slots.dealt ? portions_of(layer) : std::vector<rules::Portion>();
  for (const rules::Portion& portion : portions)
    add(portion.footprint,
        layer.unique ? 1 : max_tickets(portion, static_cast<std::uint32_t>(capacity.slots)) + (layer.balanced ? 1 : 0));
  for (const rules::Share& share : portions.empty() ? slots.shares : rules::Span<rules::Share>())
    add(share.footprint, drawn);
  for (const model::Guest& guest : layer.guests()) {
    if (guest.asset >= 0) ++capacity.by_asset[guest.asset];
  }
  for (auto& [asset, count] : capacity.by_asset) count = std::min(count, capacity.objects);
}

}  // namespace

bool has_fixed_slots(const model::Layer& layer) { return !layer.has_parents() && !layer.count(); }

std::vector<Capacity> capacities_of(const ScenePlan& plan, std::uint64_t limit) {
  const model::Scene& scene = plan.scene();
  std::vector<Capacity> capacities;
  std::vector<AsParents> as_parents;
  for (const model::Layer& layer : scene.layers) {
    const std::size_t index = capacities.size();
    Capacity capacity;
    for (const std::size_t parent : layer.parents()) capacity.parents += capacities[parent].objects;
    const auto each = layer.count();
    const double estimate = each ? static_cast<double>(layer.total_count().max)
                                 : max_slots(plan, index, rules::everywhere(), static_cast<double>(capacity.parents));
    // Only cells and lattices have no more than an estimate until they are planned.
    if (estimate > static_cast<double>(limit) * (has_fixed_slots(layer) ? 2 : 1)) break;

    LayerPlan planned{.basis = {}, .arena = {}, .rules = plan.basis(index)->rules, .packing = {}, .ids = kPlainIds};
    rules::Slots& slots = planned.rules.slots;
    if (has_fixed_slots(layer)) {
      planned = plan_slots(plan, index, 0, EarlierLayers(plan), rules::everywhere());
      if (slots.count > limit) break;
    } else {
      slots.count = static_cast<std::uint32_t>(estimate);
      slots.dealt = each || layer.shares_a_total() || !as_parents[layer.parents()[0]].local;
    }
    if (layer.has_parents()) {
      const rules::ChildNumbering numbering(
          layer.shares_a_total() ? rules::max_share_of_total(slots.count, 1) : max_children(scene, layer),
          static_cast<std::uint32_t>(layer.parents().size()),
          [&](std::uint32_t listed) { return as_parents[layer.parents()[listed]].ids; });
      capacity.numbers_fit = numbering.fits();
      if (!layer.has_guests()) planned.ids = numbering.ids();
    }
    capacity.slots = slots.count;
    capacity.objects = layer.has_guests() ? std::min(capacity.slots, layer.guests().size()) : capacity.slots;
    bound_assets(layer, slots, capacity);
    as_parents.push_back({planned.ids, rules::are_local_parents(slots, planned.ids)});
    capacities.push_back(std::move(capacity));
  }
  return capacities;
}

}  // namespace strew::compile
