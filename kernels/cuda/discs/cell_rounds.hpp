// The disc fast path (`cuda_discs` in the manifest): Poisson-disk sampling by parallel dart throwing on a background
// grid, with one object to a cell at most.
//
// Invariant: a cell is too small for two objects, and no object reaches further than a cell and a half, so a candidate
// can conflict only with the 24 cells about its own. Conflicts are resolved in the reference loop's order, and close
// calls go to `rules::conflicts`.
//
// It exists for a `fill` on one level whose objects all keep about one distance, on any ground. The grid needs no
// sorting in the first round, and coverage masks reject nearly every later candidate on one bit. Only close calls and
// the candidates in doubtful cells are ever stood on their floors.
#pragma once

#include "kernels/cuda/common/fast_path.hpp"

namespace strew::cuda {

/// For a `fill` on one level of objects that all keep one distance, to within 5%. Null for any other layer.
std::unique_ptr<FastPath> make_cell_rounds(const LayerHandles& handles);

}  // namespace strew::cuda
