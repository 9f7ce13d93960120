// Rasters as the rules read them, with flags for voids and classes. Only a part of a large raster is held.
#pragma once

#include "host/compile/arena.hpp"
#include "host/model/scene.hpp"
#include "kernels/geometry/surface.hpp"

namespace strew::compile {

/// Where pixels will be looked up, and what to name if those are too many to hold.
struct Sight {
  rules::Box box;
  Location asker;
};

/// Sets no flags. A large raster holds the pixels in `sight`, or with none, one pixel of no data in their place.
rules::Raster compile_raster(Arena& arena, const model::Raster& raster, const std::optional<Sight>& sight = {});

rules::Raster compile_heights(Arena& arena, const model::Surface& surface, const std::optional<Sight>& sight);
rules::Raster compile_classes(Arena& arena, const model::Surface& surface, const std::optional<Sight>& sight);

/// The pixels of a large raster that are held for each square unit of a box. 0 for a small one.
double pixels_per_area(const model::Raster& raster);

}  // namespace strew::compile
