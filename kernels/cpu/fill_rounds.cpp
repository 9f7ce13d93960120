#include "kernels/cpu/fill_rounds.hpp"

#include <atomic>
#include <numeric>

#include "kernels/zone_squares.hpp"

namespace strew::cpu {
namespace {

using rules::Candidate;

std::uint32_t column_of(std::uint32_t cell) { return cell % rules::kBlockCells; }
std::uint32_t row_of(std::uint32_t cell) { return cell / rules::kBlockCells; }
std::uint32_t mask_index(std::uint32_t cell) {
  return cell + row_of(cell) * (CoverMasks::kStride - rules::kBlockCells);
}

}  // namespace

struct FillRounds::Source {
  FillRounds* rounds;
  const rules::Layer* layer;
  Scratch* scratch;
  std::uint32_t block;
  std::uint32_t attempt;

  static std::uint32_t draw_of(const Spot& spot) { return spot.source & ~Spot::kUnscreened; }

  rules::Slot slot(std::uint32_t cell) const {
    return rules::cell_slot(layer->slots, layer->slots.blocks[block], column_of(cell), row_of(cell), 0);
  }

  Candidate candidate(const Spot& spot) const {
    const rules::Slot own = slot(scratch->cells[draw_of(spot)]);
    return rules::candidate_from(layer->slots, own, rules::traits_of(layer->slots, own), scratch->words[draw_of(spot)]);
  }

  std::uint64_t order_of(const Spot& spot) const { return rules::order_of(candidate(spot)); }

  bool passes_screen(const Spot& spot, const Candidate& drawn) const {
    if (rules::passes_screen(*layer, drawn, attempt)) return true;
    const std::uint32_t cell = scratch->cells[draw_of(spot)];
    const rules::Position origin = slot(cell).cell_origin;
    const std::int64_t last = layer->slots.cell - 1;
    if (!is_hopeful(layer->screen.grid, {origin, origin + rules::Position{last, last}},
                    rules::outer_radius(layer->footprints, drawn)))
      rounds->masks_.of_block(block)[mask_index(cell)] = CoverMasks::kCovered;
    return false;
  }

  void placed(const Candidate& drawn) const {
    scratch->newly_placed.push_back(rounds->masks_.locate(drawn.at - layer->slots.blocks[block].origin));
  }
};

FillRounds::FillRounds(LayerState& state)
    : state_(&state),
      strict_(state.placed().test_for(state.layer().crowding)),
      masks_(state.layer()),
      open_(state.layer().slots.blocks.size * kCellsPerBlock),
      open_counts_(state.layer().slots.blocks.size) {
  parallel_for(open_counts_.size(), [&](std::size_t block) { open_block(static_cast<std::uint32_t>(block)); });
}

void FillRounds::open_block(std::uint32_t block) {
  const rules::CellBlock& cells = state_->layer().slots.blocks[block];
  Cell* next = &open_[block * kCellsPerBlock];
  for (std::uint32_t row = cells.first_row; row < cells.first_row + cells.rows; ++row, next += cells.columns) {
    std::iota(next, next + cells.columns, static_cast<Cell>(row * rules::kBlockCells + cells.first_column));
  }
  open_counts_[block] = cells.rows * cells.columns;
}

std::uint32_t FillRounds::open_slots() const { return std::accumulate(open_counts_.begin(), open_counts_.end(), 0U); }

void FillRounds::retire_covered(std::uint32_t block) {
  const std::uint64_t* masks = masks_.of_block(block);
  Cell* open = &open_[block * kCellsPerBlock];
  std::uint32_t kept = 0;
  for (const Cell cell : std::span(open, open_counts_[block])) {
    open[kept] = cell;
    kept += masks[mask_index(cell)] == CoverMasks::kCovered ? 0U : 1U;
  }
  open_counts_[block] = kept;
}

std::size_t FillRounds::draw_uncovered(std::uint32_t block, std::uint32_t attempt, Scratch& scratch) {
  const rules::Slots& slots = state_->layer().slots;
  const std::uint64_t block_id = slots.blocks[block].id;
  const std::uint64_t* masks = masks_.of_block(block);
  RandomBatch& batch = scratch.batch;
  std::size_t kept = 0;
  for (std::size_t first = 0; first < open_counts_[block]; first += RandomBatch::kSize) {
    const Cell* cells = &open_[block * kCellsPerBlock + first];
    const std::size_t count = std::min(RandomBatch::kSize, open_counts_[block] - first);
    for (std::size_t i = 0; i < count; ++i) {
      batch.ask(i, block_id | (std::uint32_t{cells[i]} << rules::kCellIdShift), attempt);
    }
    batch.run(slots.key, rules::Stream::kPose, count);
    std::array<std::uint8_t, RandomBatch::kSize + 1> uncovered;
    std::size_t found = 0;
    for (std::size_t i = 0; i < count; ++i) {
      uncovered[found] = static_cast<std::uint8_t>(i);
      found += (~masks[mask_index(cells[i])] >> CoverMasks::part_of(batch.b[i], batch.c[i])) & 1U;
    }
    for (const std::uint8_t i : std::span(uncovered.data(), found)) {
      scratch.words[kept] = batch[i];
      scratch.cells[kept++] = cells[i];
    }
  }
  return kept;
}

std::uint32_t FillRounds::pass_over(std::uint32_t block, std::uint32_t attempt) {
  const PlacedSet& placed = state_->placed();
  const rules::Layer& layer = state_->layer();
  Scratch& scratch = scratch_.local();
  if (attempt > 0) retire_covered(block);
  const std::size_t count = draw_uncovered(block, attempt, scratch);
  const Source source{this, &layer, &scratch, block, attempt};

  const GridShape& shape = placed.tiling().shape();
  const auto steps = [&](std::uint32_t cell, std::uint32_t word) {
    constexpr int kFraction = 31 - rules::kCellCoordinateBits;
    const auto fixed = static_cast<std::int32_t>((cell << kFraction) | (word >> (32 - kFraction)));
    return shape.rim + static_cast<float>(fixed) * (shape.side / static_cast<float>(1U << 31));
  };
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t cell = scratch.cells[i];
    scratch.spots[i] = {steps(column_of(cell), scratch.words[i].b), steps(row_of(cell), scratch.words[i].c), 0,
                        i | Spot::kUnscreened};
  }
  const std::span<Spot> spots(scratch.spots.data(), count);
  if (placed.probe().kind() != ProbeKind::kAlike) {
    for (Spot& spot : spots) spot.shape = placed.probe().pack(source.candidate(spot));
  }
  TilePass& pass = state_->pass();
  const auto priority_of = [&](std::size_t i) { return rules::priority_from(layer.slots, scratch.words[i]); };
  scratch.newly_placed.clear();
  pass.run(block, pass.by_priority(spots, priority_of), {}, strict_, source);
  masks_.cover(block, scratch.newly_placed);
  return static_cast<std::uint32_t>(scratch.newly_placed.size());
}

std::uint32_t FillRounds::run(std::uint32_t attempt) {
  std::atomic<std::uint32_t> placed = 0;
  parallel_for(open_counts_.size(),
               [&](std::size_t block) { placed += pass_over(static_cast<std::uint32_t>(block), attempt); });
  const rules::Slots& slots = state_->layer().slots;
  const std::vector<Candidate> winners = state_->settle({}, attempt);
  for (const Candidate& winner : winners) {
    const std::uint32_t block = rules::block_of(slots, winner.slot);
    masks_.cover(block, std::array{masks_.locate(winner.at - slots.blocks[block].origin)});
  }
  return placed + static_cast<std::uint32_t>(winners.size());
}

}  // namespace strew::cpu
