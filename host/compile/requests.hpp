// Turns each kind of request into slots, and estimates how many it has.
#pragma once

#include "host/compile/layer_plan.hpp"

namespace strew::compile {

/// How the kernels draw the layer's slots.
rules::Request slot_kind_of(const model::Layer& layer);

/// Gives the plan its slots and their id layout. A local layer gets only the slots whose homes are in the box.
void compile_slots(const model::Scene& scene, std::size_t index, const EarlierLayers& earlier, const Box& homes,
                   LayerPlan& plan);

/// A low estimate of the objects that the layer asks for outright, given the objects of its first parent layer.
double min_asked(const model::Layer& layer, double parents);

/// A high estimate of the slots whose homes are in the box, given the parents there. Only cells are cut to the box.
double max_slots(const ScenePlan& plan, std::size_t index, const Box& homes, double parents);

}  // namespace strew::compile
