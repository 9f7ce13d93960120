#include "host/rows.hpp"

#include <fmt/format.h>

#include <bit>

#include "host/csv_text.hpp"
#include "kernels/cpu/slot_batch.hpp"
#include "kernels/parallel.hpp"

namespace strew {

static_assert(std::endian::native == std::endian::little, "rows are written as they lie in memory");

std::string_view name_of(rules::Reason reason) {
  constexpr std::array<std::string_view, rules::kReasonCount> kNames{"",       "zone",      "excluded",  "obstacle",
                                                                     "within", "keep_away", "collision", "spacing"};
  return kNames.at(static_cast<std::size_t>(reason));
}

void expand_rows(const model::Scene& scene, std::uint16_t layer_index, const rules::Layer& layer,
                 std::span<const Placement> placements, std::span<Row> rows) {
  parallel_chunks(placements.size(), 2048, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint32_t> slots(end - begin);
    std::ranges::transform(placements.subspan(begin, end - begin), slots.begin(), &Placement::slot);
    std::size_t first = begin;
    cpu::for_each_batch(layer.slots, slots, [&](cpu::SlotBatch& batch) {
      batch.draw_each([&](std::size_t i) { return placements[first + i].attempt; });
      // Loops of their own, which the compiler can put on vectors.
      std::array<rules::Angle, cpu::SlotBatch::kSize> yaws{};
      std::array<rules::Vec<float>, cpu::SlotBatch::kSize> half_turns;
      for (std::size_t i = 0; i < batch.size(); ++i) yaws[i] = batch.yaw(i);
      for (std::size_t i = 0; i < yaws.size(); ++i)
        half_turns[i] = rules::convert<float>(rules::direction<double>(yaws[i] / 2));
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const Placement& placement = placements[first + i];
        const rules::Traits traits = batch.traits(i);
        const rules::Vec<double> at = rules::to_units<double>(placement.at);
        const rules::Vec<float> half_turn = half_turns[i];
        const double bottom = traits.footprint == 0 ? 0 : scene.assets[traits.footprint - 1U].z.least;
        rows[first + i] = {.id = batch.slot(i).id,
                           .layer = layer_index,
                           .asset = traits.footprint - 1,
                           .x = at.x,
                           .y = at.y,
                           .z = 0 - bottom * static_cast<double>(traits.scale),
                           .qz = half_turn.y,
                           .qw = half_turn.x,
                           .scale = traits.scale,
                           .attempt = placement.attempt,
                           .relaxed = rules::relaxed_share(layer, placement.attempt)};
      }
      first += batch.size();
    });
  });
}

Refusal expand_refusal(std::uint16_t layer_index, const rules::Layer& layer, RefusedSlot refused) {
  const rules::Slot slot = rules::slot_at(layer.slots, refused.slot);
  return {slot.id, layer_index, rules::traits_of(layer.slots, slot).footprint - 1, name_of(refused.reason),
          rules::attempt_budget(layer)};
}

std::string refusal_lines(const model::Scene& scene, std::span<const Refusal> refusals) {
  if (refusals.empty()) return {};
  const std::string layer = csv_field(scene.layers[refusals[0].layer].name);
  fmt::memory_buffer text;
  for (const Refusal& refusal : refusals) {
    const std::string asset =
        refusal.asset < 0 ? "" : csv_field(scene.assets[static_cast<std::size_t>(refusal.asset)].name);
    fmt::format_to(fmt::appender(text), "{},{},{},{},{}\n", layer, refusal.id, asset, refusal.reason, refusal.attempts);
  }
  return fmt::to_string(text);
}

}  // namespace strew
