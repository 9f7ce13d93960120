// What a layer's fields drive: its mask, its species and its attributes.
#pragma once

#include "host/compile/scene_plan.hpp"

namespace strew::compile {

/// True if where a draw falls changes which of the layer's assets it is likely to be.
bool chooses_by_place(const model::Layer& layer);

/// True if the layer is a `count` over one zone in which an asset's own mask lessens its number.
bool weighs_species_by_masks(const model::Layer& layer);

/// True if the layer needs earlier ones for more than the static constraints: to tell where its draws fall, or what
/// they are.
bool draws_read_earlier_layers(const model::Scene& scene, const model::Layer& layer);

/// Gives the basis its fields and all that reads them. Its pair constraint, ground and shares must be compiled. A
/// `fill` whose objects need very different room from place to place gets ranked cells.
void compile_fields(const model::Scene& scene, const model::Layer& layer, LayerBasis& basis);

}  // namespace strew::compile
