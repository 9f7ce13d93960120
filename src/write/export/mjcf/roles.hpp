// What each object is to a simulator: whether it moves, and how truly it must collide.
#pragma once

#include <span>

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew::exports {

struct Role {
  bool moves = false;
  bool collides = false;
  bool holds_others = false;  // Something may lie within its convex hull.
};

/// By row. `masses` has NaN for a row with no mass.
std::vector<Role> roles_of(const model::Scene& scene, std::span<const Row> rows, std::span<const double> masses);

}  // namespace strew::exports
