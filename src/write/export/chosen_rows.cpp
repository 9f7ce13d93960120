#include "src/write/export/chosen_rows.hpp"

#include <fmt/format.h>

#include <utility>

#include "src/files/words.hpp"
#include "src/write/export/looks/ground.hpp"

namespace strew::exports {

ChosenRows::ChosenRows(const Source& whole, const ExportPlan& plan, const std::filesystem::path& temporary)
    : all_(whole.rows), plan_(&plan), with_scenes_(all_->has_scenes() && !plan.scene) {
  if (plan.tile) grid_ = TileGrid{*plan.tile};
  if (!plan.tile) stretch_of({});
  const auto draws_ground = [](const Format& format) { return format.has_any(Format::kGround); };
  if (plan.tile && plan.ground && std::ranges::any_of(plan.formats, draws_ground)) {
    for (const model::Bounds& ground : ground_bounds(whole)) add_tiles_over(ground);
  }
  for_each_row([](Stretch& stretch, const files::RowChunk& /*chunk*/, std::size_t /*i*/) { ++stretch.size; });
  std::uint64_t first = 0;
  for (auto& [tile, stretch] : stretches_) stretch.first = std::exchange(first, first + stretch.size);
  write(temporary);
  file_ = std::make_shared<const files::InputFile>(temporary);
}

std::vector<Tile> ChosenRows::tiles() const {
  std::vector<Tile> all;
  all.reserve(stretches_.size());
  for (const auto& [tile, stretch] : stretches_) all.push_back(tile);
  return all;
}

files::RowFile ChosenRows::rows_in(Tile tile) const {
  const Stretch& stretch = stretches_.at(tile);
  return all_->packed_in(file_, stretch.first, stretch.size, with_scenes_);
}

ChosenRows::Stretch& ChosenRows::stretch_of(Tile tile) {
  Stretch& stretch = stretches_[tile];
  if (stretches_.size() <= kMaxTiles) return stretch;
  throw InputError({}, fmt::format("--tile {} makes over {} tiles, which is the limit; give a larger size, or run a "
                                   "window",
                                   plan_->tile.value_or(0), files::with_commas(kMaxTiles)));
}

void ChosenRows::add_tiles_over(const model::Bounds& ground) {
  if (ground.empty() || !grid_) return;
  const TileGrid grid = *grid_;
  const Tile first = grid.tile_at(ground.low);
  for (std::int64_t column = first.column; grid.edge(column) < ground.high.x; ++column) {
    if (grid.edge(first.row) >= ground.high.y) return;
    for (std::int64_t row = first.row; grid.edge(row) < ground.high.y; ++row) stretch_of({column, row});
  }
}

void ChosenRows::for_each_row(const std::function<void(Stretch&, const files::RowChunk&, std::size_t)>& visit) {
  all_->for_each_chunk([&](const files::RowChunk& chunk) {
    for (std::size_t i = 0; i < chunk.rows.size(); ++i) {
      const Row& row = chunk.rows[i];
      if (!plan_->layers[row.layer] || (plan_->scene && chunk.scenes[i] != plan_->scene)) continue;
      visit(stretch_of(grid_ ? grid_->tile_at({row.x, row.y}) : Tile()), chunk, i);
    }
  });
}

void ChosenRows::write(const std::filesystem::path& path) {
  constexpr std::size_t kMaxPendingBytes = 16 << 20;
  const std::size_t row_size = all_->packed_size(with_scenes_);
  files::OutputFile file(path);
  std::size_t pending = 0;
  const auto flush = [&] {
    for (auto& [tile, stretch] : stretches_) {
      const std::string bytes = std::exchange(stretch.pending, {});
      file.write_at(stretch.first * row_size + stretch.written, bytes);
      stretch.written += bytes.size();
    }
    pending = 0;
  };
  for_each_row([&](Stretch& stretch, const files::RowChunk& chunk, std::size_t i) {
    all_->pack(chunk, i, with_scenes_, stretch.pending);
    pending += row_size;
    if (pending >= kMaxPendingBytes) flush();
  });
  flush();
  file.close();
}

}  // namespace strew::exports
