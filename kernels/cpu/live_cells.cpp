#include "kernels/cpu/live_cells.hpp"

#include <algorithm>

#include "kernels/raster_bounds.hpp"
#include "kernels/rules/pose.hpp"
#include "kernels/zone_squares.hpp"

namespace strew::cpu {
namespace {

/// A square of hints that is this many cells wide is too coarse.
constexpr std::int64_t kCoarseCells = 12;

/// The zone is cut into squares of this many cells, and each gives the rectangle of those that it reaches.
constexpr std::int64_t kCellsPerCut = 4;

constexpr double kMostMaskPixels = 64;

/// True if `test(corner)` holds for one of the squares of hints that the box meets.
template <typename Test>
bool any_square(const rules::HintGrid& grid, const Box& box, Test test) {
  for (std::int64_t row = (box.low.y - grid.origin.y) >> grid.shift; row <= (box.high.y - grid.origin.y) >> grid.shift;
       ++row) {
    for (std::int64_t column = (box.low.x - grid.origin.x) >> grid.shift;
         column <= (box.high.x - grid.origin.x) >> grid.shift; ++column) {
      if (test(grid.origin + rules::Position{column, row} * (std::int64_t{1} << grid.shift))) return true;
    }
  }
  return false;
}

Box cell_of(const rules::Slots& slots, const rules::Slot& slot) {
  return {slot.cell_origin, slot.cell_origin + rules::Position{slots.cell - 1, slots.cell - 1}};
}

Box cells_of(const rules::Slots& slots, const rules::CellBlock& block) {
  const rules::Position first{block.origin.x / slots.cell + block.first_column,
                              block.origin.y / slots.cell + block.first_row};
  return {first, first + rules::Position{block.columns - 1, block.rows - 1}};
}

}  // namespace

std::vector<std::uint8_t> cells_in_zone(const rules::Layer& layer, const Box& cells) {
  const rules::HintGrid& grid = layer.screen.grid;
  const std::int64_t side = layer.slots.cell;
  rules::Screen screen = layer.screen;
  screen.part = ticks_of(cells, side);
  if (grid.hints.empty() || (std::int64_t{1} << grid.shift) < kCoarseCells * side ||
      !any_square(grid, screen.part,
                  [&](rules::Position at) { return rules::hint_at(grid, at).looks_at(rules::Hint::kLookAtZone); })) {
    return {};
  }
  const rules::Position size = cells.high - cells.low + rules::Position{1, 1};
  std::vector<std::uint8_t> reached(static_cast<std::size_t>(size.x * size.y));
  const auto squares = zone_squares(screen, {}, kCellsPerCut * side, reached.size() + 4);
  if (!squares) return {};
  for (const ZoneSquare& square : *squares) {
    const Box own = squares_of(square.reached, side);
    for (std::int64_t row = own.low.y; row <= own.high.y; ++row)
      std::fill_n(reached.begin() + (row - cells.low.y) * size.x + (own.low.x - cells.low.x),
                  own.high.x - own.low.x + 1, 1);
  }
  return reached;
}

bool is_masked_out(const rules::Layer& layer, const rules::Slot& slot) {
  if (layer.footing.mask.values.empty()) return false;
  const std::optional<ValueRange> values =
      mask_values_in(layer.footing.mask, cell_of(layer.slots, slot), kMostMaskPixels);
  const std::uint64_t counter = rules::mask_counter(layer.slots, slot.id, {});
  return values &&
         !rules::mask_admits(values->most, rules::random_words(layer.slots.key, rules::Stream::kMask, counter, 0).a);
}

LiveCells::LiveCells(const rules::Layer& layer, const rules::CellBlock& block)
    : layer_(&layer),
      block_(&block),
      radius_(largest_outer_radius(layer)),
      in_zone_(cells_in_zone(layer, cells_of(layer.slots, block))) {
  const rules::HintGrid& grid = layer.screen.grid;
  const auto may_rule_out = [&](rules::Position at) {
    const rules::Hint hint = rules::hint_at(grid, at);
    return hint.sure_reason() != rules::Reason::kNone || hint.looks_at(rules::Hint::kLookAtMask);
  };
  all_live_ =
      grid.hints.empty() || (in_zone_.empty() && grid.levels == 1 &&
                             !any_square(grid, ticks_of(cells_of(layer.slots, block), layer.slots.cell), may_rule_out));
}

bool LiveCells::look_at(std::uint32_t index) const {
  const rules::Slots& slots = layer_->slots;
  if (!in_zone_.empty() && in_zone_[(index - block_->first_slot) >> slots.per_cell_shift] == 0) return false;
  const rules::HintGrid& grid = layer_->screen.grid;
  const rules::Slot slot = rules::slot_in(slots, *block_, index);
  const std::uint32_t level = grid.levels > 1 ? rules::level_of_cell_slot(slot.id) : 0;
  return any_square(grid, cell_of(slots, slot),
                    [&](rules::Position at) {
                      return rules::hint_for(grid, at, radius_).sure_reason() == rules::Reason::kNone &&
                             rules::floor_hint_at(grid, at, level).presence != rules::FloorHint::Presence::kAbsent;
                    }) &&
         !is_masked_out(*layer_, slot);
}

}  // namespace strew::cpu
