// The broad phase: the SIMD test of quantized candidates against a bucket grid. It tells a sure conflict and a surely
// clear candidate from a *close call*, which the narrow phase decides.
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
  kTilted,      // As `kRectangles` with six bits for each half size, and then four for the lean's level.
  kTwins,       // Signed 16-bit cosine and sine times 32,767. All objects are the same rectangle.
};

constexpr int facing_bits(QuantizerKind kind) { return kind == QuantizerKind::kTwins ? 16 : 8; }
constexpr float facing_scale(QuantizerKind kind) { return static_cast<float>((1 << (facing_bits(kind) - 1)) - 1); }

constexpr int half_bits(QuantizerKind kind) { return kind == QuantizerKind::kTilted ? 6 : 8; }
constexpr float kLeanLevels = 15;

/// The broad phase's thresholds, in steps, with every rounding of the grid already allowed for.
struct BroadPhaseLimits {
  float conflict_pivots = 0;  // Pivots closer than this surely conflict.
  float clear_pivots = 0;     // Pivots further apart than this keep any spacing between pivots.
  float conflict_gap = 0;     // Inner shapes closer than this surely conflict.
  float clear_gap = 0;        // Shapes further apart than this surely keep their distance.
  float half_step = 0;
  float half_length = 0;  // `half_length` and `half_width` are the rectangle of `kTwins`.
  float half_width = 0;
  float conflict_to_pivot = 0;  // An inner shape closer than this to any pivot surely conflicts.
  // For `kTilted`. At level t a footprint falls short of its inner rectangle by at most (drift + t * shortening) * t,
  // and outgrows the upright rectangle by at most (sweep + t * shortening) * t.
  float drift = 0;
  float sweep = 0;
  float shortening = 0;
  float same_level = 0;   // In scene units. Rough heights no further apart are surely on one level.
  float other_level = 0;  // In scene units. Rough heights further apart surely are not, unless one may be sunk.
};

/// The lanes that are too close to call.
struct CloseCalls {
  std::uint32_t count = 0;
  std::array<std::uint32_t, std::size_t{kWidestWindow} * kWidestWindow * kBucketLanes> lanes;
};

/// Tests one candidate: false if it surely conflicts. Otherwise `calls` lists its close calls.
using BroadPhaseTest = bool (*)(const GridShape& shape, const BucketGrid& grid, const BroadPhaseLimits& limits,
                                const QuantizedCandidate& quantized, float height, CloseCalls& calls);

/// The candidates of a batch that do not surely conflict.
struct Survivors {
  static constexpr std::size_t kBatch = 128;

  std::size_t count = 0;
  std::array<QuantizedCandidate, kBatch> candidates;
  std::array<bool, kBatch> has_close_calls{};
};

/// Tests the first `Survivors::kBatch` candidates, and prefetches for the next. The filter does not branch on what it
/// finds, so it is several times cheaper than testing candidates one by one. Where the candidates are in several tiles,
/// `grid` is the first tile's, and `first_buckets` says where each candidate's tile begins. `heights` goes by
/// `QuantizedCandidate::index`.
using BroadPhaseFilter = void (*)(const GridShape& shape, const BucketGrid& grid, const BroadPhaseLimits& limits,
                                  std::span<const QuantizedCandidate> candidates, const std::uint32_t* first_buckets,
                                  const float* heights, Survivors& kept);

struct BroadPhase {
  BroadPhaseTest test_one;
  BroadPhaseFilter filter;
};

/// The broad phase for this processor's instruction set.
BroadPhase choose_broad_phase(QuantizerKind kind, std::uint32_t window, bool stacked);

/// The name of the instruction set that the vector code runs with.
std::string instruction_set();

}  // namespace strew::cpu
