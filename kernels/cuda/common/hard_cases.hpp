// Launches of the exact rules, cut so that no warp runs for long and a stop is soon obeyed. Only .cu files include this
// header.
#pragma once

#include "kernels/cuda/common/fast_path.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::cuda {

/// The threads of a launch of the exact rules.
inline std::uint32_t hard_case_threads() { return 4 * kItemThreads * multiprocessors(); }

/// How many exact tests one launch may take. A test takes thousands of instructions on a plane, and on a mesh it can
/// take a hundred times as many.
inline std::uint32_t hard_cases_at_once(const rules::Layer& layer) {
  return hard_case_threads() * (layer.ground.has_meshes ? 1 : layer.ground_constraints.matters ? 8 : 64);
}

/// The work on the items from `first` on.
template <typename Work>
struct Shifted : Work {
  std::uint32_t first;

  __device__ auto operator()(std::uint32_t i) const { return Work::operator()(first + i); }
};

/// Calls `work(i)` for the `*count` items that need an exact test. If `estimate` says that they may be too many for one
/// launch, it waits for their number, and then between launches.
template <typename Work>
void for_each_hard_case(const Stream& stream, const rules::Layer& layer, std::uint32_t estimate,
                        const std::uint32_t* count, const Work& work) {
  const std::uint32_t at_once = hard_cases_at_once(layer);
  if (estimate <= at_once) {
    for_each_hard_case_async(stream, estimate, count, Shifted<Work>{work, 0});
    return;
  }
  std::uint32_t total = 0;
  stream.download(std::span(&total, 1), count);
  for (std::uint32_t first = 0; first < total; first += at_once) {
    if (first > 0) stream.wait();
    obey_cancel_gate();
    for_each_async<1>(stream, {std::min(total - first, at_once)}, Shifted<Work>{work, first});
  }
}

}  // namespace strew::cuda
