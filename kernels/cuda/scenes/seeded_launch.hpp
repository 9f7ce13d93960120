// Launching a block for each seed, wherever the seeds are. Only .cu files include this header.
//
// Seeds on the host travel among the kernel's parameters. That takes no memory and no copy, the caller may reuse them
// at once, and a captured graph keeps their values.
#pragma once

#include <algorithm>
#include <cstring>

#include "kernels/cuda/runtime/launch.hpp"
#include "kernels/cuda/scenes/scene_engine.hpp"

namespace strew::cuda {

/// A kernel may have 32,764 bytes of parameters, and before CUDA 12.1, 4,096.
constexpr std::size_t kCarriedBytes = CUDART_VERSION >= 12010 ? 32000 : 3328;

struct CarriedSeeds {
  rules::Array<std::uint64_t, kCarriedBytes / 8> words;
};

/// A block's own seed.
struct BlockSeed {
  std::uint64_t seed;
  bool is_picked;
};

/// What `given` has on the host is in `carried`: the seeds, then the mask. Seeds on the device take the same kernel,
/// since a second would double the minutes that its machine code takes to compile.
template <typename Work>
__global__ void __launch_bounds__(scenes::kMaxThreads, 2)
    work_on_seeds(const __grid_constant__ Work work, SceneSeeds given, const __grid_constant__ CarriedSeeds carried) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(&carried);
  if (!given.seeds_on_device) given.seeds = bytes;
  if (!given.mask_on_device) given.mask = bytes + (given.seeds_on_device ? 0 : given.count * given.item_bytes);
  work({rules::seed_at(given.seeds, given.item_bytes, given.is_signed, blockIdx.x),
        given.mask == nullptr || given.mask[blockIdx.x] != 0});
}

struct BlockShape {
  unsigned threads = 0;
  std::size_t shared_bytes = 0;
};

/// Calls `work(BlockSeed)` in a block for each of the seeds from `first` on, or for as many as one launch takes, up to
/// `limit`. Returns how many that was.
template <typename Work>
std::size_t launch_seeded_async(const Stream& stream, BlockShape shape, const Work& work, const SceneSeeds& all,
                                std::size_t first, std::size_t limit) {
  static_assert(sizeof(Work) + sizeof(SceneSeeds) <= 760);
  SceneSeeds given = all;
  given.count = std::min({all.count - first, limit, std::size_t{1} << 30});
  given.seeds = static_cast<const std::byte*>(all.seeds) + first * static_cast<std::size_t>(all.item_bytes);
  given.mask = all.mask != nullptr ? all.mask + first : nullptr;
  given.mask_on_device = all.mask_on_device || all.mask == nullptr;

  CarriedSeeds carried;  // NOLINT(*-member-init): the kernel reads only what is written below.
  auto* next = reinterpret_cast<std::byte*>(&carried);
  const std::size_t mask_bytes = given.mask_on_device ? 0 : 1;
  if (!given.mask_on_device) given.count = std::min(given.count, kCarriedBytes);
  if (!given.seeds_on_device) {
    const auto seed = [&](std::size_t i) {
      return rules::seed_at(all.seeds, all.item_bytes, all.is_signed, first + i);
    };
    given.count = std::min(given.count, kCarriedBytes / (4 + mask_bytes));
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < given.count; ++i) bits |= seed(i);
    const std::size_t width = rules::high_word(bits) == 0 ? 4 : 8;
    given.count = std::min(given.count, kCarriedBytes / (width + mask_bytes));
    given.item_bytes = static_cast<int>(width);
    given.is_signed = false;
    for (std::size_t i = 0; i < given.count; ++i, next += width) {
      const std::uint64_t own = seed(i);
      width == 4 ? std::memcpy(next, &own, 4) : std::memcpy(next, &own, 8);
    }
  }
  if (!given.mask_on_device) std::memcpy(next, given.mask, given.count);
  work_on_seeds<<<given.count, shape.threads, shape.shared_bytes, stream.get()>>>(work, given, carried);
  check_launch();
  return given.count;
}

/// Runs the kernel of `Work` on a scene that the mask leaves out. A kernel's first launch loads it and reserves its
/// threads' stacks, which may wait for the whole device.
template <typename Work>
void warm_up(const Stream& stream, BlockShape shape, const Work& work) {
  const std::uint8_t none = 0;
  launch_seeded_async(stream, shape, work, {&none, &none, 1, 1}, 0, 1);
  stream.wait();
}

}  // namespace strew::cuda
