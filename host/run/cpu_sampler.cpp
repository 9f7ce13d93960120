#include "host/run/cpu_sampler.hpp"

#include "host/report/rows.hpp"
#include "host/run/retries.hpp"

namespace strew {

CpuSampler::CpuSampler(const compile::ScenePlan& plan, const compile::SampleColumns& columns, const Options& options)
    : plan_(&plan), columns_(&columns), context_(options), placer_(Backend::kCpu, 0, {}) {}

bool CpuSampler::sample_scene(std::uint64_t seed, compile::EarlierLayers& earlier, bool may_give_up,
                              const rules::SampleView& out) {
  const model::Scene& scene = plan_->scene();
  std::vector<Row> rows;
  bool ok = true;
  for (std::size_t index = 0; index < scene.layers.size(); ++index) {
    const Solved solved = placer_.solve(scene, index, compile::plan_layer(*plan_, index, seed, earlier), {});
    const std::span<const Placement> placements = solved.outcome.placements.span();
    earlier.record(index, solved.plan.rules, placements, solved.plan.ids);
    ok = ok && (!scene.layers[index].required || solved.outcome.refusals.empty());
    if (!ok && may_give_up) return false;
    rows.resize(placements.size());
    expand_rows(scene, plan_->ground(), static_cast<std::uint16_t>(index), solved.plan.rules, placements, rows);

    std::vector<rules::ColumnRun> unused = columns_->runs[index];
    for (const Row& row : rows) {
      rules::ColumnRun& run = unused[rules::run_for(compile::view_of(unused), row.asset)];
      if (run.first == run.end) throw std::logic_error("a layer placed more objects than it has columns");
      out.write(run.first++, row);
    }
    for (const rules::ColumnRun& run : unused) {
      for (std::uint32_t column = run.first; column < run.end; ++column) out.clear(column, run.asset);
    }
  }
  if (out.ok != nullptr) *out.ok = ok ? 1 : 0;
  return ok;
}

void CpuSampler::sample(const SeedList& seeds, const std::uint8_t* mask, const rules::SampleView& out) {
  const std::size_t columns = columns_->columns.size();
  const std::size_t scenes_per_task = std::clamp<std::size_t>(std::min(seeds.size / 64, 512 / (columns + 1)), 1, 16);
  context_.run([&] {
    parallel_chunks(seeds.size, scenes_per_task, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        if (mask != nullptr && mask[i] == 0) continue;
        const std::uint64_t seed = rules::seed_at(seeds.data, seeds.item_bytes, seeds.is_signed, i);
        draw_until_it_stands(*plan_, [&](compile::EarlierLayers& earlier, bool may_give_up) {
          return sample_scene(seed, earlier, may_give_up, out.from(i, columns));
        });
      }
    });
  });
}

}  // namespace strew
