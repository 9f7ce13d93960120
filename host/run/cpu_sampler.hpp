// A sampler's work on the CPU: each scene goes through the host's own planning and engines, on one of its threads.
#pragma once

#include "host/base/execution_context.hpp"
#include "host/compile/sample_columns.hpp"
#include "host/solve/placer.hpp"

namespace strew {

class CpuSampler {
 public:
  /// The plan, which has every basis, and the columns must outlive the sampler.
  CpuSampler(const compile::ScenePlan& plan, const compile::SampleColumns& columns, const Options& options);

  /// All the arrays are on the host. Throws Cancelled.
  void sample(const SeedList& seeds, const std::uint8_t* mask, const rules::SampleView& out);

 private:
  bool sample_scene(std::uint64_t seed, compile::EarlierLayers& earlier, bool may_give_up,
                    const rules::SampleView& out);

  const compile::ScenePlan* plan_;
  const compile::SampleColumns* columns_;
  ExecutionContext context_;
  Placer placer_;
};

}  // namespace strew
