// Dense arrays from packed rows in device memory. A build without nvcc has these functions too, and finds no device.
#pragma once

#include <span>

#include "kernels/backend/device_rows.hpp"
#include "kernels/core/portable.hpp"

namespace strew::cuda {

/// How to read an array out of each row.
struct RowArray {
  enum class Form : std::uint8_t { kAsStored, kUnsignedAsInt64, kSignedAsInt64, kMatrix, kScaledMatrix };

  Form form = Form::kAsStored;
  std::uint32_t field_bytes = 0;  // 1, 2, 4 or 8. A matrix does not use it.
  std::uint32_t fields = 1;
  rules::Array<std::uint32_t, 8> offsets{};  // Of the fields in a row. For a matrix: x y z, qw qx qy qz, and scale.

  STREW_HOST_DEVICE bool is_matrix() const { return form == Form::kMatrix || form == Form::kScaledMatrix; }
  STREW_HOST_DEVICE std::uint32_t item_bytes() const { return form == Form::kAsStored ? field_bytes : 8; }
  STREW_HOST_DEVICE std::uint32_t bytes_per_row() const { return item_bytes() * (is_matrix() ? 16 : fields); }
};

// Each of these works on the device of this index, and waits for its work. They throw DeviceError.

/// `attributes` has a value in each of the scene's columns for each row.
DeviceRows upload_rows(int device, std::span<const std::byte> rows, std::span<const float> attributes = {});

/// Fills `host` with the rows from number `first` on.
void download_rows(int device, const DeviceRows& rows, std::size_t first, std::span<std::byte> host);

/// The values that `count` rows have in `rows.attributes`, from number `first` on.
std::vector<float> download_attributes(int device, const DeviceRows& rows, std::size_t first, std::size_t count);

/// Writes the arrays of all the runs of rows, end to end. `stream` is a `cudaStream_t`, or null for our own.
void write_row_array(int device, std::span<const DeviceRows> runs, const RowArray& array, void* out, void* stream);

/// The same for one of the scene's columns of attributes.
void write_attribute_array(int device, std::span<const DeviceRows> runs, std::size_t column, float* out, void* stream);

}  // namespace strew::cuda
