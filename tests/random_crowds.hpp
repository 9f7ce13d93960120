#pragma once

#include <string>

#include "src/include/strew/strew.hpp"

namespace strew::test {

struct RandomCrowds {
  std::string yaml;
  Scene scene;
};

/// A venue about 24 by 12, on one plane, on terrain or in a building of two floors with a yard. Its layers use the keys
/// of crowds among others.
RandomCrowds random_crowds(std::uint32_t seed, int objects);

}  // namespace strew::test
