#pragma once

#include "host/base/digest.hpp"
#include "host/report/layer_stats.hpp"
#include "host/report/rows.hpp"

namespace strew {

/// The counts and digests of all output so far.
class OutputStats {
 public:
  OutputStats(const model::Scene& scene, bool batch) {
    for (const model::Layer& layer : scene.layers) stats_by_layer.emplace_back(scene, layer);
    refusal_lines.add(refusals_header(batch));
  }

  std::vector<LayerSummary> layers() const {
    std::vector<LayerSummary> all(stats_by_layer.size());
    std::ranges::transform(stats_by_layer, all.begin(), &LayerStats::summary);
    return all;
  }

  void go_on_from(const std::vector<LayerSummary>& layers) {
    for (std::size_t i = 0; i < stats_by_layer.size(); ++i) stats_by_layer[i].go_on_from(layers.at(i));
  }

  std::string digest() const { return run_digest(row_bytes, refusal_lines); }

  std::vector<LayerStats> stats_by_layer;  // By layer.
  ChunkedDigest row_bytes;
  ChunkedDigest refusal_lines;
};

}  // namespace strew
