#include "kernels/cpu/common/placements.hpp"

#include <numeric>

#include "kernels/core/parallel.hpp"
#include "kernels/cpu/common/slot_batch.hpp"

namespace strew::cpu {

PageBuffer<Placement> collect_placements(const rules::Layer& layer, const AttemptMarks& marks) {
  const rules::Slots& slots = layer.slots;
  constexpr std::size_t kChunk = 16384;
  std::vector<std::size_t> starts(chunk_count(slots.count, kChunk) + 1);
  parallel_chunks(slots.count, kChunk, [&](std::size_t begin, std::size_t end) {
    starts[begin / kChunk] = marks.with_array([&](const auto* all) {
      std::uint32_t count = 0;
      for (std::size_t slot = begin; slot < end; ++slot) count += all[slot] != 0 ? 1U : 0U;
      return count;
    });
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});

  PageBuffer<Placement> placements(starts.back());
  parallel_chunks(slots.count, kChunk, [&](std::size_t begin, std::size_t end) {
    SlotBatch batch(layer);
    std::array<std::uint32_t, SlotBatch::kSize> placed{};
    Placement* next = placements.data() + starts[begin / kChunk];
    marks.with_array([&](const auto* all) {
      for (auto slot = static_cast<std::uint32_t>(begin); slot < end;) {
        std::size_t count = 0;
        for (; slot < end && count < placed.size(); ++slot) {
          placed[count] = slot;
          count += all[slot] != 0 ? 1U : 0U;
        }
        batch.select({placed.data(), count});
        batch.draw_each([&](std::size_t i) { return marks.with_redraw(placed[i], all[placed[i]] - 1U); });
        for (std::size_t i = 0; i < count; ++i) *next++ = {batch.aim(i).at, placed[i], batch.number(i)};
      }
    });
    assert(next == placements.data() + starts[begin / kChunk + 1]);
  });
  return placements;
}

}  // namespace strew::cpu
