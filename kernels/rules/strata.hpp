// Stratified sampling for a `count`. Dart throwing alone would let the crowded parts of a mask lose objects to the
// rest, and the species that find room least easily lose to the others. So the layer's legal ground is sampled first.
// That fixes how many objects each species has, and how many of those keep to each band of the mask's values.
#pragma once

#include "kernels/core/philox.hpp"

namespace strew::rules {

struct Strata {
  /// The mask's values are summed in so many bins, and each band is a run of those.
  static constexpr std::uint32_t kBins = 64;
  static constexpr std::uint32_t kMaxBands = 16;

  /// A sample adds up to this much to a bin. The sums are whole numbers, so their order does not matter.
  static constexpr double kOne = 1 << 30;

  /// Each kind has its bins, and then the largest share that it had of any sample.
  static constexpr std::uint32_t kSumsPerKind = kBins + 1;

  bool applies = false;
  bool deals_species = false;  // Each species is a *kind*. If false, all objects are of one kind.
  std::uint32_t trials = 0;
  double cover = 0;               // The share of the zone that the objects would claim if they were spread evenly.
  std::uint32_t free_from = ~0U;  // From this attempt on, a slot may leave its band.

  // What the samples gave.
  Span<std::uint64_t> sums;  // The bins are cumulative.
  std::uint32_t bins_per_band = kBins;

  STREW_HOST_DEVICE bool has_bands() const { return free_from != ~0U; }

  /// A slot that still finds no room where the mask is strong may go wherever it is above 0.
  STREW_HOST_DEVICE bool ignores_strength_at(std::uint32_t attempt) const {
    return has_bands() && attempt >= free_from + free_from / 2;
  }

  static STREW_HOST_DEVICE std::uint32_t bin_of(double chance) {
    return min(static_cast<std::uint32_t>(chance * kBins), kBins - 1);
  }

  STREW_HOST_DEVICE double max_share(std::uint32_t kind) const {
    return static_cast<double>(sums[kind * kSumsPerKind + kBins]) / kOne;
  }

  /// A kind's tickets are consecutive, so steps of the golden ratio spread them evenly over its bins.
  STREW_HOST_DEVICE std::uint32_t band_of_ticket(std::uint32_t kind, std::uint32_t ticket) const {
    const std::uint64_t* bins = &sums[kind * kSumsPerKind];
    const std::uint64_t lot = scaled(ticket * kPhiloxKeyStep0 + (1U << 31), bins[kBins - 1]);
    return first_past(kBins, [&](std::uint32_t i) { return bins[i] > lot; }) / bins_per_band;
  }
};

}  // namespace strew::rules
