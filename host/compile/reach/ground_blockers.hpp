#pragma once

#include "host/compile/reach/edge_tracer.hpp"

namespace strew::compile {

/// Every edge of the floors that one can stand on: ledges, cliffs, the borders of no-go parts, and the outlines of
/// walls, furniture and low ceilings. Endless planes are followed within `domain`. The order does not depend on
/// threads.
std::vector<rules::Blocker> blockers_of_ground(Tracing& tracing, const model::Bounds& domain);

}  // namespace strew::compile
