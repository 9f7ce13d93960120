// What the rules that go by distances in plan make of a whole square: zones, proximities and context.
#pragma once

#include "kernels/rules/square_bounds.hpp"

namespace strew::compile {

using rules::Known;
using rules::Square;

class StaticClassifier {
 public:
  /// `outlines` holds the outlines of all the layer's zones.
  StaticClassifier(const rules::Layer& layer, const rules::Region& outlines);

  const rules::Region& outlines() const { return *outlines_; }

  /// Unlike the other judgements, `is_outside_zones` does not read the square's `radius`.
  bool is_outside_zones(const Square& square) const;

  bool is_deep_in_zone(const Square& square) const;
  Known judge(const rules::Proximity& rule, const Square& square) const {
    return rules::judge_proximity(*layer_, rule, square, on_every_level_);
  }
  Known judge_context(const Square& square) const;

 private:
  bool strokes_near(const rules::Region& region, const Square& square, float distance, rules::InDoubt doubt) const;

  const rules::Layer* layer_;
  const rules::Region* outlines_;
  float bulge_ = 0;
  bool on_every_level_;  // Whatever is near one of the layer's objects in plan is on its level.
  rules::Ground levelless_;
};

}  // namespace strew::compile
