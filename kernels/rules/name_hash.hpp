// A layer's key from its name and a seed, where the xxHash library cannot run: on the device.
//
// The key is XXH3's 64-bit hash of the name under that seed. Here the name's part of the work is done in advance.
#pragma once

#include "kernels/core/philox.hpp"

namespace strew::rules {

/// Two words of the name, and the two words of XXH3's secret that they are mixed with.
struct NameTerm {
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  std::uint64_t first_secret = 0;
  std::uint64_t second_secret = 0;
};

struct NameHash {
  /// XXH3 hashes longer texts in another way.
  static constexpr std::uint32_t kMaxBytes = 240;

  std::uint32_t bytes = 0;
  Span<NameTerm> terms;  // One for a name of up to 16 bytes.

  STREW_HOST_DEVICE std::uint64_t key_for(std::uint64_t seed) const {
    assert(bytes > 0 && bytes <= kMaxBytes);
    if (bytes <= 3) return of_tiny(seed);
    if (bytes <= 8) return of_short(seed);
    std::uint64_t sum = bytes <= 16 ? bytes : bytes * 0x9E3779B185EBCA87U;
    for (std::uint32_t i = 0; i < terms.size; ++i) {
      const std::uint64_t a = terms[i].first ^ (terms[i].first_secret + seed);
      const std::uint64_t b = terms[i].second ^ (terms[i].second_secret - seed);
      if (bytes <= 16) sum += (reversed(low_word(a)) << 32) + reversed(high_word(a)) + b;
      if (i == 8) sum = avalanched(sum);
      sum += folded_product(a, b);
    }
    return avalanched(sum);
  }

 private:
  static STREW_HOST_DEVICE std::uint64_t reversed(std::uint32_t word) {
    return (word >> 24) | ((word >> 8) & 0xFF00U) | ((word & 0xFF00U) << 8) | (word << 24);
  }

  /// The two halves of the 128-bit product, combined by exclusive or.
  static STREW_HOST_DEVICE std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
    const auto product = __extension__ static_cast<unsigned __int128>(a) * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }

  static STREW_HOST_DEVICE std::uint64_t folded(std::uint64_t value, int shift) { return value ^ (value >> shift); }

  static STREW_HOST_DEVICE std::uint64_t avalanched(std::uint64_t value) {
    return folded(folded(value, 37) * 0x165667919E3779F9U, 32);
  }

  STREW_HOST_DEVICE std::uint64_t of_tiny(std::uint64_t seed) const {
    const std::uint64_t mixed = terms[0].first ^ (terms[0].first_secret + seed);
    return folded(folded(folded(mixed, 33) * 0xC2B2AE3D27D4EB4FU, 29) * 0x165667B19E3779F9U, 32);
  }

  STREW_HOST_DEVICE std::uint64_t of_short(std::uint64_t seed) const {
    constexpr std::uint64_t kMultiplier = 0x9FB21C651E98DF25U;
    const std::uint64_t mixed = terms[0].first ^ (terms[0].first_secret - (seed ^ (reversed(low_word(seed)) << 32)));
    const auto rotated = [&](int by) { return (mixed << by) | (mixed >> (64 - by)); };
    const std::uint64_t spread = (mixed ^ rotated(49) ^ rotated(24)) * kMultiplier;
    return folded((spread ^ ((spread >> 35) + bytes)) * kMultiplier, 28);
  }
};

}  // namespace strew::rules
