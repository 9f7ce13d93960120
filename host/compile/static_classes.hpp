// What the rules that go by distances in plan make of a whole square: zones, proximities and context.
#pragma once

#include "kernels/rules/layer.hpp"

namespace strew::compile {

enum class Known : std::uint8_t { kNothing, kKept, kBroken };

/// Every pivot of a square is within `reach` of `centre`, and every footprint within `radius` of its pivot.
struct Square {
  rules::Body centre;
  float reach = 0;
  float radius = 0;
};

class StaticClassifier {
 public:
  /// `outlines` holds the outlines of all the layer's zones.
  StaticClassifier(const rules::Layer& layer, const rules::Region& outlines);

  const rules::Region& outlines() const { return *outlines_; }

  /// Unlike the other judgements, `is_outside_zones` does not read the square's `radius`.
  bool is_outside_zones(const Square& square) const;

  bool is_deep_in_zone(const Square& square) const;
  Known judge(const rules::Proximity& rule, const Square& square) const;
  Known judge_context(const Square& square) const;

  /// Far more than the rules' own slack, so that a cell class never differs from the rule that it stands for.
  static constexpr float kLeeway = 1.002F;

 private:
  bool strokes_near(const rules::Region& region, const Square& square, float distance, rules::InDoubt doubt) const;
  bool surely_far(const rules::Proximity& rule, const Square& square) const;
  bool surely_near(const rules::Proximity& rule, const Square& square) const;

  const rules::Layer* layer_;
  const rules::Region* outlines_;
  float bulge_ = 0;
  bool on_every_level_;  // Whatever is near one of the layer's objects in plan is on its level.
  rules::Ground levelless_;
};

}  // namespace strew::compile
