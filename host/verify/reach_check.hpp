// The rule `reach`.
#pragma once

#include <map>

#include "host/verify/walkways.hpp"

namespace strew::verify {

class ReachCheck {
 public:
  /// Reads only the world's scene, and so serves every world of that scene.
  explicit ReachCheck(const World& world);

  /// Checks that each of the layer's objects can walk to its target. The world must hold all the objects of the
  /// target's layer, and of the layers that are in the way.
  void check(const World& world, std::size_t layer, Findings& findings) const;

 private:
  std::map<std::pair<double, double>, std::vector<Walkway>> walkways_;  // By step and slope.
};

}  // namespace strew::verify
