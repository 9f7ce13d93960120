// Sampling a `count` layer's legal ground, and making its strata of what the samples gave.
#pragma once

#include "kernels/rules/dealing.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::rules {

STREW_HOST_DEVICE std::uint32_t kinds_of(const Layer& layer) {
  return layer.slots.strata.deals_species ? layer.mix.species.size : 1;
}

/// Takes one sample of the layer's ground. Calls `add(index, amount)` and `raise(index, at least)`
/// for `Strata::sums`. The samples are a Kronecker sequence, which covers the zone more evenly than random points do.
template <typename Add, typename Raise>
STREW_HOST_DEVICE void sample_for_strata(const Layer& layer, std::uint32_t trial, Add add, Raise raise) {
  const Slots& slots = layer.slots;
  const Strata& strata = slots.strata;
  const Slot slot{.id = trial, .cell_origin = {}};
  const Words words{low_word(((std::uint64_t{trial} << 32) + (1U << 31)) / strata.trials),
                    trial * 0xC13FA9A9U + (1U << 31), trial * 0x91E10DA5U + (1U << 31), 0};
  const Position at = point_in_zone(slots, 0, words);
  const FinalDraw final_draw{at, words, 0, floor_for(layer, slot, nullptr, at, 0)};
  if (!final_draw.floor.found) return;
  const double chance = chance_of(layer.fields, layer.footprints, layer.ground_constraints.mask, at, final_draw.floor);
  if (chance == 0) return;
  // The sample is a bare point. Collisions are left out, since only some of an earlier layer may be at hand.
  const GroundedPose point = grounded_on(layer, {.at = at}, final_draw.floor, false);
  const Reason reason = static_reason(layer, slot, point, {CellClass::kTestAll & ~CellClass::kTestMask}, 0);
  if (reason != Reason::kNone && reason != Reason::kCollision) return;
  Array<float, kMaxSpecies> shares;
  shares[0] = 1;
  const double total = strata.deals_species ? local_shares(layer, slot, final_draw, shares.items) : 1;
  for (std::uint32_t kind = 0; kind < kinds_of(layer); ++kind) {
    if (shares[kind] == 0) continue;
    const double share = min(static_cast<double>(shares[kind]) / total, 1.0) * Strata::kOne;
    add(kind * Strata::kSumsPerKind + Strata::bin_of(chance), static_cast<std::uint64_t>(share * chance) + 1);
    raise(kind * Strata::kSumsPerKind + Strata::kBins, static_cast<std::uint64_t>(share) + 1);
  }
}

/// Chooses the bands: the more crowded the mask's peak is, the narrower. `sums` are not yet cumulative.
STREW_HOST_DEVICE void choose_bands(const std::uint64_t* sums, std::uint32_t kinds, Strata& strata) {
  std::uint32_t end = 0;
  double total = 0;
  for (std::uint32_t i = 0; i < kinds * Strata::kSumsPerKind; ++i) {
    const std::uint32_t bin = i % Strata::kSumsPerKind;
    if (bin == Strata::kBins || sums[i] == 0) continue;
    end = max(end, bin + 1);
    total += static_cast<double>(sums[i]);
  }
  if (end == 0 || !strata.has_bands()) return;
  const double peak_cover = strata.cover * end / Strata::kBins * (strata.trials * Strata::kOne / total);
  const auto bands =
      static_cast<std::uint32_t>(clamped<double>(2 * Strata::kMaxBands * peak_cover + 1, 1, Strata::kMaxBands));
  strata.bins_per_band = (end + bands - 1) / bands;
}

/// Makes the strata of all the samples' sums, and gives each species its portion. With no legal sample the species
/// keep their plain weights, and may stand wherever their share is above 0.
STREW_HOST_DEVICE void settle_strata(std::uint64_t* sums, Portion* portions, Layer& layer) {
  Strata& strata = layer.slots.strata;
  const std::uint32_t kinds = kinds_of(layer);
  choose_bands(sums, kinds, strata);
  double total = 0;
  double weights = 0;
  for (std::uint32_t kind = 0; kind < kinds; ++kind) {
    std::uint64_t* bins = sums + std::size_t{kind} * Strata::kSumsPerKind;
    for (std::uint32_t bin = 1; bin < Strata::kBins; ++bin) bins[bin] += bins[bin - 1];
    total += static_cast<double>(bins[Strata::kBins - 1]);
    weights += strata.deals_species ? layer.mix.species[kind].weight : 0;
  }
  if (total == 0) layer.slots.redraws = kRedraws;  // More would only be wasted.
  strata.sums = {sums, kinds * Strata::kSumsPerKind};
  for (std::uint32_t kind = 0; strata.deals_species && kind < kinds; ++kind) {
    const Species& species = layer.mix.species[kind];
    const auto own = static_cast<double>(sums[kind * Strata::kSumsPerKind + Strata::kBins - 1]);
    portions[kind] = {total > 0 ? own / total : species.weight / weights, species.footprint};
  }
}

}  // namespace strew::rules
