// The kernels of the disc fast path's first round.
#include "kernels/cuda/common/candidate_ops.hpp"
#include "kernels/cuda/discs/first_round.hpp"

namespace strew::cuda {
namespace {

using Decisions = FirstRound::Decisions;
using View = FirstRound::View;

constexpr int kTileThreads = 224;
constexpr int kTileWarps = kTileThreads / kWarp;

/// A thread for each word of a block of cells.
constexpr int kSettlingThreads = kTilesInBlock * kTileCells;

/// A block of cells settles in one launch, but for what waits on its neighbours.
constexpr int kSettlingLaunches = 5;

/// The order of a cell that has no candidate.
constexpr std::uint32_t kNoOrder = ~0U;

__device__ Decisions* decisions_at(const View& view, Cell cell) {
  return view.decisions + cell.y * view.stride + (cell.x >> 5);
}

__device__ std::uint32_t bit_of(Cell cell) { return 1U << (cell.x % kTileCells); }

__device__ std::uint32_t tile_in(std::uint32_t block, Cell cell) {
  const auto tile = rules::convert<std::uint32_t>(Cell{cell.x / kTileCells, cell.y / kTileCells});
  return (block * kTilesAlongBlock + tile.y % kTilesAlongBlock) * kTilesAlongBlock + tile.x % kTilesAlongBlock;
}

__device__ uint4* blocked_at(const View& view, std::uint32_t tile, int row) {
  return reinterpret_cast<uint4*>(view.blocked + (std::size_t{tile} * kTileCells + row) * kNeighbours);
}

__device__ std::uint32_t& untested_at(const View& view, std::uint32_t tile, int row) {
  return view.untested[std::size_t{tile} * kTileCells + row];
}

/// The candidates of a tile and its halo.
struct TileCandidates {
  // NOLINTBEGIN(modernize-avoid-c-arrays): std::array is not for the device.
  float2 at[kPaddedCells * kPaddedCells];  // In cells from the halo's corner.
  std::uint32_t order[kPaddedCells * kPaddedCells];
  // NOLINTEND(modernize-avoid-c-arrays)
};

/// Compares as `order_of` does, among the cells about one tile: slots go by block, and then by cell.
__device__ std::uint32_t order_near(Cell corner, Cell cell, std::uint32_t priority) {
  constexpr int kBits = rules::kCellCoordinateBits;
  const auto at = rules::convert<std::uint32_t>(cell);
  const auto block = static_cast<std::uint32_t>(((cell.y >> kBits) - (corner.y >> kBits) + 1) * 3 + (cell.x >> kBits) -
                                                (corner.x >> kBits) + 1);
  return ((priority * 16 + block) * rules::kBlockCells + at.y % rules::kBlockCells) * rules::kBlockCells +
         at.x % rules::kBlockCells;
}

__device__ void draw_tile(const CellGrid& grid, Cell corner, TileCandidates& drawn) {
  for (std::uint32_t i = threadIdx.x; i < kPaddedCells * kPaddedCells; i += kTileThreads) {
    const auto place = rules::convert<std::int32_t>(Steps{i % kPaddedCells, i / kPaddedCells});
    const Cell cell = corner + place - Cell{kHalo, kHalo};
    const std::uint32_t block = grid.block_at(cell);
    float2 at{-kPaddedCells, -kPaddedCells};
    std::uint32_t order = kNoOrder;
    if (block != CellGrid::kNoBlock && CellGrid::has_slot(grid.layer.slots.blocks[block], cell)) {
      const rules::Words words = grid.words_of(grid.slot_of(grid.layer.slots.blocks[block], cell), 0);
      at = {fmaf(static_cast<float>(words.b), 0x1p-32F, static_cast<float>(place.x)),
            fmaf(static_cast<float>(words.c), 0x1p-32F, static_cast<float>(place.y))};
      order = order_near(corner, cell, rules::priority_from(grid.layer.slots, words));
    }
    drawn.at[i] = at;
    drawn.order[i] = order;
  }
}

/// Negative if the two pivots conflict.
__device__ float room_between(const CellGrid& grid, float2 a, float2 b) {
  const float dx = a.x - b.x;
  const float dy = a.y - b.y;
  return fmaf(dx, dx, fmaf(dy, dy, -grid.pair_square));
}

/// For a warp and its row of candidates: writes which of them each neighbour blocks. Returns the lane's closest call.
__device__ float link_row(const CellGrid& grid, const TileCandidates& drawn, Cell place, uint4* blocked) {
  const int self = step_to(place);
  const float2 at = drawn.at[self];
  const std::uint32_t order = drawn.order[self];
  const Cell outer{at.x < static_cast<float>(place.x) + 0.5F ? -kHalo : kHalo,
                   at.y < static_cast<float>(place.y) + 0.5F ? -kHalo : kHalo};
  // Along each axis: the three nearest cells, and then the outer one on each draw's own side.
  constexpr int kOuter = kCellsMet - 1;
  std::uint32_t met[kCellsMet][kCellsMet] = {};  // NOLINT(modernize-avoid-c-arrays)
  float closest_call = 1;
#pragma unroll
  for (int i = 0; i < kCellsMet * kCellsMet; ++i) {
    const int x = i % kCellsMet;
    const int y = i / kCellsMet;
    if (x == 1 && y == 1) continue;
    const int other = self + step_to({x == kOuter ? outer.x : x - 1, y == kOuter ? outer.y : y - 1});
    const float room = room_between(grid, at, drawn.at[other]);
    const bool earlier = drawn.order[other] < order;
    closest_call = fminf(closest_call, fabsf(room));
    met[y][x] = ballot(room < 0 && earlier);
  }
  const std::uint32_t left = ballot(outer.x < 0);
  const std::uint32_t below = ballot(outer.y < 0);
  const auto blocked_by = [&](int i) {
    const auto index = [](int step) { return abs(step) == kHalo ? kOuter : step + 1; };
    const auto on_side = [](int step, std::uint32_t low) {
      return step == -kHalo ? low : step == kHalo ? ~low : kAllLanes;
    };
    const Cell offset = neighbour(i);
    return met[index(offset.y)][index(offset.x)] & on_side(offset.x, left) & on_side(offset.y, below);
  };
  if (threadIdx.x % kWarp == 0) {
#pragma unroll
    for (int i = 0; i < kNeighbours; i += 4)
      blocked[i / 4] = {blocked_by(i), blocked_by(i + 1), blocked_by(i + 2), blocked_by(i + 3)};
  }
  return closest_call;
}

/// A bit for each earlier neighbour with which a candidate has a close call.
__device__ std::uint32_t close_neighbours(const CellGrid& grid, const TileCandidates& drawn, int self) {
  std::uint32_t close = 0;
#pragma unroll
  for (int i = 0; i < kNeighbours; ++i) {
    const int other = self + step_to(neighbour(i));
    if (fabsf(room_between(grid, drawn.at[self], drawn.at[other])) <= grid.doubt &&
        drawn.order[other] < drawn.order[self])
      close |= 1U << i;
  }
  return close;
}

__global__ void __launch_bounds__(kTileThreads)
    link(const __grid_constant__ CellGrid grid, View view, CandidateListsView lists) {
  __shared__ TileCandidates drawn;
  const auto lane = static_cast<int>(threadIdx.x % kWarp);
  const CellRow lanes_row = grid.rows_of(blockIdx.x)[lane];
  if (ballot(lanes_row.live != 0) == 0) return;
  const Cell corner = grid.corner_of_tile(blockIdx.x);
  if (threadIdx.x < kTileCells) {
    *decisions_at(view, corner + Cell{0, lane}) = {lanes_row.live, 0};
    untested_at(view, blockIdx.x, lane) = lanes_row.doubtful;
    add_up(&lists.counts->doubtful, __popc(lanes_row.doubtful));
  }
  draw_tile(grid, corner, drawn);
  __syncthreads();

  for (auto row = static_cast<int>(threadIdx.x / kWarp); row < kTileCells; row += kTileWarps) {
    const std::uint32_t live = __shfl_sync(kAllLanes, lanes_row.live, row);
    if (live == 0) continue;
    const Cell place{lane + kHalo, row + kHalo};
    const float closest_call = link_row(grid, drawn, place, blocked_at(view, blockIdx.x, row));
    if (closest_call > grid.doubt || (live >> lane) % 2 == 0) continue;
    if (const std::uint32_t close = close_neighbours(grid, drawn, step_to(place)); close != 0)
      append(lists, {grid.slot_of(corner + Cell{lane, row}).index, close}, QuickVerdict::kPasses);
  }
}

struct Relink {
  CellGrid grid;
  View view;
  const CandidateId* close_calls;

  __device__ void operator()(std::uint32_t item) const {
    const std::uint32_t slot = close_calls[item].slot;
    const Cell cell = grid.cell_of(slot);
    std::uint32_t* blocked = &blocked_at(view, tile_in(grid.block_at(cell), cell), cell.y % kTileCells)->x;
    for (std::uint32_t close = close_calls[item].draw; close != 0;) {
      const auto i = static_cast<int>(pop_bit(close));
      if (conflict_exactly(grid.layer, {slot, 0}, {grid.slot_of(cell + neighbour(i)).index, 0})) {
        atomicOr(blocked + i, bit_of(cell));
      } else {
        atomicAnd(blocked + i, ~bit_of(cell));
      }
    }
  }
};

/// A candidate that has passed the static constraints is undecided again.
struct Admit {
  CellGrid grid;
  View view;
  const CandidateId* ids;

  __device__ void operator()(std::uint32_t i) const {
    const Cell cell = grid.cell_of(ids[i].slot);
    atomicOr(&decisions_at(view, cell)->undecided, bit_of(cell));
  }
};

/// Other threads write decisions meanwhile. A stale decision is undecided, and only makes its reader wait.
__device__ Decisions read(const Decisions* decisions) {
  const std::uint64_t both = *reinterpret_cast<const volatile std::uint64_t*>(decisions);
  return {rules::low_word(both), rules::high_word(both)};
}

__device__ void write(Decisions* decisions, Decisions value) {
  assert((value.accepted & value.undecided) == 0);
  *reinterpret_cast<volatile std::uint64_t*>(decisions) = (std::uint64_t{value.accepted} << 32) | value.undecided;
}

/// The bits of the cells `dx` to the right of those in the middle word.
__device__ std::uint32_t shifted(std::uint32_t left, std::uint32_t middle, std::uint32_t right, int dx) {
  return dx < 0 ? __funnelshift_l(left, middle, -dx) : __funnelshift_r(middle, right, dx);
}

/// The cells of a word that have an accepted blocker, and those that have an undecided one.
__device__ Decisions blockers_of(const View& view, const Decisions* own, Decisions now, const std::uint32_t* blocked) {
  Decisions blockers;
#pragma unroll
  for (int dy = -kHalo; dy <= kHalo; ++dy) {
    const Decisions* row = own + dy * view.stride;
    const Decisions left = read(row - 1);
    const Decisions middle = dy == 0 ? now : read(row);
    const Decisions right = read(row + 1);
#pragma unroll
    for (int i = 0; i < kNeighbours; ++i) {
      if (neighbour(i).y != dy) continue;
      blockers.accepted |= blocked[i] & shifted(left.accepted, middle.accepted, right.accepted, neighbour(i).x);
      blockers.undecided |= blocked[i] & shifted(left.undecided, middle.undecided, right.undecided, neighbour(i).x);
    }
  }
  return blockers;
}

/// A thread's word of cells, in a launch that has a block of threads for each block of cells.
struct OwnWord {
  Cell first = Cell{static_cast<int>(threadIdx.x % kTilesAlongBlock) * kTileCells,
                    static_cast<int>(threadIdx.x / kTilesAlongBlock)};  // In the block.
  std::uint32_t tile = tile_in(blockIdx.x, first);
  int row = first.y % kTileCells;
};

/// Lists untested candidates as doubtful, and rejects them until `Admit` says otherwise. Which of them are listed
/// changes no result, so it does not matter that their neighbours' decisions change meanwhile.
__global__ void __launch_bounds__(kSettlingThreads)
    list_untested(const __grid_constant__ CellGrid grid, View view, CandidateListsView lists, bool lazily) {
  const OwnWord word;
  Decisions* own = decisions_at(view, grid.corners[blockIdx.x] + word.first);
  const Decisions now = read(own);
  if (now.undecided == 0) return;
  std::uint32_t& untested = untested_at(view, word.tile, word.row);
  std::uint32_t wanted = untested & now.undecided;
  if (wanted != 0 && lazily) {
    const Decisions blockers = blockers_of(view, own, now, &blocked_at(view, word.tile, word.row)->x);
    wanted &= ~(blockers.accepted | blockers.undecided);
  }
  if (wanted == 0) return;
  const int lowest = __ffs(static_cast<int>(wanted)) - 1;
  const std::uint32_t first_slot =
      grid.slot_of(grid.layer.slots.blocks[blockIdx.x], word.first + Cell{lowest, 0}).index - lowest;
  std::uint32_t left = wanted;
  for (std::uint32_t at = atomicAdd(&lists.counts->doubtful, static_cast<std::uint32_t>(__popc(wanted)));
       left != 0 && at < lists.capacity; ++at)
    lists.doubtful[at] = {first_slot + pop_bit(left), 0};
  if (left != 0) atomicMin(&lists.counts->doubtful, lists.capacity);
  const std::uint32_t listed = wanted & ~left;
  untested &= ~listed;
  write(own, {now.undecided & ~listed, now.accepted});
}

/// A cell is rejected once a blocker is accepted. It is accepted once all its blockers are rejected, unless it is
/// untested.
__global__ void __launch_bounds__(kSettlingThreads, 2)
    settle(const Cell* corners, View view, std::uint32_t* unsettled) {
  const OwnWord word;
  Decisions* own = decisions_at(view, corners[blockIdx.x] + word.first);
  Decisions now = read(own);
  uint4 blocked[kNeighbours / 4] = {};  // NOLINT(modernize-avoid-c-arrays)
  std::uint32_t untested = 0;
  if (now.undecided != 0) {
    untested = untested_at(view, word.tile, word.row);
#pragma unroll
    for (int i = 0; i < kNeighbours / 4; ++i) blocked[i] = blocked_at(view, word.tile, word.row)[i];
  }
  for (bool moved = true; moved;) {
    const Decisions before = now;
    if (now.undecided != 0) {
      const Decisions blockers = blockers_of(view, own, now, &blocked[0].x);
      const std::uint32_t alive = now.undecided & ~blockers.accepted;
      const std::uint32_t waiting = blockers.undecided | untested;
      now = {alive & waiting, now.accepted | (alive & ~waiting)};
    }
    if (now.undecided != before.undecided) write(own, now);
    moved = __syncthreads_or(now.undecided != before.undecided ? 1 : 0) != 0;
  }
  if (now.undecided != 0 && unsettled != nullptr) *unsettled = 1;
}

__global__ void __launch_bounds__(kItemThreads)
    place(const __grid_constant__ CellGrid grid, View view, std::uint32_t* marks, BatchCounts* counts) {
  const Cell corner = grid.corner_of_tile(blockIdx.x);
  const rules::CellBlock block = grid.layer.slots.blocks[blockIdx.x / kTilesInBlock];
  // Each thread takes a quarter of a row, so that few lanes idle.
  constexpr int kPart = kTileCells * kTileCells / kItemThreads;
  const Cell first = corner + Cell{static_cast<int>(threadIdx.x) * kPart % kTileCells,
                                   static_cast<int>(threadIdx.x) * kPart / kTileCells};
  for (std::uint32_t accepted = (decisions_at(view, first)->accepted >> (first.x % kTileCells)) % (1U << kPart);
       accepted != 0;) {
    const Cell cell = first + Cell{static_cast<int>(pop_bit(accepted)), 0};
    const rules::Slot slot = grid.slot_of(block, cell);
    marks[slot.index] = 1;
    grid.position(cell) = position_in_cell(grid.words_of(slot, 0));
  }
  if (threadIdx.x < kTileCells)
    add_up(&counts->placed, __popc(decisions_at(view, corner + Cell{0, static_cast<int>(threadIdx.x)})->accepted));
}

}  // namespace

FirstRound::FirstRound(const LayerHandles& handles, const CellGrid& grid, Cell size)
    : handles_(handles), grid_(grid), words_(std::size_t{grid.tiles()} * kTileCells * (kNeighbours + 1)) {
  const std::int64_t stride = size.x / kTileCells + 1;
  decisions_ = DeviceBuffer<Decisions>(static_cast<std::size_t>(stride * (size.y + 2 * kHalo) + 1));
  view_ = {decisions_.data() + kHalo * stride + 1, stride, words_.data(),
           words_.data() + std::size_t{grid.tiles()} * kTileCells * kNeighbours};
  handles.stream->fill_bytes_async(decisions_.data(), decisions_.size(), 0);
}

void FirstRound::link_async(const CandidateListsView& lists) const {
  link<<<grid_.tiles(), kTileThreads, 0, handles_.stream->get()>>>(grid_, view_, lists);
  check_launch();
}

void FirstRound::relink(const CandidateListsView& lists, std::uint32_t count) const {
  if (count > 0)
    for_each_hard_case(*handles_.stream, grid_.layer, count, &lists.counts->passed, Relink{grid_, view_, lists.passed});
}

void FirstRound::test_async(const CandidateLists& lists, std::uint32_t max_count, bool lazily) const {
  const CandidateListsView view = lists.view();
  list_untested<<<grid_.layer.slots.blocks.size, kSettlingThreads, 0, handles_.stream->get()>>>(grid_, view_, view,
                                                                                                lazily);
  check_launch();
  const std::uint32_t listed = std::min(max_count, view.capacity);
  lists.check_static_async(grid_.layer, handles_.marks, listed);
  for_each_async(*handles_.stream, {listed, &view.counts->passed}, Admit{grid_, view_, view.passed});
}

void FirstRound::settle_async(BatchCounts* counts, bool briefly) const {
  for (int left = briefly ? 1 : kSettlingLaunches; left > 0; --left) {
    settle<<<grid_.layer.slots.blocks.size, kSettlingThreads, 0, handles_.stream->get()>>>(
        grid_.corners, view_, left == 1 ? &counts->open : nullptr);
    check_launch();
  }
}

void FirstRound::place_async(BatchCounts* counts) const {
  place<<<grid_.tiles(), kItemThreads, 0, handles_.stream->get()>>>(grid_, view_, handles_.marks, counts);
  check_launch();
}

}  // namespace strew::cuda
