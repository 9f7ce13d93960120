// The rule `reach`: what a layer's objects must be able to walk to, and how they walk.
#pragma once

#include <cstdint>

#include "host/model/geometry.hpp"

namespace strew::model {

constexpr double kUsualStepInMetres = 0.2;
constexpr double kMaxStepInMetres = 2;

/// No body walks as if it were narrower or wider.
constexpr Range<double> kWalkingWidthsInMetres{0.1, 100};

/// In degrees.
constexpr double kUsualWalkingSlope = 45;
constexpr double kMaxWalkingSlope = 70;

struct Reach {
  bool applies = false;
  std::int32_t layer = -1;  // The earlier layer to walk to. -1: `region`.
  Region region;
  Range<double> z{-kUnlimited, kUnlimited};  // The heights of the region, if it is an obstacle that has any.
  double step = 0;
  double width = 0;  // 0: each object's own.
  double slope = kUsualWalkingSlope;
};

}  // namespace strew::model
