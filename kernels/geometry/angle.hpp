// Angles, with our own sine, cosine and arc tangent: the host's and the device's libraries round differently.
#pragma once

#include "kernels/geometry/position.hpp"

namespace strew::rules {

/// Anticlockwise from +x, in 2^-32 of a turn.
using Angle = std::uint32_t;

constexpr double kAnglesPerTurn = 4294967296.0;

/// The angle of so many degrees, which are less than two turns either way.
STREW_HOST_DEVICE Angle nearest_angle(double degrees) {
  assert(std::fabs(degrees) < 720);
  const double in_one_turn = degrees >= 360 ? degrees - 360 : degrees <= -360 ? degrees + 360 : degrees;
  return static_cast<Angle>(static_cast<std::int64_t>(std::round(in_one_turn / 360 * kAnglesPerTurn)));
}

/// (cos, sin) by Taylor series about the nearest quarter turn. The series stop 2e-9 short, below a float's step.
template <typename T>
STREW_HOST_DEVICE Vec<T> direction(Angle angle) {
  const std::uint32_t quarter = (angle + (1U << 29)) >> 30;
  const auto rest = static_cast<std::int32_t>(angle - (quarter << 30));
  const T x = static_cast<T>(rest) * T(6.283185307179586 / kAnglesPerTurn);
  const T xx = x * x;
  const T sine = x + x * xx * (T(-1.0 / 6) + xx * (T(1.0 / 120) + xx * (T(-1.0 / 5040) + xx * T(1.0 / 362880))));
  const T late_terms = T(-1.0 / 720) + xx * (T(1.0 / 40320) + xx * T(-1.0 / 3628800));
  const T cosine = 1 + xx * (T(-0.5) + xx * (T(1.0 / 24) + xx * late_terms));
  // Multiplying by 0 and 1 is exact, and spares the processor two branches that it cannot predict.
  const auto odd = static_cast<T>(quarter & 1U);
  const T sign = 1 - static_cast<T>(quarter & 2U);
  return Vec<T>{cosine * (1 - odd) - sine * odd, sine * (1 - odd) + cosine * odd} * sign;
}

/// The angle of a vector, to the nearest step; 0 for no vector.
STREW_HOST_DEVICE Angle angle_of(Vec<double> way) {
  const Vec<double> size{std::fabs(way.x), std::fabs(way.y)};
  const double along = max(size.x, size.y);
  const double across = min(size.x, size.y);
  if (!(along > 0)) return 0;
  // The nearest eighth is taken off the tangent, and the series for the arc tangent of the rest stops 1e-14 short.
  const auto eighths = (static_cast<std::int32_t>(16 * (across / along)) + 1) / 2;
  const double t = (8 * across - eighths * along) / (8 * along + eighths * across);
  const double tt = t * t;
  static constexpr Array<double, 9> kArcTangents{{0.0, 0.12435499454676144, 0.24497866312686414, 0.35877067027057225,
                                                  0.4636476090008061, 0.5585993153435624, 0.6435011087932844,
                                                  0.7188299996216245, 0.7853981633974483}};
  const double radians = kArcTangents[static_cast<std::uint32_t>(eighths)] +
                         t * (1 + tt * (-1.0 / 3 + tt * (1.0 / 5 + tt * (-1.0 / 7 + tt / 9))));
  auto angle = (static_cast<Angle>(radians * (2 * kAnglesPerTurn / 6.283185307179586)) + 1) / 2;
  angle = size.y > size.x ? (1U << 30) - angle : angle;
  angle = way.x < 0 ? (1U << 31) - angle : angle;
  return way.y < 0 ? 0U - angle : angle;
}

}  // namespace strew::rules
