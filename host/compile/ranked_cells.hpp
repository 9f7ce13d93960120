// The grid and the blocks of ranked cells: see `kernels/rules/ranked_cells.hpp`.
#pragma once

#include "host/compile/earlier_layers.hpp"

namespace strew::compile {

/// Lays out ranked cells for so many slots to a square unit. The zones, levels and shares must be compiled.
void set_ranked_cells(const model::Scene& scene, const model::Layer& layer, double density, rules::Layer& compiled);

/// How many slots are asked for on a square unit of each level, before any mask.
double ranked_density(const rules::Slots& slots);

IdLayout ranked_ids(const rules::Layer& compiled);

/// Appends square blocks that cover a rectangle of cells. With `spare`, they may take in a few more of the cells in it,
/// and are fewer.
void add_ranked_blocks(const rules::Slots& slots, const Box& cells, const Box& spare,
                       std::vector<rules::CellBlock>& blocks);

}  // namespace strew::compile
