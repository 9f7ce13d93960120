// Merging takes time by the corner, and most corners of a circle are nowhere near a crossing.
#pragma once

#include <cstdint>
#include <functional>

#include "host/geometry.hpp"

namespace strew::scene {

/// Stands chords in for the arcs of circles that no other outline comes near. The sides that cross and each polygon's
/// bounds stay as they are, so a merge takes the same steps to the same crossings.
class Chords {
 public:
  /// `are_circles` is empty, or marks the polygons that are inscribed in circles.
  Chords(std::vector<model::Polygon> polygons, const std::vector<bool>& are_circles);

  const std::vector<model::Polygon>& shortened() const { return shortened_; }

  /// Puts the arcs back into the merged polygons. `round` is what merging did to each coordinate.
  void restore(std::vector<model::Polygon>& merged, const std::function<double(double)>& round) const;

 private:
  /// The corners of a circle from `first` to `last`, which may be its number of corners for corner 0.
  struct Arc {
    std::uint32_t circle = 0;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  std::vector<model::Polygon> shortened_;
  std::vector<model::Ring> circles_;  // By polygon. Empty for one that is not shortened.
  std::vector<Arc> arcs_;
};

}  // namespace strew::scene
