// Whether surfaces cut an object's true shape.
#pragma once

#include "host/verify/poses.hpp"
#include "host/verify/seams.hpp"

namespace strew::verify {

/// The place on a surface that an object stands on or clings to. The faces that carry it on may cut the object.
struct Foothold {
  std::size_t surface = 0;
  Point3 at;
  Point3 normal;  // Of unit length.
  const JoinedFloors* joined = nullptr;

  bool is_on(std::size_t other) const { return other == surface || (joined != nullptr && joined->has(other)); }
};

/// Checks that no surface cuts or holds the object. Of planes and heightmaps, only what is over `floor` counts, if that
/// is given.
Fault cut_fault(const World& world, const Placed& object, const std::optional<Foothold>& foothold,
                const std::optional<Hit>& floor);

}  // namespace strew::verify
