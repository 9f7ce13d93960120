#include "host/compile/sample_columns.hpp"

#include <fmt/format.h>

namespace strew::compile {

SampleColumns sample_columns(const model::Scene& scene, const std::vector<Capacity>& capacities, ColumnsBy by) {
  SampleColumns all;
  for (const model::Layer& layer : scene.layers) {
    const std::size_t index = all.runs.size();
    const auto reject = [&] {
      throw InputError(layer.where, fmt::format("with layer '{}' a scene can have more than the {} objects that a "
                                                "sampler takes; use `run` or `batch` for it",
                                                layer.name, kMaxSampleColumns));
    };
    if (index == capacities.size()) reject();
    std::vector<rules::ColumnRun>& runs = all.runs.emplace_back();
    const auto add = [&](std::int32_t asset, std::uint64_t count) {
      const auto first = static_cast<std::uint32_t>(all.columns.size());
      if (first + count > kMaxSampleColumns) reject();
      all.columns.insert(all.columns.end(), count, {static_cast<std::uint16_t>(index), asset});
      runs.push_back({first, static_cast<std::uint32_t>(all.columns.size()), asset});
    };
    if (by == ColumnsBy::kLayer) {
      add(-1, capacities[index].objects);
    } else {
      for (const auto& [asset, count] : capacities[index].by_asset) add(asset, count);
    }
    assert(!runs.empty());
  }
  return all;
}

}  // namespace strew::compile
