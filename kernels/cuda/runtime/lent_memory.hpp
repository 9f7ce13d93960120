// Device memory for other libraries to use. A build without nvcc has these functions too, and finds no device.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace strew::cuda {

/// A finished copy on the device that runs use, so any stream may read it. Freeing the copy waits for all streams.
/// Throws DeviceError.
std::shared_ptr<void> lend_copy(std::span<const std::byte> host);

/// How many devices CUDA_VISIBLE_DEVICES shows. Starts the driver.
int device_count();

}  // namespace strew::cuda
