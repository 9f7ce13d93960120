// The objects that the bucket engine has placed, and the broad phase against them.
#pragma once

#include "kernels/cuda/common/bin_grid.hpp"
#include "kernels/cuda/common/fast_path.hpp"

namespace strew::cuda {

/// A dense grid of buckets, each of eight lanes. A bucket is a sector of positions, 16 bits to an axis; then a sector
/// of shapes, unless all objects are alike; and then a sector of heights, if the layer is stacked.
struct Buckets {
  static constexpr std::uint32_t kLanes = 8;
  static constexpr int kShift = 13;
  static constexpr std::uint32_t kSteps = 1U << kShift;

  /// A lane with nothing in it. As a position, it is eight buckets away, which is beyond any usual object's reach.
  static constexpr std::uint32_t kEmpty = ~0U;

  Steps size;               // Columns and rows. There are none where the objects would leave most buckets empty.
  std::uint32_t words = 0;  // The words in a bucket.
  std::uint32_t* lanes = nullptr;
  std::uint32_t* owners = nullptr;  // The slot in each lane.
  std::uint32_t* loads = nullptr;   // How many objects came to each bucket.

  STREW_HOST_DEVICE std::uint32_t* lanes_of(std::uint32_t bucket) const { return lanes + std::size_t{bucket} * words; }
};

/// A spatial hash of the objects that no bucket holds: the large ones, and those that came to a full bucket or to none.
struct Spill {
  static constexpr std::uint32_t kEnd = ~0U;

  BinGrid bins;
  std::uint32_t* heads = nullptr;
  std::uint32_t* next = nullptr;  // `next` and `objects` go by slot.
  QuantizedObject* objects = nullptr;
};

struct PlacedView {
  Quantizer quantizer;
  Buckets buckets;
  Spill spill;
};

/// Chooses the grid for a layer, and owns its memory.
class PlacedSet {
 public:
  explicit PlacedSet(const LayerHandles& handles);

  const PlacedView& view() const { return view_; }

  /// False if the objects are spread over much of the quantizer's bounds.
  bool is_clumped() const { return is_clumped_; }

 private:
  void allocate(const LayerHandles& handles);

  PlacedView view_;
  bool is_clumped_ = true;
  DeviceBuffer<MiddleDiscs> middles_;
  DeviceBuffer<std::uint32_t> lanes_;
  DeviceBuffer<std::uint32_t> owners_;
  DeviceBuffer<std::uint32_t> loads_;
  DeviceBuffer<std::uint32_t> links_;
  DeviceBuffer<QuantizedObject> spilled_;
};

}  // namespace strew::cuda
