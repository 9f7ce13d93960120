#pragma once

#include <span>

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew {

/// Counts a layer's rows and refusals as they pass.
class LayerStats {
 public:
  LayerStats(const model::Scene& scene, const model::Layer& layer)
      : summary_{.name = layer.name, .required = layer.required, .reasons = {}, .assets = {}, .advice = {}},
        listed_at_(scene.assets.size()) {
    for (const model::Weight& used : layer.assets) {
      listed_at_[used.asset] = summary_.assets.size();
      summary_.assets.push_back({scene.assets[used.asset].name});
    }
  }

  void add(std::span<const Row> rows, std::span<const Refusal> refusals) {
    summary_.requested += rows.size() + refusals.size();
    summary_.placed += rows.size();
    summary_.refused += refusals.size();
    for (const Row& row : rows) {
      summary_.relaxed += row.relaxed > 0 ? 1U : 0U;
      if (row.asset < 0) continue;
      ++count_of(row.asset).requested;
      ++count_of(row.asset).placed;
    }
    for (const Refusal& refusal : refusals) {
      if (refusal.asset >= 0) ++count_of(refusal.asset).requested;
      auto reason = std::ranges::find(summary_.reasons, refusal.reason, &ReasonCount::reason);
      if (reason == summary_.reasons.end()) reason = summary_.reasons.insert(reason, {std::string(refusal.reason)});
      ++reason->count;
    }
  }

  void advise(std::string advice) { summary_.advice = std::move(advice); }
  const std::string& advice() const { return summary_.advice; }

  /// Resumes from an earlier summary of this layer.
  void go_on_from(LayerSummary summary) {
    summary.required = summary_.required;
    summary.assets.resize(summary_.assets.size());
    summary_ = std::move(summary);
  }

  /// The summary lists the commonest reason first.
  LayerSummary summary() const {
    LayerSummary sorted = summary_;
    std::ranges::sort(sorted.reasons, {}, [](const ReasonCount& one) { return std::pair(~one.count, one.reason); });
    return sorted;
  }

 private:
  AssetCount& count_of(std::int32_t asset) { return summary_.assets[listed_at_[static_cast<std::size_t>(asset)]]; }

  LayerSummary summary_;
  std::vector<std::size_t> listed_at_;  // Where each of the scene's assets is in the summary.
};

}  // namespace strew
