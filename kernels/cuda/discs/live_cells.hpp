// What the cell classes say of each whole cell of a `fill`. A cell that can take no object never draws, and a
// cell in which every draw passes the static constraints is never put to them.
#pragma once

#include "kernels/cuda/discs/cell_grid.hpp"

namespace strew::cuda {

/// Writes `grid.rows`.
void find_live_cells_async(const LayerHandles& handles, const CellGrid& grid);

}  // namespace strew::cuda
