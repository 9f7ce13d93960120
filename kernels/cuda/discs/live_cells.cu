// The kernel that reads the cell classes under each cell of a `fill`.
#include "kernels/backend/zone_squares.hpp"
#include "kernels/cuda/discs/live_cells.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::cuda {
namespace {

using rules::CellClass;

/// The columns, or the rows, of the squares of cell classes that one column or row of cells meets.
struct SquareRun {
  std::int32_t first;
  std::int32_t last;
  bool leaves_grid;

  /// `from` is where the cells start, in ticks from the origin of the `count` squares.
  static __device__ SquareRun of(const rules::Layer& layer, std::int64_t from, std::int64_t count) {
    const std::int64_t first = from >> layer.static_constraints.grid.shift;
    const std::int64_t last = (from + layer.slots.cell - 1) >> layer.static_constraints.grid.shift;
    return {static_cast<std::int32_t>(rules::clamped<std::int64_t>(first, 0, count)),
            static_cast<std::int32_t>(rules::clamped<std::int64_t>(last, -1, count - 1)), first < 0 || last >= count};
  }
};

/// The least and the greatest `CellClass::bits` under a cell. A sure reason outweighs all tests, and 0 needs none.
struct ClassRange {
  std::uint32_t min;
  std::uint32_t max;
};

constexpr std::uint32_t kNoClass = ~0U;

__device__ ClassRange classes_in(const rules::CellClassGrid& grid, SquareRun columns, std::int32_t first_row,
                                 std::int32_t last_row) {
  ClassRange range{kNoClass, 0};
#pragma unroll 1
  for (std::int32_t row = first_row; row <= last_row; ++row) {
    const CellClass* squares = grid.cell_classes.data + std::size_t{grid.columns} * static_cast<std::uint32_t>(row);
#pragma unroll 1
    for (std::int32_t column = columns.first; column <= columns.last; ++column) {
      const std::uint32_t bits = squares[column].bits;
      range = {min(range.min, bits), max(range.max, bits)};
    }
  }
  return range;
}

/// Unless `classified`, every cell that has a slot is doubtful.
__global__ void __launch_bounds__(kItemThreads)
    find_live_cells(const __grid_constant__ CellGrid grid, bool classified) {
  const rules::Layer& layer = grid.layer;
  const rules::CellClassGrid& classes = layer.static_constraints.grid;
  const rules::CellBlock block = layer.slots.blocks[blockIdx.x / kTilesInBlock];
  // Each lane stands for a column of the tile, and also holds what all need to know of one row.
  const auto lane = static_cast<int>(threadIdx.x % kWarp);
  const Cell own = CellGrid::corner_in_block(blockIdx.x) + Cell{lane, lane};
  const rules::Position from = block.origin - classes.origin + rules::convert<std::int64_t>(own) * layer.slots.cell;
  const SquareRun columns = SquareRun::of(layer, from.x, classes.columns);
  const SquareRun rows = SquareRun::of(layer, from.y, classes.rows);
  const bool column_has_slots = static_cast<std::uint32_t>(own.x) - block.first_column < block.columns;
  const bool row_has_slots = static_cast<std::uint32_t>(own.y) - block.first_row < block.rows;

  constexpr std::uint32_t kRowsEach = kTileCells / (kItemThreads / kWarp);
  const bool owns_row = lane / kRowsEach == threadIdx.x / kWarp;
  CellRow found;
  for (std::uint32_t left = ballot(owns_row && row_has_slots); left != 0;) {
    const auto row = static_cast<int>(pop_bit(left));
    const std::int32_t first_row = __shfl_sync(kAllLanes, rows.first, row);
    const std::int32_t last_row = __shfl_sync(kAllLanes, rows.last, row);
    const ClassRange range =
        classified ? classes_in(classes, columns, first_row, last_row) : ClassRange{0, CellClass::kTestAll};
    const CellRow bits{ballot(column_has_slots && range.min <= CellClass::kTestAll),
                       ballot(range.max != 0 || columns.leaves_grid)};
    if (lane == row) found = {bits.live, rows.leaves_grid ? bits.live : bits.live & bits.doubtful};
  }
  if (owns_row) grid.rows_of(blockIdx.x)[lane] = found;
}

}  // namespace

void find_live_cells_async(const LayerHandles& handles, const CellGrid& grid) {
  const rules::CellClassGrid& classes = grid.layer.static_constraints.grid;
  const bool classified =
      !classes.cell_classes.empty() && largest_outer_radius(*handles.layer) <= classes.largest_radius;
  find_live_cells<<<grid.tiles(), kItemThreads, 0, handles.stream->get()>>>(grid, classified);
  check_launch();
}

}  // namespace strew::cuda
