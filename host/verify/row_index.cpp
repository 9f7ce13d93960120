#include "host/verify/row_index.hpp"

#include <mutex>

#include "host/model/solids.hpp"
#include "host/verify/variety.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::verify {
namespace {

constexpr std::uint64_t kUsualRuns = 65536;
constexpr model::Range<std::uint64_t> kRunLengths{256, 4096};

/// A row's stance depends on its floor, which is not known yet.
double reach_in_any_stance(const model::Scene& scene, const Row& row) {
  const model::Layer& layer = scene.layers[row.layer];
  if (!layer.rests || row.asset < 0) return Footprint::of(scene, row).reach;
  const model::Bulk bulk = bulk_of(layer, scene.assets[static_cast<std::size_t>(row.asset)]);
  return (bulk.reach + std::max(-bulk.z.min, bulk.z.max)) * static_cast<double>(row.scale);
}

}  // namespace

RowIndex::RowIndex(const Checker& checker, const StoredRows& rows, const Scope& scope, Findings& findings)
    : run_length(std::clamp(rows.size / kUsualRuns, kRunLengths.min, kRunLengths.max)),
      runs(chunk_count(rows.size, run_length)),
      placed(checker.scene().layers.size()),
      reaches(placed.size()) {
  std::mutex mutex;
  std::vector<Row> unique_rows;
  parallel_chunks(rows.size, run_length, [&](std::size_t begin, std::size_t end) {
    RowSet own = rows.read(begin, end - begin);
    Findings found;
    checker.check_each_alone(own, scope, found);
    Run& run = runs[begin / run_length];
    std::vector<std::uint64_t> own_placed(placed.size());
    std::vector<double> own_reaches(placed.size());
    for (const Row& row : own.rows) {
      const std::uint16_t layer = row.layer;
      run.pivots.add(Point{row.x, row.y});
      run.layers = {std::min(run.layers.min, layer), std::max(run.layers.max, layer)};
      ++own_placed[layer];
      own_reaches[layer] = std::max(own_reaches[layer], reach_in_any_stance(checker.scene(), row));
    }
    const std::scoped_lock lock(mutex);
    findings.add(found);
    std::ranges::copy_if(own.rows, std::back_inserter(unique_rows),
                         [&](const Row& row) { return checker.scene().layers[row.layer].unique; });
    pivots.add(run.pivots);
    std::ranges::transform(placed, own_placed, placed.begin(), std::plus());
    std::ranges::transform(reaches, own_reaches, reaches.begin(), std::ranges::max);
  });
  check_unique(checker.without_rows(scope), unique_rows, findings);
}

std::uint64_t RowIndex::scattered() const {
  const auto area_of = [](const model::Bounds& bounds) {
    return bounds.empty() ? 0 : (bounds.high.x - bounds.low.x) * (bounds.high.y - bounds.low.y);
  };
  const auto is_wide = [&](const Run& run) { return 16 * area_of(run.pivots) > area_of(pivots); };
  return run_length * static_cast<std::uint64_t>(std::ranges::count_if(runs, is_wide));
}

}  // namespace strew::verify
