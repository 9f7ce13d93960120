#include "kernels/cuda/scenes/call_order.hpp"

namespace strew::cuda {

CallOrder::CallOrder() { check(cudaEventCreateWithFlags(&last_call_, cudaEventDisableTiming), "making an event"); }

CallOrder::~CallOrder() {
  if (was_forked()) return;
  went_well(cudaEventSynchronize(last_call_));
  went_well(cudaEventDestroy(last_call_));
}

void CallOrder::begin_call(const Stream& stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream.get(), &status), "looking at the caller's stream");
  is_captured_ = status != cudaStreamCaptureStatusNone;
  if (!is_captured_) check(cudaStreamWaitEvent(stream.get(), last_call_), "ordering two streams");
}

void CallOrder::end_call(const Stream& stream) {
  if (!is_captured_) check(cudaEventRecord(last_call_, stream.get()), "recording an event");
}

}  // namespace strew::cuda
