#include "host/world/part.hpp"

#include <set>

#include "host/compile/regions.hpp"
#include "host/report/rows.hpp"

namespace strew::world {
namespace {

template <typename Item>
std::span<Item> split_off(std::span<Item>& items, std::size_t max) {
  const std::span<Item> first = items.first(std::min(max, items.size()));
  items = items.subspan(first.size());
  return first;
}

template <typename Item, typename Drop>
void drop_from(std::span<Item>& items, Drop drop) {
  items = {items.begin(), std::ranges::remove_if(items, drop).begin()};
}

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
      placements_(solved_.outcome.placements.span()),
      refusals_(solved_.outcome.refusals) {
  if (window || !is_everywhere(tile)) keep_only(tile, window);
}

void Part::keep_only(const Box& tile, const std::optional<Window>& window) {
  const rules::Layer& layer = solved_.plan.rules;
  const bool is_child = !layer.slots.anchors.empty() && !is_everywhere(tile);
  const auto belongs = [&](std::uint32_t slot, std::uint32_t attempt, rules::Position at) {
    if (!holds(tile, is_child ? compile::root_of(layer.slots, rules::any_slot_at(layer.slots, slot), at) : at))
      return false;
    if (!window) return true;
    rules::Vec<double> pivot = rules::written_pivot(layer.slots, slot, attempt, at);
    // What had nowhere to go counts as in the middle of its layer.
    if (pivot.x > rules::kNowhere / 2) pivot = rules::to_units<double>(middle_of(plan_->localities()[index_].bounds));
    return window->holds(pivot.x, pivot.y);
  };
  drop_from(placements_, [&](const Placement& one) { return !belongs(one.slot, one.attempt(), one.at); });
  drop_from(refusals_, [&](RefusedSlot one) {
    return !belongs(one.slot, 0, rules::draw_candidate(layer, one.slot, 0).candidate.at);
  });
  if (solved_.seating.empty()) return;
  std::set<std::uint64_t> guests;
  for (const Placement& one : placements_) guests.insert(layer.slots.sites[one.slot].id);
  for (const RefusedSlot one : refusals_) guests.insert(layer.slots.sites[one.slot].id);
  std::erase_if(solved_.seating, [&](const GuestSeat& guest) { return !guests.contains(guest.id); });
}

void Part::take(std::size_t max, std::vector<Row>& rows, std::vector<Refusal>& refusals) {
  const rules::Layer& layer = solved_.plan.rules;
  const std::span<const Placement> placements = split_off(placements_, max);
  rows.resize(placements.size());
  expand_rows(plan_->scene(), plan_->ground(), index_, layer, placements, rows);
  refusals.clear();
  for (const RefusedSlot slot : split_off(refusals_, max)) refusals.push_back(expand_refusal(index_, layer, slot));
}

}  // namespace strew::world
