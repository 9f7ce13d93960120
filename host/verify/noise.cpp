#include "host/verify/noise.hpp"

#include <array>
#include <numbers>

#include "host/model/point2.hpp"

namespace strew::verify {
namespace {

constexpr std::uint32_t kFirstMultiplier = 0xD2511F53;
constexpr std::uint32_t kSecondMultiplier = 0xCD9E8D57;
constexpr std::uint32_t kGoldenRatio = 0x9E3779B9;

/// The first word of Philox4x32-7 (Salmon et al., 2011), in the stream that noise has.
std::uint32_t noise_word(std::uint64_t key, std::uint32_t first, std::uint32_t third) {
  constexpr std::uint32_t kNoiseStream = 9;
  std::array words{first, 0U, third, kNoiseStream};
  const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
  for (std::uint32_t round = 0; round < 7; ++round) {
    const std::uint64_t left = std::uint64_t{words[0]} * kFirstMultiplier;
    const std::uint64_t right = std::uint64_t{words[2]} * kSecondMultiplier;
    words = {low(right >> 32) ^ words[1] ^ (low(key) + round * kGoldenRatio), low(right),
             low(left >> 32) ^ words[3] ^ (low(key >> 32) + round * 0xBB67AE85U), low(left)};
  }
  return words[0];
}

/// The finaliser of MurmurHash3.
std::uint32_t scrambled(std::uint32_t word) {
  word = (word ^ (word >> 16)) * 0x85EBCA6BU;
  word = (word ^ (word >> 13)) * 0xC2B2AE35U;
  return word ^ (word >> 16);
}

/// The x axis of an octave's lattice. It is defined by Taylor series up to the tenth power, about the nearest quarter
/// turn: on a map, the true sine and cosine would shift the lattice by centimetres.
model::Point lattice_axis(std::uint32_t octave) {
  const double quarters = (0x0C5A3F17U + octave * 0x104C1DB7U) * 0x1p-30;
  const double radians = (quarters - std::round(quarters)) * std::numbers::pi / 2;
  model::Point term{1, 0};
  model::Point axis = term;
  for (int power = 1; power <= 10; ++power) {
    term = model::Point{-term.y, term.x} * (radians / power);
    axis = axis + term;
  }
  for (long turns = std::lround(quarters); turns > 0; --turns) axis = {-axis.y, axis.x};
  return axis;
}

/// A byte of the word, about its mean.
double centred_byte(std::uint32_t word, int index) { return ((word >> (8 * index)) & 0xFFU) - 127.5; }

std::uint32_t wrapped(double whole) {
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(std::fmod(whole, 0x1p32)));
}

/// A weighted sum of random terms, each with a mean of 0.
struct TermSum {
  double value = 0;
  double variance = 0;

  /// A corner has a random height and a random gradient. `offset` is the point's from the corner, in lattice steps.
  void add_corner(std::uint32_t hash, model::Point offset, double amplitude) {
    constexpr double kSteepness = 2.6;
    const std::uint32_t heights = scrambled(hash);
    const std::uint32_t slopes = heights * kGoldenRatio;
    double height = 0;
    for (int i = 0; i < 4; ++i) height += centred_byte(heights, i) / 147.8;
    const model::Point gradient{centred_byte(slopes, 0) + centred_byte(slopes, 1),
                                centred_byte(slopes, 2) + centred_byte(slopes, 3)};
    const double room = std::max(0.75 - dot(offset, offset), 0.0);
    const double weight = amplitude * room * room;
    value += weight * (height + dot(gradient, offset) * kSteepness / 104.51);
    variance += weight * weight * (1 + kSteepness * kSteepness * dot(offset, offset));
  }
};

}  // namespace

double noise_at(const model::Field& field, std::uint64_t scene_seed, model::Point point) {
  constexpr double kRowHeight = std::numbers::sqrt3 / 2;
  const std::uint32_t seed = noise_word(scene_seed, 0, 0);
  TermSum sum;
  for (std::uint32_t octave = 0; octave < field.octaves; ++octave) {
    const std::uint32_t key = scrambled(seed + noise_word(field.seed, octave, 1));
    const double frequency = 1U << octave;
    const model::Point axis = lattice_axis(octave) * (frequency / field.wavelength);
    const double rows = cross(axis, point) / kRowHeight;
    const model::Point skewed{dot(axis, point) + rows / 2 + (key & 0xFFFFU) * 0x1p-16, rows + (key >> 16) * 0x1p-16};
    // Of the rhombus's four corners, the one that is not of the point's triangle is too far off to have any weight.
    for (const model::Point step : {model::Point{0, 0}, {1, 0}, {0, 1}, {1, 1}}) {
      const model::Point corner = model::Point{std::floor(skewed.x), std::floor(skewed.y)} + step;
      const auto [u, v] = skewed - corner;
      sum.add_corner(key + wrapped(corner.x) * kFirstMultiplier + wrapped(corner.y) * kSecondMultiplier,
                     {u - v / 2, v * kRowHeight}, 1 / frequency);
    }
  }
  return std::erfc(-sum.value / std::sqrt(2 * sum.variance)) / 2;
}

double noise_tolerance(const model::Field& field, model::Point point) {
  constexpr double kTick = 0x1p-24;  // A listed point is moved to the nearest.
  return 1e-4 + 10 * field.octaves * (kTick + 1e-15 * length(point)) / field.wavelength;
}

}  // namespace strew::verify
