// The counter-based random generator Philox4x32 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1,
// 2, 3", 2011). A random word depends only on the key and the counter, never on the thread or the order of calls.
#pragma once

#include "kernels/core/portable.hpp"

namespace strew::rules {

/// The fewest rounds with which Philox's authors found it to pass BigCrush.
constexpr int kPhiloxRounds = 7;
constexpr std::uint32_t kPhiloxMultiplier0 = 0xD2511F53;
constexpr std::uint32_t kPhiloxMultiplier1 = 0xCD9E8D57;
constexpr std::uint32_t kPhiloxKeyStep0 = 0x9E3779B9;
constexpr std::uint32_t kPhiloxKeyStep1 = 0xBB67AE85;

struct Words {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  std::uint32_t c = 0;
  std::uint32_t d = 0;
};

STREW_HOST_DEVICE std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
STREW_HOST_DEVICE std::uint32_t high_word(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }

STREW_HOST_DEVICE Words philox(Words counter, std::uint64_t key) {
  std::uint32_t key0 = low_word(key);
  std::uint32_t key1 = high_word(key);
  for (int round = 0; round < kPhiloxRounds; ++round) {
    const std::uint64_t product0 = std::uint64_t{kPhiloxMultiplier0} * counter.a;
    const std::uint64_t product1 = std::uint64_t{kPhiloxMultiplier1} * counter.c;
    counter = {high_word(product1) ^ counter.b ^ key0, low_word(product1), high_word(product0) ^ counter.d ^ key1,
               low_word(product0)};
    key0 += kPhiloxKeyStep0;
    key1 += kPhiloxKeyStep1;
  }
  return counter;
}

/// What a random word is for. Each purpose has counters of its own under the layer's key, so a new stream changes no
/// other. The values are part of every result: add new ones at the end.
enum class Stream : std::uint8_t {
  kPose,
  kTraits,
  kCount,
  kRemainders,
  kGroundSample,
  kLevel,
  kMask,
  kChoice,
  kMove,
  kNoise,
  kStance,
  kAttribute,
  kRetry,
  kRest,
  kFloat,
  kUnique
};

STREW_HOST_DEVICE Words random_words(std::uint64_t key, Stream stream, std::uint64_t id, std::uint32_t attempt) {
  return philox({low_word(id), high_word(id), attempt, static_cast<std::uint32_t>(stream)}, key);
}

/// A uniform value in [0, 1).
STREW_HOST_DEVICE double fraction_of(std::uint32_t word) { return word / 4294967296.0; }

/// floor(range * word / 2^32): a uniform choice in [0, range).
STREW_HOST_DEVICE std::uint64_t scaled(std::uint32_t word, std::uint64_t range) {
  return (std::uint64_t{word} * high_word(range)) + high_word(std::uint64_t{word} * low_word(range));
}

}  // namespace strew::rules
