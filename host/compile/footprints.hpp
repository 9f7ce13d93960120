#pragma once

#include "host/compile/arena.hpp"
#include "host/model/scene.hpp"
#include "kernels/geometry/body.hpp"

namespace strew::compile {

/// After the point and the assets come the layers' envelopes, and then the tops of tables.
rules::Footprints compile_footprints(Arena& arena, const model::Scene& scene);

/// A round footprint that holds each of the layer's assets at any yaw.
inline std::uint32_t envelope_of(const model::Scene& scene, std::size_t layer) {
  return static_cast<std::uint32_t>(1 + scene.assets.size() + layer);
}

/// The area of all that is within `margin` of the scaled footprint.
double grown_area(const model::Asset& asset, double scale, double margin);

}  // namespace strew::compile
