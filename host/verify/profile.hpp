// The ground of a mesh about a pivot, told from its vertical sections.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// The height of the ground at an offset from a pivot that stands on `floor` of a mesh: in the section from the one to
/// the other, the highest that is reached by keeping to faces that join, or by dropping off them. Minus `kUnlimited`
/// over nothing. In doubt, `Doubt::kYes` takes a face for ground, and so gives the higher answer.
double ground_in_profile(const World& world, const Hit& floor, Point pivot, Point offset, Doubt doubt);

}  // namespace strew::verify
