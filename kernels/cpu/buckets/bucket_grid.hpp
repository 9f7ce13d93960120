// The bucket grid: one tile's placed objects in a uniform grid, quantized to 16 bits and packed so that a candidate
// meets all its neighbours in a few loads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/core/portable.hpp"

namespace strew::cpu {

/// Grid coordinates count in *steps*, up to 2^16. A bucket is 2^9 steps wide.
constexpr int kBucketShift = 9;
constexpr float kStepsPerBucket = 1 << kBucketShift;
constexpr std::uint32_t kBucketLanes = 8;
constexpr std::uint32_t kWidestWindow = 6;

/// A candidate as the broad phase has it, in 16 bytes. Its position is in steps from the corner of its tile's grid.
struct QuantizedCandidate {
  /// Set in `source` where the candidate still needs the exact static tests.
  static constexpr std::uint32_t kUnchecked = 1U << 31;

  float x = 0;
  float y = 0;
  std::uint32_t shape = 0;   // As `Quantizer` packs it.
  std::uint32_t source = 0;  // The candidate's slot, or its index in a batch.

  std::uint32_t index() const { return source & ~kUnchecked; }
};

/// The dimensions of a bucket grid, which all tiles of a layer share.
struct GridShape {
  std::uint32_t stride = 0;  // Buckets along a side, rim included.
  std::uint32_t window = 2;  // Buckets along a side of the square that a query reads.
  float reach = 0;           // In steps. No two objects of usual size further apart conflict.
  float rim = 0;   // In steps. The rim holds copies from the next tiles, and keeps an empty lane's (0, 0) out of reach.
  float side = 0;  // In steps, rim aside.

  std::size_t buckets() const { return std::size_t{stride} * stride; }

  std::uint32_t bucket_at(float x, float y) const {
    assert(x > -1 && y > -1 && std::max(x, y) < static_cast<float>(stride) * kStepsPerBucket);
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(y) >> kBucketShift) * stride +
           static_cast<std::uint32_t>(static_cast<std::int32_t>(x) >> kBucketShift);
  }

  /// The first bucket of the window about a candidate. The whole window lies in the grid.
  std::uint32_t window_start(const QuantizedCandidate& quantized) const {
    const std::uint32_t start = bucket_at(quantized.x - reach, quantized.y - reach);
    assert(std::max(start % stride, start / stride) + window <= stride);
    return start;
  }

  /// True if `test` accepts one of the buckets that come within `extent` steps of the candidate in both x and y.
  template <typename Test>
  bool any_bucket(const QuantizedCandidate& quantized, float extent, Test test) const {
    const auto index = [&](float steps) {
      return static_cast<std::int32_t>(std::clamp(steps / kStepsPerBucket, 0.0F, static_cast<float>(stride - 1)));
    };
    for (std::int32_t row = index(quantized.y - extent); row <= index(quantized.y + extent); ++row) {
      for (std::int32_t column = index(quantized.x - extent); column <= index(quantized.x + extent); ++column) {
        if (test(static_cast<std::uint32_t>(row) * stride + static_cast<std::uint32_t>(column))) return true;
      }
    }
    return false;
  }
};

using rules::fetch_soon;

/// Prefetches the buckets of one of a grid's arrays that a query reads.
template <typename Word>
void prefetch_window(const GridShape& shape, std::uint32_t window, const Word* plane, std::uint32_t start) {
  const Word* first = plane + std::size_t{start} * kBucketLanes;
  for (std::uint32_t row = 0; row < window; ++row, first += std::size_t{shape.stride} * kBucketLanes) {
    for (std::size_t column = 0; column < window; ++column) fetch_soon(first + column * kBucketLanes);
  }
}

/// A view of one tile, as a structure of arrays. Each array but `states` has `kBucketLanes` words to a bucket.
struct BucketGrid {
  /// Set in a bucket's state when an object that the bucket does not hold also matters there.
  static constexpr std::uint8_t kFlag = 0x80;
  static constexpr std::uint8_t kLanesUsed = 0x0F;

  std::uint32_t* positions = nullptr;  // x in the low half, y in the high.
  std::uint32_t* shapes = nullptr;     // Null for `QuantizerKind::kAlike`.
  float* heights = nullptr;            // Each object's `rules::rough_height`. Null for a layer on one level.
  std::uint32_t* sources = nullptr;    // Each object's slot.
  std::uint8_t* states = nullptr;      // Lanes in use, and the flag.

  std::uint32_t used(std::uint32_t bucket) const { return states[bucket] & kLanesUsed; }
  bool full(std::uint32_t bucket) const { return used(bucket) == kBucketLanes; }

  /// Prefetches what `add` writes.
  void prefetch(std::uint32_t bucket) const {
    const std::size_t lane = std::size_t{bucket} * kBucketLanes;
    fetch_soon(states + bucket);
    fetch_soon(positions + lane);
    fetch_soon(sources + lane);
    if (shapes != nullptr) fetch_soon(shapes + lane);
    if (heights != nullptr) fetch_soon(heights + lane);
  }

  void add(std::uint32_t bucket, const QuantizedCandidate& quantized, float height) const {
    assert(!full(bucket));
    assert(std::min(quantized.x, quantized.y) >= 0 && std::max(quantized.x, quantized.y) < 65535.5F);
    const std::uint32_t lane = bucket * kBucketLanes + used(bucket);
    // Coordinates are never negative here, so adding a half rounds to the nearest step.
    const auto nearest = [](float steps) {
      return static_cast<std::uint32_t>(static_cast<std::int32_t>(2 * steps) + 1) / 2;
    };
    positions[lane] = nearest(quantized.x) | (nearest(quantized.y) << 16);
    if (shapes != nullptr) shapes[lane] = quantized.shape;
    if (heights != nullptr) heights[lane] = height;
    sources[lane] = quantized.index();
    ++states[bucket];
  }

  float squared_distance(std::size_t lane, const QuantizedCandidate& quantized) const {
    const float dx = static_cast<float>(positions[lane] & 0xFFFFU) - quantized.x;
    const float dy = static_cast<float>(positions[lane] >> 16) - quantized.y;
    return dx * dx + dy * dy;
  }

  /// The states of the buckets that a query reads, OR-ed together.
  std::uint32_t window_state(const GridShape& shape, const QuantizedCandidate& quantized) const {
    const std::uint8_t* row = states + shape.window_start(quantized);
    if (shape.window == 2) return row[0] | row[1] | row[shape.stride] | row[shape.stride + 1];
    std::uint32_t state = 0;
    for (std::uint32_t j = 0; j < shape.window; ++j, row += shape.stride) {
      for (std::uint32_t i = 0; i < shape.window; ++i) state |= row[i];
    }
    return state;
  }
};

}  // namespace strew::cpu
