#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kernels/geometry/boxes.hpp"
#include "kernels/rules/families.hpp"

namespace strew::world {

/// Cuts a rectangle of a layer's cells into smaller ones whose slots follow each other in order of id: some rows of
/// blocks, some blocks of one row, some rows of cells of one block, or some cells of one such row. Ranked cells
/// are cut where their Morton codes first differ.
class Tiles {
 public:
  /// `cell` is in ticks.
  Tiles(std::int64_t cell, rules::IdLayout ids, const Box& ticks);

  /// Halves the next tile until `will_do` accepts it or it cannot be cut, and gives it in ticks. Nothing at the end.
  std::optional<Box> next(const std::function<bool(const Box&)>& will_do);

  /// Passes the tile that `next` gave.
  void pass() { pending_.pop_back(); }

  /// Cuts the tile that `next` gave. False if it cannot be cut.
  bool cut();

  /// The share of the area that has been passed, and that of the next tile.
  double share_passed() const;
  double share_of_next() const { return area_of(pending_.back()) / whole_area_; }

  /// The tiles that are left, in columns and rows of cells, with the next one last.
  const std::vector<Box>& pending() const { return pending_; }
  void go_on_from(std::vector<Box> pending) { pending_ = std::move(pending); }

 private:
  bool cut_morton_codes();
  void cut_at(std::int64_t rules::Position::* axis, std::int64_t first_of_upper, bool upper_comes_first);
  bool cut_along(std::int64_t rules::Position::* axis, std::int64_t unit);

  std::int64_t cell_;
  bool interleaved_;
  std::int64_t period_;  // In blocks, and ids wrap at half of it. For Morton codes in cells, and they wrap at 0.
  std::vector<Box> pending_;
  double whole_area_;
};

}  // namespace strew::world
