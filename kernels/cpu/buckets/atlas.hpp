// The atlas, which packs sparse families of children close together for the broad phase.
#pragma once

#include <span>
#include <vector>

#include "kernels/geometry/boxes.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::cpu {

/// Where the slots that do not draw from a zone lie in the tiles. Families stand in clumps with empty ground between
/// them, which suits no grid. So families that cannot meet are moved close together, as in a texture atlas. Only the
/// broad phase sees the moved positions.
class Atlas {
 public:
  explicit Atlas(const rules::Layer& layer);

  /// Boxes that hold every legal pivot, as moved. None for a layer that draws from its zones.
  std::span<const Box> boxes() const { return boxes_; }

  bool moves() const { return !shifts_.empty(); }
  rules::Position shift_of(std::uint32_t anchor) const { return moves() ? shifts_[anchor] : rules::Position(); }

  /// The area of all the moved boxes, in square units.
  double area() const { return area_; }

 private:
  void pack(std::int64_t pad);

  std::vector<Box> boxes_;
  std::vector<rules::Position> shifts_;  // By anchor.
  double area_ = 0;
};

}  // namespace strew::cpu
