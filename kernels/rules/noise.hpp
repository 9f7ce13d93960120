// Noise that is smooth, fixed to the world, and even over 0 to 1.
//
// Each octave is simplex noise (Perlin, 2001) on a triangular lattice with a turn of its own. A corner has a random
// value as well as a random gradient, and the sum is divided by its own standard deviation at the point. So the sum has
// one distribution everywhere, nearly the normal one, whose distribution function then makes it even.
#pragma once

#include <cstring>

#include "kernels/core/permutation.hpp"
#include "kernels/geometry/position.hpp"

namespace strew::rules {

struct Octave {
  Vec<double> to_column;  // The gradients of the lattice's skew coordinates, whose axes are 120 degrees apart.
  Vec<double> to_row;
  float amplitude = 1;
  std::uint32_t salt = 0;
};

/// A sum of independent terms with a mean of 0.
struct NoiseSum {
  float value = 0;
  float variance = 0;
};

/// One coordinate of the lattice: the line at or before a point, modulo 2^32, and the share of the way to the next.
struct LatticeLine {
  std::uint32_t index = 0;
  float share = 0;

  STREW_HOST_DEVICE explicit LatticeLine(double coordinate) {
    constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest whole number in the low bits.
    const double rounded = (coordinate - 0.5) + kRounder;
    std::uint64_t bits = 0;
    std::memcpy(&bits, &rounded, sizeof bits);
    index = low_word(bits);
    share = static_cast<float>(coordinate - (rounded - kRounder));
  }
};

/// Adds the term of the corner that has this hash. `u` and `v` are the point's skew offsets from it.
STREW_INLINE void add_corner(std::uint32_t hash, float u, float v, float amplitude, NoiseSum& sum) {
  constexpr float kSteepness = 2.6F;      // With such gradients the variance hardly changes between corners.
  constexpr float kPerFour = 1 / 147.8F;  // Sums of four and of two random bytes have these standard deviations.
  constexpr float kPerTwo = 1 / 104.51F;
  const auto halves = [](std::uint32_t word) { return (word & 0x00FF00FFU) + ((word >> 8) & 0x00FF00FFU); };
  const auto centred = [](std::uint32_t total, std::int32_t mean) {
    return static_cast<float>(static_cast<std::int32_t>(total) - mean);
  };
  const std::uint32_t first = hashed(hash);
  const std::uint32_t value = halves(first);
  const std::uint32_t gradient = halves(first * kPhiloxKeyStep0);
  const Vec<float> offset{u - 0.5F * v, 0.8660254F * v};
  const float squared = dot(offset, offset);
  const float room = 0.5F * ((0.75F - squared) + std::fabs(0.75F - squared));  // Its positive part, with no branch.
  const float weight = amplitude * room * room;
  const float rise = centred(gradient & 0xFFFFU, 255) * offset.x + centred(gradient >> 16, 255) * offset.y;
  sum.value += weight * (centred((value & 0xFFFFU) + (value >> 16), 510) * kPerFour + rise * (kSteepness * kPerTwo));
  sum.variance += weight * weight * (1 + kSteepness * kSteepness * squared);
}

/// `seed` is `Fields::seed`.
STREW_INLINE void add_octave(const Octave& octave, std::uint32_t seed, Vec<double> point, NoiseSum& sum) {
  constexpr std::uint32_t kPerColumn = kPhiloxMultiplier0;
  constexpr std::uint32_t kPerRow = kPhiloxMultiplier1;
  const std::uint32_t key = hashed(seed + octave.salt);
  const LatticeLine column(dot(octave.to_column, point) + static_cast<std::int32_t>(key & 0xFFFFU) * 0x1p-16);
  const LatticeLine row(dot(octave.to_row, point) + static_cast<std::int32_t>(key >> 16) * 0x1p-16);
  const std::uint32_t hash = key + column.index * kPerColumn + row.index * kPerRow;
  const auto is_low = static_cast<std::int32_t>(column.share > row.share);
  const auto step = static_cast<float>(is_low);
  add_corner(hash, column.share, row.share, octave.amplitude, sum);
  add_corner(hash + kPerRow + static_cast<std::uint32_t>(is_low) * (kPerColumn - kPerRow), column.share - step,
             row.share - (1 - step), octave.amplitude, sum);
  add_corner(hash + kPerColumn + kPerRow, column.share - 1, row.share - 1, octave.amplitude, sum);
}

/// The normal distribution function of the standardised sum (Abramowitz and Stegun, 26.2.19).
STREW_INLINE float evened(NoiseSum sum) {
  const float x = std::fabs(sum.value) / std::sqrt(sum.variance);
  const float late_terms = 0.0000380036F + x * (0.0000488906F + x * 0.0000053830F);
  float power = 1 / (1 + x * (0.0498673470F + x * (0.0211410061F + x * (0.0032776263F + x * late_terms))));
  for (int i = 0; i < 4; ++i) power *= power;
  return 0.5F + std::copysign(0.5F - 0.5F * power, sum.value);
}

}  // namespace strew::rules
