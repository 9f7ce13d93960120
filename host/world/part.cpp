#include "host/world/part.hpp"

#include <set>

#include "host/compile/regions.hpp"
#include "host/report/rows.hpp"

namespace strew::world {
namespace {

PlacementRange first_of(PlacementRange range, std::size_t max) { return {range.first, std::min(max, range.count)}; }

void pass(PlacementRange& range, std::size_t count) { range = {range.first + count, range.count - count}; }

}  // namespace

Box box_of(const std::optional<Window>& window) {
  if (!window) return rules::everywhere();
  const auto near = [](double value) { return std::clamp(value, -2 * rules::kNowhere, 2 * rules::kNowhere); };
  return compile::box_of({{near(window->xmin), near(window->ymin)}, {near(window->xmax), near(window->ymax)}});
}

Part::Part(const compile::ScenePlan& plan, std::size_t index, Solved solved, const Box& tile,
           const std::optional<Window>& window)
    : plan_(&plan),
      index_(static_cast<std::uint16_t>(index)),
      solved_(std::move(solved)),
      format_(row_format(solved_.plan.arena, plan.scene(), plan.ground(), index)) {
  const bool selects = window || !is_everywhere(tile);
  solved_.try_on_device([&](DevicePlacements& placements) {
    if (selects) placements.keep_only(selection_of(tile, window));
    described_ = placements.describe_refusals();
  });
  placements_.count = solved_.placed();
  refusals_.count = is_on_device() ? described_.size() : solved_.outcome.refusals.size();
  if (selects && !is_on_device()) keep_only(selection_of(tile, window));
}

rules::Selection Part::selection_of(const Box& tile, const std::optional<Window>& window) const {
  const Window edges = window.value_or(Window());
  return {tile,
          window.has_value(),
          {edges.xmin, edges.ymin},
          {edges.xmax, edges.ymax},
          rules::to_units<double>(middle_of(plan_->localities()[index_].bounds))};
}

void Part::keep_only(const rules::Selection& selection) {
  const rules::Layer& layer = solved_.plan.rules;
  const std::span<Placement> placements = solved_.outcome.placements.span();
  placements_.count -= std::ranges::remove_if(placements, [&](const Placement& one) {
                         return !rules::is_selected(layer.slots, selection, one.slot, one.attempt(), one.at);
                       }).size();
  std::vector<RefusedSlot>& refusals = solved_.outcome.refusals;
  std::erase_if(refusals, [&](RefusedSlot one) { return !rules::refusal_is_selected(layer, selection, one.slot); });
  refusals_.count = refusals.size();
  if (solved_.seating.empty()) return;
  std::set<std::uint64_t> guests;
  for (const Placement& one : placements.first(placements_.count)) guests.insert(layer.slots.sites[one.slot].id);
  for (const RefusedSlot one : refusals) guests.insert(layer.slots.sites[one.slot].id);
  std::erase_if(solved_.seating, [&](const GuestSeat& guest) { return !guests.contains(guest.id); });
}

void Part::take(std::size_t max, std::vector<Row>& rows, std::vector<Refusal>& refusals) {
  const rules::Layer& layer = solved_.plan.rules;
  const PlacementRange taken = first_of(placements_, max);
  rows.resize(taken.count);
  const bool made = solved_.try_on_device([&](DevicePlacements& placements) {
    placements.fetch_rows(format_, taken, std::as_writable_bytes(std::span(rows)));
  });
  if (!made) expand_rows(layer, format_, solved_.outcome.placements.span().subspan(taken.first, taken.count), rows);
  pass(placements_, taken.count);
  refusals.clear();
  for (; refusals_.count > 0 && refusals.size() < max; pass(refusals_, 1)) {
    refusals.push_back(described_.empty() ? expand_refusal(index_, layer, solved_.outcome.refusals[refusals_.first])
                                          : expand_refusal(index_, layer, described_[refusals_.first]));
  }
}

std::pair<DeviceRows, RowCounts> Part::take_on_device(std::size_t max) {
  const PlacementRange taken = first_of(placements_, max);
  std::pair made(solved_.on_device->make_rows(format_, taken), solved_.on_device->count_rows(taken));
  pass(placements_, taken.count);
  return made;
}

}  // namespace strew::world
