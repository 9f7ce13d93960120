// Culling of the cells that can take no object at all, in which a `fill` would otherwise draw for all its attempts.
#pragma once

#include <vector>

#include "kernels/geometry/boxes.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::cpu {

/// Which of a box of the world's cells the zone reaches, row by row. Empty unless the cell classes are too coarse to
/// follow the zone's outline, as for a long thin zone that runs diagonally.
std::vector<std::uint8_t> cells_in_zone(const rules::Layer& layer, const Box& cells);

/// Tests the slots of one block.
class LiveCells {
 public:
  LiveCells(const rules::Layer& layer, const rules::CellBlock& block);

  /// False only if no draw of the slot can pass the static constraints. A ranked cell's slots all get one answer.
  bool may_place(std::uint32_t slot) const { return all_live_ || is_live(slot); }

 private:
  bool is_live(std::uint32_t index) const;

  const rules::Layer* layer_;
  const rules::CellBlock* block_;
  float radius_;
  std::vector<std::uint8_t> in_zone_;
  bool all_live_ = false;
};

}  // namespace strew::cpu
