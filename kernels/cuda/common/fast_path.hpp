// The interface of a fast path: a way through all the rounds of a layer, on the device.
#pragma once

#include "kernels/backend/engine.hpp"
#include "kernels/core/cancel_gate.hpp"
#include "kernels/cuda/runtime/device_memory.hpp"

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

  /// Runs the next round, and as many more as suit the fast path. The whole result is in the marks.
  virtual Progress advance() = 0;

  /// After the last round: the slots that are still open, in order, with their reasons. A `fill` refuses none.
  virtual DeviceBuffer<RefusedSlot> name_refusals() { return {}; }
};

/// The layer being placed. Everything pointed to must outlive the fast path.
struct LayerHandles {
  const rules::Layer* layer;
  const rules::Layer* device_layer;  // A copy of `layer` whose arrays are on the device.
  std::uint32_t* marks;
  const Stream* stream;
  bool is_nearly_full = false;  // The device has no memory to spare for speed's sake.
};

/// Every host loop that launches kernels calls this between its waits. It throws once a stop is requested.
inline void obey_cancel_gate() {
  if (CancelGate* gate = CancelGate::current()) gate->wait();
}

}  // namespace strew::cuda
