// What a layer that is `on_faces` draws from.
#pragma once

#include "host/compile/scene_plan.hpp"

namespace strew::compile {

/// Makes the layer's patches the faces that it may take, by their true areas, whose sum becomes its `zone_area`.
/// `bounds` holds its pivots.
void compile_face_patches(const model::Scene& scene, const model::Layer& layer, const Box& bounds, LayerBasis& basis);

/// The slots of a `density` or a `fill` on faces. Each draws from all of them.
double slots_on_faces(const model::Scene& scene, const model::Layer& layer, const LayerBasis& basis);

}  // namespace strew::compile
