// The narrow phase in three dimensions, for two standing bodies of one layer.
#pragma once

#include "kernels/geometry/body.hpp"

namespace strew::rules {

/// True if the bodies come within `distance`: by their prisms if they are free, and then by their true shapes if those
/// count. It is symmetric to the last bit.
STREW_ENTRY_POINT bool near_in_space(const Footprints& footprints, const Body& a, const Body& b, float distance,
                                     bool by_true_shapes);

}  // namespace strew::rules

#ifdef __CUDA_ARCH__
#include "kernels/geometry/pairs_in_space.cpp"  // NOLINT(bugprone-suspicious-include)
#endif
