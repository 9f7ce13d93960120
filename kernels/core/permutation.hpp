// A keyed random permutation that any thread can read at any index.
#pragma once

#include "kernels/core/philox.hpp"

namespace strew::rules {

/// A permutation of the numbers below `count`, by cycle walking: a Feistel network on the rows and columns of a
/// slightly larger table is applied until its result is in range (Black and Rogaway, "Ciphers with arbitrary finite
/// domains", 2002). The network mixes a small table poorly, so a small permutation is `listed` in full.
struct Permutation {
  static constexpr std::uint32_t kMaxListed = 1 << 13;

  std::uint32_t count = 0;
  std::uint32_t column_bits = 0;  // At least half the bits of `count`, so that a row fits 16 bits.
  std::uint64_t key = 0;
  Span<std::uint16_t> listed;

  /// The finaliser of MurmurHash3, less its last step, which changes only the low bits.
  static STREW_HOST_DEVICE std::uint32_t mixed(std::uint32_t word) {
    word = (word ^ (word >> 16)) * 0x85EBCA6BU;
    return (word ^ (word >> 13)) * 0xC2B2AE35U;
  }

  STREW_HOST_DEVICE std::uint32_t enciphered(std::uint32_t number) const {
    const std::uint32_t rows = ((count - 1) >> column_bits) + 1;
    std::uint32_t column = number & ((1U << column_bits) - 1);
    std::uint32_t row = number >> column_bits;
    for (std::uint32_t round = 0; round < 2; ++round) {
      row += (mixed(column + low_word(key) + round * kPhiloxKeyStep0) >> 16) * rows >> 16;
      row = min(row, row - rows);  // Modulo `rows`.
      column ^= mixed(row + high_word(key) + round * kPhiloxKeyStep1) >> (32 - column_bits);
    }
    return (row << column_bits) | column;
  }

  STREW_HOST_DEVICE std::uint32_t operator()(std::uint32_t index) const {
    if (index >= count) return 0;  // Only a trial draw has such an index, whose cycle may never come into range.
    if (!listed.empty()) return listed[index];
    assert(column_bits > 0 && column_bits < 32 && (count - 1) >> column_bits <= 0xFFFF);
    index = enciphered(index);
    while (index >= count) index = enciphered(index);
    return index;
  }
};

/// The finaliser of MurmurHash3: a quick hash, for where Philox would cost too much.
STREW_INLINE std::uint32_t hashed(std::uint32_t word) {
  word = Permutation::mixed(word);
  return word ^ (word >> 16);
}

}  // namespace strew::rules
