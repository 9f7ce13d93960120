#include "kernels/cpu/common/vector_rules.hpp"

#include <array>

#include "kernels/cpu/common/random_batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/common/vector_rules.cpp"
#include <hwy/foreach_target.h>  // It must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strew::cpu::HWY_NAMESPACE {
namespace {

HWY_FLATTEN void sum_octaves(rules::Span<rules::Octave> octaves, std::uint32_t seed, std::span<const double> xs,
                             const double* __restrict ys, double* __restrict values) {
  std::array<float, RandomBatch::kSize> sums{};
  std::array<float, RandomBatch::kSize> variances{};
  for (const rules::Octave octave : octaves) {
    for (std::size_t i = 0; i < xs.size(); ++i) {
      rules::NoiseSum sum{sums[i], variances[i]};
      rules::add_octave(octave, seed, {xs[i], ys[i]}, sum);
      sums[i] = sum.value;
      variances[i] = sum.variance;
    }
  }
  for (std::size_t i = 0; i < xs.size(); ++i) values[i] = static_cast<double>(rules::evened({sums[i], variances[i]}));
}

HWY_FLATTEN void rank_slots(const rules::Slots& slots, const rules::CellBlock& own,
                            std::span<const std::uint32_t> indices, const SlotColumns& columns) {
  // Copies, so that the compiler knows that the stores below do not change them.
  const rules::RankedCells ranks = slots.ranks;
  const std::uint64_t key = slots.key;
  const rules::CellBlock block = own;
  const auto [ids, xs, ys, slot_ranks] = columns;
  std::array<std::uint32_t, RandomBatch::kSize> levels{};
  for (std::size_t i = 0; ranks.level_bits > 0 && i < indices.size(); ++i)
    levels[i] = rules::level_of_ranked_slot(ranks, key, block, indices[i]);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const rules::Slot slot =
        rules::ranked_slot(ranks, key, rules::fine_square_of(ranks, block, indices[i]), levels[i], indices[i]);
    ids[i] = slot.id;
    xs[i] = slot.cell_origin.x;
    ys[i] = slot.cell_origin.y;
    slot_ranks[i] = slot.rank;
  }
}

}  // namespace
}  // namespace strew::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew::cpu {

HWY_EXPORT(sum_octaves);
HWY_EXPORT(rank_slots);

void noise_on_vectors(rules::Span<rules::Octave> octaves, std::uint32_t seed, std::span<const double> xs,
                      const double* ys, double* values) {
  assert(xs.size() <= RandomBatch::kSize);
  HWY_DYNAMIC_DISPATCH(sum_octaves)(octaves, seed, xs, ys, values);
}

void rank_on_vectors(const rules::Slots& slots, const rules::CellBlock& block, std::span<const std::uint32_t> indices,
                     const SlotColumns& columns) {
  HWY_DYNAMIC_DISPATCH(rank_slots)(slots, block, indices, columns);
}

}  // namespace strew::cpu
#endif
