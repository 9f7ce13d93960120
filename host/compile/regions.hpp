#pragma once

#include "host/compile/arena.hpp"
#include "host/model/geometry.hpp"
#include "kernels/geometry/region.hpp"

namespace strew::compile {

/// Gathers regions into one, each grown by its own pad.
class RegionBuilder {
 public:
  RegionBuilder& add(const model::Region& region, double pad = 0);
  RegionBuilder& add(const model::Capsule& capsule, double pad = 0);

  /// All that is added from here on is this owner's. Either all parts have one, or none.
  RegionBuilder& owned_by(const rules::Owner& owner);

  rules::Region build(Arena& arena) const;

  double slack() const { return slack_; }

  /// The pieces are in canonical order if one region was added.
  const std::vector<rules::Trapezoid>& pieces() const { return pieces_; }

 private:
  std::vector<rules::Stroke> strokes_;
  std::vector<rules::Trapezoid> pieces_;
  std::vector<rules::Owner> owners_;
  double slack_ = 0;
};

/// Holds all of the rectangle, rounding included.
rules::Box box_of(const model::Bounds& bounds);

rules::Box stroke_box(const rules::Stroke& stroke);

rules::Box piece_box(const rules::Trapezoid& piece);

/// A region's slack, with the rounding of the rules' doubles.
float compiled_slack(double slack);

/// Keeps each stroke's direction.
rules::Bvh<rules::Stroke> index_strokes(Arena& arena, const std::vector<rules::Stroke>& strokes);

inline rules::Vec<double> vec_of(model::Point point) { return {point.x, point.y}; }

/// `outline` holds the area's outline and nothing else, or nothing if that is to be packed.
rules::Zone compile_zone(Arena& arena, const model::Area& area, const RegionBuilder& outline);

}  // namespace strew::compile
