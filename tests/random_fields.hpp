#pragma once

#include <string>

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew::test {

struct RandomFields {
  std::string yaml;
  model::Scene scene;
  Window extent;
};

/// Layers of each kind of request, whose masks, spacings, scales and species follow fields from every source. The
/// ground is a square of this side: a plane, hills or two decks.
RandomFields random_fields(std::uint32_t seed, double side);

}  // namespace strew::test
