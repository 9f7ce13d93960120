#include "src/include/strew/sampler.hpp"

#include <fmt/format.h>

#include "host/run/cpu_sampler.hpp"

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
    if (options.device) throw std::runtime_error("a sampler has no GPU back end");
  }

  Scene scene;
  SamplerOptions options;
  compile::ScenePlan plan;
  std::vector<compile::Capacity> capacities;
  compile::SampleColumns columns;
  CpuSampler on_cpu;
  std::vector<std::string> warnings;
};

Sampler::Sampler(const Scene& scene, const SamplerOptions& options) : state_(std::make_unique<State>(scene, options)) {}
Sampler::~Sampler() = default;
Sampler::Sampler(Sampler&& other) noexcept = default;
Sampler& Sampler::operator=(Sampler&& other) noexcept = default;

const SamplerOptions& Sampler::options() const { return state_->options; }
const std::vector<SampleColumn>& Sampler::columns() const { return state_->columns.columns; }
const std::vector<std::string>& Sampler::warnings() const { return state_->warnings; }

void Sampler::sample(const SeedList& seeds, const SampleArrays& out, const SceneMask& mask, void* /*stream*/) {
  if (seeds.item_bytes != 1 && seeds.item_bytes != 2 && seeds.item_bytes != 4 && seeds.item_bytes != 8)
    throw InputError({}, fmt::format("a seed takes 1, 2, 4 or 8 bytes, not {}", seeds.item_bytes));
  if (seeds.size == 0) return;
  if (seeds.data == nullptr) throw InputError({}, "the list of seeds has a size and no data");
  const rules::SampleView view{out.poses, out.valid, out.asset,
                               out.scale, out.ok,    options().order == QuaternionOrder::kWxyz};
  if (seeds.on_device || (mask.data != nullptr && mask.on_device))
    throw InputError({}, "a sampler on the CPU needs its seeds and its mask on the host");
  state_->on_cpu.sample(seeds, mask.data, view);
}

}  // namespace strew
