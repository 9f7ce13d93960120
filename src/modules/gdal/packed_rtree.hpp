// The spatial index of a GeoPackage's points. SQLite takes many times as long to insert them one by one.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "host/model/geometry.hpp"

namespace strew::gdal {

/// Writes the nodes of SQLite's R*Tree itself, packed by sort-tile-recursive (Leutenegger and others, "STR: a simple
/// and efficient algorithm for R-tree packing", 1997). It packs a batch at a time, so that its memory is bounded.
class PackedRtree {
 public:
  using Execute = std::function<void(const std::string& sql)>;

  /// Indexes the column `geom` of the table `placements`, whose key is `fid`.
  explicit PackedRtree(Execute execute);

  /// The points' ids count up from 1.
  void add(model::Point point);

  /// Writes the remaining nodes, and declares the index with the triggers that keep it true if the table is edited.
  void finish();

 private:
  /// A point on level 0, and above it a node.
  struct Cell {
    std::uint64_t id = 0;
    std::array<float, 4> box{};  // Min and max x, then min and max y.
  };

  /// Packs the level's cells into nodes, which become cells of the next.
  void raise(std::size_t level);

  /// Writes the level's cells as nodes, and returns those nodes' own cells. With `as_root` there is one.
  std::vector<Cell> write_nodes(std::size_t level, bool as_root);

  Execute execute_;
  std::vector<std::vector<Cell>> levels_{1};  // The cells that are in no node yet.
  std::uint64_t points_ = 0;
  std::uint64_t nodes_ = 1;  // The root is node 1.
};

}  // namespace strew::gdal
