#include "src/write/export/row_sets.hpp"

#include <fmt/format.h>

#include <map>

#include "host/model/units.hpp"
#include "src/files/words.hpp"

namespace strew::exports {
namespace {

constexpr std::uint64_t kChunk = 16384;
constexpr std::uint64_t kMaxHeld = 1 << 19;  // 42 MB of rows. Larger groups are read again for each pass.

auto chunks_of(const std::vector<Row>& rows) {
  return [&rows](const VisitRows& visit) {
    for (std::size_t first = 0; first < rows.size(); first += kChunk)
      visit(std::span(rows).subspan(first, std::min(kChunk, rows.size() - first)));
  };
}

auto chunks_of(const files::RowFile& file, std::uint64_t begin, std::uint64_t end) {
  return [&file, begin, end](const VisitRows& visit) {
    for (std::uint64_t first = begin; first < end; first += kChunk)
      visit(file.read(first, std::min(kChunk, end - first)).rows);
  };
}

auto chunks_with_key(const RowSet& set, const std::function<std::size_t(const Row&)>& key_of, std::size_t key) {
  return [&set, &key_of, key](const VisitRows& visit) {
    std::vector<Row> kept;
    set.for_each_chunk([&](std::span<const Row> rows) {
      kept.clear();
      std::ranges::copy_if(rows, std::back_inserter(kept), [&](const Row& row) { return key_of(row) == key; });
      if (!kept.empty()) visit(kept);
    });
  };
}

}  // namespace

void for_each_layer(const Source& source, const VisitRowSet& visit) {
  RowSet set;
  std::uint64_t begin = 0;
  std::vector<Row> held;
  const auto finish = [&] {
    if (set.size == 0) return;
    set.for_each_chunk = chunks_of(held);
    if (set.size > held.size()) set.for_each_chunk = chunks_of(*source.rows, begin, begin + set.size);
    visit(set);
    begin += set.size;
    set.size = 0;
    held.clear();
  };
  source.rows->for_each_chunk([&](const files::RowChunk& chunk) {
    for (std::size_t i = 0; i < chunk.rows.size(); ++i) {
      const Row& row = chunk.rows[i];
      const auto scene = chunk.scenes.empty() ? std::nullopt : std::optional(chunk.scenes[i]);
      if (scene != set.scene || row.layer != set.layer) finish();
      if (set.size == 0) set = {scene, row.layer, 0, row, {}};
      if (++set.size <= kMaxHeld) held.push_back(row);
    }
  });
  finish();
}

void for_each_group(const RowSet& set, const std::function<std::size_t(const Row&)>& key_of, const VisitRowSet& visit) {
  std::map<std::size_t, RowSet> groups;
  set.for_each_row([&](const Row& row) {
    RowSet& group = groups[key_of(row)];
    if (group.size++ == 0) group = {set.scene, set.layer, 1, row, {}};
  });
  for (auto next = groups.begin(); next != groups.end();) {
    if (next->second.size > kMaxHeld) {
      next->second.for_each_chunk = chunks_with_key(set, key_of, next->first);
      visit(next++->second);
      continue;
    }
    // One pass gathers as many groups as may be held, or a library of 300 assets would cost 300 passes.
    std::map<std::size_t, std::vector<Row>> held;
    for (std::uint64_t total = 0; next != groups.end() && total + next->second.size <= kMaxHeld; ++next) {
      total += next->second.size;
      held[next->first].reserve(next->second.size);
    }
    set.for_each_row([&](const Row& row) {
      if (const auto rows = held.find(key_of(row)); rows != held.end()) rows->second.push_back(row);
    });
    for (const auto& [key, rows] : held) {
      groups[key].for_each_chunk = chunks_of(rows);
      visit(groups[key]);
    }
  }
}

void for_each_asset(const Source& source, const VisitRowSet& visit) {
  for_each_layer(source, [&](const RowSet& set) { for_each_group(set, asset_number_of, visit); });
}

RowCensus::RowCensus(const Source& source) : has_asset(source.scene->assets.size() + 1) {
  std::vector<double> reaches{0};
  for (const model::Asset& asset : source.scene->assets) reaches.push_back(asset.reach());
  model::Range<double> z{model::kUnlimited, -model::kUnlimited};
  std::uint64_t last_scene = 0;
  source.rows->for_each_chunk([&](const files::RowChunk& chunk) {
    for (const Row& row : chunk.rows) {
      bounds.add({row.x, row.y}, reaches[asset_number_of(row)] * static_cast<double>(row.scale));
      z = {std::min(z.min, +row.z), std::max(z.max, +row.z)};
      has_asset[asset_number_of(row)] = true;
    }
    for (const std::uint64_t scene : chunk.scenes) {
      if (scenes == 0 || scene != last_scene) ++scenes;
      last_scene = scene;
    }
  });
  if (bounds.empty()) return;

  const double metre = 1 / model::metres_per_unit(source.scene->units);
  const double near = 8192 * metre;  // Up to here floats step by under a millimetre.
  const double step = std::pow(10, std::round(std::log10(100 * metre)));  // A round origin is exact as a float, too.
  const auto middle = [&](double low, double high) { return std::round((low + high) / 2 / step) * step + 0; };
  if (std::max({-bounds.low.x, -bounds.low.y, bounds.high.x, bounds.high.y}) > near)
    origin = {middle(bounds.low.x, bounds.high.x), middle(bounds.low.y, bounds.high.y), 0};
  if (std::max(-z.min, z.max) > near) origin.z = middle(z.min, z.max);
}

void check_fits(std::uint64_t count, std::uint64_t max, std::string_view holder) {
  if (count <= max) return;
  throw InputError({}, fmt::format("{} holds at most {} objects, and this one would have {}; run a smaller window, or "
                                   "choose another format",
                                   holder, files::with_commas(max), files::with_commas(count)));
}

}  // namespace strew::exports
