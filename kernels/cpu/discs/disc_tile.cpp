#include "kernels/cpu/discs/disc_tile.hpp"

#include <algorithm>
#include <numbers>

#include "kernels/backend/size_classes.hpp"
#include "kernels/backend/zone_squares.hpp"
#include "kernels/cpu/common/live_cells.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::cpu {
namespace {

/// A vector or a stamp may run over the end of the last row by fewer cells than this.
constexpr std::size_t kOverrun = 8;

constexpr float kFar = -1e5F;

/// A 16-bit mark holds so many attempts, and a tile's rounds then still take too little time to be worth interrupting.
constexpr std::uint32_t kMaxAttempts = 0xFFFF;

/// The narrowest cell, in ticks. Stamps allow for positions that are rounded by up to one part in so many of a cell.
constexpr std::int64_t kSmallestCell = 2048;

float reach_of(const rules::Layer& layer) { return 2 * largest_personal_radius(layer, layer.extremes.max_lean); }
float core_of(const rules::Layer& layer) { return sure_conflict_distance(layer, layer.extremes.max_lean); }

double in_cells(const rules::Layer& layer, float distance) {
  return static_cast<double>(distance) * rules::kTicksPerUnit / static_cast<double>(layer.slots.cell);
}

}  // namespace

bool fills_with_discs(const rules::Layer& layer) {
  const rules::Slots& slots = layer.slots;
  return slots.request == rules::Request::kFill && slots.per_cell_shift == 0 && !slots.in_runs &&
         !layer.pair_constraint.stacked && slots.cell >= kSmallestCell && layer.strict_attempts <= kMaxAttempts &&
         in_cells(layer, core_of(layer)) > 0.9999 * std::numbers::sqrt2 && in_cells(layer, reach_of(layer)) < 1.49;
}

void DiscTile::reset(const rules::Layer& own_layer, const Box& cells, std::span<const std::uint32_t> blocks) {
  assert(std::ranges::is_sorted(blocks));
  layer = &own_layer;
  const rules::Slots& slots = layer->slots;
  constexpr double kSteps = 1 << kStepBits;
  // Each coordinate is cut down to a step here, and to a tick by the rule.
  const double error = 1.5 * (1 + kSteps / static_cast<double>(slots.cell));
  const double in_conflict = in_cells(*layer, core_of(*layer)) * kSteps - error;
  const double clear = in_cells(*layer, reach_of(*layer)) * kSteps + error;
  conflict_squared = static_cast<float>(in_conflict * in_conflict);
  clear_squared = static_cast<float>(clear * clear);

  shares.clear();
  Box held = kNoBox;
  const auto first_cell = [&](const rules::CellBlock& block) {
    return rules::Position{block.origin.x / slots.cell, block.origin.y / slots.cell};
  };
  for (const std::uint32_t index : blocks) {
    const rules::CellBlock& block = slots.blocks[index];
    const rules::Position first = first_cell(block);
    const rules::Position low = first + rules::Position{block.first_column, block.first_row};
    const Box own = overlap(cells, {low, low + rules::Position{block.columns - 1, block.rows - 1}});
    if (is_empty(own)) continue;
    shares.push_back({&block, {own.low - first, own.high - first}, {}});
    held = rules::merged(held, own);
  }
  held = grown(held, kReach);
  for (Share& share : shares) share.corner = rules::convert<std::int32_t>(first_cell(*share.block) - held.low);
  stride = static_cast<std::uint32_t>(held.high.x - held.low.x + 1);
  assert(std::max(held.high.x - held.low.x, held.high.y - held.low.y) < 1 << (24 - kStepBits));
  const std::size_t size = stride * static_cast<std::size_t>(held.high.y - held.low.y + 1) + kOverrun;
  xs.assign(size, kFar);
  ys.resize(size);
  marks.assign(size, 0);
  covers.assign(size, 0);
  cell_classes.resize(size);
  candidates.resize(size);
  sorted.resize(size);
  open_.resize(size);
  read_cell_classes(held);
  const std::vector<std::uint8_t> in_zone = cells_in_zone(*layer, held);
  for (std::size_t i = 0; i < in_zone.size(); ++i) cell_classes[i] = in_zone[i] != 0 ? cell_classes[i] : 0;
  open_cells();
}

void DiscTile::read_cell_classes(const Box& cells) {
  const rules::CellClassGrid& grid = layer->static_constraints.grid;
  const std::int64_t side = layer->slots.cell;
  const float radius = largest_outer_radius(*layer);
  // The first and last squares of cell classes that a column or row of cells meets.
  const auto squares = [&](std::int64_t cell, std::int64_t origin) {
    if (grid.cell_classes.empty()) return std::pair<std::int64_t, std::int64_t>();
    return std::pair((cell * side - origin) >> grid.shift, ((cell + 1) * side - 1 - origin) >> grid.shift);
  };
  const std::int64_t left = squares(cells.low.x, grid.origin.x).first;
  std::vector<std::uint8_t> line(static_cast<std::size_t>(squares(cells.high.x, grid.origin.x).second - left + 1));
  std::uint8_t* next = cell_classes.data();
  for (std::int64_t row = cells.low.y; row <= cells.high.y; ++row, next += stride) {
    const auto [bottom, top] = squares(row, grid.origin.y);
    if (row > cells.low.y && squares(row - 1, grid.origin.y) == std::pair(bottom, top)) {
      std::copy_n(next - stride, stride, next);
      continue;
    }
    std::ranges::fill(line, 0);
    for (std::int64_t y = bottom; y <= top; ++y) {
      for (std::size_t i = 0; i < line.size(); ++i) {
        const rules::Position square{left + static_cast<std::int64_t>(i), y};
        const rules::CellClass cell_class =
            rules::cell_class_for(grid, grid.origin + square * (std::int64_t{1} << grid.shift), radius);
        if (cell_class.sure_reason() == rules::Reason::kNone) line[i] |= kViable;
        if (cell_class.bits != 0) line[i] |= kDoubtful;
      }
    }
    const bool alike = std::ranges::count(line, line[0]) == std::ssize(line);
    std::fill_n(next, stride, alike ? line[0] : 0);
    for (std::uint32_t column = 0; column < stride && !alike; ++column) {
      const auto [first, last] = squares(cells.low.x + column, grid.origin.x);
      for (std::int64_t x = first; x <= last; ++x) next[column] |= line[static_cast<std::size_t>(x - left)];
    }
  }
}

void DiscTile::open_cells() {
  std::uint16_t* next = open_.data();
  for (Share& share : shares) {
    std::uint16_t* first = next;
    const auto columns = static_cast<std::uint32_t>(share.cells.high.x - share.cells.low.x + 1);
    for (std::int64_t row = share.cells.low.y; row <= share.cells.high.y; ++row) {
      const std::span<const std::uint8_t> own(&cell_classes[index_of(share, share.cells.low.x, row)], columns);
      auto cell = static_cast<std::uint16_t>(row * rules::kBlockCells + share.cells.low.x);
      for (const std::uint8_t cell_class : own) {
        *next = cell++;
        next += cell_class & kViable;
      }
    }
    share.open = {first, next};
  }
}

rules::Slot DiscTile::slot_in(std::uint32_t cell) const {
  const auto within = [&](const Share& share) {
    return rules::Position{cell % stride, cell / stride} - rules::convert<std::int64_t>(share.corner);
  };
  const auto found = std::ranges::find_if(shares, [&](const Share& one) { return holds(one.cells, within(one)); });
  assert(found != shares.end());
  const Share& share = *found;
  const auto [column, row] = rules::convert<std::uint32_t>(within(share));
  return rules::cell_slot(layer->slots, *share.block, column, row, 0);
}

bool DiscTile::is_legal(QuantizedCandidate at, std::uint32_t attempt, bool close_call) const {
  const std::uint32_t cell = (at.y >> kStepBits) * stride + (at.x() >> kStepBits);
  const auto candidate_of = [&](const rules::Slot& slot, std::uint32_t number) {
    return rules::draw_candidate(*layer, slot, rules::traits_of(layer->slots, slot), number);
  };
  const rules::Slot slot = slot_in(cell);
  const rules::DrawnCandidate drawn = candidate_of(slot, attempt);
  const rules::Body body = close_call ? rules::body_of(*layer, drawn) : rules::Body();
  constexpr std::uint32_t kWidth = 2 * kReach + 1;
  for (std::uint32_t i = 0; close_call && i < kWidth * kWidth; ++i) {
    const std::uint32_t other = cell - kReach * (stride + 1) + i / kWidth * stride + i % kWidth;
    const rules::Vec<float> offset{xs[other] - static_cast<float>(at.x()), ys[other] - static_cast<float>(at.y)};
    if (marks[other] != 0 && dot(offset, offset) < 1.001F * clear_squared &&
        rules::conflicts(layer->footprints, layer->pair_constraint, body,
                         rules::body_of(*layer, candidate_of(slot_in(other), marks[other] - 1U)))) {
      return false;
    }
  }
  return rules::passes_static(*layer, drawn);
}

}  // namespace strew::cpu
