#pragma once

#include "src/include/strew/strew.hpp"

namespace strew::test {

/// The scene, whose text may name these meshes:
/// - `<mesh 1>`, a table of 2 by 1.2 on four legs, with its top at 0.75;
/// - `<mesh 2>`, a crate 0.8 square and 0.4 high, with its floor at 0.05;
/// - `<mesh 3>`, shelves of 1.2 by 0.6, with boards at 0.1, 0.7 and 1.3;
/// - `<mesh 4>`, a bowl 1 square, which is one sheet;
/// - `<mesh 5>`, a small solid L, and `<mesh 6>`, a box of 0.05 by 0.1 by 0.2;
/// - `<mesh 7>`, a yard of 12 square, with bumps, a pillar and a roof;
/// - `<mesh 8>`, a closed block of 4 by 2 by 1.
Scene with_meshes(const std::string& yaml);

/// A small scene for `with_meshes`, whose layers use the keys of bodies among any others.
std::string random_bodies(std::uint32_t seed, int objects);

}  // namespace strew::test
