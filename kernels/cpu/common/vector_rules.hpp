// Loops over the shared rules that have no branch, which the compiler vectorises for each of Highway's targets.
#pragma once

#include <span>

#include "kernels/rules/noise.hpp"
#include "kernels/rules/slots.hpp"

namespace strew::cpu {

/// The noise of these octaves at up to `RandomBatch::kSize` points.
void noise_on_vectors(rules::Span<rules::Octave> octaves, std::uint32_t seed, std::span<const double> xs,
                      const double* ys, double* values);

/// The members of some `rules::Slot`s.
struct SlotColumns {
  std::uint64_t* ids;
  std::int64_t* xs;
  std::int64_t* ys;
  std::uint32_t* ranks;
};

/// `rules::ranked_slot` for some slots of one block.
void rank_on_vectors(const rules::Slots& slots, const rules::CellBlock& block, std::span<const std::uint32_t> indices,
                     const SlotColumns& columns);

}  // namespace strew::cpu
