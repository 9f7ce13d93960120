#include "host/compile/ground_sample.hpp"

#include <algorithm>
#include <array>

#include "host/compile/residence.hpp"
#include "kernels/core/parallel.hpp"
#include "kernels/rules/trial.hpp"

namespace strew::compile {

namespace {

std::vector<rules::Finding> run_trials(const rules::Layer& layer, std::uint32_t trials, DeviceStore* store) {
  rules::Layer strict = layer;
  strict.relax = 0;
  std::vector<rules::Finding> findings(trials);
  if (reads_device(store, strict) && try_on_device(*store, [&] { store->run_trials(strict, findings); }))
    return findings;
  Arena arena;
  fetch_arrays(store, arena, strict);
  parallel_chunks(trials, 512, [&](std::size_t begin, std::size_t end) {
    for (auto trial = static_cast<std::uint32_t>(begin); trial < end; ++trial)
      findings[trial] = rules::finding_of(strict, trial, trials);
  });
  return findings;
}

}  // namespace

GroundSample sample_ground(const rules::Layer& layer, std::uint32_t trials, DeviceStore* store) {
  GroundSample sample;
  if (layer.slots.count == 0) return sample;
  std::vector<float> leans;
  double legal = 0;
  double in_zone = 0;
  std::array<std::uint32_t, rules::kReasonCount> broken{};
  for (const auto& [reason, lean] : run_trials(layer, trials, store)) {
    if (reason == rules::Reason::kNone && layer.ground_constraints.max_lean > 0) leans.push_back(lean);
    legal += reason == rules::Reason::kNone ? 1 : 0;
    in_zone += reason != rules::Reason::kZone ? 1 : 0;
    if (reason > rules::Reason::kZone) ++broken.at(static_cast<std::size_t>(reason));
  }
  if (legal < in_zone) sample.commonest = static_cast<rules::Reason>(std::ranges::max_element(broken) - broken.begin());
  std::ranges::sort(leans, std::greater());
  sample.usual_lean = leans.empty() ? layer.ground_constraints.max_lean : leans[leans.size() / 100];
  sample.legal_share = legal / trials;
  sample.unexcluded_share = legal / std::max(in_zone, 1.0);
  return sample;
}

std::vector<rules::Proximity> fixed_proximities(const LayerBasis& basis) {
  std::vector<rules::Proximity> fixed;
  for (const auto& [rule, earlier] : basis.proximities) {
    if (!earlier) fixed.push_back(rule);
  }
  return fixed;
}

GroundSample sample_fixed_ground(const ScenePlan& plan, std::size_t index, const Box& box) {
  const LayerBasis& basis = *plan.basis(index);
  Box sampled = overlap(box, plan.localities()[index].bounds);
  if (is_empty(sampled)) return {};
  // Large rasters are sampled over only as much ground as is quick to read.
  constexpr double kMaxRasterBytes = 16 << 20;
  while (strew::area_of(sampled) * raster_bytes_per_area(plan.scene()) > kMaxRasterBytes) {
    const rules::Position quarter{(sampled.high.x - sampled.low.x + 3) / 4, (sampled.high.y - sampled.low.y + 3) / 4};
    sampled = {sampled.low + quarter, sampled.high - quarter};
  }
  Arena arena;
  rules::Layer layer = basis.rules;
  hold_rasters(arena, plan, index, basis, sampled, layer);
  layer.static_constraints.proximities = arena.keep(fixed_proximities(basis));
  layer.planar = false;
  layer.slots.request = rules::Request::kCount;
  layer.slots.count = kSampleTrials;
  layer.slots.strata = {};
  if (!covers(sampled, plan.localities()[index].bounds)) {
    const rules::Vec<double> step = rules::convert<double>(sampled.high - sampled.low) * 0x1p-32;
    layer.slots.patches = arena.keep<rules::Patch>({{sampled.low, {step.x, 0}, {0, step.y}}});
    layer.slots.quotas = arena.keep<rules::Quota>({{kSampleTrials, 0, 1}});
  }
  return sample_ground(layer, kSampleTrials);
}

}  // namespace strew::compile
