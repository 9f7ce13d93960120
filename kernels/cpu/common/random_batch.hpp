// Philox on SIMD vectors.
#pragma once

#include <array>
#include <span>

#include "kernels/core/permutation.hpp"

namespace strew::cpu {

/// Many calls of `rules::random_words` at once, on vectors: `ask` for each, `run`, then read.
struct RandomBatch {
  static constexpr std::size_t kSize = 256;

  // Counters before `run`, random words after it.
  alignas(64) std::array<std::uint32_t, kSize> a{};
  alignas(64) std::array<std::uint32_t, kSize> b{};
  alignas(64) std::array<std::uint32_t, kSize> c{};
  alignas(64) std::array<std::uint32_t, kSize> d{};

  void ask(std::size_t i, std::uint64_t id, std::uint32_t attempt) {
    a[i] = rules::low_word(id);
    b[i] = rules::high_word(id);
    c[i] = attempt;
  }

  void run(std::uint64_t key, rules::Stream stream, std::size_t count);

  /// Sets `a[i]` to `permutation(indices[i])`.
  void permute(const rules::Permutation& permutation, std::span<const std::uint32_t> indices);

  void set(std::size_t i, rules::Words words) {
    a[i] = words.a;
    b[i] = words.b;
    c[i] = words.c;
    d[i] = words.d;
  }

  rules::Words operator[](std::size_t i) const { return {a[i], b[i], c[i], d[i]}; }
};

}  // namespace strew::cpu
