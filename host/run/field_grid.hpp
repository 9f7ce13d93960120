// A field as a raster, to look at.
#pragma once

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew {

/// Square pixels, north up.
struct PixelGrid {
  model::Point north_west;
  double pixel = 1;
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
};

/// The field at the middle of each pixel, row by row from the north. It places the layers that the field measures to.
std::vector<float> sample_field(const model::Scene& scene, model::FieldId id, const PixelGrid& grid,
                                const Options& options);

}  // namespace strew
