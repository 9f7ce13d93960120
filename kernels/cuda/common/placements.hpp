// From the slots' marks to the list of placements.
#pragma once

#include "kernels/cuda/common/fast_path.hpp"

namespace strew::cuda {

/// The placements in order of slot. `placed` is how many slots the marks say are placed. It does not wait.
DeviceBuffer<Placement> collect_placements(const LayerHandles& handles, std::uint32_t placed);

}  // namespace strew::cuda
