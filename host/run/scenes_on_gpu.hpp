// A batch's groups of scenes on the GPU's scene engine.
#pragma once

#include "host/run/scene_program.hpp"
#include "host/solve/placer.hpp"
#include "kernels/cuda/scenes/scene_engine.hpp"

namespace strew {

/// True if the scene engine would finish so many scenes sooner than `threads` of the CPU, the driver's start included.
bool scenes_repay_the_gpu(const compile::ScenePlan& plan, std::span<const compile::Capacity> capacities, double scenes,
                          int threads);

class ScenesOnGpu {
 public:
  static constexpr std::string_view kEngine = "cuda_scenes";

  /// Null if these scenes should not go to the scene engine: no block can take one, or `auto` finds that the CPU is
  /// faster. The plan has every basis, and must outlive the result.
  static std::unique_ptr<ScenesOnGpu> for_batch(const compile::ScenePlan& plan, Placer& placer, double scenes,
                                                int threads);

  ScenesOnGpu(compile::Arena arena, const scenes::SceneProgram& program, int device);

  cuda::PlacedScenes place(std::span<const std::uint64_t> seeds);

  /// Appends one layer of the `scene`-th of the placed scenes.
  scenes::LayerCounts add_layer(const cuda::PlacedScenes& placed, std::size_t scene, std::size_t layer,
                                std::vector<Row>& rows, std::vector<Refusal>& refusals) const;

  /// Appends the same rows' attributes, in the scene's columns.
  void add_attributes(const cuda::PlacedScenes& placed, std::size_t scene, std::size_t layer,
                      std::span<const std::int32_t> sources, std::vector<float>& columns) const;

 private:
  compile::Arena arena_;
  scenes::SceneProgram program_;
  int device_;
  std::unique_ptr<cuda::DeviceBatch> on_device_;
};

}  // namespace strew
