// Merging takes time by the corner, and most corners of a circle are nowhere near a crossing.
#pragma once

#include <cstdint>

#include "host/model/geometry.hpp"

namespace strew::scene {

/// Stands chords in for the arcs of circles that no other outline comes near. The sides that cross and each polygon's
/// bounds stay as they are, so a merge takes the same steps to the same crossings.
class Chords {
 public:
  /// `circles` is empty, or gives the circle that each polygon is inscribed in, with no radius if there is none.
  Chords(std::vector<model::Polygon> polygons, std::vector<model::Capsule> circles);

  const std::vector<model::Polygon>& shortened() const { return shortened_; }

  /// Puts the arcs back into the merged polygons, rounded to ticks as those are.
  void restore(std::vector<model::Polygon>& merged) const;

 private:
  /// The corners of a circle from `first` to `last`, which may be its number of corners for corner 0.
  struct Arc {
    std::uint32_t circle = 0;
    std::uint32_t corners = 0;  // The corners of the whole circle.
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  std::vector<model::Polygon> shortened_;
  std::vector<model::Capsule> circles_;
  std::vector<Arc> arcs_;
};

}  // namespace strew::scene
