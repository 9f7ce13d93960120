// Plots: the parts of a zone under `rotation: longest_edge`, each with the lattice that is turned to it.
#pragma once

#include "host/model/request.hpp"

namespace strew::model {

struct Plot {
  Polygon polygon;  // Inscribed, for a circle or a wide line.
  Point origin;     // A point of its lattice.
  Point way;        // The unit vector along its rows.
};

/// The polygons and then the round parts, in their order. Where plots overlap, the ground is the last one's.
std::vector<Plot> plots_of(const LatticeRequest& lattice, double metres_per_unit);

}  // namespace strew::model
