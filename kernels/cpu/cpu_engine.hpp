// The CPU back end, which chooses between the disc engine and the bucket engine.
#pragma once

#include <memory>

#include "kernels/backend/engine.hpp"

namespace strew::cpu {

/// The engine's loops run on the caller's `Threads`. `layer` must outlive the engine.
std::unique_ptr<Engine> make_engine(const rules::Layer& layer, const Tuning& tuning);

}  // namespace strew::cpu
