// A sampler for scenes that only the host can place. A kernel writes the seeds to pinned memory, a host function of the
// stream fills pinned arrays, and a kernel copies the picked scenes to the caller's. The calling thread waits for none.
#include "kernels/cuda/scenes/call_order.hpp"
#include "kernels/cuda/scenes/seeded_launch.hpp"

namespace strew::cuda {
namespace {

/// More scenes than these, or than fit in this much pinned memory, take turns.
constexpr std::size_t kMaxRelayedScenes = 4096;
constexpr std::size_t kMaxRelayedBytes = std::size_t{32} << 20;

/// The scenes of one turn, in pinned memory.
struct Mailbox {
  std::uint64_t* count;
  std::uint64_t* seeds;
  std::uint8_t* mask;
  rules::SampleView samples;
};

struct PostSeeds {
  Mailbox mailbox;

  __device__ void operator()(BlockSeed given) const {
    if (blockIdx.x == 0) *mailbox.count = gridDim.x;
    mailbox.seeds[blockIdx.x] = given.seed;
    mailbox.mask[blockIdx.x] = given.is_picked ? 1 : 0;
  }
};

struct FetchSamples {
  rules::SampleView from;
  rules::SampleView to;
  std::size_t columns;

  __device__ void operator()(BlockSeed given) const {
    if (!given.is_picked) return;
    const auto copy = [](const auto* source, auto* target, std::size_t count) {
      for (std::size_t i = threadIdx.x; target != nullptr && i < count; i += blockDim.x)
        target[blockIdx.x * count + i] = source[blockIdx.x * count + i];
    };
    copy(from.poses, to.poses, columns * rules::kPoseValues);
    copy(from.valid, to.valid, columns);
    copy(from.asset, to.asset, columns);
    copy(from.scale, to.scale, columns);
    copy(from.ok, to.ok, 1);
  }
};

struct FreePinned {
  void operator()(void* memory) const noexcept {
    if (!was_forked()) went_well(cudaFreeHost(memory));
  }
};

class Relay final : public DeviceSampler {
 public:
  Relay(std::size_t columns, bool scalar_first, HostSampler on_host) : columns_(columns), on_host_(std::move(on_host)) {
    const std::size_t scene_bytes = sizeof(std::uint64_t) + 2 + columns * (4 * rules::kPoseValues + 9);
    capacity_ = std::clamp<std::size_t>(kMaxRelayedBytes / scene_bytes, 1, kMaxRelayedScenes);
    void* memory = nullptr;
    check(cudaMallocHost(&memory, sizeof(std::uint64_t) + capacity_ * scene_bytes), "pinning memory");
    pinned_.reset(memory);
    const auto take = [&]<typename T>(T*& array, std::size_t count) {  // The widest items come first.
      array = static_cast<T*>(memory);
      memory = array + count;
    };
    take(mailbox_.count, 1);
    take(mailbox_.seeds, capacity_);
    take(mailbox_.samples.poses, capacity_ * columns * rules::kPoseValues);
    take(mailbox_.samples.asset, capacity_ * columns);
    take(mailbox_.samples.scale, capacity_ * columns);
    take(mailbox_.samples.valid, capacity_ * columns);
    take(mailbox_.samples.ok, capacity_);
    take(mailbox_.mask, capacity_);
    mailbox_.samples.scalar_first = scalar_first;
    const Stream stream;
    warm_up(stream, {1}, PostSeeds{mailbox_});
    warm_up(stream, {1}, FetchSamples{});
  }

  void sample_async(const SceneSeeds& seeds, const rules::SampleView& out, void* callers) override {
    const Stream stream(static_cast<cudaStream_t>(callers));
    order_.begin_call(stream);
    for (std::size_t first = 0; first < seeds.count;) {
      const std::size_t scenes = launch_seeded_async(stream, {1}, PostSeeds{mailbox_}, seeds, first, capacity_);
      check(cudaLaunchHostFunc(stream.get(), &Relay::place_posted, this), "handing work to the host");
      launch_seeded_async(stream, {scenes::kMaxThreads},
                          FetchSamples{mailbox_.samples, out.from(first, columns_), columns_},
                          {mailbox_.seeds, mailbox_.mask, scenes, 8, false, true, true}, 0, scenes);
      first += scenes;
    }
    order_.end_call(stream);
  }

 private:
  static void place_posted(void* relay) {
    const Relay& self = *static_cast<const Relay*>(relay);
    self.on_host_({self.mailbox_.seeds, self.mailbox_.mask, *self.mailbox_.count}, self.mailbox_.samples);
  }

  std::size_t columns_;
  HostSampler on_host_;
  std::size_t capacity_ = 0;
  std::unique_ptr<void, FreePinned> pinned_;
  Mailbox mailbox_{};
  CallOrder order_;
};

}  // namespace

std::unique_ptr<DeviceSampler> make_relay(std::size_t columns, bool scalar_first, const HostSampler& on_host) {
  return std::make_unique<Relay>(columns, scalar_first, on_host);
}

}  // namespace strew::cuda
