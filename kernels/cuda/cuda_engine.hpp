// The CUDA back end. A build without nvcc has these functions too, and finds no device.
#pragma once

#include <memory>

#include "kernels/backend/device_store.hpp"
#include "kernels/cuda/runtime/device.hpp"

namespace strew::cuda {

/// An engine needs at most this much device memory for each slot. A `fill` of points takes about a sixth of it.
constexpr std::size_t kBytesPerSlot = 200;

/// For the device of this index. The call itself does not use the device.
std::shared_ptr<DeviceStore> make_store(int device);

/// Copies the layer to the device. This call and the engine's calls throw DeviceError.
std::unique_ptr<Engine> make_engine(const rules::Layer& layer);

}  // namespace strew::cuda
