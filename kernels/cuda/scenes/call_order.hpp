// Keeps a sampler's calls in order, whichever streams they are given.
#pragma once

#include "kernels/cuda/runtime/device_memory.hpp"

namespace strew::cuda {

/// Each call's work follows the last call's, since they share the sampler's memory. The calls that a graph captures are
/// the caller's to order. Declare it after that memory: its destructor waits for the last call.
class CallOrder {
 public:
  CallOrder();
  ~CallOrder();
  CallOrder(const CallOrder&) = delete;
  CallOrder& operator=(const CallOrder&) = delete;

  void begin_call(const Stream& stream);
  void end_call(const Stream& stream);

 private:
  cudaEvent_t last_call_ = nullptr;
  bool is_captured_ = false;
};

}  // namespace strew::cuda
