#include "kernels/cuda/runtime/lent_memory.hpp"

#include <map>
#include <mutex>

#include "kernels/cuda/runtime/device_memory.hpp"

namespace strew::cuda {
namespace {

cudaStream_t as_stream(void* stream) { return static_cast<cudaStream_t>(stream); }

void check_usable(int device) {
  if (const DeviceInfo info = find_device(device); !info.device)
    throw DeviceError("there is no cuda device: " + info.why_none);
}

/// Lent memory is freed on a stream that does nothing else, so that no job waits for a borrower.
cudaStream_t freeing_stream_on(int device) {
  static std::mutex mutex;
  static auto* const streams = new std::map<int, cudaStream_t>;  // Arrays may outlive static objects.
  if (was_forked()) check_usable(device);
  const std::scoped_lock lock(mutex);
  if (const auto known = streams->find(device); known != streams->end()) return known->second;
  check_usable(device);
  const OnDevice on_device(device);
  return (*streams)[device] = make_lasting_stream();
}

/// The legacy default stream gives an error while a blocking stream captures, and must then be left alone too.
bool captures_on_current_device(void* stream) noexcept {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaError_t error = cudaStreamIsCapturing(as_stream(stream), &status);
  return went_well(error) ? status != cudaStreamCaptureStatusNone : error == cudaErrorStreamCaptureImplicit;
}

}  // namespace

int device_count() {
  int count = 0;
  return went_well(cudaGetDeviceCount(&count)) ? count : 0;
}

bool is_capturing(int device, void* stream) noexcept {
  if (was_forked()) return false;
  const OnDevice on_device(device, std::nothrow);
  return captures_on_current_device(stream);
}

void download_on(int device, void* stream, std::span<std::byte> host, const void* from) {
  if (was_forked()) check_usable(device);
  const OnDevice on_device(device);
  Stream(as_stream(stream)).download(host, static_cast<const std::byte*>(from));
}

void LastWrite::mark(void* stream) {
  const OnDevice on_device(device_);
  if (captures_on_current_device(stream)) return;
  if (!event_) {
    cudaEvent_t made = nullptr;
    check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming), "making an event");
    event_.reset(made, [device = device_](cudaEvent_t event) {
      if (was_forked()) return;
      const OnDevice on_its_device(device, std::nothrow);
      went_well(cudaEventDestroy(event));
    });
  }
  check(cudaEventRecord(static_cast<cudaEvent_t>(event_.get()), as_stream(stream)), "marking a stream");
}

void LastWrite::hold_back(void* stream) const {
  if (was_forked()) check_usable(device_);
  if (!event_) return;
  const OnDevice on_device(device_);
  if (!captures_on_current_device(stream))
    check(cudaStreamWaitEvent(as_stream(stream), static_cast<cudaEvent_t>(event_.get()), 0), "ordering two streams");
}

LentMemory::LentMemory(int device, std::size_t bytes, const void* host)
    : last_write_(device), freeing_stream_(freeing_stream_on(device)) {
  const OnDevice on_device(device);
  const Stream stream;
  DeviceMemory memory = allocate_on_device(std::max<std::size_t>(bytes, 1));
  auto* start = static_cast<std::byte*>(memory.get());
  if (host != nullptr) {
    stream.upload_async(start, std::span(static_cast<const std::byte*>(host), bytes));
  } else {
    stream.fill_bytes_async(start, bytes, 0);
  }
  stream.wait();
  if (cudaStream_t& frees_on = memory.get_deleter().stream; frees_on != nullptr) frees_on = as_stream(freeing_stream_);
  memory_ = std::move(memory);
}

LentMemory::~LentMemory() {
  try {
    last_write_.hold_back(freeing_stream_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the device is lost, and its memory with it.
  }
}

void LentMemory::end_loan(void* stream) const noexcept {
  if (was_forked()) return;
  const OnDevice on_device(device(), std::nothrow);
  cudaEvent_t event = nullptr;
  if (captures_on_current_device(stream) || !went_well(cudaEventCreateWithFlags(&event, cudaEventDisableTiming)))
    return;
  if (went_well(cudaEventRecord(event, as_stream(stream))))
    went_well(cudaStreamWaitEvent(as_stream(freeing_stream_), event, 0));
  went_well(cudaEventDestroy(event));
}

}  // namespace strew::cuda
