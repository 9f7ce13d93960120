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

  /// Adds rows that were counted elsewhere. `by_footprint` starts with those of no asset, and goes on by asset.
  void add_counted(std::span<const std::uint32_t> by_footprint, std::uint64_t relaxed) {
    summary_.relaxed += relaxed;
    for (std::size_t i = 0; i < by_footprint.size(); ++i) {
      summary_.requested += by_footprint[i];
      summary_.placed += by_footprint[i];
      if (i == 0 || by_footprint[i] == 0) continue;
      AssetCount& count = count_of(static_cast<std::int32_t>(i - 1));
      count.requested += by_footprint[i];
      count.placed += by_footprint[i];
    }
  }

  void add_displaced(std::uint64_t count) { summary_.displaced += count; }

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
