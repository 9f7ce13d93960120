// The vector test of candidates against a bucket grid. It only tells "surely crowded" and "surely clear" from "too
// close to call"; the shared rule decides the last.
#pragma once

#include <array>
#include <span>
#include <string>

#include "kernels/cpu/buckets/bucket_grid.hpp"

namespace strew::cpu {

/// What `QuantizedCandidate::shape` holds.
enum class QuantizerKind : std::uint8_t {
  kAlike,       // Nothing.
  kDiscs,       // Signed 16-bit radii in steps: inner, then outer.
  kRectangles,  // Bytes: cosine and sine times 127, then an inner rectangle's half sizes in `half_step`s.
  kTilted,      // As `kRectangles` with six bits for each half size, and then a level for what its lean does.
  kTwins,       // Signed 16-bit cosine and sine times 32,767. All are the same rectangle.
};

constexpr int facing_bits(QuantizerKind kind) { return kind == QuantizerKind::kTwins ? 16 : 8; }
constexpr float facing_scale(QuantizerKind kind) { return static_cast<float>((1 << (facing_bits(kind) - 1)) - 1); }

constexpr int half_bits(QuantizerKind kind) { return kind == QuantizerKind::kTilted ? 6 : 8; }
constexpr float kLeanLevels = 15;

/// In steps, with every rounding of the grid already allowed for.
struct BroadPhaseLimits {
  float conflict_pivots = 0;  // Pivots closer than this are surely crowded.
  float clear_pivots = 0;     // Pivots further apart than this keep any spacing between pivots.
  float conflict_gap = 0;     // Inner shapes closer than this are surely crowded.
  float clear_gap = 0;        // Shapes further apart than this surely keep their distance.
  float half_step = 0;
  float half_length = 0;  // These two for twins.
  float half_width = 0;
  float conflict_to_pivot = 0;  // An inner shape closer than this to any pivot is surely crowded.
  float drift = 0;              // These three for `kTilted`. At level t a footprint falls short of its inner rectangle
  float sweep = 0;        // by no more than (drift + t * shortening) * t, and outgrows the upright one by no more than
  float shortening = 0;   // (sweep + t * shortening) * t.
  float same_level = 0;   // These two in scene units: rough heights no further apart are surely on one level,
  float other_level = 0;  // and those further apart surely are not, unless one of them may be sunk.
};

/// The lanes that are too close to call.
struct CloseCalls {
  std::uint32_t count = 0;
  std::array<std::uint32_t, std::size_t{kWidestWindow} * kWidestWindow * kBucketLanes> lanes;
};

/// False if the spot is surely crowded. Else it lists the close calls.
using BroadPhaseTest = bool (*)(const GridShape& shape, const BucketGrid& grid, const BroadPhaseLimits& limits,
                                const QuantizedCandidate& quantized, float height, CloseCalls& calls);

/// Those of a batch of spots that are not surely crowded.
struct Survivors {
  static constexpr std::size_t kBatch = 128;

  std::size_t count = 0;
  std::array<QuantizedCandidate, kBatch> candidates;
  std::array<bool, kBatch> has_close_calls{};
};

/// Tests the first `Survivors::kBatch` spots, and starts fetching for those that follow. It takes no branch on what it
/// finds, so it is several times cheaper than sifting them one by one. Where the spots are in several tiles, `grid` is
/// the first of all, and `first_buckets` says where each one's begins. `heights` goes by `QuantizedCandidate::index`.
using BroadPhaseFilter = void (*)(const GridShape& shape, const BucketGrid& grid, const BroadPhaseLimits& limits,
                                  std::span<const QuantizedCandidate> candidates, const std::uint32_t* first_buckets,
                                  const float* heights, Survivors& kept);

struct BroadPhase {
  BroadPhaseTest test_one;
  BroadPhaseFilter filter;
};

/// The versions for this processor.
BroadPhase choose_broad_phase(QuantizerKind kind, std::uint32_t window, bool stacked);

/// The name of the instruction set that the vector code runs with.
std::string instruction_set();

}  // namespace strew::cpu
