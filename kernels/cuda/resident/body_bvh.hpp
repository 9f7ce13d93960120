// Builds a BVH of bodies on the device, in the layout that the shared rules search.
#pragma once

#include "kernels/cuda/resident/store.hpp"

namespace strew::cuda {

/// `footprints` and `bodies` are on the device, and `bodies` is not empty. The BVH has a copy of them.
Resident<rules::Bvh<rules::Body>> build_body_bvh(Store& store, const rules::Footprints& footprints,
                                                 rules::Span<rules::Body> bodies, const Stream& stream);

}  // namespace strew::cuda
