#pragma once

#include "host/compile/arena.hpp"
#include "host/scene.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::compile {

/// The most slots that one layer may have.
constexpr std::uint64_t kMostSlots = std::uint64_t{1} << 31;

/// Sets `compiled.slots` from the pieces of each of the layer's zones. The footprints, the screen's zones and the
/// crowding are already there.
void compile_slots(Arena& arena, const model::Scene& scene, const model::Layer& layer, std::uint64_t seed,
                   const std::vector<std::vector<rules::Trapezoid>>& pieces, rules::Layer& compiled);

}  // namespace strew::compile
