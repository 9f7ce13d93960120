// The rows by scene, layer and asset, for the formats that keep those apart. Memory does not grow with the rows.
#pragma once

#include "src/write/export/formats.hpp"

namespace strew::exports {

using VisitRows = std::function<void(const files::RowChunk&)>;  // Its `scenes` may be left out.

/// Some rows of one layer of one scene, in the file's order, which can be visited any number of times.
struct RowSet {
  std::optional<std::uint64_t> scene;  // The scene's seed, in a batch.
  std::size_t layer = 0;
  std::uint64_t size = 0;
  Row first;
  std::uint64_t max_held = 0;  // The most rows that may be in memory at once.
  std::function<void(const VisitRows&)> for_each_chunk;

  template <typename Visit>
  void for_each_row(Visit visit) const {
    for_each_chunk([&](const files::RowChunk& chunk) {
      for (const Row& row : chunk.rows) visit(row);
    });
  }

  /// Calls `visit(chunk, i)` for each row, for a caller that needs its added fields.
  template <typename Visit>
  void for_each_in_chunks(Visit visit) const {
    for_each_chunk([&](const files::RowChunk& chunk) {
      for (std::size_t i = 0; i < chunk.rows.size(); ++i) visit(chunk, i);
    });
  }
};

/// A row set lasts only as long as the call, and is never empty.
using VisitRowSet = std::function<void(const RowSet&)>;

void for_each_layer(const Source& source, const VisitRowSet& visit);

/// Splits a row set by a key, and visits the pieces by ascending key.
void for_each_group(const RowSet& set, const std::function<std::size_t(const Row&)>& key_of, const VisitRowSet& visit);

/// Visits the rows of each asset of each layer of each scene.
void for_each_asset(const Source& source, const VisitRowSet& visit);

/// What one pass over the rows finds.
struct RowCensus {
  explicit RowCensus(const Source& source);

  model::Bounds bounds;  // Of the footprints.
  std::uint64_t scenes = 0;
  std::vector<bool> has_asset;  // By `asset_number_of`.
};

/// A row's index into tables by asset, where 0 stands for no asset.
inline std::size_t asset_number_of(const Row& row) { return static_cast<std::size_t>(std::int64_t{row.asset} + 1); }

inline const model::Asset& asset_in(const model::Scene& scene, std::size_t asset_number) {
  static const model::Asset kNone;
  return asset_number == 0 ? kNone : scene.assets[asset_number - 1];
}

/// Throws InputError if `count` objects are more than `holder`, such as "an SVG plan", can take.
void check_fits(std::uint64_t count, std::uint64_t max, std::string_view holder);

}  // namespace strew::exports
