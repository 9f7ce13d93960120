// Compiling a whole scene for the GPU's scene engine.
#pragma once

#include "host/compile/sample_columns.hpp"
#include "kernels/backend/scene_program.hpp"

namespace strew {

/// The most slots of a layer that one block takes.
constexpr std::uint64_t kMaxSlotsOfABlock = 1 << 18;

struct CompiledScene {
  compile::Arena arena;  // With the plan, it owns the program's arrays.
  std::optional<scenes::SceneProgram> program;
  std::string why_none;
};

/// The plan has every basis. A sampler gives its `columns`, and a batch, which takes whole rows, gives none.
CompiledScene compile_for_blocks(const compile::ScenePlan& plan, std::span<const compile::Capacity> capacities,
                                 const compile::SampleColumns* columns);

}  // namespace strew
