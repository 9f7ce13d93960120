#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace strew {

/// The size of the public `strew::Row`, which has no padding.
constexpr std::size_t kPackedRowBytes = 83;

/// Packed rows in a device's memory.
struct DeviceRows {
  std::shared_ptr<const std::byte> memory;
  std::size_t size = 0;
  std::shared_ptr<const float> attributes{};  // Row after row, `attribute_count` values.
  std::uint32_t attribute_count = 0;
  std::vector<std::int32_t> sources{};  // By column of the scene, which of a row's values it has. Negative: NaN.
};

}  // namespace strew
