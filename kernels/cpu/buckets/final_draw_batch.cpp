#include "kernels/cpu/buckets/final_draw_batch.hpp"

#include <numeric>

namespace strew::cpu {
namespace {

using rules::CellClass;
using rules::FloorClass;
using rules::Reason;

bool draws_its_level(const rules::Layer& layer) {
  return layer.slots.request == rules::Request::kCount && layer.slots.tracks.stations.empty() &&
         layer.ground_constraints.choice.levels() > 1;
}

}  // namespace

bool FinalDrawBatch::is_needed(const rules::Layer& layer) {
  const rules::Slots& slots = layer.slots;
  return (slots.request != rules::Request::kCount && !slots.in_cells()) || slots.redraws > 0 ||
         layer.pair_constraint.stacked || layer.ground_constraints.choice.levels() > 1 ||
         layer.extremes.lean_affects_pairs || rules::is_masked(layer) || rules::varies(layer);
}

inline const rules::Floor& FinalDrawBatch::floor_under(const rules::Layer& layer, const SlotBatch& batch,
                                                       std::size_t i) {
  if (std::exchange(knows_floor_[i], true)) return floors_[i];
  const rules::Slot slot = batch.slot(i);
  const rules::Site* site = rules::site_of(layer.slots, slot, rules::attempt_of(batch.number(i)));
  return floors_[i] = rules::floor_for(layer, slot, site, {xs[i], ys[i]}, batch.number(i));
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
                                : layer.slots.in_cells() ? rules::level_of_cell_slot(layer.slots, batch.id(i))
                                                         : rules::level_from(choice, level_word);
    const FloorClass known = rules::floor_class_at(layer.static_constraints.grid, at, level);
    heights[i] = known.height;
    if (known.presence != FloorClass::Presence::kUnknown) return known.presence == FloorClass::Presence::kPresent;
  }
  const rules::Floor& floor = floor_under(layer, batch, i);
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
      knows_floor_[i] = false;
    }
  };
  if (slots.request == rules::Request::kCount && slots.quotas.size == 1 && slots.tracks.empty()) {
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
  const bool masked = rules::is_masked(layer);
  const bool redraws = layer.slots.redraws > 0;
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
    // Whether a draw that is sure to fail passes the mask matters only to whether it is drawn again.
    const bool needs_mask = sure == Reason::kNone || redraws
                                ? cell_classes[i].needs_test(CellClass::kTestMask) || sure == Reason::kZone
                                : false;
    to_mask += found && masked && needs_mask ? 1U : 0U;
  }
  return to_mask == 0 ? missed : keep_masked_out(layer, batch, to_mask, missed);
}

/// Appends to the `missed` pending draws those of the first `count` on a floor that the mask turns away.
std::size_t FinalDrawBatch::keep_masked_out(const rules::Layer& layer, const SlotBatch& batch, std::size_t count,
                                            std::size_t missed) {
  const std::span<std::uint8_t> listed = std::span(on_floor_).first(count);
  for (std::size_t j = 0; rules::mask_reads_floor(layer) && j < count; ++j) floor_under(layer, batch, listed[j]);
  if (layer.slots.strata.applies) {
    thresholds_.fill(0);
  } else if (layer.slots.is_ranked()) {
    for (const std::uint8_t i : listed) thresholds_[i] = rules::threshold_of_rank(layer.slots, batch.rank(i));
  } else {
    for (std::size_t j = 0; j < count; ++j) words_.ask(j, rules::counter_of({xs[listed[j]], ys[listed[j]]}), 0);
    words_.run(layer.slots.key, rules::Stream::kMask, count);
    for (std::size_t j = 0; j < count; ++j) thresholds_[listed[j]] = rules::fraction_of(words_.a[j]);
    for (const std::uint8_t i : listed.first(layer.slots.retries_roam ? count : 0)) {
      if (rules::is_packed_site(layer.slots, batch.index(i), batch.number(i))) thresholds_[i] = 0;
    }
  }
  const FieldBatch::Places places{xs.data(), ys.data(), floors_.data()};
  const std::size_t passed =
      fields_.keep_passing(layer, layer.ground_constraints.mask, places, thresholds_.data(), listed, chances_.data());
  for (const std::uint8_t i : listed.subspan(passed)) pending_[missed++] = i;
  return layer.slots.strata.applies ? keep_out_of_strata(layer, batch, listed.first(passed), missed) : missed;
}

/// The same for the strata, of draws whose `chances_` are above 0. Most are outside their bands, which is quick to
/// tell.
std::size_t FinalDrawBatch::keep_out_of_strata(const rules::Layer& layer, const SlotBatch& batch,
                                               std::span<std::uint8_t> listed, std::size_t missed) {
  std::size_t left = 0;
  for (const std::uint8_t i : listed) {
    const bool is_outside = rules::Strata::bin_of(chances_[i]) - first_bins_[i] >= bin_counts_[i] &&
                            rules::redraw_of(batch.number(i)) < layer.slots.redraws;
    pending_[missed] = listed[left] = i;
    missed += is_outside ? 1U : 0U;
    left += is_outside ? 0U : 1U;
  }
  noise_.prepare(layer, {xs.data(), ys.data(), nullptr}, listed.first(layer.slots.strata.deals_species ? left : 0));
  for (std::size_t j = 0; j < left; ++j) {
    const std::uint8_t i = pending_[missed] = listed[j];
    const bool passes = rules::passes_strata(noise_.layer_at(j), batch.slot(i), {xs[i], ys[i]}, floors_[i],
                                             batch.number(i), chances_[i]);
    missed += passes ? 0U : 1U;
  }
  return missed;
}

void FinalDrawBatch::find_bands(const rules::Layer& layer, const SlotBatch& batch) {
  const rules::Slots& slots = layer.slots;
  const rules::Strata& strata = slots.strata;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const bool is_banded = strata.has_bands() && rules::attempt_of(batch.number(i)) < strata.free_from;
    const std::uint32_t kind = strata.deals_species ? layer.mix.by_footprint[batch.traits(i).footprint] : 0;
    const std::uint32_t ticket = rules::deals_tickets(slots) ? slots.tickets(batch.index(i)) : batch.index(i);
    first_bins_[i] = is_banded ? strata.band_of_ticket(kind, ticket) * strata.bins_per_band : 0;
    bin_counts_[i] = is_banded ? strata.bins_per_band : rules::Strata::kBins;
  }
}

void FinalDrawBatch::find(const rules::Layer& layer, SlotBatch& batch) {
  if (layer.slots.strata.applies) find_bands(layer, batch);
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
  if (rules::varies(layer)) {
    vary(layer, batch);
  } else if (layer.extremes.lean_affects_pairs) {
    find_leans(layer, batch);
  }
}

void FinalDrawBatch::find_leans(const rules::Layer& layer, const SlotBatch& batch) {
  if (rules::floors_need_fetching(layer)) {
    for (std::size_t i = 0; i < batch.size(); ++i) rules::fetch_floor(layer, {xs[i], ys[i]});
  }
  Field<rules::Vec<double>> gradients{};
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (cell_classes[i].sure_reason() == Reason::kNone) gradients[i] = floor_under(layer, batch, i).slant.gradient;
  }
  for (std::size_t i = 0; i < batch.size(); ++i)
    leans[i] = length(rules::convert<float>(rules::lean_on(gradients[i], layer.ground_constraints.grounding.align)));
}

/// Makes the candidates of the draws that may yet pass. The others keep their slots' traits.
void FinalDrawBatch::vary(const rules::Layer& layer, SlotBatch& batch) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const rules::Traits traits = batch.traits(i);
    candidates[i] = {{xs[i], ys[i]}, batch.index(i), 0, traits.scale, traits.footprint};
    leans[i] = 0;
    on_floor_[count] = static_cast<std::uint8_t>(i);
    count += cell_classes[i].sure_reason() == Reason::kNone ? 1U : 0U;
  }
  noise_.prepare(layer, {xs.data(), ys.data(), nullptr}, std::span(on_floor_).first(count));
  for (std::size_t j = 0; j < count; ++j) {
    const std::size_t i = on_floor_[j];
    const rules::Floor& floor = floor_under(layer, batch, i);
    candidates[i] = rules::varied_candidate(noise_.layer_at(j), batch.slot(i), batch.traits(i),
                                            {candidates[i].at, batch.words()[i], batch.number(i), floor});
    if (candidates[i].veto != Reason::kNone) {
      cell_classes[i] = {CellClass::breaks(candidates[i].veto)};
    } else if (layer.extremes.lean_affects_pairs) {
      leans[i] = length(rules::convert<float>(rules::lean_of(layer, candidates[i], floor)));
    }
  }
  batch.take_candidates(candidates.data());
}

}  // namespace strew::cpu
