#include "host/report/attribute_columns.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <limits>

namespace strew {

std::vector<std::string> attribute_names(const model::Scene& scene) {
  std::vector<std::string> names;
  for (const model::Layer& layer : scene.layers) {
    for (const model::Attribute& attribute : layer.attributes) {
      if (std::ranges::count(names, attribute.name) == 0) names.push_back(attribute.name);
    }
  }
  return names;
}

std::vector<std::int32_t> attribute_sources(const model::Scene& scene, std::size_t layer_index) {
  const std::vector<model::Attribute>& own = scene.layers[layer_index].attributes;
  std::vector<std::int32_t> sources;
  for (const std::string& name : attribute_names(scene)) {
    const auto found = std::ranges::find(own, name, &model::Attribute::name);
    sources.push_back(found == own.end() ? kNoAttribute : static_cast<std::int32_t>(found - own.begin()));
  }
  return sources;
}

void append_attributes(std::vector<float>& columns, std::span<const std::int32_t> sources, std::span<const float> own,
                       std::size_t stride, std::size_t count) {
  const std::size_t first = columns.size();
  columns.resize(first + count * sources.size(), std::numeric_limits<float>::quiet_NaN());
  for (std::size_t column = 0; column < sources.size(); ++column) {
    if (sources[column] == kNoAttribute) continue;
    for (std::size_t i = 0; i < count; ++i)
      columns[first + i * sources.size() + column] = own[i * stride + static_cast<std::size_t>(sources[column])];
  }
}

void append_stored_rows(std::string& bytes, std::span<const Row> rows, std::span<const float> attributes,
                        std::optional<std::uint64_t> seed) {
  if (rows.empty()) return;
  assert(attributes.size() % rows.size() == 0);
  const std::size_t columns = attributes.size() / rows.size();
  const std::size_t size = stored_row_size(columns, seed.has_value());
  const std::size_t first = bytes.size();
  bytes.resize(first + rows.size() * size);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    char* stored = &bytes[first + i * size];
    std::memcpy(stored, &rows[i], sizeof(Row));
    if (columns > 0) std::memcpy(stored + sizeof(Row), &attributes[i * columns], columns * sizeof(float));
    if (seed) std::memcpy(stored + size - sizeof *seed, &*seed, sizeof *seed);
  }
}

}  // namespace strew
