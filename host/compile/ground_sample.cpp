#include "host/compile/ground_sample.hpp"

#include <algorithm>
#include <array>

#include "kernels/core/parallel.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::compile {

rules::DrawnCandidate sample_candidate(const rules::Layer& layer, std::uint32_t trial, std::uint32_t trials) {
  const rules::Slots& slots = layer.slots;
  const rules::Words words = rules::random_words(slots.key, rules::Stream::kGroundSample, trial, 0);
  const rules::Slot slot =
      rules::any_slot_at(slots, static_cast<std::uint32_t>(std::uint64_t{trial} * slots.count / trials));
  const rules::Traits traits = rules::any_traits_of(slots, slot);
  rules::DrawnCandidate drawn = layer.planar ? rules::DrawnCandidate{rules::candidate_from(slots, slot, traits, words)}
                                             : rules::draw_candidate(layer, slot, traits, trial);
  if (layer.planar && is_everywhere(layer.static_constraints.part))
    drawn.candidate.at = rules::point_in_zone(slots, slot.zone, words);
  return drawn;
}

GroundSample sample_ground(const rules::Layer& layer, std::uint32_t trials) {
  const rules::Slots& slots = layer.slots;
  GroundSample sample;
  if (slots.count == 0) return sample;
  rules::Layer strict = layer;  // Each trial is numbered as an attempt of its own.
  strict.relax = 0;
  std::vector<std::pair<rules::Reason, float>> findings(trials);
  parallel_chunks(trials, 512, [&](std::size_t begin, std::size_t end) {
    for (std::size_t trial = begin; trial < end; ++trial) {
      const rules::DrawnCandidate drawn = sample_candidate(layer, static_cast<std::uint32_t>(trial), trials);
      const rules::Reason reason = rules::static_reason(strict, drawn);
      const bool leans = reason == rules::Reason::kNone && layer.ground_constraints.max_lean > 0;
      findings[trial] = {reason, leans ? length(rules::body_of(layer, drawn, false).lean) : 0};
    }
  });
  std::vector<float> leans;
  double legal = 0;
  double in_zone = 0;
  std::array<std::uint32_t, rules::kReasonCount> broken{};
  for (const auto& [reason, lean] : findings) {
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
  hold_rasters(arena, plan, index, sampled, layer);
  layer.static_constraints.proximities = arena.keep(fixed_proximities(basis));
  layer.planar = false;
  layer.slots.request = rules::Request::kCount;
  layer.slots.count = kSampleTrials;
  if (!covers(sampled, plan.localities()[index].bounds)) {
    const rules::Vec<double> step = rules::convert<double>(sampled.high - sampled.low) * 0x1p-32;
    layer.slots.patches = arena.keep<rules::Patch>({{sampled.low, {step.x, 0}, {0, step.y}}});
    layer.slots.quotas = arena.keep<rules::Quota>({{kSampleTrials, 0, 1}});
  }
  return sample_ground(layer, kSampleTrials);
}

}  // namespace strew::compile
