#include "host/verify/patches.hpp"

#include <fmt/format.h>

#include "kernels/core/parallel.hpp"

namespace strew::verify {
namespace {

constexpr std::size_t kRunsAtOnce = 8;

bool is_near(const model::Bounds& bounds, const model::Bounds& core, double margin) {
  return margin >= 0 && !bounds.cut_to(core.grown(margin)).empty();
}

std::array<Window, 2> halves_of(const Window& core) {
  std::array halves{core, core};
  if (core.xmax - core.xmin > core.ymax - core.ymin) {
    halves[0].xmin = halves[1].xmax = (core.xmin + core.xmax) / 2;
  } else {
    halves[0].ymin = halves[1].ymax = (core.ymin + core.ymax) / 2;
  }
  return halves;
}

}  // namespace

std::vector<std::size_t> Patches::runs_near(const model::Bounds& core, const Margins& margins) const {
  std::vector<std::size_t> near;
  for (std::size_t i = 0; i < row_index_->runs.size(); ++i) {
    const Run& run = row_index_->runs[i];
    double margin = -1;
    for (std::size_t layer = run.layers.min; layer <= run.layers.max; ++layer)
      margin = std::max(margin, margins[layer]);
    if (is_near(run.pivots, core, margin)) near.push_back(i);
  }
  return near;
}

RowSet Patches::rows_near(std::size_t run, const model::Bounds& core, const Margins& margins) const {
  const std::uint64_t first = run * row_index_->run_length;
  RowSet rows = stored_->read(first, std::min(row_index_->run_length, stored_->size - first));
  rows.erase_if([&](const Row& row) {
    const Point at{row.x, row.y};
    return row.layer >= margins.size() || !is_near({at, at}, core, margins[row.layer]) || !checker_->is_readable(row);
  });
  return rows;
}

bool Patches::load(const Window& core, const Margins& margins) {
  const model::Bounds bounds{{core.xmin, core.ymin}, {core.xmax, core.ymax}};
  const std::vector<std::size_t> runs = runs_near(bounds, margins);
  rows_.rows.clear();
  rows_.attributes.clear();
  rows_.rows.reserve(std::min(stored_->size, limits_.usual + kRunsAtOnce * row_index_->run_length));
  // Halving sheds few rows of a layer whose margin is far wider than the core.
  const auto can_be_shed = [&](const Row& row) { return margins[row.layer] < 2 * bounds.longest_side(); };
  std::uint64_t sheddable = 0;
  for (std::size_t first = 0; first < runs.size(); first += kRunsAtOnce) {
    std::vector<RowSet> found(std::min(kRunsAtOnce, runs.size() - first));
    parallel_for(found.size(), [&](std::size_t i) { found[i] = rows_near(runs[first + i], bounds, margins); });
    for (const RowSet& part : found) {
      rows_.append(part);
      sheddable += static_cast<std::uint64_t>(std::ranges::count_if(part.rows, can_be_shed));
    }
    if (rows_.rows.size() > limits_.usual && sheddable > limits_.usual / 4) return false;
    if (rows_.rows.size() > limits_.max) {
      throw std::runtime_error(fmt::format(
          "out of memory: more than {} placements near ({:.9g}, {:.9g}) are in reach of one another's rules",
          limits_.max, core.xmin, core.ymin));
    }
  }
  max_held_ = std::max<std::uint64_t>(max_held_, rows_.rows.size());
  return true;
}

void Patches::for_each(const Margins& margins, const std::function<void(const Window&)>& visit) {
  const model::Bounds& all = row_index_->pivots;
  if (all.empty()) return;
  std::vector<Window> waiting{{all.low.x, all.low.y, std::nextafter(all.high.x, model::kUnlimited),
                               std::nextafter(all.high.y, model::kUnlimited)}};
  while (!waiting.empty()) {
    const Window core = waiting.back();
    waiting.pop_back();
    if (!load(core, margins)) {
      std::ranges::copy(halves_of(core), std::back_inserter(waiting));
    } else if (std::ranges::any_of(rows_.rows, [&](const Row& row) { return core.holds(row.x, row.y); })) {
      visit(core);
    }
  }
}

}  // namespace strew::verify
