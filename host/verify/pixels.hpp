#pragma once

#include "host/model/raster.hpp"

namespace strew::verify {

/// Each thread keeps up to this much of large rasters at hand.
constexpr std::size_t kPixelBytesPerThread = std::size_t{1} << 18;

float pixel_of_large(const model::Raster& raster, std::uint32_t column, std::uint32_t row);

inline float pixel_at(const model::Raster& raster, std::uint32_t column, std::uint32_t row) {
  return raster.is_large() ? pixel_of_large(raster, column, row) : raster.values[raster.all().index_of(column, row)];
}

}  // namespace strew::verify
