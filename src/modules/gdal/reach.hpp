// A map of the whole world has parts that a local system cannot show.
#pragma once

#include "src/modules/gdal/systems.hpp"

namespace strew::gdal {

/// Cuts shapes that span thousands of kilometres in their system `own` down to those near where `target` is used.
void cut_to_reach(VectorData& data, OGRSpatialReferenceH own, OGRSpatialReferenceH target, const Messages& messages);

}  // namespace strew::gdal
