// The squares that an export is cut into. They are counted from the world's (0, 0), whatever the origin.
#pragma once

#include <cmath>
#include <cstdint>

#include "host/model/geometry.hpp"

namespace strew::exports {

constexpr std::uint64_t kMaxTiles = 20'000;

struct Tile {
  std::int64_t column = 0;
  std::int64_t row = 0;

  auto operator<=>(const Tile&) const = default;
};

struct TileGrid {
  double side = 0;

  double edge(std::int64_t index) const { return static_cast<double>(index) * side; }

  /// The index whose edge is the last at or before `at`. The quotient alone may round across an edge.
  std::int64_t index_at(double at) const {
    const auto index = static_cast<std::int64_t>(std::floor(at / side));
    return index + (at >= edge(index + 1) ? 1 : 0) - (at < edge(index) ? 1 : 0);
  }

  Tile tile_at(model::Point at) const { return {index_at(at.x), index_at(at.y)}; }

  model::Bounds bounds_of(Tile tile) const {
    return {{edge(tile.column), edge(tile.row)}, {edge(tile.column + 1), edge(tile.row + 1)}};
  }
};

}  // namespace strew::exports
