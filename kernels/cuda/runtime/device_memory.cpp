#include "kernels/cuda/runtime/device_memory.hpp"

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "kernels/core/parallel.hpp"

namespace strew::cuda {
namespace {

/// The pool keeps up to one part in this many of the device's memory for the next layer or job.
constexpr std::size_t kKeptShare = 8;

/// A download goes through pinned memory. Each thread takes a huge page of the result at a time, so that no two wait on
/// one fault.
constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
constexpr std::size_t kMaxCopyingThreads = 16;
constexpr std::size_t kStagingBytes = kMaxCopyingThreads * kHugePageBytes;

/// A pool of our own, so that the program's other users of CUDA keep their settings. Null where there can be none.
cudaMemPool_t make_pool(int device) noexcept {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t made = nullptr;
  std::size_t unused = 0;
  std::size_t total = 0;
  if (!went_well(cudaMemGetInfo(&unused, &total)) || !went_well(cudaMemPoolCreate(&made, &properties))) return nullptr;
  std::uint64_t kept = total / kKeptShare;
  went_well(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &kept));
  // Else a new buffer could be one that a borrower's stream still has to pass, and our stream would wait for that.
  int reuses_pending = 0;
  went_well(cudaMemPoolSetAttribute(made, cudaMemPoolReuseAllowInternalDependencies, &reuses_pending));
  return made;
}

struct ClearFlag {
  void operator()(std::atomic_flag* flag) const noexcept { flag->clear(); }
};

struct TakenStaging {
  std::byte* memory = nullptr;
  std::unique_ptr<std::atomic_flag, ClearFlag> flag;
};

/// What the process keeps on one device from job to job. Make and use it while that device is current.
class Holdings {
 public:
  explicit Holdings(int device) : pool_(make_pool(device)) {}

  cudaMemPool_t pool() const { return pool_; }

  /// Streams are never destroyed, so a buffer can be freed on its stream after the thread that took it has ended.
  cudaStream_t take_stream() {
    const std::scoped_lock lock(streams_mutex_);
    if (idle_streams_.empty()) {
      cudaStream_t made = nullptr;
      check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "making a stream");
      return streams_.emplace_back(made);
    }
    cudaStream_t idle = idle_streams_.back();
    idle_streams_.pop_back();
    return idle;
  }

  void return_stream(cudaStream_t stream) {
    const std::scoped_lock lock(streams_mutex_);
    idle_streams_.push_back(stream);
  }

  /// The pinned staging buffer, for the caller alone. Null if it is in use or none can be had.
  TakenStaging take_staging() {
    if (staging_taken_.test_and_set()) return {};
    TakenStaging taken{nullptr, {&staging_taken_, {}}};
    if (!staging_) {
      void* pinned = nullptr;
      staging_ = went_well(cudaMallocHost(&pinned, kStagingBytes)) ? pinned : nullptr;
    }
    taken.memory = static_cast<std::byte*>(*staging_);
    return taken;
  }

  void release() {
    // The pool lets go of a buffer only once the host has seen the stream pass the point where it was freed.
    for (cudaStream_t stream : streams()) check(cudaStreamSynchronize(stream), "running its kernels");
    if (pool_ != nullptr) check(cudaMemPoolTrimTo(pool_, 0), "giving memory back");
    if (staging_taken_.test_and_set()) return;  // A running job needs it.
    const TakenStaging taken{nullptr, {&staging_taken_, {}}};
    if (void* pinned = std::exchange(staging_, std::nullopt).value_or(nullptr))
      check(cudaFreeHost(pinned), "giving memory back");
  }

 private:
  std::vector<cudaStream_t> streams() {
    const std::scoped_lock lock(streams_mutex_);
    return streams_;
  }

  cudaMemPool_t pool_;
  std::mutex streams_mutex_;
  std::vector<cudaStream_t> streams_;
  std::vector<cudaStream_t> idle_streams_;
  std::atomic_flag staging_taken_;
  std::optional<void*> staging_;  // None until a download asks for it. Pinning is slow, so it is kept.
};

struct HoldingsByDevice {
  std::mutex mutex;
  std::map<int, Holdings> devices;
};

/// Never destroyed: threads and buffers may end after the process's static objects do.
HoldingsByDevice& all_holdings() {
  static auto* const all = new HoldingsByDevice;
  return *all;
}

Holdings& holdings_on(int device) {
  HoldingsByDevice& all = all_holdings();
  const std::scoped_lock lock(all.mutex);
  return all.devices.try_emplace(device, device).first->second;
}

/// One thread's use of one device.
class ThreadStream {
 public:
  explicit ThreadStream(int device) : holdings_(&holdings_on(device)), stream_(holdings_->take_stream()) {}
  ~ThreadStream() { holdings_->return_stream(stream_); }
  ThreadStream(const ThreadStream&) = delete;
  ThreadStream& operator=(const ThreadStream&) = delete;

  cudaMemPool_t pool() const { return holdings_->pool(); }
  cudaStream_t get() const { return stream_; }

 private:
  Holdings* holdings_;
  cudaStream_t stream_;
};

const ThreadStream& thread_stream(int device) {
  thread_local std::map<int, ThreadStream> streams;
  return streams.try_emplace(device, device).first->second;
}

void copy_and_wait(void* host, const void* device, std::size_t bytes, cudaStream_t stream) {
  check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream), "sending results");
  check(cudaStreamSynchronize(stream), "running its kernels");
}

}  // namespace

std::uint32_t multiprocessors() {
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, current_device()), "describing itself");
  return static_cast<std::uint32_t>(count);
}

DeviceMemory allocate_on_device(std::size_t bytes) {
  if (bytes == 0) return {};
  const int device = current_device();
  const ThreadStream& stream = thread_stream(device);
  const bool pooled = stream.pool() != nullptr;
  void* memory = nullptr;
  const cudaError_t status =
      pooled ? cudaMallocFromPoolAsync(&memory, bytes, stream.pool(), stream.get()) : cudaMalloc(&memory, bytes);
  if (status != cudaSuccess) check(status, "allocating " + std::to_string((bytes >> 20) + 1) + " MiB");
  return {memory, {device, pooled ? stream.get() : nullptr}};
}

void FreeOnDevice::operator()(void* memory) const noexcept {
  if (was_forked()) return;
  const OnDevice on_device(device, std::nothrow);
  went_well(stream != nullptr ? cudaFreeAsync(memory, stream) : cudaFree(memory));
}

cudaStream_t make_lasting_stream() { return holdings_on(current_device()).take_stream(); }

void release_memory() {
  std::vector<int> used;
  {
    HoldingsByDevice& all = all_holdings();
    const std::scoped_lock lock(all.mutex);
    for (const auto& [device, holdings] : all.devices) used.push_back(device);
  }
  if (used.empty() || was_forked()) return;
  for (const int device : used) {
    const OnDevice on_device(device);
    holdings_on(device).release();
  }
}

Stream::Stream() : device_(current_device()), stream_(thread_stream(device_).get()), borrowed_(false) {}

Stream::Stream(cudaStream_t callers) : device_(current_device()), stream_(callers), borrowed_(true) {}

Stream::~Stream() {
  if (borrowed_) return;
  const OnDevice on_device(device_, std::nothrow);
  went_well(cudaStreamSynchronize(stream_));
}

/// The driver copies to pageable memory on one thread, which also takes every fault of a fresh page.
void Stream::download_bytes(std::span<std::byte> host, const void* device) const {
  const TakenStaging taken = holdings_on(device_).take_staging();
  std::byte* staging = taken.memory;
  if (staging == nullptr) {
    copy_and_wait(host.data(), device, host.size(), stream_);
    return;
  }
  if (host.size() <= kStagingBytes) {
    copy_and_wait(staging, device, host.size(), stream_);
    parallel_chunks(host.size(), kHugePageBytes, [&](std::size_t begin, std::size_t end) {
      std::memcpy(&host[begin], staging + begin, end - begin);
    });
    return;
  }
  wait();  // Each thread copies on a stream of its own.
  std::atomic<std::size_t> next = 0;
  parallel_for(std::min(thread_count(), kMaxCopyingThreads), [&](std::size_t thread) {
    const OnDevice on_device(device_);
    std::byte* piece = staging + thread * kHugePageBytes;
    for (std::size_t page = next++; page * kHugePageBytes < host.size(); page = next++) {
      const std::size_t at = page * kHugePageBytes;
      const std::size_t bytes = std::min(kHugePageBytes, host.size() - at);
      copy_and_wait(piece, static_cast<const std::byte*>(device) + at, bytes, thread_stream(device_).get());
      std::memcpy(&host[at], piece, bytes);
    }
  });
}

}  // namespace strew::cuda
