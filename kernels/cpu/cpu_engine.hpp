#pragma once

#include <memory>

#include "kernels/backend/engine.hpp"

namespace strew::cpu {

/// Its loops run on the caller's `Threads`. `layer` must outlive it.
std::unique_ptr<Engine> make_engine(const rules::Layer& layer, const Tuning& tuning);

}  // namespace strew::cpu
