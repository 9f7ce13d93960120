// The kernels of the disc fast path's later rounds.
#include "kernels/cuda/common/candidate_ops.hpp"
#include "kernels/cuda/discs/later_rounds.hpp"

namespace strew::cuda {
namespace {

constexpr int kTileThreads = 256;
constexpr int kBlocksAtOnce = 4;

/// A tile of bare ground takes a warp some 50,000 instructions, so this bounds the time of a block of threads.
constexpr std::uint32_t kMaxTilesEach = 128;

/// Set in the attempt of a doubtful candidate that has a close call, until `WithdrawConflicting` decides that.
constexpr std::uint32_t kCloseCall = 1U << 31;

/// A coverage mask has a bit for each of a cell's 8 x 8 parts, set where every pivot surely conflicts. A stamp is what
/// one neighbour adds to the mask, and goes by which of `kFine` x `kFine` places in its own cell that neighbour has.
constexpr std::uint64_t kCovered = ~std::uint64_t{0};
constexpr std::uint32_t kFine = 12;
constexpr std::uint32_t kNoPlace = kFine * kFine;
constexpr std::uint32_t kPlaces = kNoPlace + 1;

/// The four neighbours in the corners cover nothing.
constexpr int kStampers = kNeighbours - 4;
constexpr std::uint32_t kStamps = kStampers * kPlaces;

__device__ Cell stamper(int i) { return neighbour(i + 1 + (i >= 3 ? 1 : 0) + (i >= 17 ? 1 : 0)); }

/// A part is covered if its furthest point is in reach of the furthest point of the neighbour's place.
struct MakeStamps {
  std::uint64_t* stamps;
  float sure_square;

  __device__ void operator()(std::uint32_t i) const {
    const auto furthest = [](std::uint32_t part, int cell, std::uint32_t fine) {
      const float its_middle = static_cast<float>(cell) + (static_cast<float>(fine) + 0.5F) / kFine;
      return fabsf((static_cast<float>(part) + 0.5F) / 8 - its_middle) + 0.5F / 8 + 0.5F / kFine;
    };
    const Cell cell = stamper(static_cast<int>(i / kPlaces));
    const std::uint32_t place = i % kPlaces;
    std::uint64_t stamp = 0;
    for (std::uint32_t part = 0; part < 64 && place != kNoPlace; ++part) {
      if (rough_square(furthest(part % 8, cell.x, place % kFine), furthest(part / 8, cell.y, place / kFine)) <
          sure_square)
        stamp |= std::uint64_t{1} << part;
    }
    stamps[i] = stamp;
  }
};

constexpr std::uint32_t kCellsInTile = kTileCells * kTileCells;
constexpr std::uint32_t kQueueLength = 2 * kCellsInTile;

struct Scratch {
  // NOLINTBEGIN(modernize-avoid-c-arrays): std::array is not for the device.
  std::uint64_t stamps[kStamps];
  std::uint32_t positions[kPaddedCells * kPaddedCells];
  std::uint8_t places[kPaddedCells * kPaddedCells];
  std::uint64_t masks[kCellsInTile];  // `masks` and `open` list the cells that are not wholly covered.
  std::uint16_t open[kCellsInTile];
  std::uint16_t queue[kQueueLength];  // The draws that the masks let through: the attempt in the batch, then the cell.
  // NOLINTEND(modernize-avoid-c-arrays)
  std::uint32_t open_count;
  std::uint32_t queued;
};

static_assert(LaterRounds::kMaxAttempts * kCellsInTile <= 1 << 16);

/// A quantized position in cells, plus 1536, under which a float's last bits count in the position's steps. That is
/// cheaper than a conversion.
__device__ rules::Vec<float> as_floats(std::uint32_t position) {
  constexpr std::uint32_t kHighBits = 0x44C00000;
  return {__uint_as_float(__byte_perm(position, kHighBits, 0x7610)),
          __uint_as_float(__byte_perm(position, kHighBits, 0x7632))};
}

/// The squared distance in cells from a draw to the position `other` in a cell that is `apart` from the draw's.
__device__ float square_between(rules::Vec<float> draw, std::uint32_t other, Cell apart) {
  const rules::Vec<float> offset = as_floats(other) - (draw - rules::convert<float>(apart));
  return rough_square(offset.x, offset.y);
}

/// The grid's doubt, and what quantizing positions adds to the square of a distance below two cells.
STREW_HOST_DEVICE float quantized_doubt(const CellGrid& grid) { return grid.doubt + 6.0F / (1 << kPositionBits); }

/// One block of threads at work on one tile.
struct TileWork {
  const CellGrid& grid;
  Scratch& scratch;
  const rules::CellBlock& block;
  Cell corner;
  const CellRow* rows;

  static __device__ Cell in_tile(std::uint32_t i) {
    return rules::convert<std::int32_t>(Steps{i % kTileCells, i / kTileCells});
  }
  static __device__ int padded(std::uint32_t i) { return step_to(in_tile(i) + Cell{kHalo, kHalo}); }

  __device__ void load_positions() const {
    const std::uint32_t* first = &grid.position(corner - Cell{kHalo, kHalo});
    const auto row_gap = static_cast<std::uint32_t>(grid.position_stride - kPaddedCells);
    for (std::uint32_t i = threadIdx.x; i < kPaddedCells * kPaddedCells; i += kTileThreads) {
      const std::uint32_t position = first[i + i / kPaddedCells * row_gap];
      const std::uint32_t place =
          ((position >> 16) * kFine >> kPositionBits) * kFine + ((position & 0xFFFF) * kFine >> kPositionBits);
      scratch.positions[i] = position;
      scratch.places[i] = static_cast<std::uint8_t>(min(place, kNoPlace));
    }
    if (threadIdx.x == 0) scratch.open_count = 0;
  }

  __device__ void list_open_cells() const {
    for (std::uint32_t i = threadIdx.x; i < kCellsInTile; i += kTileThreads) {
      const std::uint8_t* own = &scratch.places[padded(i)];
      if (*own != kNoPlace || (rows[i / kTileCells].live >> (i % kTileCells)) % 2 == 0) continue;
      std::uint64_t mask = 0;
#pragma unroll
      for (int j = 0; j < kStampers; ++j) mask |= scratch.stamps[j * kPlaces + own[step_to(stamper(j))]];
      if (mask == kCovered) continue;
      const std::uint32_t at = take_place(&scratch.open_count);
      scratch.masks[at] = mask;
      scratch.open[at] = static_cast<std::uint16_t>(i);
    }
  }

  /// Queues the draws that fall on uncovered ground, over the batch's attempts from `begin` up to `end`. The count goes
  /// on past the queue's length.
  __device__ void queue_uncovered(std::uint32_t first, std::uint32_t begin, std::uint32_t end) const {
    for (std::uint32_t i = threadIdx.x; i < scratch.open_count; i += kTileThreads) {
      const std::uint64_t bare = ~scratch.masks[i];
      const std::uint32_t cell = scratch.open[i];
      const rules::Slot slot = grid.slot_of(block, corner + in_tile(cell));
      std::uint32_t uncovered = 0;
      for (std::uint32_t attempt = end; attempt-- > begin;) {
        const rules::Words words = grid.words_of(slot, first + attempt);
        uncovered = 2 * uncovered + (rules::low_word(bare >> ((words.c >> 29) * 8 + (words.b >> 29))) & 1);
      }
      if (uncovered == 0) continue;
      std::uint32_t at = atomicAdd(&scratch.queued, static_cast<std::uint32_t>(__popc(uncovered)));
      while (uncovered != 0 && at < kQueueLength)
        scratch.queue[at++] = static_cast<std::uint16_t>((begin + pop_bit(uncovered)) * kCellsInTile + cell);
    }
  }

  __device__ void append_queued(const CandidateListsView& lists, std::uint32_t first, std::uint32_t count) const {
    for (std::uint32_t i = threadIdx.x; i < count; i += kTileThreads) {
      const std::uint32_t cell = scratch.queue[i] % kCellsInTile;
      const rules::Slot slot = grid.slot_of(block, corner + in_tile(cell));
      const CandidateId id{slot.index, first + scratch.queue[i] / kCellsInTile};
      const rules::Words words = grid.words_of(slot, id.draw);
      const Cell first_met = rules::convert<std::int32_t>(Steps{words.b >> 31, words.c >> 31}) - Cell{kHalo, kHalo};
      const std::uint32_t* positions = &scratch.positions[padded(cell) + step_to(first_met)];
      const rules::Vec<float> draw = as_floats(position_in_cell(words)) - rules::convert<float>(first_met);
      float nearest = kNeighbours;
#pragma unroll
      for (int j = 0; j < kCellsMet * kCellsMet; ++j) {
        const Cell met{j % kCellsMet, j / kCellsMet};
        nearest = fminf(nearest, square_between(draw, positions[step_to(met)], met));
      }
      if (nearest < grid.pair_square - quantized_doubt(grid)) continue;
      const bool close = nearest <= grid.pair_square + quantized_doubt(grid);
      const bool doubtful = (rows[cell / kTileCells].doubtful >> (cell % kTileCells)) % 2 != 0;
      const QuickVerdict verdict = doubtful ? grid.verdict(slot, words) : QuickVerdict::kPasses;
      if (verdict == QuickVerdict::kFails) continue;
      append(lists, {id.slot, close ? id.draw | kCloseCall : id.draw}, close ? QuickVerdict::kDoubtful : verdict);
    }
  }
};

/// Each block of threads takes many tiles, to repay its copy of the stamps.
__global__ void __launch_bounds__(kTileThreads, kBlocksAtOnce)
    draw_candidates(const __grid_constant__ CellGrid grid, const std::uint64_t* stamps, CandidateListsView lists,
                    std::uint32_t first, std::uint32_t attempts) {
  __shared__ Scratch scratch;
  for (std::uint32_t i = threadIdx.x; i < kStamps; i += kTileThreads) scratch.stamps[i] = stamps[i];
  for (std::uint32_t tile = blockIdx.x; tile < grid.tiles(); tile += gridDim.x) {
    if (ballot(grid.rows_of(tile)[threadIdx.x % kWarp].live != 0) == 0) continue;
    const TileWork work{grid, scratch, grid.layer.slots.blocks[tile / kTilesInBlock], grid.corner_of_tile(tile),
                        grid.rows_of(tile)};
    work.load_positions();
    __syncthreads();
    work.list_open_cells();
    // All attempts at once, unless so much ground is uncovered that they overflow the queue.
    for (std::uint32_t begin = 0, at_once = attempts; begin < attempts;) {
      if (threadIdx.x == 0) scratch.queued = 0;
      __syncthreads();
      work.queue_uncovered(first, begin, min(begin + at_once, attempts));
      __syncthreads();
      const std::uint32_t queued = scratch.queued;
      if (queued > kQueueLength) {
        at_once = kQueueLength / scratch.open_count;
      } else {
        work.append_queued(lists, first, queued);
        begin += at_once;
      }
      __syncthreads();
    }
  }
}

struct WithdrawConflicting {
  CellGrid grid;
  CandidateId* doubtful;
  const std::uint32_t* marks;

  __device__ void operator()(std::uint32_t item) const {
    CandidateId id = doubtful[item];
    if ((id.draw & kCloseCall) == 0) return;
    id.draw &= ~kCloseCall;
    doubtful[item].draw = id.draw;
    const Cell cell = grid.cell_of(id.slot);
    const rules::Vec<float> draw = as_floats(position_in_cell(grid.words_of(grid.slot_of(cell), id.draw)));
    std::uint32_t near = 0;
#pragma unroll
    for (int i = 0; i < kNeighbours; ++i) {
      if (square_between(draw, grid.position(cell + neighbour(i)), neighbour(i)) <=
          grid.pair_square + quantized_doubt(grid))
        near |= 1U << i;
    }
    while (near != 0) {
      const std::uint32_t other = grid.slot_of(cell + neighbour(static_cast<int>(pop_bit(near)))).index;
      if (conflict_exactly(grid.layer, id, {other, marks[other] - 1})) doubtful[item].slot = kWithdrawn;
    }
  }
};

struct AddAccepted {
  CellGrid grid;
  ResultsView results;

  __device__ void operator()(std::uint32_t i) const {
    if (results.decisions[i] != Decision::kAccepted) return;
    const CandidateId id = results.candidates[i].id;
    const Cell cell = grid.cell_of(id.slot);
    assert(grid.position(cell) == kNoPosition);  // A cell holds one object at most.
    grid.position(cell) = position_in_cell(grid.words_of(grid.slot_of(cell), id.draw));
  }
};

}  // namespace

LaterRounds::LaterRounds(const LayerHandles& handles, const CellGrid& grid)
    : handles_(handles), grid_(grid), stamps_(kStamps) {
  for_each_async(*handles.stream, {kStamps}, MakeStamps{stamps_.data(), grid.pair_square - quantized_doubt(grid)});
}

void LaterRounds::draw_candidates_async(const CandidateListsView& lists, std::uint32_t first,
                                        std::uint32_t attempts) const {
  assert(attempts > 0 && attempts <= kMaxAttempts);
  const std::uint32_t at_once = kBlocksAtOnce * multiprocessors();
  const std::uint32_t blocks = std::min(grid_.tiles(), (grid_.tiles() / (at_once * kMaxTilesEach) + 1) * at_once);
  draw_candidates<<<blocks, kTileThreads, 0, handles_.stream->get()>>>(grid_, stamps_.data(), lists, first, attempts);
  check_launch();
}

void LaterRounds::withdraw_conflicting(const CandidateListsView& lists, std::uint32_t count) const {
  for_each_hard_case(*handles_.stream, grid_.layer, count, &lists.counts->doubtful,
                     WithdrawConflicting{grid_, lists.doubtful, handles_.marks});
}

void LaterRounds::add_accepted_async(ResultsView results, const CandidateListsView& lists,
                                     std::uint32_t expected) const {
  for_each_async(*handles_.stream, {expected, &lists.counts->passed}, AddAccepted{grid_, results});
}

}  // namespace strew::cuda
