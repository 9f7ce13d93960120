#pragma once

#include "host/compile/arena.hpp"
#include "host/geometry.hpp"
#include "kernels/rules/region.hpp"

namespace strew::compile {

/// Gathers regions into one, each grown by its own pad.
class RegionBuilder {
 public:
  RegionBuilder& add(const model::Region& region, double pad = 0);
  rules::Region build(Arena& arena) const;

  /// In a canonical order if one region was added.
  const std::vector<rules::Trapezoid>& pieces() const { return pieces_; }

 private:
  std::vector<rules::Stroke> strokes_;
  std::vector<rules::Trapezoid> pieces_;
  double slack_ = 0;
};

/// `outline` holds the area's outline and nothing else.
rules::Zone compile_zone(Arena& arena, const model::Area& area, const RegionBuilder& outline);

}  // namespace strew::compile
