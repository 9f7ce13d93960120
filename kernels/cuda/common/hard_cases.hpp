// Launches of the exact rules, cut so that no warp runs for long and a stop is soon obeyed. Only .cu files include this
// header.
#pragma once

#include <bit>

#include "kernels/cuda/common/fast_path.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::cuda {

/// How many exact tests one launch may take. A test takes thousands of instructions on a plane, and on a mesh it can
/// take a hundred times as many.
inline std::uint32_t hard_cases_at_once(const rules::Layer& layer) {
  return 4 * kItemThreads * multiprocessors() *
         (layer.ground.has_meshes            ? 1
          : layer.ground_constraints.matters ? 8
                                             : 64);
}

/// One lane in so many of a warp takes a test. Sinking a body into a mesh of many floors can take millions of
/// instructions, which lanes hardly share. A small layer loses nothing by idle lanes, whatever its mesh.
inline std::uint32_t lanes_per_hard_case(const rules::Layer& layer) {
  constexpr std::uint32_t kSmallLayer = 1 << 14;
  const bool sinks = layer.ground.has_meshes && layer.ground_constraints.grounding.embed;
  return sinks && (layer.pair_constraint.stacked || layer.slots.count <= kSmallLayer) ? kWarp : 1;
}

/// The work on the items from `first` on, by one thread in 2^`shift`.
template <typename Work>
struct Spread : Work {
  std::uint32_t first = 0;
  std::uint32_t shift = 0;

  __device__ auto operator()(std::uint32_t i) const {
    using Result = decltype(Work::operator()(i));
    return (i >> shift) << shift == i ? Work::operator()(first + (i >> shift)) : Result();
  }
};

/// Calls `work(i)` for `count` items from `first`, with so many lanes of a warp for each: a power of two.
template <typename Work>
void spread_async(const Stream& stream, std::uint32_t first, std::uint32_t count, std::uint32_t lanes,
                  const Work& work) {
  for_each_async<1>(stream, {count * lanes},
                    Spread<Work>{work, first, static_cast<std::uint32_t>(std::countr_zero(lanes))});
}

/// Calls `work(i)` for the `*count` items that need an exact test, with one lane in `min_lanes` or more at work. If
/// `estimate` says that they may be too many for one launch, it waits for their number, and then between launches.
template <typename Work>
void for_each_hard_case(const Stream& stream, const rules::Layer& layer, std::uint32_t estimate,
                        const std::uint32_t* count, const Work& work, std::uint32_t min_lanes = 1) {
  const std::uint32_t lanes = std::max(lanes_per_hard_case(layer), min_lanes);
  const std::uint32_t at_once = hard_cases_at_once(layer) / lanes;
  if (estimate <= at_once && lanes == 1) {
    for_each_hard_case_async(stream, estimate, count, Spread<Work>{work});
    return;
  }
  std::uint32_t total = 0;
  stream.download(std::span(&total, 1), count);
  for (std::uint32_t first = 0; first < total; first += at_once) {
    if (first > 0) stream.wait();
    obey_cancel_gate();
    spread_async(stream, first, std::min(total - first, at_once), lanes, work);
  }
}

}  // namespace strew::cuda
