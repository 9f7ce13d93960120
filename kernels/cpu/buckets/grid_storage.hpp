// The memory behind bucket grids.
#pragma once

#include "kernels/core/page_buffer.hpp"
#include "kernels/cpu/buckets/broad_phase.hpp"

namespace strew::cpu {

/// Zeroed bucket grids for a number of tiles.
class GridStorage {
 public:
  GridStorage(std::size_t tiles, const GridShape& shape, QuantizerKind kind, bool stacked)
      : buckets_(shape.buckets()),
        positions_(tiles * buckets_ * kBucketLanes),
        shapes_(kind == QuantizerKind::kAlike ? 0 : positions_.size()),
        heights_(stacked ? positions_.size() : 0),
        sources_(positions_.size()),
        states_(tiles * buckets_) {}

  BucketGrid grid(std::size_t tile) {
    assert((tile + 1) * buckets_ <= states_.size());
    const std::size_t lane = tile * buckets_ * kBucketLanes;
    return {&positions_[lane], shapes_.size() == 0 ? nullptr : &shapes_[lane],
            heights_.size() == 0 ? nullptr : &heights_[lane], &sources_[lane], &states_[tile * buckets_]};
  }

 private:
  std::size_t buckets_;
  PageBuffer<std::uint32_t> positions_;
  PageBuffer<std::uint32_t> shapes_;
  PageBuffer<float> heights_;
  PageBuffer<std::uint32_t> sources_;
  PageBuffer<std::uint8_t> states_;
};

}  // namespace strew::cpu
