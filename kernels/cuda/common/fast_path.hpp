// The interface of a fast path: a faster way through the strict rounds of a layer. The hash engine does whatever
// a fast path leaves.
#pragma once

#include "kernels/cuda/runtime/device_memory.hpp"
#include "kernels/rules/layer.hpp"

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

  /// The engine's name, for the manifest. Static text.
  virtual std::string_view name() const = 0;

  /// Runs the next strict round, and as many more as suit the fast path. The whole result is in the marks.
  virtual Progress advance() = 0;
};

/// The layer being placed. Everything pointed to must outlive the fast path.
struct LayerHandles {
  const rules::Layer* layer;
  const rules::Layer* device_layer;  // A copy of `layer` whose arrays are on the device.
  std::uint32_t* marks;
  const Stream* stream;
};

}  // namespace strew::cuda
