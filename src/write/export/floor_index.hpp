#pragma once

#include <optional>

#include "host/model/bounds_index.hpp"
#include "host/model/ground.hpp"

namespace strew::exports {

/// Finds the floors of one surface over a point. Any number of threads may ask at once.
class FloorIndex {
 public:
  /// Faces within `skin` of each other make one floor.
  FloorIndex(const model::Surface& surface, double skin);

  /// In no order. `is_on_it` says that a plane is known to be there, so that its outline's rounding does not matter.
  void add_heights(model::Point point, bool is_on_it, std::vector<double>& heights) const;

 private:
  bool plane_holds(model::Point point) const;
  const model::Face& face(std::size_t index) const;

  const model::Surface* surface_;
  double skin_;
  std::vector<model::Capsule> sides_;  // Of a plane's outline, and then its round parts, which have a radius.
  model::BoundsIndex index_;           // Of those, or of a mesh's faces and then its caps.
};

/// Nothing where the heightmap has no data.
std::optional<double> terrain_height(const model::Surface& heightmap, model::Point point);

}  // namespace strew::exports
