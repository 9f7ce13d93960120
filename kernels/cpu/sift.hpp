// The vector test of candidates against a bucket grid. It only tells "surely crowded" and "surely clear" from "too
// close to call"; the shared rule decides the last.
#pragma once

#include <array>
#include <span>
#include <string>

#include "kernels/cpu/bucket_grid.hpp"

namespace strew::cpu {

/// What `Spot::shape` holds.
enum class ProbeKind : std::uint8_t {
  kAlike,       // Nothing.
  kDiscs,       // Signed 16-bit radii in steps: inner, then outer.
  kRectangles,  // Bytes: cosine and sine times 127, then an inner rectangle's half sizes in `half_step`s.
};

constexpr float kFacingScale = 127;

/// In steps, with every rounding of the grid already allowed for.
struct SiftLimits {
  float crowded_pivots = 0;  // Pivots closer than this are surely crowded.
  float clear_pivots = 0;    // Pivots further apart than this keep any spacing between pivots.
  float crowded_gap = 0;     // Inner shapes closer than this are surely crowded.
  float clear_gap = 0;       // Shapes further apart than this surely keep their distance.
  float half_step = 0;
  float crowded_by_pivot = 0;  // An inner shape closer than this to any pivot is surely crowded.
};

/// The lanes that are too close to call.
struct CloseCalls {
  std::uint32_t count = 0;
  std::array<std::uint32_t, std::size_t{kWidestWindow} * kWidestWindow * kBucketLanes> lanes;
};

/// The first spot from `first` on that is not surely crowded, with its close calls; `spots.size()` if there is none.
using Sift = std::size_t (*)(const GridShape& shape, const BucketGrid& grid, const SiftLimits& limits,
                             std::span<const Spot> spots, std::size_t first, CloseCalls& calls);

/// Copies to `kept` the spots from `first` up to `end`, less most of those that are surely crowded, and says how many.
/// It reads positions alone and takes no branch on them, so it is several times cheaper than sifting.
using Thin = std::size_t (*)(const GridShape& shape, const BucketGrid& grid, const SiftLimits& limits,
                             std::span<const Spot> spots, std::size_t first, std::size_t end, Spot* kept);

struct Sifter {
  Sift sift;
  Thin thin;
};

/// The versions for this processor.
Sifter choose_sifter(ProbeKind kind, std::uint32_t window);

/// The name of the instruction set that the vector code runs with.
std::string instruction_set();

}  // namespace strew::cpu
