#pragma once

#include "host/model/scene.hpp"

namespace strew::test {

struct RandomGround {
  std::string yaml;
  model::Scene scene;
};

/// A small scene on any kind of ground, with any kind of slot.
RandomGround random_ground(std::uint32_t seed, int objects);

}  // namespace strew::test
