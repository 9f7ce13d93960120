#pragma once

#include "host/base/digest.hpp"
#include "host/report/layer_stats.hpp"
#include "host/report/rows.hpp"

namespace strew {

inline std::string displaced_warning(const std::string& layer, std::uint64_t count) {
  return "layer '" + layer + "': " + std::to_string(count) +
         (count == 1 ? " object found no room where the mask put it"
                     : " objects found no room where the mask put them") +
         ", and went elsewhere";
}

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

  /// Gives the summary all that follows from the finished output.
  void complete(const model::Scene& scene, Summary& summary) const {
    summary.layers = layers();
    summary.digest = digest();
    summary.warnings = scene.warnings;
    for (const LayerSummary& layer : summary.layers) {
      if (layer.displaced > 0) summary.warnings.push_back(displaced_warning(layer.name, layer.displaced));
    }
  }

  std::vector<LayerStats> stats_by_layer;  // By layer.
  ChunkedDigest row_bytes;
  ChunkedDigest refusal_lines;
};

}  // namespace strew
