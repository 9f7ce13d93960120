// The strata of a `count`: see `kernels/rules/strata.hpp`.
#pragma once

#include "host/compile/layer_plan.hpp"

namespace strew::compile {

/// Sets the redraws of a `count` over a zone, the area that its draws can hit, and what no seed changes of its strata.
/// `sampled` is the basis's layer with all its rasters.
void allow_for_misses_of_count(const model::Scene& scene, const model::Layer& layer, const rules::Layer& sampled,
                               LayerBasis& basis);

/// Samples the ground of a plan whose strata apply, and deals its species.
void stratify(LayerPlan& plan);

}  // namespace strew::compile
