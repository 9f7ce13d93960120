#include "kernels/cpu/buckets/binned_rounds.hpp"

#include <atomic>

#include "kernels/cpu/common/live_cells.hpp"

namespace strew::cpu {
namespace {

constexpr std::uint32_t kRunStep = 32;

/// The slots in a run: a multiple of `kRunStep`. A run's candidates fit the second-level cache, and
/// the table of bins stays far smaller than they are.
std::uint32_t run_size_for(const Tiling& tiling) { return std::max(4096U, kRunStep * tiling.size()); }

/// The slots in a wave. A round that goes in order of slot can run in waves, whose candidates stay in cache. A wave
/// still has to bring each tile enough candidates to be worth fetching the tile for.
std::uint32_t wave_size_for(const PlacedSet& placed) {
  const rules::Slots& slots = placed.layer().slots;
  return slots.in_cells() ? slots.count : std::max(slots.count / 4, 64 * run_size_for(placed.tiling()));
}

bool keeps_first_draws(const rules::Layer& layer) {
  return layer.slots.is_ranked() && layer.pair_constraint.applies() && FinalDrawBatch::is_needed(layer);
}

/// Moves to the front the ranked slots that the layer's density asks for, and counts them.
std::size_t keep_asked_for(const rules::Layer& layer, std::span<std::uint32_t> slots) {
  SlotBatch batch(layer);
  std::size_t kept = 0;
  for (std::size_t first = 0; first < slots.size(); first += SlotBatch::kSize) {
    batch.select(slots.subspan(first, std::min(SlotBatch::kSize, slots.size() - first)));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      slots[kept] = batch.index(i);
      kept += batch.rank(i) <= layer.slots.ranks.max_rank ? 1U : 0U;
    }
  }
  return kept;
}

}  // namespace

void BinnedRounds::Scratch::make_room(std::size_t count) {
  if (candidates.size() >= count) return;
  candidates.resize(count);
  priorities.resize(count);
  tiles.resize(count);
}

BinnedRounds::BinnedRounds(LayerState& state)
    : state_(&state),
      strict_(state.placed().test_for(state.layer().pair_constraint)),
      run_size_(run_size_for(state.placed().tiling())),
      first_draws_(keeps_first_draws(state.layer()) ? chunk_count(state.layer().slots.count, run_size_) : 0),
      open_(state.layer().slots.count, run_size_, [&](std::span<std::uint32_t> slots) { return keep_existing(slots); }),
      open_count_(open_.before(open_.regroup())),
      binned_(state.layer().pair_constraint.applies() ? std::min(open_count_, wave_size_for(state.placed())) : 0),
      priorities_(state.layer().slots.in_cells() ? binned_.size() : 0),
      large_by_tile_(state.placed().tiling().size()) {}

std::size_t BinnedRounds::keep_live(std::span<std::uint32_t> slots) const {
  const rules::Layer& layer = state_->layer();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < slots.size();) {
    const rules::CellBlock& block = layer.slots.blocks[rules::block_of(layer.slots, slots[i])];
    const LiveCells live(layer, block);
    const std::size_t together = layer.slots.is_ranked() ? std::min(1U << layer.slots.per_cell_shift, kRunStep) : 1;
    for (; i < slots.size() && slots[i] < block.end_slot; i += together) {
      if (!live.may_place(slots[i])) continue;
      for (std::size_t k = 0; k < together; ++k) slots[kept++] = slots[i + k];
    }
  }
  return kept;
}

std::size_t BinnedRounds::keep_existing(std::span<std::uint32_t> slots) {
  const rules::Layer& layer = state_->layer();
  const std::size_t run = slots[0] / run_size_;
  if (layer.slots.in_cells()) slots = slots.first(keep_live(slots));
  if (!rules::first_draw_decides_existence(layer)) return slots.size();
  if (layer.slots.is_ranked()) slots = slots.first(keep_asked_for(layer, slots));
  PlacedSet& placed = state_->placed();
  Scratch& scratch = scratch_.local();
  QuantizedBatch& located = scratch.located;
  scratch.first_draws.clear();
  std::size_t kept = 0;
  for_each_batch(layer, slots, [&](SlotBatch& batch) {
    batch.draw(0);
    located.locate(placed, batch);
    if (!first_draws_.empty()) located.announce(placed, batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (!located.passes_static(layer, batch, i)) continue;
      if (!first_draws_.empty()) {
        if (located.tiles[i] == QuantizedBatch::kLarge) scratch.large.push_back(placed.exact_of(batch.drawn(i)));
        scratch.first_draws.push_back({located.quantized(i, batch.index(i), true), located.tiles[i],
                                       static_cast<std::uint8_t>(rules::priority_from(layer.slots, batch.words()[i]))});
      }
      slots[kept++] = batch.index(i);
    }
  });
  if (!first_draws_.empty()) first_draws_[run] = scratch.first_draws;
  return kept;
}

std::uint32_t BinnedRounds::place_independently(std::uint32_t attempt) {
  const rules::Layer& layer = state_->layer();
  PlacedSet& placed = state_->placed();
  const bool passed_static = attempt == 0 && rules::first_draw_decides_existence(layer);
  std::atomic<std::uint32_t> total = 0;
  parallel_for(open_.regroup(), [&](std::size_t group) {
    QuantizedBatch& located = scratch_.local().located;
    std::uint32_t count = 0;
    for_each_batch(layer, open_.shorten(group, placed.marks()), [&](SlotBatch& batch) {
      batch.draw(attempt);
      located.locate(placed, batch);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        if (!passed_static && !located.passes_static(layer, batch, i)) continue;
        placed.mark(batch.index(i), batch.number(i));
        ++count;
      }
    });
    total += count;
  });
  return total;
}

void BinnedRounds::take_large(const SlotBatch& batch, Scratch& scratch) const {
  const PlacedSet& placed = state_->placed();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (scratch.located.tiles[i] != QuantizedBatch::kLarge) continue;
    const ExactCandidate exact = placed.exact_of(batch.drawn(i));
    if (!placed.conflicts(exact, strict_) && scratch.located.passes_static(state_->layer(), batch, i))
      scratch.large.push_back(exact);
  }
}

/// `draw` for the first round, whose slots are whole runs.
std::size_t BinnedRounds::recall_first_draws(std::span<const std::uint32_t> slots, Scratch& scratch) {
  for (std::size_t done = 0; done < slots.size();) {
    for (const FirstDraw& drawn : std::exchange(first_draws_[slots[done] / run_size_], {})) {
      scratch.candidates[done] = drawn.quantized;
      scratch.priorities[done] = drawn.priority;
      scratch.tiles[done++] = drawn.tile;
    }
  }
  return slots.size();
}

/// Nearly all of a `fill`'s later draws fail, and most of those can be told before any field is read.
std::span<const std::uint32_t> BinnedRounds::hopeful_among(std::span<const std::uint32_t> slots, std::uint32_t attempt,
                                                           Scratch& scratch) const {
  const rules::Layer& layer = state_->layer();
  if (!layer.slots.saturates || attempt == 0 || !QuantizedBatch::can_take_least(layer)) return slots;
  scratch.hopeful.clear();
  SlotBatch batch(layer);
  for (std::size_t first = 0; first < slots.size(); first += SlotBatch::kSize) {
    batch.select(slots.subspan(first, std::min(SlotBatch::kSize, slots.size() - first)));
    batch.draw(attempt);
    scratch.located.locate_least(state_->placed(), batch);
    for (const std::uint8_t i : scratch.located.viable(state_->placed(), batch, strict_))
      scratch.hopeful.push_back(batch.index(i));
  }
  return scratch.hopeful;
}

/// Fills the scratch's candidates, priorities and tiles, and counts them.
std::size_t BinnedRounds::draw(std::span<const std::uint32_t> slots, std::uint32_t attempt, Scratch& scratch) {
  PlacedSet& placed = state_->placed();
  const rules::Layer& layer = state_->layer();
  const bool passed_static = attempt == 0 && rules::first_draw_decides_existence(layer);
  QuantizedCandidate* candidates = scratch.candidates.data();
  const QuantizedBatch& located = scratch.located;
  std::size_t done = 0;
  for_each_batch(layer, slots, [&](SlotBatch& batch) {
    batch.draw(attempt);
    scratch.located.locate(placed, batch);
    located.announce(placed, batch);
    if (placed.has_large()) take_large(batch, scratch);
    const std::size_t count = batch.size();
    for (std::size_t i = 0; i < count; ++i) candidates[done + i] = located.quantized(i, slots[done + i], passed_static);
    for (std::size_t i = 0; i < count && layer.slots.in_cells(); ++i)
      scratch.priorities[done + i] = static_cast<std::uint8_t>(rules::priority_from(layer.slots, batch.words()[i]));
    std::copy_n(located.tiles.begin(), count, &scratch.tiles[done]);
    done += count;
  });
  return done;
}

/// Draws for the slots, and sorts their candidates by tile into `binned_`, from `first` on.
void BinnedRounds::draw_and_bin(std::span<const std::uint32_t> slots, std::uint32_t first, std::uint32_t* bin_starts,
                                std::uint32_t attempt) {
  assert(first + slots.size() <= binned_.size());
  const rules::Layer& layer = state_->layer();
  const std::uint32_t dropped = state_->placed().tiling().size();  // The last bin takes what is dropped.
  Scratch& scratch = scratch_.local();
  scratch.make_room(slots.size());
  scratch.cursors.assign(dropped + 1, 0);
  const std::size_t done = attempt == 0 && !first_draws_.empty()
                               ? recall_first_draws(slots, scratch)
                               : draw(hopeful_among(slots, attempt, scratch), attempt, scratch);
  const QuantizedCandidate* candidates = scratch.candidates.data();
  std::uint32_t* tiles = scratch.tiles.data();
  std::uint32_t* cursors = scratch.cursors.data();
  for (std::size_t i = 0; i < done; ++i) tiles[i] = std::min(tiles[i], dropped);
  for (std::size_t i = 0; i < done; ++i) ++cursors[tiles[i]];
  std::exclusive_scan(scratch.cursors.begin(), scratch.cursors.end(), scratch.cursors.begin(), first);
  std::ranges::copy(scratch.cursors, bin_starts);
  QuantizedCandidate* binned = binned_.data();
  const bool with_priorities = layer.slots.in_cells();
  for (std::size_t i = 0; i < done; ++i) {
    const std::uint32_t at = cursors[tiles[i]]++;
    binned[at] = candidates[i];
    if (with_priorities) priorities_[at] = scratch.priorities[i];
  }
}

/// Large candidates span tiles, so all are deferred, and each tile is told of the large candidates that reach it.
std::vector<ExactCandidate> BinnedRounds::announce_large() {
  std::vector<ExactCandidate> large;
  scratch_.for_each([&](Scratch& scratch) {
    large.insert(large.end(), scratch.large.begin(), scratch.large.end());
    scratch.large.clear();
  });
  std::ranges::sort(large, {}, &ExactCandidate::order);
  for (const ExactCandidate& candidate : large) {
    state_->placed().for_each_tile_near(candidate,
                                        [&](std::uint32_t tile) { large_by_tile_[tile].push_back(candidate); });
  }
  return large;
}

std::uint32_t BinnedRounds::pass_over(std::uint32_t tile, std::size_t groups, std::uint32_t attempt) {
  const std::size_t table_width = large_by_tile_.size() + 1;
  const std::uint32_t* starts = &bin_starts_[tile];
  std::size_t count = 0;
  for (std::size_t group = 0; group < groups; ++group)
    count += starts[group * table_width + 1] - starts[group * table_width];
  Scratch& scratch = scratch_.local();
  scratch.make_room(count);

  const bool with_priorities = state_->layer().slots.in_cells();
  for (std::size_t group = 0, at = 0; group < groups; ++group, starts += table_width) {
    // Each bin is too short for the processor to see the next coming.
    const std::uint32_t* later = starts + (group + 1 < groups ? table_width : 0);
    for (std::uint32_t i = later[0]; i < std::min(later[1], later[0] + 64); i += 4) fetch_soon(&binned_[i]);
    const std::uint32_t size = starts[1] - starts[0];
    std::copy_n(binned_.data() + starts[0], size, scratch.candidates.data() + at);
    if (with_priorities) std::copy_n(priorities_.data() + starts[0], size, scratch.priorities.data() + at);
    at += size;
  }
  TilePass& pass = state_->pass();
  std::span<const QuantizedCandidate> candidates(scratch.candidates.data(), count);
  if (with_priorities) candidates = pass.by_priority(candidates, scratch.priorities.data());
  const std::uint32_t placed = pass.run(tile, candidates, large_by_tile_[tile], strict_, attempt);
  large_by_tile_[tile].clear();
  return placed;
}

std::uint32_t BinnedRounds::run_wave(std::size_t first_group, std::size_t end_group, std::uint32_t attempt) {
  const std::size_t groups = end_group - first_group;
  const std::size_t table_width = large_by_tile_.size() + 1;
  bin_starts_.resize(groups * table_width);
  parallel_for(groups, [&](std::size_t i) {
    draw_and_bin(open_.shorten(first_group + i, state_->placed().marks()),
                 open_.before(first_group + i) - open_.before(first_group), &bin_starts_[i * table_width], attempt);
  });
  const std::vector<ExactCandidate> large = announce_large();
  std::atomic<std::uint32_t> placed = 0;
  parallel_for(large_by_tile_.size(),
               [&](std::size_t tile) { placed += pass_over(static_cast<std::uint32_t>(tile), groups, attempt); });
  return placed + static_cast<std::uint32_t>(state_->settle(large).size());
}

std::uint32_t BinnedRounds::run(std::uint32_t attempt) {
  const bool conflicts = state_->layer().pair_constraint.applies();
  std::uint32_t placed = conflicts ? 0 : place_independently(attempt);
  for (std::size_t first = 0, groups = conflicts ? open_.regroup() : 0; first < groups;) {
    std::size_t end = first + 1;
    while (end < groups && open_.before(end + 1) - open_.before(first) <= binned_.size()) ++end;
    placed += run_wave(std::exchange(first, end), end, attempt);
  }
  assert(placed <= open_count_);
  open_count_ -= placed;
  return placed;
}

void BinnedRounds::commit(std::span<const rules::DrawnCandidate> winners) {
  assert(winners.size() <= open_count_);
  state_->placed().add_all(winners);
  open_count_ -= static_cast<std::uint32_t>(winners.size());
}

}  // namespace strew::cpu
