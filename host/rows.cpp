#include "host/rows.hpp"

#include <fmt/format.h>

#include <bit>

#include "host/csv_text.hpp"
#include "kernels/cpu/slot_batch.hpp"
#include "kernels/parallel.hpp"

namespace strew {

static_assert(std::endian::native == std::endian::little, "rows are written as they lie in memory");

std::string_view name_of(rules::Reason reason) {
  constexpr std::array<std::string_view, rules::kReasonCount> kNames{
      "",         "zone",    "excluded", "no_ground", "nogo",      "slope",     "altitude", "mask",   "grounding",
      "headroom", "context", "obstacle", "within",    "keep_away", "collision", "spacing",  "no_seat"};
  return kNames.at(static_cast<std::size_t>(reason));
}

namespace {

bool is_laid_down(const model::Asset& asset) {
  return asset.rotate != decltype(asset.rotate)() && model::Quaternion::of_angles(asset.rotate) != model::Quaternion();
}

model::Quaternion rotation_of(const rules::Pose& pose) {
  const rules::Vec<double> half_turn = rules::direction<double>(pose.candidate.yaw / 2);
  const model::Quaternion yaw{0, 0, half_turn.y, half_turn.x};
  if (pose.stance.body.upright()) return yaw;
  const rules::Vec<double> lean = pose.stance.lean;
  const double cosine = std::sqrt((1 + rules::rise_of(lean)) / 2);  // Of half the tilt.
  return model::Quaternion{-lean.y / (2 * cosine), lean.x / (2 * cosine), 0, cosine} * yaw;
}

Row row_of(const compile::GroundPlan& ground, const rules::Layer& layer, const Placement& placement,
           std::span<const model::Quaternion> laid_down) {
  const rules::Pose pose = rules::pose_of(layer, placement.slot, placement.attempt, true);
  const rules::Stance& stance = pose.stance;
  const rules::Vec<double> at = written_pivot(layer, placement.slot, placement.attempt, placement.at);
  model::Quaternion rotation = rotation_of(pose);
  if (laid_down[stance.body.footprint] != model::Quaternion()) rotation = rotation * laid_down[stance.body.footprint];
  Row row{.id = pose.slot.id,
          .asset = pose.candidate.footprint - 1,
          .x = at.x,
          .y = at.y,
          .z = stance.z + 0,
          .qx = static_cast<float>(rotation.x) + 0,
          .qy = static_cast<float>(rotation.y) + 0,
          .qz = static_cast<float>(rotation.z),
          .qw = static_cast<float>(rotation.w),
          .scale = stance.body.scale,
          .attempt = placement.attempt,
          .relaxed = rules::relaxed_share(layer, placement.attempt),
          .surface = ground.records[stance.floor.part],
          .clearance = static_cast<float>(stance.clearance) + 0};
  if (layer.footing.context.radius > 0)
    row.tags = rules::tags_of(layer.footprints, layer.ground, stance.body, stance.floor, layer.footing.context,
                              rules::kAllTags)
                   .surely;
  if (pose.slot.anchor != rules::kNoAnchor)
    row.parent = static_cast<std::int64_t>(layer.slots.anchors[pose.slot.anchor].id);
  return row;
}

/// The same as `row_of`, on vectors, for upright objects whose base is on one endless level plane.
void expand_flat_rows(const model::Scene& scene, std::uint16_t layer_index, const rules::Layer& layer,
                      std::span<const Placement> placements, std::span<Row> rows) {
  parallel_chunks(placements.size(), 2048, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint32_t> slots(end - begin);
    std::ranges::transform(placements.subspan(begin, end - begin), slots.begin(), &Placement::slot);
    std::size_t first = begin;
    cpu::for_each_batch(layer.slots, slots, [&](cpu::SlotBatch& batch) {
      batch.draw_each([&](std::size_t i) { return placements[first + i].attempt; });
      // Loops of their own, which the compiler can put on vectors.
      std::array<rules::Angle, cpu::SlotBatch::kSize> yaws;
      std::array<float, cpu::SlotBatch::kSize> cosines;
      std::array<float, cpu::SlotBatch::kSize> sines;
      for (std::size_t i = 0; i < batch.size(); ++i) yaws[i] = batch.yaw(i);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const rules::Vec<double> half_turn = rules::direction<double>(yaws[i] / 2);
        cosines[i] = static_cast<float>(half_turn.x);
        sines[i] = static_cast<float>(half_turn.y);
      }
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const Placement& placement = placements[first + i];
        const rules::Traits traits = batch.traits(i);
        const rules::Vec<double> at = rules::to_units<double>(placement.at);

        const double bottom = traits.footprint == 0 ? 0 : scene.assets[traits.footprint - 1U].z.least;
        rows[first + i] = {.id = batch.slot(i).id,
                           .layer = layer_index,
                           .asset = traits.footprint - 1,
                           .x = at.x,
                           .y = at.y,
                           .z = scene.surfaces[0].origin.z - bottom * static_cast<double>(traits.scale),
                           .qz = sines[i],
                           .qw = cosines[i],
                           .scale = traits.scale,
                           .attempt = placement.attempt,
                           .relaxed = rules::relaxed_share(layer, placement.attempt)};
      }
      first += batch.size();
    });
  });
}

}  // namespace

void expand_rows(const model::Scene& scene, const compile::GroundPlan& ground, std::uint16_t layer_index,
                 const rules::Layer& layer, std::span<const Placement> placements, std::span<Row> rows) {
  const std::vector<model::Weight>& assets = scene.layers[layer_index].assets;
  const bool flat =
      layer.planar && !layer.footing.matters && !layer.footing.grounding.by_pivot &&
      std::ranges::none_of(assets, [&](const model::Weight& used) { return is_laid_down(scene.assets[used.asset]); });
  if (flat) {
    expand_flat_rows(scene, layer_index, layer, placements, rows);
    return;
  }
  std::vector<model::Quaternion> laid_down(scene.assets.size() + 1);
  for (const model::Weight& used : assets)
    laid_down[used.asset + 1] = model::Quaternion::of_angles(scene.assets[used.asset].rotate);
  parallel_chunks(placements.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      rows[i] = row_of(ground, layer, placements[i], laid_down);
      rows[i].layer = layer_index;
    }
  });
}

Refusal expand_refusal(std::uint16_t layer_index, const rules::Layer& layer, RefusedSlot refused) {
  const rules::Slot slot = rules::any_slot_at(layer.slots, refused.slot);
  return {slot.id, layer_index, rules::any_traits_of(layer.slots, slot).footprint - 1, name_of(refused.reason),
          rules::attempt_budget(layer)};
}

rules::Vec<double> written_pivot(const rules::Layer& layer, std::uint32_t slot, std::uint32_t attempt,
                                 rules::Position at) {
  const rules::Site* site =
      layer.slots.jitter == 0 ? rules::site_of(layer.slots, {.cell_origin = {}, .index = slot}, attempt) : nullptr;
  return site != nullptr ? site->at : rules::to_units<double>(at);
}

std::string refusal_lines(const model::Scene& scene, std::span<const Refusal> refusals,
                          std::optional<std::uint64_t> seed) {
  if (refusals.empty()) return {};
  const std::string end = seed ? fmt::format(",{}\n", *seed) : "\n";
  std::string layer;
  fmt::memory_buffer text;
  for (std::size_t i = 0; i < refusals.size(); ++i) {
    const Refusal& refusal = refusals[i];
    if (i == 0 || refusal.layer != refusals[i - 1].layer) layer = csv_field(scene.layers[refusal.layer].name);
    const std::string asset =
        refusal.asset < 0 ? "" : csv_field(scene.assets[static_cast<std::size_t>(refusal.asset)].name);
    fmt::format_to(fmt::appender(text), "{},{},{},{},{}{}", layer, refusal.id, asset, refusal.reason, refusal.attempts,
                   end);
  }
  return fmt::to_string(text);
}

}  // namespace strew
