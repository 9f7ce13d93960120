#include "host/world/part.hpp"

#include <set>

#include "host/compile/regions.hpp"
#include "host/report/attribute_columns.hpp"
#include "host/report/rows.hpp"

namespace strew::world {
namespace {

/// A GPU with no room for these few rows could not have placed them, so another program has taken its memory.
constexpr std::size_t kMinRowsOnGpu = 64;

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
      format_(row_format(solved_.plan.arena, plan.scene(), plan.ground(), index)),
      sources_(attribute_sources(plan.scene(), index)) {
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

void Part::make_rows(PlacementRange range, std::vector<Row>& rows, std::vector<float>& attributes) {
  const rules::Layer& layer = solved_.plan.rules;
  rows.resize(range.count);
  std::vector<float> own;
  const bool made = solved_.try_on_device([&](DevicePlacements& placements) {
    placements.fetch_rows(format_, range, std::as_writable_bytes(std::span(rows)));
    own = placements.fetch_attributes(range);
  });
  if (!made) {
    const std::span<const Placement> placements = solved_.outcome.placements.span().subspan(range.first, range.count);
    expand_rows(layer, format_, placements, rows);
    own = attributes_of(layer, placements);
  }
  attributes.clear();
  append_attributes(attributes, sources_, own, layer.attributes.size, range.count);
}

void Part::take(std::size_t max, std::vector<Row>& rows, std::vector<float>& attributes,
                std::vector<Refusal>& refusals) {
  const rules::Layer& layer = solved_.plan.rules;
  while (true) {
    const PlacementRange taken = first_of(placements_, std::min(max, max_rows_));
    try {
      make_rows(taken, rows, attributes);
      break;
    } catch (const cuda::DeviceFull&) {
      if (taken.count <= kMinRowsOnGpu) throw;
      max_rows_ = taken.count / 2;
    }
  }
  pass(placements_, rows.size());
  refusals.clear();
  for (; refusals_.count > 0 && refusals.size() < max; pass(refusals_, 1)) {
    refusals.push_back(described_.empty() ? expand_refusal(index_, layer, solved_.outcome.refusals[refusals_.first])
                                          : expand_refusal(index_, layer, described_[refusals_.first]));
  }
}

std::pair<DeviceRows, RowCounts> Part::take_on_device(std::size_t max) {
  const PlacementRange taken = first_of(placements_, max);
  std::pair made(solved_.on_device->make_rows(format_, taken), solved_.on_device->count_rows(taken));
  made.first.sources = sources_;
  pass(placements_, taken.count);
  return made;
}

}  // namespace strew::world
