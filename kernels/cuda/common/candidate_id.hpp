// How the CUDA engines name candidates and record placements.
#pragma once

#include "kernels/core/portable.hpp"

namespace strew::cuda {

/// A slot's mark: open, absent, or one more than the final draw that placed it.
constexpr std::uint32_t kOpen = 0;
constexpr std::uint32_t kAbsent = ~0U;

/// Names a candidate in eight bytes. Drawing the candidate again costs less than storing it.
struct CandidateId {
  std::uint32_t slot = 0;
  std::uint32_t draw = 0;  // Its attempt, with any redraws that are known to miss.
};

using Indices = rules::Span<std::uint32_t>;

}  // namespace strew::cuda
