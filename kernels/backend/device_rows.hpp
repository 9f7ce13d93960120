#pragma once

#include <cstddef>
#include <memory>

namespace strew {

/// The size of the public `strew::Row`, which has no padding.
constexpr std::size_t kPackedRowBytes = 83;

/// Packed rows in a device's memory.
struct DeviceRows {
  std::shared_ptr<const std::byte> memory;
  std::size_t size = 0;
};

}  // namespace strew
