// The engine for free bodies (`free` in the manifest): waves of darts against a spatial hash in three dimensions.
//
// Invariant: a wave's candidates are tested in parallel against all earlier waves, and then in order against each
// other.
//
// It exists because a wall or a flock has any number of objects over one point, which would overflow every bucket of a
// plan.
#pragma once

#include <memory>

#include "kernels/backend/engine.hpp"

namespace strew::cpu {

std::unique_ptr<Engine> make_free_engine(const rules::Layer& layer);

}  // namespace strew::cpu
