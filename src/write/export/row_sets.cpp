#include "src/write/export/row_sets.hpp"

#include <fmt/format.h>

#include <map>

#include "host/model/solids.hpp"
#include "src/files/words.hpp"

namespace strew::exports {
namespace {

constexpr std::uint64_t kChunk = 16384;
constexpr std::uint64_t kMaxHeldBytes = sizeof(Row) << 19;  // 42 MB. Larger groups are read again for each pass.

void append_row(files::RowChunk& to, const files::RowChunk& from, std::size_t i) {
  to.rows.push_back(from.rows[i]);
  if (from.added.empty()) return;
  const std::size_t size = from.added.size() / from.rows.size();
  to.added.append(from.added, i * size, size);
}

using HeldRows = std::vector<files::RowChunk>;

void hold(HeldRows& held, const files::RowChunk& from, std::size_t i) {
  if (held.empty() || held.back().rows.size() == kChunk) held.emplace_back();
  append_row(held.back(), from, i);
}

auto chunks_of(const HeldRows& held) {
  return [&held](const VisitRows& visit) { std::ranges::for_each(held, std::cref(visit)); };
}

auto chunks_of(const files::RowFile& file, std::uint64_t begin, std::uint64_t end) {
  return [&file, begin, end](const VisitRows& visit) {
    for (std::uint64_t first = begin; first < end; first += kChunk)
      visit(file.read(first, std::min(kChunk, end - first)));
  };
}

auto chunks_with_key(const RowSet& set, const std::function<std::size_t(const Row&)>& key_of, std::size_t key) {
  return [&set, &key_of, key](const VisitRows& visit) {
    set.for_each_chunk([&](const files::RowChunk& chunk) {
      files::RowChunk kept;
      for (std::size_t i = 0; i < chunk.rows.size(); ++i) {
        if (key_of(chunk.rows[i]) == key) append_row(kept, chunk, i);
      }
      if (!kept.rows.empty()) visit(kept);
    });
  };
}

}  // namespace

void for_each_layer(const Source& source, const VisitRowSet& visit) {
  RowSet set;
  std::uint64_t begin = 0;
  HeldRows held;
  const std::uint64_t max_held = kMaxHeldBytes / (sizeof(Row) + source.rows->added_size());
  const auto finish = [&] {
    if (set.size == 0) return;
    set.for_each_chunk = chunks_of(held);
    if (set.size > max_held) set.for_each_chunk = chunks_of(*source.rows, begin, begin + set.size);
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
      if (set.size == 0) set = {scene, row.layer, 0, row, max_held, {}};
      if (++set.size <= max_held) hold(held, chunk, i);
    }
  });
  finish();
}

void for_each_group(const RowSet& set, const std::function<std::size_t(const Row&)>& key_of, const VisitRowSet& visit) {
  std::map<std::size_t, RowSet> groups;
  set.for_each_row([&](const Row& row) {
    RowSet& group = groups[key_of(row)];
    if (group.size++ == 0) group = {set.scene, set.layer, 1, row, set.max_held, {}};
  });
  for (auto next = groups.begin(); next != groups.end();) {
    if (next->second.size > set.max_held) {
      next->second.for_each_chunk = chunks_with_key(set, key_of, next->first);
      visit(next++->second);
      continue;
    }
    // One pass gathers as many groups as may be held, or a library of 300 assets would cost 300 passes.
    std::map<std::size_t, HeldRows> held;
    for (std::uint64_t total = 0; next != groups.end() && total + next->second.size <= set.max_held; ++next) {
      total += next->second.size;
      held.try_emplace(next->first);
    }
    set.for_each_in_chunks([&](const files::RowChunk& chunk, std::size_t i) {
      if (const auto rows = held.find(key_of(chunk.rows[i])); rows != held.end()) hold(rows->second, chunk, i);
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
  for (const model::Layer& layer : source.scene->layers) {
    for (const model::Weight& used : layer.assets)
      reaches[used.asset + 1] =
          std::max(reaches[used.asset + 1], bulk_of(layer, source.scene->assets[used.asset]).reach);
  }
  std::uint64_t last_scene = 0;
  source.rows->for_each_chunk([&](const files::RowChunk& chunk) {
    for (const Row& row : chunk.rows) {
      bounds.add({row.x, row.y}, reaches[asset_number_of(row)] * static_cast<double>(row.scale));
      has_asset[asset_number_of(row)] = true;
    }
    for (const std::uint64_t scene : chunk.scenes) {
      if (scenes == 0 || scene != last_scene) ++scenes;
      last_scene = scene;
    }
  });
}

void check_fits(std::uint64_t count, std::uint64_t max, std::string_view holder) {
  if (count <= max) return;
  throw InputError(
      {}, fmt::format("{} holds at most {} objects, and this one would have {}; give --tile, run a smaller window, or "
                      "choose another format",
                      holder, files::with_commas(max), files::with_commas(count)));
}

}  // namespace strew::exports
