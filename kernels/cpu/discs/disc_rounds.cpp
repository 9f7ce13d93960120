// The rounds of a `DiscTile`. Most candidates are rejected by one bit of their cell's coverage mask, and the rest are
// tested against their neighbours on SIMD vectors.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kernels/cpu/common/random_batch.hpp"
#include "kernels/cpu/discs/disc_tile.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/discs/disc_rounds.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

// MulAdd rounds differently by target. That is safe here: the limits leave far more room than a rounding.

HWY_BEFORE_NAMESPACE();
namespace strew::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using QuantizedCandidate = DiscTile::QuantizedCandidate;
using FloatTag = hn::CappedTag<float, 8>;

constexpr int kStepBits = DiscTile::kStepBits;
constexpr int kPartShift = kStepBits - 3;
constexpr int kFineShift = kStepBits - 5;  // A stamp knows its object's place to 1/32 of a cell.
constexpr std::uint64_t kCovered = ~std::uint64_t{0};

/// The coverage bits that one object adds, in four rows of cells and 32 columns of parts.
struct alignas(64) Stamp {
  static constexpr std::uint32_t kOwnColumn = 12;
  std::array<std::array<std::uint8_t, 32>, 4> rows{};
};
using Stamps = std::array<std::array<Stamp, 4>, 32>;  // By fine row in the cell, and fine column in the part.

/// A part is covered if its furthest point is within reach of the furthest place where the object may be.
Stamp stamp_for(int fine_x, int fine_y) {
  constexpr float kRadius = 1.412F * 32;
  const auto furthest = [](int part, int fine) { return std::abs(static_cast<float>(4 * part - fine) + 1.5F) + 2.5F; };
  Stamp stamp;
  for (int y = 0; y < 32; ++y) {
    const float up = furthest(y - (fine_y < 16 ? 16 : 8), fine_y);
    std::array<std::uint8_t, 32>& row = stamp.rows.at(static_cast<std::size_t>(y / 8));
    for (std::uint32_t x = 0; x < 32; ++x) {
      const float across = furthest(static_cast<int>(x - Stamp::kOwnColumn), fine_x);
      row[x] |= static_cast<std::uint8_t>(across * across + up * up < kRadius * kRadius ? 1 << (y % 8) : 0);
    }
  }
  return stamp;
}

const Stamps& stamps() {
  static const Stamps table = [] {
    Stamps made;
    for (std::size_t i = 0; i < 128; ++i)
      made[i / 4][i % 4] = stamp_for(static_cast<int>(i % 4), static_cast<int>(i / 4));
    return made;
  }();
  return table;
}

/// Runs a tile's rounds. It copies the tile's pointers and sizes, so that the compiler knows that stores do not change
/// them.
class Rounds {
 public:
  explicit Rounds(DiscTile& tile)
      : tile_(&tile),
        stride_(tile.stride),
        conflict_squared_(tile.conflict_squared),
        clear_squared_(tile.clear_squared),
        xs_(tile.xs.data()),
        ys_(tile.ys.data()),
        covers_(tile.covers.data()),
        stamps_(&stamps()) {}

  /// Runs one round. False once no cell is open.
  HWY_INLINE bool run(std::uint32_t attempt, RandomBatch& words) const {
    QuantizedCandidate* end = tile_->candidates.data();
    bool any_open = false;
    for (DiscTile::Share& share : tile_->shares) {
      if (attempt > 0 && (attempt < 4 || attempt % 4 == 0)) retire_covered(share);
      any_open = any_open || !share.open.empty();
      for (std::size_t first = 0; first < share.open.size(); first += RandomBatch::kSize) {
        const std::size_t count = std::min(RandomBatch::kSize, share.open.size() - first);
        draw(share, share.open.subspan(first, count), attempt, words, end);
        end += attempt == 0 ? count : keep_clear({end, keep_uncovered({end, count})});
      }
    }
    const std::span<QuantizedCandidate> sorted = by_priority({tile_->candidates.data(), end});
    for (std::size_t first = 0; first < sorted.size(); first += kBatch) {
      const std::span<QuantizedCandidate> batch = sorted.subspan(first, std::min(kBatch, sorted.size() - first));
      for (const QuantizedCandidate next : batch.first(keep_uncovered(batch))) try_to_place(next, attempt);
    }
    return any_open;
  }

 private:
  /// Candidates filtered by the masks at a time. Conflicts within one batch are left to `try_to_place`.
  static constexpr std::size_t kBatch = 128;

  HWY_INLINE std::uint32_t cell_of(QuantizedCandidate at) const {
    return (at.y >> kStepBits) * stride_ + (at.x() >> kStepBits);
  }

  HWY_INLINE void retire_covered(DiscTile::Share& share) const {
    const auto first = static_cast<std::uint32_t>(tile_->index_of(share, 0, 0));
    const std::uint32_t per_row = stride_ - rules::kBlockCells;
    const std::span<std::uint16_t> open = share.open;
    std::size_t kept = 0;
    for (const std::uint16_t cell : open) {
      open[kept] = cell;
      kept += covers_[first + cell + cell / rules::kBlockCells * per_row] == kCovered ? 0U : 1U;
    }
    share.open = open.first(kept);
  }

  HWY_INLINE void draw(const DiscTile::Share& share, std::span<const std::uint16_t> cells, std::uint32_t attempt,
                       RandomBatch& words, QuantizedCandidate* __restrict out) const {
    const std::uint64_t block_id = share.block->id;
    const auto [left, bottom] = rules::convert<std::uint32_t>(share.corner);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      words.a[i] = rules::low_word(block_id) | (std::uint32_t{cells[i]} << rules::kCellIdShift);
      words.b[i] = rules::high_word(block_id);
      words.c[i] = attempt;
    }
    words.run(tile_->layer->slots.key, rules::Stream::kPose, cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::uint32_t x = ((left + cells[i] % rules::kBlockCells) << kStepBits) | (words.b[i] >> (32 - kStepBits));
      const std::uint32_t y =
          ((bottom + cells[i] / rules::kBlockCells) << kStepBits) | (words.c[i] >> (32 - kStepBits));
      out[i] = {(x << 8) | (words.a[i] % rules::kPriorities), y};
    }
  }

  /// `keep_uncovered` and `keep_clear` move the candidates that they keep to the front, and count them. Neither
  /// branches on what it finds.
  HWY_INLINE std::size_t keep_uncovered(std::span<QuantizedCandidate> candidates) const {
    assert(candidates.size() <= RandomBatch::kSize);
    std::array<std::uint32_t, RandomBatch::kSize> bits;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      bits[i] = (((candidates[i].y >> kStepBits) * stride_ * 8 + (candidates[i].x() >> kPartShift)) * 8) |
                ((candidates[i].y >> kPartShift) % 8);
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      candidates[kept] = candidates[i];
      kept += (~covers_[bits[i] / 64] >> (bits[i] % 64)) & 1U;
    }
    return kept;
  }

  HWY_INLINE std::size_t keep_clear(std::span<QuantizedCandidate> candidates) const {
    std::size_t kept = 0;
    for (const QuantizedCandidate next : candidates) {
      candidates[kept] = next;
      kept += any_below(squared_distances(next), conflict_squared_) ? 0U : 1U;
    }
    return kept;
  }

  /// Squared distances in steps. The minimum lane is the distance to the nearest object in reach.
  HWY_INLINE hn::Vec<FloatTag> squared_distances(QuantizedCandidate at) const {
    const FloatTag tag;
    const auto x = hn::Set(tag, static_cast<float>(static_cast<std::int32_t>(at.x())));
    const auto y = hn::Set(tag, static_cast<float>(static_cast<std::int32_t>(at.y)));
    auto closest = hn::Set(tag, 2 * clear_squared_);
    std::size_t first = first_row(at) * stride_ + (at.x() >> kStepBits) - DiscTile::kReach;
    for (int row = 0; row < 4; ++row, first += stride_) {
      for (std::size_t lane = 0; lane <= std::size_t{2} * DiscTile::kReach; lane += hn::Lanes(tag)) {
        const auto dx = hn::Sub(hn::LoadU(tag, xs_ + first + lane), x);
        const auto dy = hn::Sub(hn::LoadU(tag, ys_ + first + lane), y);
        closest = hn::Min(closest, hn::MulAdd(dx, dx, hn::Mul(dy, dy)));
      }
    }
    return closest;
  }

  /// An object reaches less than a cell and a half, so into four rows.
  static HWY_INLINE std::size_t first_row(QuantizedCandidate at) {
    return (at.y - (3U << (kStepBits - 1))) >> kStepBits;
  }

  static HWY_INLINE bool any_below(hn::Vec<FloatTag> lanes, float limit) {
    return !hn::AllFalse(FloatTag(), hn::Lt(lanes, hn::Set(FloatTag(), limit)));
  }

  /// A counting sort by priority. Candidates of equal priority stay in order of slot.
  HWY_INLINE std::span<QuantizedCandidate> by_priority(std::span<const QuantizedCandidate> candidates) const {
    std::array<std::uint32_t, rules::kPriorities> starts{};
    for (const QuantizedCandidate next : candidates) ++starts[next.priority()];
    std::uint32_t total = 0;
    for (std::uint32_t& start : starts) total += std::exchange(start, total);
    const std::span<QuantizedCandidate> sorted(tile_->sorted.data(), candidates.size());
    for (const QuantizedCandidate next : candidates) sorted[starts[next.priority()]++] = next;
    return sorted;
  }

  HWY_INLINE void try_to_place(QuantizedCandidate at, std::uint32_t attempt) const {
    const auto distances = squared_distances(at);
    if (any_below(distances, conflict_squared_)) return;
    const std::uint32_t cell = cell_of(at);
    const bool close_call = any_below(distances, clear_squared_);
    if ((close_call || (tile_->cell_classes[cell] & DiscTile::kDoubtful) != 0) &&
        !tile_->is_legal(at, attempt, close_call))
      return;
    assert(tile_->marks[cell] == 0);  // A cell holds one object at most.
    xs_[cell] = static_cast<float>(static_cast<std::int32_t>(at.x()));
    ys_[cell] = static_cast<float>(static_cast<std::int32_t>(at.y));
    tile_->marks[cell] = static_cast<std::uint16_t>(attempt + 1);

    const hn::CappedTag<std::uint8_t, 32> tag;
    const Stamp& stamp = (*stamps_)[(at.y >> kFineShift) % 32][(at.x() >> kFineShift) % 4];
    auto* parts = reinterpret_cast<std::uint8_t*>(covers_ + first_row(at) * stride_) +
                  ((at.x() >> kPartShift) - Stamp::kOwnColumn);
    for (const std::array<std::uint8_t, 32>& row : stamp.rows) {
      for (std::size_t i = 0; i < row.size(); i += hn::Lanes(tag))
        hn::StoreU(hn::Or(hn::LoadU(tag, parts + i), hn::Load(tag, &row[i])), tag, parts + i);
      parts += stride_ * sizeof(std::uint64_t);
    }
    covers_[cell] = kCovered;
  }

  DiscTile* tile_;
  std::uint32_t stride_;
  float conflict_squared_;
  float clear_squared_;
  float* xs_;
  float* ys_;
  std::uint64_t* covers_;
  const Stamps* stamps_;
};

void run_disc_rounds(DiscTile& tile) {
  const Rounds rounds(tile);
  RandomBatch words;
  for (std::uint32_t attempt = 0; attempt < tile.layer->strict_attempts && rounds.run(attempt, words);) ++attempt;
}

}  // namespace
}  // namespace strew::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew::cpu {

HWY_EXPORT(run_disc_rounds);

void DiscTile::run() { HWY_DYNAMIC_DISPATCH(run_disc_rounds)(*this); }

}  // namespace strew::cpu
#endif
