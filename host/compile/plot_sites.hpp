// The sites of a lattice that is turned to each plot of its zone.
#pragma once

#include "host/model/bounds_index.hpp"
#include "host/model/scene.hpp"
#include "kernels/rules/lattice.hpp"

namespace strew::compile {

class PlotSites {
 public:
  /// `layer` has a lattice with plots, and stands on so many levels.
  PlotSites(const model::Scene& scene, const model::Layer& layer, std::uint32_t levels);

  /// The sites in the box, on each level, in order of id. An id follows from the site's place in the world, so that an
  /// edit to one plot changes no other's.
  std::vector<rules::Site> in(const rules::Box& box) const;

 private:
  std::vector<std::vector<rules::Site>> sites_;  // By plot.
  model::BoundsIndex index_;
};

}  // namespace strew::compile
