#include "host/compile/strata.hpp"

#include <atomic>

#include "host/compile/mix.hpp"
#include "host/compile/residence.hpp"
#include "host/compile/sizing.hpp"
#include "host/compile/species.hpp"
#include "kernels/core/parallel.hpp"
#include "kernels/rules/stratify.hpp"

namespace strew::compile {
namespace {

/// Where objects claim less of the ground than this, too few of them are crowded out to bend a mask.
constexpr double kCoverOfACrowd = 0.02;

/// What draws over a layer's zones found, with no seed.
struct Hits {
  double share = 1;          // Of the draws, those that find a floor and pass the mask.
  bool mask_varies = false;  // The mask has more values than 0 and one other.
};

Hits sample_hits(const rules::Layer& layer, std::uint64_t count) {
  constexpr std::uint32_t kTrials = 4096;
  const rules::Slots& slots = layer.slots;
  if (count == 0) return {};
  double hits = 0;
  std::uint64_t bins = 0;
  for (std::uint32_t trial = 0; trial < kTrials; ++trial) {
    const rules::Slot slot{.id = trial, .cell_origin = {}, .zone = trial % slots.quotas.size};
    const rules::Position at =
        rules::point_in_zone(slots, slot.zone, rules::random_words(slots.key, rules::Stream::kGroundSample, trial, 1));
    const rules::Floor floor = rules::floor_for(layer, slot, nullptr, at, 0);
    if (floor.found && rules::passes_mask(layer, slot, at, floor, 0)) {
      ++hits;
      bins |= std::uint64_t{1} << rules::Strata::bin_of(
                  rules::chance_of(layer.fields, layer.footprints, layer.ground_constraints.mask, at, floor));
    }
    if (trial == kTrials / 16 && count * slots.quotas.size < 256 && hits > trial)
      return {};  // A small scene cannot wait for more.
  }
  return {hits / kTrials, std::popcount(bins) > 1};
}

/// True if the mask reads what a seed changes, so that a sample without one tells nothing sure.
bool mask_needs_a_seed(const rules::Layer& layer, const FieldLinks& links) {
  return !layer.ground_constraints.mask.empty() && (!layer.fields.octaves.empty() || links.names_layers());
}

}  // namespace

void allow_for_misses_of_count(const model::Scene& scene, const model::Layer& layer, const rules::Layer& sampled,
                               LayerBasis& basis) {
  rules::Slots& slots = basis.rules.slots;
  const std::uint64_t count = layer.request_as<model::CountRequest>()->count.max;
  Hits hits = sample_hits(sampled, count);
  const bool is_unsure = mask_needs_a_seed(sampled, basis.field_links);
  if (is_unsure) hits = {std::clamp(hits.share, 0.02, 0.5), true};
  if (hits.share > 0 && hits.share < 1)
    slots.redraws = static_cast<std::uint32_t>(std::min<double>(rules::kRedraws / hits.share, rules::kMaxRedraws));

  const double levels = std::max(basis.rules.ground_constraints.choice.numbers.size, 1U);
  if (slots.quotas.size == 1 && !layer.is_packed() && basis.zone_area > 0 && hits.share > 0) {
    const rules::PairConstraint& pair_constraint = basis.rules.pair_constraint;
    const double cover =
        static_cast<double>(count) * mean_claim(scene, layer, pair_constraint) / (basis.zone_area * levels);
    const bool has_bands = hits.mask_varies && layer.attempts > 1 && cover > kCoverOfACrowd * hits.share;
    const bool deals_species = chooses_by_place(layer) || weighs_species_by_masks(layer);
    if (has_bands || deals_species) {
      const std::uint64_t trials =
          std::clamp<std::uint64_t>(count / 2, std::clamp<std::uint64_t>(32 * count, 512, 8192), 65536);
      slots.strata = {.applies = true,
                      .deals_species = deals_species,
                      .trials = static_cast<std::uint32_t>(trials),
                      .cover = cover,
                      .free_from = has_bands ? (layer.attempts + 1) / 2 : ~0U,
                      .sums = {}};
      slots.redraws = rules::kMaxRedraws;
    }
  }
  basis.zone_area *= std::max(hits.share, 1e-4) * levels;
}

void stratify(LayerPlan& plan) {
  Arena on_host;
  rules::Layer sampled = plan.rules;
  fetch_arrays(plan.store.get(), on_host, sampled);
  const std::uint32_t kinds = rules::kinds_of(sampled);
  const std::span<std::uint64_t> sums =
      plan.arena.keep_writable(std::vector<std::uint64_t>(std::size_t{kinds} * rules::Strata::kSumsPerKind));
  const auto add = [&](std::uint32_t i, std::uint64_t amount) {
    std::atomic_ref(sums[i]).fetch_add(amount, std::memory_order_relaxed);
  };
  const auto raise = [&](std::uint32_t i, std::uint64_t least) {
    const std::atomic_ref sum(sums[i]);
    for (std::uint64_t old = sum; old < least && !sum.compare_exchange_weak(old, least);) {
    }
  };
  parallel_chunks(sampled.slots.strata.trials, 1024, [&](std::size_t begin, std::size_t end) {
    for (auto trial = static_cast<std::uint32_t>(begin); trial < end; ++trial)
      rules::sample_for_strata(sampled, trial, add, raise);
  });
  std::vector<rules::Portion> portions(kinds);
  rules::settle_strata(sums.data(), portions.data(), plan.rules);
  if (sampled.slots.strata.deals_species) deal_portions(plan.arena, portions, plan.rules.slots);
}

}  // namespace strew::compile
