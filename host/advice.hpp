#pragma once

#include "host/compile/layer_plan.hpp"
#include "host/results.hpp"

namespace strew {

/// What kept a finished layer from placing everything, and what to change. Empty if it went as asked.
std::string advise(const model::Scene& scene, const model::Layer& layer, const compile::LayerPlan& plan,
                   const LayerSummary& summary);

}  // namespace strew
