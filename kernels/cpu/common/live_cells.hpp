// Which cells can take no object at all. A `fill` would draw in those for all its attempts.
#pragma once

#include <vector>

#include "kernels/geometry/boxes.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::cpu {

/// Where the hints are too coarse to follow a zone's outline, as for a long thin one that runs diagonally: which of
/// these cells of the world the zone reaches, row by row. Empty where the hints will do.
std::vector<std::uint8_t> cells_in_zone(const rules::Layer& layer, const Box& cells);

/// Tests the slots of one block.
class LiveCells {
 public:
  LiveCells(const rules::Layer& layer, const rules::CellBlock& block);

  /// False only if no draw of the slot can pass the screen.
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
