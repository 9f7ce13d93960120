#include "host/report/rows.hpp"

#include <fmt/format.h>

#include <bit>
#include <cassert>

#include "host/base/csv_text.hpp"
#include "kernels/core/parallel.hpp"
#include "kernels/cpu/common/noise_ahead.hpp"
#include "kernels/cpu/common/slot_batch.hpp"
#include "kernels/rules/attributes.hpp"

namespace strew {

static_assert(std::endian::native == std::endian::little, "rows are written as they lie in memory");

namespace {

bool is_laid_down(const model::Asset& asset) {
  return asset.rotate != decltype(asset.rotate)() && model::Quaternion::of_angles(asset.rotate) != model::Quaternion();
}

void prepare_noise(const rules::Layer& layer, std::span<const Placement> placements, cpu::NoiseAhead& noise) {
  cpu::SlotBatch::Field<std::int64_t> xs;
  cpu::SlotBatch::Field<std::int64_t> ys;
  cpu::SlotBatch::Field<std::uint8_t> all;
  for (std::size_t i = 0; i < placements.size(); ++i) {
    xs[i] = placements[i].at.x;
    ys[i] = placements[i].at.y;
    all[i] = static_cast<std::uint8_t>(i);
  }
  noise.prepare(layer, {xs.data(), ys.data(), nullptr}, std::span(all).first(placements.size()));
}

/// `rules::row_of` for a batch, in stages. Each is a tight loop, which the processor overlaps or puts on vectors.
void make_rows(const rules::Layer& layer, const rules::RowFormat& format, cpu::SlotBatch& batch,
               std::span<const Placement> placements, std::span<Row> rows) {
  if (rules::floors_need_fetching(layer)) {
    for (const Placement& placement : placements.first(batch.size())) rules::fetch_floor(layer, placement.at);
  }
  batch.draw_each([&](std::size_t i) { return placements[i].draw; });
  std::vector<rules::FinalDraw> final_draws(rules::rows_are_flat(layer, format) ? 0 : batch.size());
  cpu::SlotBatch::Field<rules::Angle> yaws;
  for (std::size_t i = 0; i < final_draws.size(); ++i)
    final_draws[i] = rules::placed_draw(layer, batch.slot(i), placements[i].at, placements[i].draw, batch.words()[i]);
  for (std::size_t i = 0; i < final_draws.size(); ++i) yaws[i] = rules::yaw_of(layer, batch.slot(i), final_draws[i]);
  for (std::size_t i = final_draws.size(); i < batch.size(); ++i)
    yaws[i] = rules::yaw_from(layer.slots, batch.words()[i]);
  cpu::SlotBatch::Field<double> cosines;
  cpu::SlotBatch::Field<double> sines;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const rules::Vec<double> half_turn = rules::half_turn_of(yaws[i]);
    cosines[i] = half_turn.x;
    sines[i] = half_turn.y;
  }
  cpu::NoiseAhead noise;
  prepare_noise(layer, placements.first(rules::varies(layer) ? batch.size() : 0), noise);
  for (std::size_t i = 0; i < final_draws.size(); ++i) {
    rows[i] = public_row(rules::grounded_row(noise.layer_at(i), format, batch.slot(i), batch.traits(i), final_draws[i],
                                             yaws[i], {cosines[i], sines[i]}));
  }
  for (std::size_t i = final_draws.size(); i < batch.size(); ++i) {
    rows[i] = public_row(rules::upright_row(layer, format, batch.id(i), rules::to_units<double>(placements[i].at),
                                            batch.traits(i), placements[i].attempt(), {cosines[i], sines[i]}));
  }
}

}  // namespace

rules::RowFormat row_format(compile::Arena& arena, const model::Scene& scene, const compile::GroundPlan& ground,
                            std::size_t layer_index) {
  std::vector<rules::Quaternion> laid_down;
  for (const model::Weight& used : scene.layers[layer_index].assets) {
    if (!is_laid_down(scene.assets[used.asset])) continue;
    laid_down.resize(scene.assets.size() + 1);
    const auto [x, y, z, w] = model::Quaternion::of_angles(scene.assets[used.asset].rotate);
    laid_down[used.asset + 1] = {x, y, z, w};
  }
  return {.layer = static_cast<std::uint16_t>(layer_index),
          .plane_z = scene.surfaces[0].origin.z,
          .laid_down = laid_down.empty() ? rules::Span<rules::Quaternion>() : arena.keep(std::move(laid_down)),
          .surfaces = compile::view_of(ground.records)};
}

void expand_rows(const model::Scene& scene, const compile::GroundPlan& ground, std::uint16_t layer_index,
                 const rules::Layer& layer, std::span<const Placement> placements, std::span<Row> rows) {
  compile::Arena arena;
  expand_rows(layer, row_format(arena, scene, ground, layer_index), placements, rows);
}

void expand_rows(const rules::Layer& layer, const rules::RowFormat& format, std::span<const Placement> placements,
                 std::span<Row> rows) {
  assert(rows.size() == placements.size());
  parallel_chunks(placements.size(), layer.ground_constraints.matters ? 512 : 2048,
                  [&](std::size_t begin, std::size_t end) {
                    std::vector<std::uint32_t> slots(end - begin);
                    std::ranges::transform(placements.subspan(begin, end - begin), slots.begin(), &Placement::slot);
                    cpu::for_each_batch(layer, slots, [&](cpu::SlotBatch& batch) {
                      make_rows(layer, format, batch, placements.subspan(begin), rows.subspan(begin));
                      begin += batch.size();
                    });
                  });
}

std::vector<float> attributes_of(const rules::Layer& layer, std::span<const Placement> placements) {
  const std::uint32_t count = layer.attributes.size;
  if (count == 0) return {};
  std::vector<float> values(placements.size() * count);
  parallel_chunks(placements.size(), 512, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const auto [at, slot, draw] = placements[i];
      for (std::uint32_t j = 0; j < count; ++j) values[i * count + j] = rules::attribute_of(layer, j, at, slot, draw);
    }
  });
  return values;
}

std::uint64_t count_displaced(const rules::Layer& layer, std::span<const Row> rows) {
  const std::uint32_t free_from = layer.slots.strata.free_from;
  if (free_from >= rules::attempt_budget(layer)) return 0;
  return static_cast<std::uint64_t>(
      std::ranges::count_if(rows, [&](const Row& row) { return row.attempt >= free_from; }));
}

Refusal expand_refusal(std::uint16_t layer_index, const rules::Layer& layer, RefusedSlot refused) {
  return expand_refusal(layer_index, layer, refused_object(layer, refused));
}

Refusal expand_refusal(std::uint16_t layer_index, const rules::Layer& layer, const RefusedObject& refused) {
  return {refused.id, layer_index, refused.footprint - 1, name_of(refused.reason), rules::attempt_budget(layer)};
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
