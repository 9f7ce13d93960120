#include "kernels/cuda/runtime/device_memory.hpp"

#include <atomic>
#include <cstring>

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

/// True on success. For a call whose failure is no reason to stop: it clears the error, for which the next launch would
/// be blamed.
bool went_well(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

/// A pool of our own, so that the program's other users of CUDA keep their settings. Null where there can be none.
cudaMemPool_t make_pool() noexcept {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t made = nullptr;
  std::size_t unused = 0;
  std::size_t total = 0;
  if (!went_well(cudaMemGetInfo(&unused, &total)) || !went_well(cudaMemPoolCreate(&made, &properties))) return nullptr;
  std::uint64_t kept = total / kKeptShare;
  went_well(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &kept));
  return made;
}

cudaMemPool_t pool() noexcept {
  static auto* const the_pool = make_pool();
  return the_pool;
}

void copy_and_wait(void* host, const void* device, std::size_t bytes) {
  check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread), "sending results");
  check(cudaStreamSynchronize(cudaStreamPerThread), "running its kernels");
}

/// The pinned staging buffer, or null where none can be had. Pinning is slow, so the buffer lasts as long as the
/// process.
std::byte* staging_memory() {
  static void* const memory = [] {
    void* pinned = nullptr;
    return went_well(cudaMallocHost(&pinned, kStagingBytes)) ? pinned : nullptr;
  }();
  return static_cast<std::byte*>(memory);
}

}  // namespace

std::uint32_t multiprocessors() {
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0), "describing itself");
  return static_cast<std::uint32_t>(count);
}

void* allocate_on_device(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = pool() != nullptr ? cudaMallocFromPoolAsync(&memory, bytes, pool(), cudaStreamPerThread)
                                               : cudaMalloc(&memory, bytes);
  if (status != cudaSuccess) check(status, "allocating " + std::to_string((bytes >> 20) + 1) + " MiB");
  return memory;
}

void FreeOnDevice::operator()(void* memory) const noexcept {
  went_well(pool() != nullptr ? cudaFreeAsync(memory, cudaStreamPerThread) : cudaFree(memory));
}

OnFirstDevice::OnFirstDevice() {
  if (went_well(cudaGetDevice(&chosen_)) && chosen_ != 0) check(cudaSetDevice(0), "starting");
}

OnFirstDevice::~OnFirstDevice() {
  if (chosen_ != 0) went_well(cudaSetDevice(chosen_));
}

Stream::~Stream() { went_well(cudaStreamSynchronize(stream_)); }

/// The driver copies to pageable memory on one thread, which also takes every fault of a fresh page.
void Stream::download_bytes(std::span<std::byte> host, const void* device) const {
  static std::atomic_flag staging_taken;
  std::byte* staging = staging_memory();
  if (staging == nullptr || staging_taken.test_and_set()) {
    copy_and_wait(host.data(), device, host.size());
    return;
  }
  const auto give_back = [](std::atomic_flag* flag) { flag->clear(); };
  const std::unique_ptr<std::atomic_flag, decltype(give_back)> taken(&staging_taken);
  if (host.size() <= kStagingBytes) {
    copy_and_wait(staging, device, host.size());
    parallel_chunks(host.size(), kHugePageBytes, [&](std::size_t begin, std::size_t end) {
      std::memcpy(&host[begin], staging + begin, end - begin);
    });
    return;
  }
  wait();  // Each thread copies on a stream of its own.
  std::atomic<std::size_t> next = 0;
  parallel_for(std::min(thread_count(), kMaxCopyingThreads), [&](std::size_t thread) {
    const OnFirstDevice on_first;
    std::byte* piece = staging + thread * kHugePageBytes;
    for (std::size_t page = next++; page * kHugePageBytes < host.size(); page = next++) {
      const std::size_t at = page * kHugePageBytes;
      const std::size_t bytes = std::min(kHugePageBytes, host.size() - at);
      copy_and_wait(piece, static_cast<const std::byte*>(device) + at, bytes);
      std::memcpy(&host[at], piece, bytes);
    }
  });
}

}  // namespace strew::cuda
