// The driver of the disc fast path: the first round, and then batches of later rounds.
#include "kernels/cuda/discs/cell_rounds.hpp"

#include <algorithm>
#include <numbers>

#include "kernels/cuda/discs/first_round.hpp"
#include "kernels/cuda/discs/later_rounds.hpp"
#include "kernels/cuda/discs/live_cells.hpp"

namespace strew::cuda {
namespace {

constexpr auto kBlockCells = static_cast<std::int32_t>(rules::kBlockCells);

/// Room grows rarer with each round, so batches that end at 4, 16, 48 … attempts each list a candidate for one cell in
/// `kSlotsPerCandidate` or fewer, besides those that fail the static constraints.
constexpr std::uint32_t kSlotsPerCandidate = 12;
constexpr std::uint32_t kAttemptsGrowth = 4;

/// Three in four of the first round's candidates lose to a neighbour. Where many need the exact static tests, so many
/// waves test only those that are about to win, and little is then left.
constexpr int kLazyWaves = 2;

/// Those waves pay once one cell in so many is doubtful. A test on a mesh takes tens of times as long as any other.
std::uint32_t cells_per_doubt(const rules::Layer& layer) { return layer.ground.has_meshes ? 256 : 8; }

/// The quantizer's steps to a cell.
constexpr double kCellSteps = 8192;

/// Holds all the layer's blocks.
rules::Box bounds_of_blocks(const rules::Slots& slots) {
  const std::int64_t last = slots.cell * kBlockCells - 1;
  rules::Box bounds{slots.blocks[0].origin, slots.blocks[0].origin};
  for (const rules::CellBlock& block : slots.blocks)
    bounds = rules::merged(bounds, {block.origin, block.origin + rules::Position{last, last}});
  return bounds;
}

Cell cell_at(const rules::Slots& slots, rules::Position offset) {
  return rules::convert<std::int32_t>(rules::Position{offset.x / slots.cell, offset.y / slots.cell});
}

Cell size_of(const rules::Slots& slots, const rules::Box& bounds) {
  return cell_at(slots, bounds.high - bounds.low) + Cell{1, 1};
}

/// In cells: pivots surely conflict within the first distance, and are surely clear beyond the second.
std::pair<double, double> pair_range(const rules::Layer& layer) {
  const double cells_per_tick = 1 / static_cast<double>(layer.slots.cell);
  const auto in_cells = [&](float units) { return static_cast<double>(units) * rules::kTicksPerUnit * cells_per_tick; };
  // Positions are rounded to floats and to ticks, and the narrow phase has its slack.
  const double error = 1.5 * cells_per_tick + 2e-5;
  return {in_cells(Quantizer::core_of(layer)) - error, in_cells(Quantizer::reach_of(layer)) + error};
}

/// The memory behind a `CellGrid`.
class GridOwner {
 public:
  GridOwner(const LayerHandles& handles, const rules::Box& bounds) : size_(size_of(handles.layer->slots, bounds)) {
    const rules::Slots& slots = handles.layer->slots;
    const Cell map_size{size_.x / kBlockCells + 2, size_.y / kBlockCells + 2};
    std::vector<Cell> corners;
    std::vector<std::uint32_t> map(static_cast<std::size_t>(map_size.x * map_size.y), CellGrid::kNoBlock);
    for (std::uint32_t block = 0; block < slots.blocks.size; ++block) {
      const Cell corner = corners.emplace_back(cell_at(slots, slots.blocks[block].origin - bounds.low));
      const std::int32_t place = (corner.y / kBlockCells + 1) * map_size.x + corner.x / kBlockCells + 1;
      map[static_cast<std::size_t>(place)] = block;
    }
    corners_ = DeviceBuffer<Cell>(corners.size());
    map_ = DeviceBuffer<std::uint32_t>(map.size());
    handles.stream->upload_async<Cell>(corners_.data(), corners);
    handles.stream->upload_async<std::uint32_t>(map_.data(), map);

    // The gap between two rows is the rim of both, and as wide as keeps a tile's rows on whole cache lines.
    const std::int64_t stride = size_.x + kTileCells;
    const auto positions = static_cast<std::size_t>(stride * (size_.y + 2 * kHalo) + kTileCells);
    const std::size_t rows = std::size_t{slots.blocks.size} * kTilesInBlock * kTileCells;
    words_ = DeviceBuffer<std::uint32_t>(positions + rows * sizeof(CellRow) / sizeof(std::uint32_t));
    handles.stream->fill_bytes_async(words_.data(), positions, 0xFF);

    const auto [in_conflict, clear] = pair_range(*handles.layer);
    view_ = {.layer = *handles.device_layer,
             .corners = corners_.data(),
             .block_map = map_.data(),
             .map_stride = map_size.x,
             .positions = words_.data() + kHalo * stride + kTileCells,
             .position_stride = stride,
             .rows = reinterpret_cast<CellRow*>(words_.data() + positions),
             .pair_square = static_cast<float>((clear * clear + in_conflict * in_conflict) / 2),
             .doubt = static_cast<float>((clear * clear - in_conflict * in_conflict) / 2)};
    find_live_cells_async(handles, view_);
  }

  Cell size() const { return size_; }
  const CellGrid& view() const { return view_; }

 private:
  Cell size_;
  DeviceBuffer<Cell> corners_;
  DeviceBuffer<std::uint32_t> map_;
  DeviceBuffer<std::uint32_t> words_;  // `CellGrid::positions`, and then `CellGrid::rows`.
  CellGrid view_{};
};

/// The length of lists that few layers overflow. The earlier neighbours in doubt lie in half of a thin ring.
std::uint32_t usual_capacity(const CellGrid& grid) {
  const double close_calls = std::numbers::pi * static_cast<double>(grid.doubt);
  return static_cast<std::uint32_t>(grid.layer.slots.count * std::max(1.5 / kSlotsPerCandidate, close_calls)) + 1;
}

class CellRounds final : public FastPath {
 public:
  CellRounds(const LayerHandles& handles, const Quantizer& quantizer)
      : handles_(handles),
        quantizer_(quantizer),
        grid_(handles, quantizer.bounds),
        later_(handles, grid_.view()),
        lists_(usual_capacity(grid_.view()), *handles.stream),
        max_attempts_(std::min(LaterRounds::kMaxAttempts, ~0U / handles.layer->slots.count)) {}

  std::string_view name() const override { return "cuda_discs"; }

  Progress advance() override {
    progress_.attempts += progress_.attempts == 0 ? run_first_round() : run_later_rounds();
    // Until the end, the count from before the batch will do, and it spares a wait.
    if (progress_.attempts == handles_.layer->strict_attempts) progress_.placed = lists_.counts().placed;
    progress_.open = handles_.layer->slots.count - progress_.placed;
    return progress_;
  }

 private:
  /// Waits for the lists that `draw_candidates` makes, and returns their lengths.
  template <typename DrawCandidates>
  BatchCounts listed_by(DrawCandidates draw_candidates) {
    lists_.clear_async();
    draw_candidates();
    const BatchCounts counts = lists_.counts();
    progress_.placed = counts.placed;
    return counts;
  }

  void make_room(std::uint32_t candidates) {
    if (candidates > lists_.capacity()) lists_.reserve(candidates);
  }

  /// `run_first_round` and `run_later_rounds` return how many attempts they made.
  std::uint32_t run_first_round() {
    const FirstRound round(handles_, grid_.view(), grid_.size());
    const auto link = [&] { round.link_async(lists_.view()); };
    const BatchCounts listed = listed_by(link);
    if (listed.passed > lists_.capacity()) {
      lists_.reserve(listed.passed);
      listed_by(link);
    }
    round.relink(lists_.view(), listed.passed);
    const int lazy_waves =
        listed.doubtful > handles_.layer->slots.count / cells_per_doubt(*handles_.layer) ? kLazyWaves : 0;
    make_room(listed.doubtful / 4);
    for (int wave = 0, open = 1; open != 0; ++wave) {
      const BatchCounts counts = listed_by([&] {
        if (listed.doubtful > 0) round.test_async(lists_, listed.doubtful, wave < lazy_waves);
        round.settle_async(lists_.view().counts, wave < lazy_waves);
      });
      failures_ += counts.doubtful - counts.passed;
      open = static_cast<int>(counts.open);
    }
    round.place_async(lists_.view().counts);
    return 1;
  }

  std::uint32_t run_later_rounds() {
    const std::uint32_t first = progress_.attempts;
    const std::uint32_t left = handles_.layer->strict_attempts - first;
    std::uint32_t attempts = 0;
    std::uint32_t listed = 0;
    std::uint32_t doubtful = 0;
    // A cell whose first draw failed the exact static tests mostly stays bare, and lists each of its later draws too.
    const std::uint32_t slots = handles_.layer->slots.count;
    max_attempts_ = std::clamp(slots / 4 * 3 / std::max(failures_, 1U), 1U, max_attempts_);
    while (true) {
      attempts = std::min({left, max_attempts_, (kAttemptsGrowth - 1) * std::min(first, max_attempts_)});
      make_room(std::min(slots, slots / kSlotsPerCandidate + attempts * failures_));
      const BatchCounts counts = listed_by([&] { later_.draw_candidates_async(lists_.view(), first, attempts); });
      doubtful = counts.doubtful;
      listed = counts.passed + doubtful;
      if (listed <= lists_.capacity()) break;
      if (listed <= slots) {
        lists_.reserve(listed);
      } else {
        assert(attempts > 1);  // One attempt lists each slot once at most.
        max_attempts_ = attempts / 2;
      }
    }
    if (!resolver_ || resolver_->capacity() < lists_.capacity())
      resolver_.emplace(handles_, quantizer_, lists_.capacity());
    later_.withdraw_conflicting(lists_.view(), doubtful);
    lists_.check_static_async(*handles_.device_layer, handles_.marks, doubtful);
    const ResultsView results = resolver_->run_async(lists_.view(), {first, listed});
    if (attempts < left) later_.add_accepted_async(results, lists_.view(), listed);
    return attempts;
  }

  LayerHandles handles_;
  Quantizer quantizer_;
  GridOwner grid_;
  LaterRounds later_;
  CandidateLists lists_;
  std::optional<ConflictResolver> resolver_;  // Made late, in the memory that the first round gives back.
  std::uint32_t max_attempts_;                // The attempts in a batch, whose draws must fit 32 bits.
  std::uint32_t failures_ = 0;                // The first round's candidates that failed the exact static tests.
  Progress progress_;
};

}  // namespace

std::unique_ptr<FastPath> make_cell_rounds(const LayerHandles& handles) {
  const rules::Layer& layer = *handles.layer;
  const rules::Slots& slots = layer.slots;
  if (slots.request != rules::Request::kFill || slots.per_cell_shift != 0 || slots.in_runs) return nullptr;
  assert(slots.redraws == 0);  // So a draw is where its words put it, on any ground.
  const double diagonal = std::numbers::sqrt2 * static_cast<double>(slots.cell - 1) / rules::kTicksPerUnit;
  if (diagonal > static_cast<double>(Quantizer::core_of(layer)) || pair_range(layer).second > kLongestReach)
    return nullptr;

  // Slots go row by row through the blocks, except where ids wrap about the world.
  const auto row_then_column = [](const rules::CellBlock& block) { return std::pair(block.origin.y, block.origin.x); };
  if (!std::ranges::is_sorted(slots.blocks, {}, row_then_column)) return nullptr;

  const rules::Box bounds = bounds_of_blocks(slots);
  const auto size = rules::convert<double>(size_of(slots, bounds));
  if (size.x * size.y > 8.0 * slots.count + 16 * kBlockCells * kBlockCells) return nullptr;
  const std::optional<Quantizer> quantizer = Quantizer::of(layer, bounds, static_cast<double>(slots.cell) / kCellSteps);
  return quantizer ? std::make_unique<CellRounds>(handles, *quantizer) : nullptr;
}

}  // namespace strew::cuda
