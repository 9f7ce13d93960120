#pragma once

#include <memory>

#include "kernels/backend/engine.hpp"

namespace strew::cpu {

/// For a layer that `fills_with_discs`. It runs every round as its first.
std::unique_ptr<Engine> make_disc_engine(const rules::Layer& layer, const Tuning& tuning);

}  // namespace strew::cpu
