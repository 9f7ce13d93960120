#pragma once

#include "host/compile/arena.hpp"
#include "host/model/scene.hpp"
#include "kernels/geometry/surface.hpp"

namespace strew::compile {

/// The obstacles, mesh walls and corners that give context tags, as one region whose owners carry the tags.
rules::Region compile_landmarks(Arena& arena, const model::Scene& scene, const rules::Ground& ground);

}  // namespace strew::compile
