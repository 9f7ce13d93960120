// A random permutation that any thread can read at any index, with no table.
#pragma once

#include "kernels/rules/philox.hpp"

namespace strew::rules {

/// Of the numbers below `count`: a Feistel network over a power of two, applied until its result is in range (Black and
/// Rogaway, "Ciphers with arbitrary finite domains", 2002). That mixes a few numbers poorly, so those are listed.
struct Permutation {
  static constexpr std::uint32_t kMostListed = 16;

  std::uint32_t count = 0;
  std::uint32_t bits = 0;
  std::uint64_t key = 0;  // Or the list, in four bits each.

  static STREW_HOST_DEVICE Permutation of(std::uint32_t count, std::uint64_t key) {
    std::uint32_t bits = 0;
    while ((std::uint64_t{1} << bits) < count) ++bits;
    if (count > kMostListed) return {count, bits, key};
    std::uint64_t list = 0;
    for (std::uint64_t next = 0; next < count; key /= ++next) {
      const std::uint64_t place = 4 * (key % (next + 1));
      const std::uint64_t before = list & ((std::uint64_t{1} << place) - 1);
      list = before | (next << place) | ((list - before) << 4);
    }
    return {count, bits, list};
  }

  STREW_HOST_DEVICE std::uint32_t operator()(std::uint32_t index) const {
    if (index >= count) return 0;  // A survey's trial. Its cycle may never come into range.
    if (count <= kMostListed) return low_word(key >> (4 * index)) % 16;
    index = enciphered(index);
    while (index >= count) index = enciphered(index);
    return index;
  }

 private:
  /// The finaliser of MurmurHash3, whose last step would change only bits that are not used.
  static STREW_HOST_DEVICE std::uint32_t mixed(std::uint32_t word) {
    word = (word ^ (word >> 16)) * 0x85EBCA6BU;
    return (word ^ (word >> 13)) * 0xC2B2AE35U;
  }

  STREW_HOST_DEVICE std::uint32_t enciphered(std::uint32_t number) const {
    const std::uint32_t low_bits = bits / 2;
    const std::uint32_t high_bits = bits - low_bits;
    std::uint32_t low = number & ((1U << low_bits) - 1);
    std::uint32_t high = number >> low_bits;
    // Narrow halves often agree by chance, and take more rounds to part.
    const std::uint32_t rounds = bits < 8 ? 6 : bits < 14 ? 3 : 2;
    for (std::uint32_t round = 0; round < rounds; ++round) {
      high ^= mixed(low + low_word(key) + round * kPhiloxKeyStep0) >> (32 - high_bits);
      low ^= mixed(high + high_word(key) + round * kPhiloxKeyStep1) >> (32 - low_bits);
    }
    return (high << low_bits) | low;
  }
};

}  // namespace strew::rules
