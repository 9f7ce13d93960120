// The scene's footprints, and for its posed layers the stances and the true shapes behind them.
#pragma once

#include "host/compile/arena.hpp"
#include "host/model/scene.hpp"
#include "kernels/rules/posing.hpp"

namespace strew::compile {

struct ShapePlan {
  /// Throws InputError if there are more footprints than a body can name.
  explicit ShapePlan(const model::Scene& scene);

  Arena arena;
  rules::Footprints footprints;
  std::vector<rules::Posing> posings;  // By layer.
};

/// The most floors that a parent of the layer has over one point, found by sampling its faces.
std::uint32_t max_support_floors(const model::Scene& scene, const model::Layer& layer,
                                 const rules::Footprints& footprints, double skin);

}  // namespace strew::compile
