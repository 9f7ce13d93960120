#pragma once

#include "host/compile/layer_plan.hpp"

namespace strew::compile {

/// The most children that any one parent has. The layer must not share a `total`.
std::uint64_t max_children(const model::Scene& scene, const model::Layer& layer);

rules::StandsOn stands_on(const model::Layer& layer);

[[noreturn]] void reject_as_unnumberable(const model::Layer& layer);

/// The layout of a local layer's ids.
IdLayout local_ids(const ScenePlan& plan, std::size_t index);

/// Sets the anchors, and the count or the seats, for the parents in `homes`. Returns the layout of the layer's ids.
IdLayout compile_children(const model::Scene& scene, const model::Layer& layer, const EarlierLayers& earlier,
                          const Box& homes, LayerPlan& plan);

}  // namespace strew::compile
