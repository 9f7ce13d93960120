// The tiles of the disc engine, and the check that they agree.
#include "kernels/cpu/discs/disc_engine.hpp"

#include <map>
#include <numeric>
#include <stdexcept>

#include "kernels/cpu/common/per_thread.hpp"
#include "kernels/cpu/common/placements.hpp"
#include "kernels/cpu/discs/disc_tile.hpp"

namespace strew::cpu {
namespace {

/// The first halo's width in cells. With it, about one tile in a hundred disagrees.
constexpr double kUsualHalo = 8;

class DiscEngine final : public Engine {
 public:
  DiscEngine(const rules::Layer& layer, const Tuning& tuning)
      : layer_(&layer),
        tiles_(layer.slots.blocks.size),
        marks_(layer.slots.count, layer.strict_attempts),
        open_(layer.slots.count) {
    const auto halo = std::max<std::int64_t>(std::llround(kUsualHalo * tuning.first_halo), DiscTile::kReach);
    for (std::uint32_t i = 0; i < tiles_.size(); ++i) {
      tiles_[i].halo = halo;
      const rules::Position first = cells_of(i).low;
      blocks_.emplace(std::pair(first.y / kSide, first.x / kSide), i);
    }
  }

  std::string_view name() const override { return "discs"; }
  std::uint32_t open_slots() const override { return open_; }
  std::uint32_t smallest_worthwhile_round() const override { return 0; }
  std::optional<std::vector<rules::DrawnCandidate>> look_ahead(std::uint32_t /*first*/,
                                                               std::uint32_t /*attempts*/) override {
    return std::vector<rules::DrawnCandidate>();
  }
  void commit(std::span<const rules::DrawnCandidate> /*winners*/) override {}

  std::uint32_t run_round(std::uint32_t /*attempt*/) override {
    PerThread<DiscTile> scratch;
    for (bool again = true; again; again = std::ranges::any_of(tiles_, &Tile::unproved)) {
      parallel_for(tiles_.size(), [&](std::size_t i) {
        if (tiles_[i].unproved) solve(static_cast<std::uint32_t>(i), scratch.local());
      });
      parallel_for(tiles_.size(), [&](std::size_t i) {
        tiles_[i].unproved =
            !std::ranges::all_of(tiles_[i].rim, [&](Mark seen) { return marks_.mark_of(seen.slot) == seen.mark; });
      });
    }
    open_ = 0;
    placements_ = collect_placements(*layer_, marks_);
    return static_cast<std::uint32_t>(placements_.size());
  }

  void finish() override {}
  Outcome take_outcome() override { return {std::move(placements_), {}}; }

 private:
  static constexpr std::int64_t kSide = rules::kBlockCells;

  struct Mark {
    std::uint32_t slot = 0;
    std::uint32_t mark = 0;
  };

  struct Tile {
    std::vector<Mark> rim;  // The tile's marks for other blocks' cells in reach of its own.
    std::int64_t halo = 0;
    bool unproved = true;
  };

  /// A block's cells, in the world's columns and rows.
  Box cells_of(std::uint32_t block) const {
    const rules::Position origin = layer_->slots.blocks[block].origin;
    const rules::Position first{origin.x / layer_->slots.cell, origin.y / layer_->slots.cell};
    return {first, first + rules::Position{kSide - 1, kSide - 1}};
  }

  std::vector<std::uint32_t> blocks_in(const Box& cells) const {
    const Box squares = squares_of(cells, kSide);
    std::vector<std::uint32_t> found;
    for (std::int64_t row = squares.low.y; row <= squares.high.y; ++row) {
      const auto end = blocks_.upper_bound({row, squares.high.x});
      for (auto next = blocks_.lower_bound({row, squares.low.x}); next != end; ++next) found.push_back(next->second);
    }
    std::ranges::sort(found);
    return found;
  }

  void solve(std::uint32_t block, DiscTile& scratch) {
    Tile& tile = tiles_[block];
    if (tile.halo > DiscTile::kWidestHalo) throw std::logic_error("the tiles of a fill never agreed");
    const Box cells = grown(cells_of(block), tile.halo);
    scratch.reset(*layer_, cells, blocks_in(cells));
    scratch.run();
    tile.halo *= 2;
    tile.rim.clear();
    const rules::Slots& slots = layer_->slots;
    const Box in_reach = grown(cells_of(block), DiscTile::kReach);
    for (const DiscTile::Share& share : scratch.shares) {
      const rules::Position first = cells_of(static_cast<std::uint32_t>(share.block - slots.blocks.data)).low;
      const Box seen = overlap(share.cells, {in_reach.low - first, in_reach.high - first});
      for (std::int64_t row = seen.low.y; row <= seen.high.y; ++row) {
        const std::span<const std::uint16_t> marks(&scratch.marks[scratch.index_of(share, seen.low.x, row)],
                                                   static_cast<std::size_t>(seen.high.x - seen.low.x + 1));
        std::uint32_t slot = rules::cell_slot(slots, *share.block, static_cast<std::uint32_t>(seen.low.x),
                                              static_cast<std::uint32_t>(row), 0)
                                 .index;
        if (share.block == &slots.blocks[block]) {
          marks_.with_array([&](auto* all) { std::ranges::copy(marks, all + slot); });
        } else {
          for (const std::uint16_t mark : marks) tile.rim.push_back({slot++, mark});
        }
      }
    }
  }

  const rules::Layer* layer_;
  std::vector<Tile> tiles_;                                                // By block.
  std::map<std::pair<std::int64_t, std::int64_t>, std::uint32_t> blocks_;  // By row and column.
  AttemptMarks marks_;
  std::uint32_t open_;
  PageBuffer<Placement> placements_;
};

}  // namespace

std::unique_ptr<Engine> make_disc_engine(const rules::Layer& layer, const Tuning& tuning) {
  assert(fills_with_discs(layer));
  return std::make_unique<DiscEngine>(layer, tuning);
}

}  // namespace strew::cpu
