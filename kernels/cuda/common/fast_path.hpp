// Faster ways through the strict rounds of a planar layer. The general engine does whatever they leave.
#pragma once

#include "kernels/cuda/hash/kernels.hpp"

namespace strew::cuda {

class FastPath {
 public:
  /// How far the rounds have come.
  struct Progress {
    std::uint32_t attempts = 0;
    std::uint32_t placed = 0;
    std::uint32_t open = 0;
  };

  FastPath() = default;
  FastPath(const FastPath&) = delete;
  FastPath& operator=(const FastPath&) = delete;
  virtual ~FastPath() = default;

  /// For the manifest. Static text.
  virtual std::string_view name() const = 0;

  /// Runs the next strict round, and as many more as suit it. All that it leaves behind is in the marks.
  virtual Progress advance() = 0;
};

/// A layer being placed. All of it must outlive a shortcut.
struct LayerHandles {
  const rules::Layer* layer;
  const rules::Layer* device_layer;  // The same, with its arrays on the device.
  std::uint32_t* marks;
  const Stream* stream;
};

/// For a `fill` of objects that all keep one distance. Nothing for any other layer.
std::unique_ptr<FastPath> make_cell_rounds(const LayerHandles& handles);

/// For objects of like size that are spread over much of their zone's bounds. Nothing for any other layer.
std::unique_ptr<FastPath> make_bucket_rounds(const LayerHandles& handles);

}  // namespace strew::cuda
