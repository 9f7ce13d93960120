#pragma once

#include "bench/scenes.hpp"

namespace strew::bench {

/// The usual single-threaded answer: Bridson's method (2007) for a fill, and dart throwing on a grid for the rest.
/// Returns how many it placed.
std::uint64_t place_by_textbook(const Workload& workload);

}  // namespace strew::bench
