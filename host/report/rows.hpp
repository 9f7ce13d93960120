// From compact results to what is written.
#pragma once

#include <span>

#include "host/compile/ground.hpp"
#include "host/model/scene.hpp"
#include "host/results.hpp"
#include "kernels/backend/device_store.hpp"

namespace strew {

constexpr std::string_view refusals_header(bool batch) {
  return batch ? "layer,id,asset,reason,attempts,scene\n" : "layer,id,asset,reason,attempts\n";
}

/// What `rules::row_of` needs beside the layer. The arena and the ground plan own its arrays.
rules::RowFormat row_format(compile::Arena& arena, const model::Scene& scene, const compile::GroundPlan& ground,
                            std::size_t layer_index);

inline Row public_row(const rules::Row& row) {
  return {row.id, row.layer, row.asset,   row.x,       row.y,       row.z,         row.qx,   row.qy,    row.qz,
          row.qw, row.scale, row.attempt, row.relaxed, row.surface, row.clearance, row.tags, row.parent};
}

/// `rows` is as long as `placements`.
void expand_rows(const rules::Layer& layer, const rules::RowFormat& format, std::span<const Placement> placements,
                 std::span<Row> rows);
void expand_rows(const model::Scene& scene, const compile::GroundPlan& ground, std::uint16_t layer_index,
                 const rules::Layer& layer, std::span<const Placement> placements, std::span<Row> rows);

/// Placement after placement, the values of the layer's own attributes.
std::vector<float> attributes_of(const rules::Layer& layer, std::span<const Placement> placements);

/// How many of the layer's rows could not stay where its mask put them.
std::uint64_t count_displaced(const rules::Layer& layer, std::span<const Row> rows);

Refusal expand_refusal(std::uint16_t layer_index, const rules::Layer& layer, RefusedSlot refused);
Refusal expand_refusal(std::uint16_t layer_index, const rules::Layer& layer, const RefusedObject& refused);

/// Lines of refusals.csv. In a batch each line ends with its seed.
std::string refusal_lines(const model::Scene& scene, std::span<const Refusal> refusals,
                          std::optional<std::uint64_t> seed = {});

inline std::string_view bytes_of(std::span<const Row> rows) {
  return {reinterpret_cast<const char*>(rows.data()), rows.size_bytes()};
}

}  // namespace strew
