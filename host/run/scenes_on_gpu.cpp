#include "host/run/scenes_on_gpu.hpp"

#include "host/report/attribute_columns.hpp"
#include "host/report/rows.hpp"

namespace strew {
namespace {

/// Fewer scenes than this leave most of a GPU idle. If they are large, each is better off with the whole of it.
constexpr double kScenesThatFillTheGpu = 128;
constexpr std::uint64_t kSlotsOfASmallLayer = 4096;

}  // namespace

bool scenes_repay_the_gpu(const compile::ScenePlan& plan, std::span<const compile::Capacity> capacities, double scenes,
                          int threads) {
  // In seconds. A row is handed over on one thread while the next scenes are placed, whichever processor places them.
  constexpr double kStartOfTheDriver = 0.4;
  constexpr double kLayerOnCpu = 8e-6;
  constexpr double kPlanarSlotOnCpu = 0.6e-6;
  constexpr double kOtherSlotOnCpu = 2e-6;
  constexpr double kHandingOverARow = 0.05e-6;
  double saved = 0;
  for (std::size_t i = 0; i < capacities.size(); ++i) {
    const auto slots = static_cast<double>(capacities[i].slots);
    const double each = compile::is_planar(plan.basis(i)->rules) ? kPlanarSlotOnCpu : kOtherSlotOnCpu;
    saved += (kLayerOnCpu + slots * each) / threads - slots * kHandingOverARow;
  }
  return scenes >= kScenesThatFillTheGpu && scenes * saved > kStartOfTheDriver;
}

std::unique_ptr<ScenesOnGpu> ScenesOnGpu::for_batch(const compile::ScenePlan& plan, Placer& placer, double scenes,
                                                    int threads) {
  const bool is_asked_for = placer.backend() == Backend::kCuda;
  if (!is_asked_for && (placer.backend() != Backend::kAuto || scenes < kScenesThatFillTheGpu)) return nullptr;
  const std::vector<compile::Capacity> capacities = compile::capacities_of(
      plan, is_asked_for && scenes >= kScenesThatFillTheGpu ? kMaxSlotsOfABlock : kSlotsOfASmallLayer);
  if (!is_asked_for && !scenes_repay_the_gpu(plan, capacities, scenes, threads)) return nullptr;
  CompiledScene compiled = compile_for_blocks(plan, capacities, nullptr);
  if (!compiled.program || placer.ready_gpu() == nullptr) return nullptr;
  return std::make_unique<ScenesOnGpu>(std::move(compiled.arena), *compiled.program, placer.device());
}

ScenesOnGpu::ScenesOnGpu(compile::Arena arena, const scenes::SceneProgram& program, int device)
    : arena_(std::move(arena)), program_(program), device_(device) {
  const cuda::OnDevice on_device(device_);
  on_device_ = cuda::make_batch(program_);
}

cuda::PlacedScenes ScenesOnGpu::place(std::span<const std::uint64_t> seeds) {
  const cuda::OnDevice on_device(device_);
  return on_device_->place(seeds);
}

scenes::LayerCounts ScenesOnGpu::add_layer(const cuda::PlacedScenes& placed, std::size_t scene, std::size_t layer,
                                           std::vector<Row>& rows, std::vector<Refusal>& refusals) const {
  const scenes::LayerRecipe& recipe = program_.layers.data[layer];
  const scenes::LayerCounts counts = placed.counts[scene * program_.layers.size + layer];
  const std::size_t first = scene * program_.slots + recipe.first_slot;
  for (std::size_t i = first; i < first + counts.placed; ++i) rows.push_back(public_row(placed.rows[i]));
  for (std::size_t i = first; i < first + counts.refused; ++i) {
    const scenes::SceneRefusal& refused = placed.refusals[i];
    refusals.push_back({refused.id, static_cast<std::uint16_t>(layer), refused.asset, name_of(refused.reason),
                        rules::attempt_budget(recipe.layer)});
  }
  return counts;
}

void ScenesOnGpu::add_attributes(const cuda::PlacedScenes& placed, std::size_t scene, std::size_t layer,
                                 std::span<const std::int32_t> sources, std::vector<float>& columns) const {
  const std::size_t first = scene * program_.slots + program_.layers.data[layer].first_slot;
  append_attributes(columns, sources, std::span(placed.attributes).subspan(first * placed.max_attributes),
                    placed.max_attributes, placed.counts[scene * program_.layers.size + layer].placed);
}

}  // namespace strew
