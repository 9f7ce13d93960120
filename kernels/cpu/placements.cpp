#include "kernels/cpu/placements.hpp"

#include <numeric>

#include "kernels/cpu/slot_batch.hpp"
#include "kernels/parallel.hpp"

namespace strew::cpu {

PageBuffer<Placement> collect_placements(const rules::Slots& slots, const AttemptMarks& marks) {
  constexpr std::size_t kChunk = 16384;
  std::vector<std::size_t> starts(chunk_count(slots.count, kChunk) + 1);
  parallel_chunks(slots.count, kChunk, [&](std::size_t begin, std::size_t end) {
    std::uint32_t count = 0;
    for (auto slot = static_cast<std::uint32_t>(begin); slot < end; ++slot) count += marks.has(slot) ? 1U : 0U;
    starts[begin / kChunk] = count;
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});

  PageBuffer<Placement> placements(starts.back());
  parallel_chunks(slots.count, kChunk, [&](std::size_t begin, std::size_t end) {
    SlotBatch batch(slots);
    std::array<std::uint32_t, SlotBatch::kSize> placed{};
    Placement* next = placements.data() + starts[begin / kChunk];
    for (auto slot = static_cast<std::uint32_t>(begin); slot < end;) {
      std::size_t count = 0;
      for (; slot < end && count < placed.size(); ++slot) {
        placed[count] = slot;
        count += marks.has(slot) ? 1U : 0U;
      }
      batch.select({placed.data(), count});
      batch.draw_each([&](std::size_t i) { return marks.attempt_of(placed[i]); });
      for (std::size_t i = 0; i < count; ++i) *next++ = {batch.position(i), placed[i], marks.attempt_of(placed[i])};
    }
  });
  return placements;
}

}  // namespace strew::cpu
