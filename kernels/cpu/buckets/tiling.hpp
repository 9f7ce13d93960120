// The tiling of a layer into cache-sized squares.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/cpu/buckets/atlas.hpp"
#include "kernels/cpu/buckets/bucket_grid.hpp"

namespace strew::cpu {

/// The tiles that a layer's draws reach, in the atlas's coordinates. Their size never shows in the result.
class Tiling {
 public:
  static constexpr std::uint32_t kNoTile = ~0U;

  /// Tiles sized to the objects, with at most `max_buckets` along a side.
  static Tiling fitted(const rules::Layer& layer, const Atlas& atlas, std::uint32_t max_buckets);

  /// Tile i is cell block i. Nothing if the blocks would make poor tiles.
  static std::optional<Tiling> of_cell_blocks(const rules::Layer& layer);

  std::uint32_t size() const { return static_cast<std::uint32_t>(origins_.size()); }
  const GridShape& shape() const { return shape_; }
  float steps_per_unit() const { return steps_per_tick_ * static_cast<float>(rules::kTicksPerUnit); }

  /// Columns and rows of tiles count from the origin, and are fewer than `kMaxAcross`.
  static constexpr double kMaxAcross = 1 << 30;
  rules::Position origin() const { return origin_; }
  double side() const { return side_; }  // In ticks.
  float steps_per_tick() const { return steps_per_tick_; }

  /// The tiles at these columns and rows.
  void find_all(std::span<const std::int32_t> columns, const std::int32_t* rows, std::uint32_t* tiles) const;

  /// The tile at a position, or `kNoTile`. No pivot that the static constraints accept lies outside the tiles.
  std::uint32_t tile_at(rules::Position at) const {
    const rules::Position offset = at - origin_;
    return (offset.x | offset.y) < 0 ? kNoTile : find(index_at(offset.x), index_at(offset.y));
  }

  QuantizedCandidate quantize_in(std::uint32_t tile, rules::Position at) const {
    assert(tile < size());
    const rules::Vec<float> steps = rules::convert<float>(at - origins_[tile]) * steps_per_tick_;
    return {steps.x + shape_.rim, steps.y + shape_.rim};
  }

  /// True if a usual object there could conflict with an object in another tile.
  bool on_seam(const QuantizedCandidate& quantized) const {
    return std::min(quantized.x, quantized.y) < seam_low_ || std::max(quantized.x, quantized.y) > seam_high_;
  }

  /// True if `test` accepts a tile. `test` is offered every tile within `reach` units of `at`.
  template <typename Test>
  bool any_tile(rules::Position at, float reach, Test test) const {
    const rules::Box box = rules::box_about(at - origin_, rules::ticks_beyond(reach));
    const rules::Position first{index_at(std::max<std::int64_t>(box.low.x, 0)),
                                index_at(std::max<std::int64_t>(box.low.y, 0))};
    const rules::Position last{std::min(index_at(box.high.x), last_.x), std::min(index_at(box.high.y), last_.y)};
    for (std::int64_t row = first.y; row <= last.y; ++row) {
      for (std::int64_t column = first.x; column <= last.x; ++column) {
        const std::uint32_t tile = find(column, row);
        if (tile != kNoTile && test(tile)) return true;
      }
    }
    return false;
  }

 private:
  struct Entry {
    rules::Position index;
    std::uint32_t tile = kNoTile;
  };

  Tiling(const rules::Layer& layer, rules::Position origin, std::int64_t side, double bucket,
         const std::vector<rules::Position>& indices);

  /// The tile's column or row, for an offset that is not negative. The offset may be taken two ticks out, but pivots
  /// keep further than that from a zone's edge.
  std::int64_t index_at(std::int64_t ticks) const {
    return static_cast<std::int64_t>(static_cast<double>(ticks) * tiles_per_tick_);
  }

  /// The entry that holds this tile, or the free one where it would go. A full rectangle of tiles never collides.
  std::size_t entry_for(std::int64_t column, std::int64_t row) const {
    auto at = static_cast<std::size_t>(row * row_stride_ + column) & entry_mask_;
    while (entries_[at].tile != kNoTile && (entries_[at].index.x != column || entries_[at].index.y != row)) {
      at = (at + 1) & entry_mask_;
    }
    return at;
  }

  std::uint32_t find(std::int64_t column, std::int64_t row) const { return entries_[entry_for(column, row)].tile; }

  rules::Position origin_;
  double side_;

  double tiles_per_tick_;
  float steps_per_tick_;
  GridShape shape_;
  float seam_low_ = 0;
  float seam_high_ = 0;
  std::vector<rules::Position> origins_;
  rules::Position last_;  // The largest column and row.
  std::vector<Entry> entries_;
  std::size_t entry_mask_ = 0;
  std::int64_t row_stride_ = 1;
  bool is_rectangle_ = false;  // The tiles fill a rectangle, and are numbered row by row.
};

}  // namespace strew::cpu
