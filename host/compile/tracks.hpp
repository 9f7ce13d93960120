#pragma once

#include "host/compile/arena.hpp"
#include "host/model/scene.hpp"
#include "kernels/rules/tracks.hpp"

namespace strew::compile {

/// Empty, unless the layer runs `along` a shape.
rules::Tracks compile_tracks(Arena& arena, const model::Scene& scene, const model::Layer& layer);

}  // namespace strew::compile
