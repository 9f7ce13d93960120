#include "kernels/cpu/buckets/final_draw_batch.hpp"

#include <numeric>

namespace strew::cpu {
namespace {

using rules::CellClass;
using rules::FloorClass;
using rules::Reason;

bool draws_its_level(const rules::Layer& layer) {
  return layer.slots.request == rules::Request::kCount && layer.ground_constraints.choice.levels() > 1;
}

rules::Floor floor_under(const rules::Layer& layer, const SlotBatch& batch, std::size_t i, rules::Position at) {
  const rules::Slot slot = batch.slot(i);
  const rules::Site* site = rules::site_of(layer.slots, slot, rules::attempt_of(batch.number(i)));
  return rules::floor_for(layer, slot, site, at, batch.number(i));
}

}  // namespace

bool FinalDrawBatch::is_needed(const rules::Layer& layer) {
  const rules::Slots& slots = layer.slots;
  return (slots.request != rules::Request::kCount && !slots.in_cells()) || slots.redraws > 0 ||
         layer.pair_constraint.stacked || layer.ground_constraints.choice.levels() > 1 ||
         layer.extremes.lean_affects_pairs || !layer.ground_constraints.mask.values.empty();
}

/// True if the i-th draw has a floor. Also sets the draw's rough height.
inline bool FinalDrawBatch::finds_floor(const rules::Layer& layer, const SlotBatch& batch, std::size_t i,
                                        std::uint32_t level_word) {
  const Reason sure = cell_classes[i].sure_reason();
  if (!layer.ground_constraints.matters) return true;
  if (sure != Reason::kNone && layer.slots.redraws == 0) return false;  // The draw fails on any floor.

  const rules::Position at{xs[i], ys[i]};
  const rules::FloorChoice& choice = layer.ground_constraints.choice;
  if (choice.levels() == 1 || layer.slots.in_cells() || draws_its_level(layer)) {
    const std::uint32_t level = choice.levels() == 1     ? 0
                                : layer.slots.in_cells() ? rules::level_of_cell_slot(batch.id(i))
                                                         : rules::level_from(choice, level_word);
    const FloorClass known = rules::floor_class_at(layer.static_constraints.grid, at, level);
    heights[i] = known.height;
    if (known.presence != FloorClass::Presence::kUnknown) return known.presence == FloorClass::Presence::kPresent;
  }
  const rules::Floor floor = floor_under(layer, batch, i, at);
  if (!floor.found) return false;
  heights[i] = rough_height_of(layer, floor.slant.z, floor.on_deck && !floor.on_top);
  return true;
}

/// Finds the positions and cell classes of the first `count` pending draws.
[[gnu::flatten]] void FinalDrawBatch::aim(const rules::Layer& layer, const SlotBatch& batch, std::size_t count,
                                          Field<bool>& hits) {
  const std::span<const std::uint8_t> pending = std::span(pending_).first(count);
  // Copies, so that the compiler knows that the stores below do not change them.
  const rules::Slots slots = layer.slots;
  const rules::CellClassGrid grid = layer.static_constraints.grid;
  const auto aim_each = [&](auto aim_of) {
    for (const std::size_t i : pending) {
      const rules::Aim own = aim_of(i);
      xs[i] = own.at.x;
      ys[i] = own.at.y;
      hits[i] = own.hit;
    }
  };
  if (slots.request == rules::Request::kCount && slots.quotas.size == 1) {
    aim_each([&](std::size_t i) { return rules::Aim{rules::point_in_zone(slots, 0, batch.words()[i])}; });
  } else {
    aim_each([&](std::size_t i) { return batch.aim(i); });
  }
  const rules::Footprint* footprints = layer.footprints.list.data;
  for (const std::size_t i : pending) {
    const rules::Traits traits = batch.traits(i);
    cell_classes[i] = rules::cell_class_for(grid, {xs[i], ys[i]}, footprints[traits.footprint].outer * traits.scale);
  }
}

/// Aims the first `count` pending draws, keeps the draws that miss in front, and counts them.
std::size_t FinalDrawBatch::keep_off_ground(const rules::Layer& layer, const SlotBatch& batch, std::size_t count) {
  Field<bool> hits;
  aim(layer, batch, count, hits);
  if (draws_its_level(layer)) {
    for (std::size_t j = 0; j < count; ++j) words_.ask(j, batch.id(pending_[j]), batch.number(pending_[j]));
    words_.run(layer.slots.key, rules::Stream::kLevel, count);
  }
  const bool masked = !layer.ground_constraints.mask.values.empty();
  const bool stacked = layer.pair_constraint.stacked;
  std::size_t missed = 0;
  std::size_t to_mask = 0;
  for (std::size_t j = 0; j < count; ++j) {
    const std::uint8_t i = pending_[j];
    const Reason sure = cell_classes[i].sure_reason();
    const bool is_settled = sure == Reason::kNoGround ||
                            (!cell_classes[i].needs_test(CellClass::kTestFloor) && sure != Reason::kZone && !stacked);
    const bool found = hits[i] && (is_settled ? sure != Reason::kNoGround : finds_floor(layer, batch, i, words_.a[j]));
    pending_[missed] = i;
    missed += found ? 0U : 1U;
    on_floor_[to_mask] = i;
    to_mask +=
        found && masked &&
                (cell_classes[i].needs_test(CellClass::kTestMask) || cell_classes[i].sure_reason() == Reason::kZone)
            ? 1U
            : 0U;
  }
  if (to_mask == 0) return missed;
  for (std::size_t j = 0; j < to_mask; ++j) {
    const std::size_t i = on_floor_[j];
    words_.ask(j, rules::mask_counter(layer.slots, batch.id(i), {xs[i], ys[i]}), 0);
  }
  words_.run(layer.slots.key, rules::Stream::kMask, to_mask);
  for (std::size_t j = 0; j < to_mask; ++j) {
    const std::uint8_t i = on_floor_[j];
    pending_[missed] = i;
    missed +=
        rules::mask_admits(rules::nearest_value(layer.ground_constraints.mask, {xs[i], ys[i]}), words_.a[j]) ? 0U : 1U;
  }
  return missed;
}

void FinalDrawBatch::find(const rules::Layer& layer, SlotBatch& batch) {
  std::iota(pending_.begin(), pending_.end(), std::uint8_t{0});
  std::size_t missed = keep_off_ground(layer, batch, batch.size());
  for (std::uint32_t redraw = 0; missed > 0 && redraw < layer.slots.redraws; ++redraw) {
    for (std::size_t j = 0; j < missed; ++j)
      words_.ask(j, batch.id(pending_[j]), batch.number(pending_[j]) + rules::kNextRedraw);
    words_.run(layer.slots.key, rules::Stream::kPose, missed);
    for (std::size_t j = 0; j < missed; ++j) batch.redraw(pending_[j], words_[j]);
    missed = keep_off_ground(layer, batch, missed);
  }
  for (std::size_t i = 0; i < batch.size(); ++i) cell_classes[i] = after_final_draw(cell_classes[i]);
  for (const std::size_t i : std::span(pending_).first(missed)) cell_classes[i] = {CellClass::breaks(Reason::kMask)};
  if (!layer.extremes.lean_affects_pairs) return;
  if (rules::floors_need_fetching(layer)) {
    for (std::size_t i = 0; i < batch.size(); ++i) rules::fetch_floor(layer, {xs[i], ys[i]});
  }
  Field<rules::Vec<double>> gradients{};
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (cell_classes[i].sure_reason() == Reason::kNone)
      gradients[i] = floor_under(layer, batch, i, {xs[i], ys[i]}).slant.gradient;
  }
  for (std::size_t i = 0; i < batch.size(); ++i)
    leans[i] = length(rules::convert<float>(rules::lean_on(gradients[i], layer.ground_constraints.grounding.align)));
}

}  // namespace strew::cpu
