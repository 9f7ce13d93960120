#include "src/include/strew/sampler.hpp"

#include <fmt/format.h>

#include "host/run/cpu_sampler.hpp"
#include "host/run/scene_program.hpp"
#include "kernels/cuda/scenes/scene_engine.hpp"

namespace strew {
namespace {

compile::ScenePlan whole_plan_of(const model::Scene& scene) {
  compile::ScenePlan plan(scene, true);
  for (std::size_t i = 0; i < scene.layers.size(); ++i) plan.basis(i);
  return plan;
}

}  // namespace

class Sampler::State {
 public:
  State(Scene its_scene, SamplerOptions its_options)
      : scene(std::move(its_scene)),
        options(std::move(its_options)),
        plan(whole_plan_of(scene.model())),
        capacities(compile::capacities_of(plan, compile::kMaxSampleColumns)),
        columns(compile::sample_columns(scene.model(), capacities, options.columns)),
        on_cpu(plan, columns, {.backend = Backend::kCpu, .threads = options.threads, .stop = options.stop}),
        warnings(scene.model().warnings) {
    if (options.device) start_on_gpu(*options.device);
  }

  Scene scene;
  SamplerOptions options;
  compile::ScenePlan plan;
  std::vector<compile::Capacity> capacities;
  compile::SampleColumns columns;
  CpuSampler on_cpu;
  std::vector<std::string> warnings;
  std::unique_ptr<cuda::DeviceSampler> on_gpu;  // Last, since its work on streams may use all the rest.

 private:
  void start_on_gpu(int device) {
    const cuda::DeviceInfo info = cuda::find_device(device);
    if (!info.device) throw cuda::DeviceError("the sampler has no cuda device: " + info.why_none);
    if (!info.why_compiles.empty()) warnings.push_back(info.why_compiles);
    const CompiledScene compiled = compile_for_blocks(plan, capacities, &columns);
    const cuda::OnDevice on_device(device);
    if (compiled.program) {
      on_gpu = cuda::make_sampler(*compiled.program);
      return;
    }
    warnings.push_back(
        fmt::format("this scene is placed on the CPU, in the order of the stream, and then copied to the "
                    "GPU, since {}",
                    compiled.why_none));
    on_gpu =
        cuda::make_relay(columns.columns.size(), options.order == QuaternionOrder::kWxyz,
                         [this](const cuda::SceneSeeds& seeds, const rules::SampleView& out) { relay(seeds, out); });
  }

  /// There is no caller to throw to, so a failure leaves the scenes empty and not `ok`.
  void relay(const cuda::SceneSeeds& seeds, const rules::SampleView& out) noexcept {
    try {
      on_cpu.sample(std::span(static_cast<const std::uint64_t*>(seeds.seeds), seeds.count), seeds.mask, out);
    } catch (const std::exception&) {
      const std::size_t width = columns.columns.size();
      for (std::size_t i = 0; i < seeds.count * width; ++i) out.clear(i, columns.columns[i % width].asset);
      std::fill_n(out.ok, seeds.count, 0);
    }
  }
};

Sampler::Sampler(const Scene& scene, const SamplerOptions& options) : state_(std::make_unique<State>(scene, options)) {}
Sampler::~Sampler() = default;
Sampler::Sampler(Sampler&& other) noexcept = default;
Sampler& Sampler::operator=(Sampler&& other) noexcept = default;

const SamplerOptions& Sampler::options() const { return state_->options; }
const std::vector<SampleColumn>& Sampler::columns() const { return state_->columns.columns; }
const std::vector<std::string>& Sampler::warnings() const { return state_->warnings; }

void Sampler::sample(const SeedList& seeds, const SampleArrays& out, const SceneMask& mask, void* stream) {
  if (seeds.item_bytes != 1 && seeds.item_bytes != 2 && seeds.item_bytes != 4 && seeds.item_bytes != 8)
    throw InputError({}, fmt::format("a seed takes 1, 2, 4 or 8 bytes, not {}", seeds.item_bytes));
  if (seeds.size == 0) return;
  if (seeds.data == nullptr) throw InputError({}, "the list of seeds has a size and no data");
  const rules::SampleView view{out.poses, out.valid, out.asset,
                               out.scale, out.ok,    options().order == QuaternionOrder::kWxyz};
  if (const std::optional<int> device = options().device) {
    const cuda::OnDevice on_device(*device);
    state_->on_gpu->sample_async(
        {seeds.data, mask.data, seeds.size, seeds.item_bytes, seeds.is_signed, seeds.on_device, mask.on_device}, view,
        stream);
    return;
  }
  if (seeds.on_device || (mask.data != nullptr && mask.on_device))
    throw InputError({}, "a sampler on the CPU needs its seeds and its mask on the host");
  state_->on_cpu.sample(seeds, mask.data, view);
}

}  // namespace strew
