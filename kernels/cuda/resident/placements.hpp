// The CUDA back end's `DevicePlacements`.
#pragma once

#include "kernels/cuda/resident/store.hpp"

namespace strew::cuda {

/// Takes over what an engine has left. Both lists are in order of slot.
std::unique_ptr<DevicePlacements> hold_placements(std::shared_ptr<Store> store, DeviceLayer layer,
                                                  DeviceBuffer<Placement> placements,
                                                  DeviceBuffer<RefusedSlot> refusals);

}  // namespace strew::cuda
