// Which parts of a cell class's square are clear of the zone's edge, and of all that a layer has to keep away from.
#pragma once

#include "host/compile/static_classes.hpp"

namespace strew::compile {

/// The `CellClass` bits of the rules that a draw keeps by having nothing near it. With `own_zones`, a pivot that is in
/// any of the layer's zones is in its own.
std::uint16_t tests_for_parts(const rules::Layer& layer, bool own_zones);

/// A square is cut into 8 x 8 parts, and a mask has a bit for each, as `rules::part_of_square` numbers them. Marking
/// the parts that each nearby item reaches costs little more than one search, and spares most draws a search of their
/// own.
class FineClassifier {
 public:
  /// `side` is the width of a square, in units.
  FineClassifier(const rules::Layer& layer, float side) : layer_(&layer), side_(side) {}

  /// The parts where a pivot may be near a landmark that the layer's context rule has to avoid.
  std::uint64_t near_landmark(const Square& square) const;

  /// The parts where a footprint may leave the zones.
  std::uint64_t near_zone_edge(const rules::Region& outlines, const Square& square) const;

 private:
  const rules::Layer* layer_;
  float side_;
};

}  // namespace strew::compile
