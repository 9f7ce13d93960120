#include "kernels/cpu/common/live_cells.hpp"

#include <algorithm>

#include "kernels/backend/zone_squares.hpp"
#include "kernels/rules/pose.hpp"

namespace strew::cpu {
namespace {

/// A square of cell classes that is this many cells wide is too coarse to follow an outline.
constexpr std::int64_t kCoarseCells = 12;

Box cells_of(const rules::Slots& slots, const rules::CellBlock& block) {
  const rules::Position first{block.origin.x / slots.cell + block.first_column,
                              block.origin.y / slots.cell + block.first_row};
  return {first, first + rules::Position{block.columns - 1, block.rows - 1}};
}

}  // namespace

std::vector<std::uint8_t> cells_in_zone(const rules::Layer& layer, const Box& cells) {
  const rules::CellClassGrid& grid = layer.static_constraints.grid;
  const std::int64_t side = layer.slots.cell;
  rules::StaticConstraints static_constraints = layer.static_constraints;
  static_constraints.part = ticks_of(cells, side);
  if (grid.cell_classes.empty() || (std::int64_t{1} << grid.shift) < kCoarseCells * side ||
      !any_square(grid, static_constraints.part, [&](rules::Position at) {
        return rules::cell_class_at(grid, at).needs_test(rules::CellClass::kTestZone);
      })) {
    return {};
  }
  const rules::Position size = cells.high - cells.low + rules::Position{1, 1};
  std::vector<std::uint8_t> reached(static_cast<std::size_t>(size.x * size.y));
  for (const ZoneRun& run : zone_runs(static_constraints, side))
    std::fill_n(reached.begin() + (run.row - cells.low.y) * size.x + (run.first - cells.low.x),
                run.last - run.first + 1, 1);
  return reached;
}

LiveCells::LiveCells(const rules::Layer& layer, const rules::CellBlock& block)
    : layer_(&layer),
      block_(&block),
      radius_(largest_outer_radius(layer)),
      in_zone_(cells_in_zone(layer, cells_of(layer.slots, block))) {
  const rules::CellClassGrid& grid = layer.static_constraints.grid;
  const auto may_rule_out = [&](rules::Position at) {
    return rules::cell_class_at(grid, at).sure_reason() != rules::Reason::kNone;
  };
  all_live_ = grid.cell_classes.empty() ||
              (in_zone_.empty() && grid.levels == 1 &&
               !any_square(grid, ticks_of(cells_of(layer.slots, block), layer.slots.cell), may_rule_out));
}

bool LiveCells::is_live(std::uint32_t index) const {
  const rules::Slots& slots = layer_->slots;
  const std::uint32_t offset = index - block_->first_slot;
  const auto [column, row] = rules::cell_in(slots, *block_, offset >> slots.per_cell_shift);
  if (!in_zone_.empty() && in_zone_[(row - block_->first_row) * block_->columns + column - block_->first_column] == 0)
    return false;
  const rules::CellClassGrid& grid = layer_->static_constraints.grid;
  const rules::Position corner = block_->origin + rules::Position{column, row} * slots.cell;
  const std::uint32_t level = offset % (1U << slots.per_cell_shift);
  return any_square(grid, {corner, corner + rules::Position{slots.cell - 1, slots.cell - 1}}, [&](rules::Position at) {
    return rules::cell_class_for(grid, at, radius_).sure_reason() == rules::Reason::kNone &&
           (slots.is_ranked() || rules::floor_class_at(grid, at, grid.levels > 1 ? level : 0).presence !=
                                     rules::FloorClass::Presence::kAbsent);
  });
}

}  // namespace strew::cpu
