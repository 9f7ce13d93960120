// The host compiles this file once, and each CUDA file includes it.
#include "kernels/geometry/pairs_in_space.hpp"

#include "kernels/geometry/body_in_space.hpp"

namespace strew::rules {

STREW_ENTRY_POINT bool near_in_space(const Footprints& footprints, const Body& a, const Body& b, float distance,
                                     bool by_true_shapes) {
  const Position offset = b.at - a.at;
  const bool swap = offset.x != 0          ? offset.x < 0
                    : offset.y != 0        ? offset.y < 0
                    : a.ground != b.ground ? b.ground < a.ground
                                           : b.footprint < a.footprint;
  const Body& left = swap ? b : a;
  const Body& right = swap ? a : b;
  const BodyInSpace first(footprints, left, pivot_height(footprints, left), left.at);
  const BodyInSpace second(footprints, right, pivot_height(footprints, right), left.at);
  return (!footprints.list[a.footprint].is_free || prisms_near(first, second, distance, InDoubt::kNear)) &&
         (!by_true_shapes || true_shapes_near(first, second, distance));
}

}  // namespace strew::rules
