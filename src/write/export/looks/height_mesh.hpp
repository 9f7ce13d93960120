// A heightmap as a mesh, with a vertex at the middle of each pixel.
#pragma once

#include "src/write/export/looks/shape.hpp"

namespace strew::exports {

/// The most vertices of one heightmap in one file. A raster of 1,025 by 1,025 fits.
constexpr std::uint64_t kMaxHeights = 1'100'000;

class HeightMesh {
 public:
  /// `bounds` is the part to be drawn. `tile_side` is 0 if that is one file.
  HeightMesh(const model::Surface& surface, const model::Bounds& bounds, double tile_side);

  /// Every so many pixels are taken, each way. All tiles take the same.
  std::uint32_t stride() const { return stride_; }

  /// The cells over the rectangle, and some around it. A cell with no data at a corner is left out, as nothing can
  /// stand there. The texture coordinates span the raster.
  Submesh over(const model::Bounds& bounds) const;

 private:
  const model::Raster* raster_;
  model::PixelRect held_;
  std::uint32_t stride_ = 1;
  model::Point middle_;
};

}  // namespace strew::exports
