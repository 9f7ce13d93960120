#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// A point of the layer's zone where the field is 0 because a raster, a map or level ground gives it no value. It tries
/// a grid of points, so it may miss a small gap.
std::optional<model::Point> find_gap(model::FieldId id, const model::Layer& layer, const Reading& reading);

}  // namespace strew::scene
