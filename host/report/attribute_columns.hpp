// The float32 columns that the layers' `attributes` add to every row of a scene.
#pragma once

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew {

constexpr std::int32_t kNoAttribute = -1;

/// The names of all layers' attributes, each once, in order of first appearance.
std::vector<std::string> attribute_names(const model::Scene& scene);

/// By column, the index among the layer's own attributes. A column with `kNoAttribute` is NaN in the layer's rows.
std::vector<std::int32_t> attribute_sources(const model::Scene& scene, std::size_t layer_index);

/// Appends a value for each column to `columns`, for each of a layer's `count` rows. Row i has the layer's own
/// attributes from `own[i * stride]` on.
void append_attributes(std::vector<float>& columns, std::span<const std::int32_t> sources, std::span<const float> own,
                       std::size_t stride, std::size_t count);

/// The bytes of a row in placements.npy: its `Row`, its attributes, and in a batch its seed.
constexpr std::size_t stored_row_size(std::size_t columns, bool batch) {
  return sizeof(Row) + columns * sizeof(float) + (batch ? sizeof(std::uint64_t) : 0);
}

/// Appends the rows to `bytes` as placements.npy has them. `attributes` has as many values for each row.
void append_stored_rows(std::string& bytes, std::span<const Row> rows, std::span<const float> attributes,
                        std::optional<std::uint64_t> seed = {});

}  // namespace strew
