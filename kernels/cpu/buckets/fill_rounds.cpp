#include "kernels/cpu/buckets/fill_rounds.hpp"

#include <atomic>
#include <numeric>

#include "kernels/backend/zone_squares.hpp"
#include "kernels/cpu/common/live_cells.hpp"

namespace strew::cpu {
namespace {

std::uint32_t column_of(std::uint32_t cell) { return cell % rules::kBlockCells; }
std::uint32_t row_of(std::uint32_t cell) { return cell / rules::kBlockCells; }
std::uint32_t mask_index(std::uint32_t cell) {
  return cell + row_of(cell) * (CoverMasks::kStride - rules::kBlockCells);
}

}  // namespace

FillRounds::FillRounds(LayerState& state)
    : state_(&state),
      strict_(state.placed().test_for(state.layer().pair_constraint)),
      levels_(1U << state.layer().slots.per_cell_shift),
      open_counts_(std::size_t{state.layer().slots.blocks.size} * levels_),
      masks_(state.layer(), open_counts_.size()),
      open_(open_counts_.size() * kCellsPerBlock) {
  parallel_for(state.layer().slots.blocks.size,
               [&](std::size_t block) { open_block(static_cast<std::uint32_t>(block)); });
}

void FillRounds::open_block(std::uint32_t block) {
  const rules::Layer& layer = state_->layer();
  const rules::CellBlock& cells = layer.slots.blocks[block];
  const LiveCells live(layer, cells);
  std::uint32_t slot = cells.first_slot;
  for (std::uint32_t row = cells.first_row; row < cells.first_row + cells.rows; ++row) {
    for (std::uint32_t column = cells.first_column; column < cells.first_column + cells.columns; ++column) {
      for (std::size_t plane = std::size_t{block} * levels_; plane < std::size_t{block + 1} * levels_; ++plane) {
        if (live.may_place(slot++))
          cells_of(plane)[open_counts_[plane]++] = static_cast<Cell>(row * rules::kBlockCells + column);
      }
    }
  }
}

std::uint32_t FillRounds::open_slots() const { return std::reduce(open_counts_.begin(), open_counts_.end()); }

void FillRounds::retire_covered(std::size_t plane) {
  const std::uint64_t* masks = masks_.of_plane(plane);
  Cell* open = cells_of(plane);
  std::uint32_t kept = 0;
  for (const Cell cell : std::span(open, open_counts_[plane])) {
    open[kept] = cell;
    kept += masks[mask_index(cell)] == CoverMasks::kCovered ? 0U : 1U;
  }
  open_counts_[plane] = kept;
}

/// Adds to `scratch.slots`, which stay in order, the slots whose draws fall on uncovered ground.
void FillRounds::list_uncovered(std::uint32_t block, std::uint32_t level, std::uint32_t attempt, Scratch& scratch) {
  const rules::Slots& slots = state_->layer().slots;
  const rules::CellBlock own = slots.blocks[block];
  const std::size_t plane = std::size_t{block} * levels_ + level;
  const std::uint64_t* masks = masks_.of_plane(plane);
  const std::uint64_t first_id = own.id | (level << rules::kLevelIdShift);
  const std::size_t before = scratch.slots.size();
  RandomBatch& words = scratch.words;
  for (std::size_t first = 0; first < open_counts_[plane]; first += RandomBatch::kSize) {
    const Cell* cells = cells_of(plane) + first;
    const std::size_t count = std::min(RandomBatch::kSize, open_counts_[plane] - first);
    for (std::size_t i = 0; i < count; ++i)
      words.ask(i, first_id | (std::uint32_t{cells[i]} << rules::kCellIdShift), attempt);
    words.run(slots.key, rules::Stream::kPose, count);
    std::array<Cell, RandomBatch::kSize + 1> uncovered;
    std::size_t found = 0;
    for (std::size_t i = 0; i < count; ++i) {
      uncovered[found] = cells[i];
      found += (~masks[mask_index(cells[i])] >> CoverMasks::part_of(words.b[i], words.c[i])) & 1U;
    }
    for (const Cell cell : std::span(uncovered.data(), found))
      scratch.slots.push_back(rules::cell_slot(slots, own, column_of(cell), row_of(cell), level).index);
  }
  std::ranges::inplace_merge(scratch.slots, scratch.slots.begin() + static_cast<std::ptrdiff_t>(before));
}

void FillRounds::locate(std::uint32_t block, std::uint32_t attempt, Scratch& scratch) {
  PlacedSet& placed = state_->placed();
  const rules::Layer& layer = state_->layer();
  QuantizedBatch& located = scratch.located;
  scratch.candidates.resize(scratch.slots.size());
  scratch.priorities.resize(scratch.slots.size());
  std::size_t count = 0;
  for_each_batch(layer, scratch.slots, [&](SlotBatch& batch) {
    batch.draw(attempt);
    located.locate(placed, batch);
    located.announce(placed, batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (located.cell_classes[i].sure_reason() != rules::Reason::kNone) continue;
      QuantizedCandidate& quantized = scratch.candidates[count] = located.quantized(i, batch.index(i), false);
      if (located.tiles[i] != block) {  // The draw is within a rounding of the block's edge.
        const QuantizedCandidate own = placed.quantize_in(block, placed.exact_of(batch.drawn(i)));
        quantized = {own.x, own.y, own.shape, quantized.source};
      }
      scratch.priorities[count++] = static_cast<std::uint8_t>(rules::priority_from(layer.slots, batch.words()[i]));
    }
  });
  scratch.candidates.resize(count);
}

/// Updates the masks for a placed object. The masks of a level number hold only where everything in reach with that
/// number is on one level.
void FillRounds::cover(std::uint32_t block, std::uint32_t slot, rules::Position at) {
  const rules::Layer& layer = state_->layer();
  const rules::CellBlock& own = layer.slots.blocks[block];
  const std::uint32_t level = (slot - own.first_slot) % levels_;
  const std::size_t plane = std::size_t{block} * levels_ + level;
  const rules::CellClassGrid& grid = layer.static_constraints.grid;
  if (!layer.pair_constraint.stacked || rules::floor_class_at(grid, at, grid.levels > 1 ? level : 0).even) {
    float lean = grid.leans.empty() ? 1 : 0;
    const auto leans_more = [&](rules::Position corner) {
      lean = std::max(lean, rules::lean_class_at(grid, corner));
      return false;
    };
    if (!grid.leans.empty()) any_square(grid, rules::box_about(at, layer.slots.cell * 3 / 2), leans_more);
    masks_.cover(plane, at - own.origin, lean);
  } else {
    masks_.cover_own_cell(plane, at - own.origin);
  }
}

std::uint32_t FillRounds::pass_over(std::uint32_t block, std::uint32_t attempt) {
  Scratch& scratch = scratch_.local();
  scratch.slots.clear();
  for (std::uint32_t level = 0; level < levels_; ++level) {
    if (attempt > 0) retire_covered(std::size_t{block} * levels_ + level);
    list_uncovered(block, level, attempt, scratch);
  }
  locate(block, attempt, scratch);
  TilePass& pass = state_->pass();
  const std::uint32_t placed =
      pass.run(block, pass.by_priority(scratch.candidates, scratch.priorities.data()), {}, strict_, attempt);
  const rules::Layer& layer = state_->layer();
  state_->placed().marks().with_array(
      [&](const auto* marks) { std::erase_if(scratch.slots, [&](std::uint32_t slot) { return marks[slot] == 0; }); });
  SlotBatch batch(layer);
  for (std::size_t first = 0; first < scratch.slots.size(); first += SlotBatch::kSize) {
    batch.select(std::span(scratch.slots).subspan(first, std::min(SlotBatch::kSize, scratch.slots.size() - first)));
    batch.draw(attempt);
    for (std::size_t i = 0; i < batch.size(); ++i) cover(block, batch.index(i), batch.aim(i).at);
  }
  return placed;
}

std::uint32_t FillRounds::run(std::uint32_t attempt) {
  const rules::Slots& slots = state_->layer().slots;
  std::atomic<std::uint32_t> placed = 0;
  parallel_for(slots.blocks.size,
               [&](std::size_t block) { placed += pass_over(static_cast<std::uint32_t>(block), attempt); });
  const std::vector<rules::DrawnCandidate> winners = state_->settle({});
  for (const rules::DrawnCandidate& winner : winners)
    cover(rules::block_of(slots, winner.candidate.slot), winner.candidate.slot, winner.candidate.at);
  return placed + static_cast<std::uint32_t>(winners.size());
}

}  // namespace strew::cpu
