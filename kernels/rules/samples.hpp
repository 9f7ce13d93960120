// How a row becomes a column of a sampler's arrays.
#pragma once

#include "kernels/rules/row.hpp"

namespace strew::rules {

constexpr std::uint32_t kPoseValues = 7;

/// The arrays of the public `SampleArrays`, any of which may be null.
struct SampleView {
  float* poses = nullptr;
  std::uint8_t* valid = nullptr;
  std::int32_t* asset = nullptr;
  float* scale = nullptr;
  std::uint8_t* ok = nullptr;
  bool scalar_first = false;  // Quaternions are w x y z.

  /// The view from a later scene on, where each scene has so many columns.
  STREW_HOST_DEVICE SampleView from(std::size_t scene, std::size_t columns) const {
    const auto moved = [](auto* array, std::size_t by) { return array == nullptr ? array : array + by; };
    const std::size_t first = scene * columns;
    return {moved(poses, first * kPoseValues),
            moved(valid, first),
            moved(asset, first),
            moved(scale, first),
            moved(ok, scene),
            scalar_first};
  }

  /// `AnyRow` is `rules::Row` or the public one.
  template <typename AnyRow>
  STREW_HOST_DEVICE void write(std::size_t column, const AnyRow& row, bool is_valid = true) const {
    if (poses != nullptr) {
      float* pose = poses + column * kPoseValues;
      pose[0] = static_cast<float>(row.x);
      pose[1] = static_cast<float>(row.y);
      pose[2] = static_cast<float>(row.z);
      float* axis = pose + (scalar_first ? 4 : 3);
      axis[0] = row.qx;
      axis[1] = row.qy;
      axis[2] = row.qz;
      pose[scalar_first ? 3 : 6] = row.qw;
    }
    if (valid != nullptr) valid[column] = is_valid ? 1 : 0;
    if (asset != nullptr) asset[column] = row.asset;
    if (scale != nullptr) scale[column] = row.scale;
  }

  STREW_HOST_DEVICE void clear(std::size_t column, std::int32_t its_asset) const {
    write(column, Row{.asset = its_asset}, false);
  }
};

/// Columns that a layer's objects fill in order of id: all its objects, or those of one asset.
struct ColumnRun {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  std::int32_t asset = -1;
};

/// Which of a layer's runs takes an object. The runs are in order of asset.
STREW_HOST_DEVICE std::uint32_t run_for(Span<ColumnRun> runs, std::int32_t asset) {
  return first_past(runs.size, [&](std::uint32_t i) { return runs[i].asset >= asset; });
}

/// One of an array of integers of any width. A signed one is taken modulo 2^64.
STREW_HOST_DEVICE std::uint64_t seed_at(const void* seeds, int item_bytes, bool is_signed, std::size_t index) {
  if (item_bytes == 8) return static_cast<const std::uint64_t*>(seeds)[index];
  const std::uint64_t bits = item_bytes == 4   ? static_cast<const std::uint32_t*>(seeds)[index]
                             : item_bytes == 2 ? static_cast<const std::uint16_t*>(seeds)[index]
                                               : static_cast<const std::uint8_t*>(seeds)[index];
  const std::uint64_t sign = is_signed ? std::uint64_t{1} << (8 * item_bytes - 1) : 0;
  return (bits ^ sign) - sign;
}

}  // namespace strew::rules
