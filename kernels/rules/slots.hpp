// Slots, and the candidate that each offers in each round. All of it follows from the key, the id and the attempt.
#pragma once

#include "kernels/core/permutation.hpp"
#include "kernels/geometry/angle.hpp"
#include "kernels/geometry/packed_polygons.hpp"
#include "kernels/rules/ranked_cells.hpp"
#include "kernels/rules/reason.hpp"
#include "kernels/rules/sites.hpp"
#include "kernels/rules/strata.hpp"
#include "kernels/rules/tracks.hpp"

namespace strew::rules {

/// What a slot draws from: a zone or tracks, a ranked cell, a cell of its own, a given point, or about or on a parent.
enum class Request : std::uint8_t { kCount, kDensity, kFill, kSites, kAround, kOnTop };

/// The id of a slot of `kFill`, from the top: block row, block column, cell row, cell column, level, three zeros.
constexpr int kBlockCoordinateBits = 20;
constexpr int kCellCoordinateBits = 7;
constexpr int kLevelIdShift = 3;
constexpr int kCellIdShift = 9;
constexpr int kBlockIdShift = kCellIdShift + 2 * kCellCoordinateBits;
constexpr std::uint32_t kBlockCells = 1U << kCellCoordinateBits;  // Along each side.

/// Candidates of one round go by priority, then by slot.
constexpr std::uint32_t kPriorities = 256;

/// A world-aligned square of cells. Only a rectangle of them, the one about the zone, has slots, row by row.
/// A block of ranked cells is a whole square of any power of two, whose slots go in Morton order.
struct CellBlock {
  std::uint64_t id = 0;
  Position origin;
  std::uint32_t first_slot = 0;
  std::uint32_t end_slot = 0;
  std::uint32_t first_column = 0;
  std::uint32_t first_row = 0;
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
};

/// A parallelogram or triangle of a zone.
struct Patch {
  Position origin;
  Vec<double> u;  // The sides, in ticks per step of a random word.
  Vec<double> v;
  std::uint32_t last_word = 0;  // The largest random word that picks the patch.
  bool triangle = false;
  bool packed = false;  // The patch only stands in for the patches of the zone's `PackedPicks`.
};

/// The rest of a patch that is a face of a mesh.
struct FacePatch {
  double z = 0;
  Vec<double> rises;     // Along `u` and `v`, for each step of a random word.
  Vec<double> gradient;  // Huge for a wall, but still the way that it faces.
  std::uint32_t part = 0;
  std::uint16_t surface = 0;
  bool faces_down = false;
};

/// A patch in units.
struct PatchShape {
  Vec<double> origin;
  Vec<double> u;
  Vec<double> v;
  bool triangle = false;

  STREW_HOST_DEVICE Patch patch(std::uint32_t last_word) const {
    constexpr double kStep = kTicksPerUnit / 4294967296.0;
    return {to_ticks(origin), u * kStep, v * kStep, last_word, triangle};
  }
};

/// A trapezoid is one parallelogram, with nothing for a second patch, or else two triangles.
STREW_HOST_DEVICE PatchShape patch_of(const Trapezoid& piece, bool second) {
  const Vec<double> low{piece.bottom_left, piece.bottom};
  const Vec<double> high{piece.top_right, piece.top};
  const Vec<double> base{piece.bottom_right - piece.bottom_left, 0};
  const Vec<double> lid{piece.top_left - piece.top_right, 0};
  if (base.x == -lid.x) return second ? PatchShape{} : PatchShape{low, base, high + lid - low, false};
  return second ? PatchShape{high, lid, low - high, true} : PatchShape{low, base, high - low, true};
}

/// The slots that draw from one zone, and that zone's patches.
struct Quota {
  std::uint32_t end_slot = 0;
  std::uint32_t first_patch = 0;
  std::uint32_t patch_count = 0;
  std::uint32_t first_guide = 0;
  std::uint32_t guide_bits = 0;  // How many high bits of a random word pick its guide. 0: the zone has no guides.
};

/// An asset takes the tickets from the share before it up to `last_ticket`.
struct Share {
  std::uint32_t last_ticket = 0;
  std::uint32_t footprint = 0;
};

/// The yaws from `min`, in `count` steps.
struct YawRange {
  Angle min = 0;
  Angle step = 1;
  std::uint64_t count = 0;

  STREW_HOST_DEVICE Angle drawn_by(std::uint32_t word) const { return min + low_word(scaled(word, count)) * step; }
};

/// A layer's slots are numbered from 0 in order of id.
struct Slots {
  Request request = Request::kCount;
  std::uint32_t count = 0;
  std::uint64_t key = 0;
  bool saturates = false;  // A slot that finds no room is no refusal.

  Span<Quota> quotas;
  Span<Patch> patches;
  Span<FacePatch> faces;           // By patch, for a layer that is on faces.
  Span<std::uint32_t> guides;      // Guide tables: the first patch that a range of words picks (Chen and Asau, 1974).
  Span<PackedPicks> packed_picks;  // By zone, if any has a packed patch.

  Span<CellBlock> blocks;
  bool in_runs = false;   // Each of `blocks` is only a run of cells in one row, and a block of the world may have many.
  std::int64_t cell = 0;  // The side of a cell, in ticks.
  int per_cell_shift = 0;   // A cell has 2^shift slots in all.
  int per_level_shift = 0;  // A cell has 2^shift slots on each level.
  RankedCells ranks;

  Tracks tracks;
  Strata strata;

  Span<Site> sites;  // One for each slot.
  double jitter = 0;
  bool sites_may_be_absent = false;  // A site that is no legal ground asks for nothing.
  bool retries_roam = false;         // After its first attempt, a site's slot draws from the zone.
  std::uint32_t displaced = 0;       // Of a packed layer's sites, those beyond what its mask has room for.

  Span<Anchor> anchors;
  Span<std::uint32_t> anchor_of;  // By slot, for children around a parent or on top of it.
  Span<Anchor> supports;          // By anchor: the object whose top its children stand on, if that has a serial number.
  double min_radius = 0;          // The radii of the ring about an anchor.
  double max_radius = 0;
  YawRange sector;  // Of the ring, from the anchor's front, if it `has_sector`.
  bool has_sector = false;
  // Holds the pivots on faces, or the draw boxes of the anchors, which the host may not be able to read. Only engines
  // need it.
  Box about_anchors;
  Facing facing;
  std::uint32_t redraws = 0;  // How often a draw that misses its ground is made again within an attempt.

  Span<Share> shares;
  bool dealt = false;   // Each asset gets its exact share. Else each slot draws its own.
  Permutation tickets;  // From slots to tickets, if `dealt`.
  float min_scale = 1;
  float max_scale = 1;
  YawRange yaw;

  STREW_HOST_DEVICE bool is_ranked() const { return request == Request::kDensity; }
  STREW_HOST_DEVICE bool in_cells() const { return request == Request::kDensity || request == Request::kFill; }
};

/// The right to place one object, within the layer's budget of attempts.
struct Slot {
  std::uint64_t id = 0;
  Position cell_origin;  // For a ranked cell, its point's `corner`.
  std::uint32_t index = 0;
  std::uint32_t zone = 0;
  std::uint32_t anchor = kNoAnchor;
  std::uint32_t rank = 0;
};

/// What a slot keeps through all its attempts, unless its layer has species.
struct Traits {
  float scale = 1;
  std::uint16_t footprint = 0;
};

/// What a slot offers in one attempt, in plan.
struct Candidate {
  Position at;
  std::uint32_t slot = 0;
  Angle yaw = 0;
  float scale = 1;
  std::uint16_t footprint = 0;
  std::uint8_t priority = 0;
  Reason veto = Reason::kNone;  // Why none of the layer's species may be this candidate.
  float spacing = 0;            // Its own, in a layer whose spacing varies.
};

/// Within a round, the reference loop takes candidates in ascending order of this key.
STREW_HOST_DEVICE std::uint64_t order_of(const Candidate& candidate) {
  return (std::uint64_t{candidate.priority} << 32) | candidate.slot;
}

STREW_HOST_DEVICE std::uint32_t zone_of(const Slots& slots, std::uint32_t index) {
  return first_past(slots.quotas.size, [&](std::uint32_t i) { return slots.quotas[i].end_slot > index; });
}

STREW_HOST_DEVICE std::uint32_t block_of(const Slots& slots, std::uint32_t index) {
  return first_past(slots.blocks.size, [&](std::uint32_t i) { return slots.blocks[i].end_slot > index; });
}

/// The slot of `kFill` on one level of a cell.
STREW_HOST_DEVICE Slot cell_slot(const Slots& slots, const CellBlock& block, std::uint32_t column, std::uint32_t row,
                                 std::uint32_t level) {
  assert(column - block.first_column < block.columns && row - block.first_row < block.rows);
  assert(!slots.is_ranked() && level < 1U << slots.per_cell_shift);
  const std::uint32_t cell = (row - block.first_row) * block.columns + (column - block.first_column);
  return {.id = block.id | (((row << kCellCoordinateBits) | column) << kCellIdShift) | (level << kLevelIdShift),
          .cell_origin = block.origin + Position{column, row} * slots.cell,
          .index = block.first_slot + (cell << slots.per_cell_shift) + level};
}

/// The column and row of the block's n-th cell.
STREW_HOST_DEVICE Vec<std::uint32_t> cell_in(const Slots& slots, const CellBlock& block, std::uint32_t n) {
  if (slots.is_ranked()) return place_of_code(n);
  return {block.first_column + n % block.columns, block.first_row + n / block.columns};
}

/// The column and row in the world of a ranked slot's fine square.
STREW_INLINE Position fine_square_of(const RankedCells& ranks, const CellBlock& block, std::uint32_t index) {
  const Position first{block.origin.x >> ranks.fine_shift, block.origin.y >> ranks.fine_shift};
  return first + convert<std::int64_t>(place_of_code((index - block.first_slot) >> ranks.level_bits));
}

STREW_INLINE Slot ranked_slot(const RankedCells& ranks, std::uint64_t key, Position fine, std::uint32_t level,
                              std::uint32_t index) {
  const RankedPoint point = ranked_point(ranks, key, fine, level);
  return {.id = ranked_id(ranks, point.corner, level), .cell_origin = point.corner, .index = index, .rank = point.rank};
}

STREW_HOST_DEVICE std::uint32_t level_of_ranked_slot(const RankedCells& ranks, std::uint64_t key,
                                                     const CellBlock& block, std::uint32_t index) {
  if (ranks.level_bits == 0) return 0;
  return nth_level_by_id(ranks, key, fine_square_of(ranks, block, index),
                         (index - block.first_slot) % (1U << ranks.level_bits));
}

STREW_HOST_DEVICE Slot slot_in(const Slots& slots, const CellBlock& block, std::uint32_t index) {
  assert(index >= block.first_slot && index < block.end_slot);
  if (slots.is_ranked())
    return ranked_slot(slots.ranks, slots.key, fine_square_of(slots.ranks, block, index),
                       level_of_ranked_slot(slots.ranks, slots.key, block, index), index);
  const std::uint32_t offset = index - block.first_slot;
  const std::uint32_t cell = offset >> slots.per_cell_shift;
  const Vec<std::uint32_t> place = cell_in(slots, block, cell);
  return cell_slot(slots, block, place.x, place.y, offset - (cell << slots.per_cell_shift));
}

STREW_HOST_DEVICE std::uint32_t level_of_cell_slot(const Slots& slots, std::uint64_t id) {
  return low_word(id >> (slots.is_ranked() ? 0 : kLevelIdShift)) % (1U << kLevelBits);
}

/// False for a ranked slot that only a higher density would have.
STREW_HOST_DEVICE bool is_asked_for(const Slots& slots, const Slot& slot) { return slot.rank <= slots.ranks.max_rank; }

STREW_HOST_DEVICE Slot count_slot(const Slots& slots, std::uint32_t index) {
  return {.id = index, .cell_origin = {}, .index = index, .zone = zone_of(slots, index)};
}

/// For a layer that draws from zones or cells, as are `candidate_from` and `draw`. `pose.hpp` has the functions for
/// every kind of slot.
STREW_INLINE Slot slot_at(const Slots& slots, std::uint32_t index) {
  return slots.in_cells() ? slot_in(slots, slots.blocks[block_of(slots, index)], index) : count_slot(slots, index);
}

/// False if no trait is drawn at random.
STREW_HOST_DEVICE bool traits_need_words(const Slots& slots) {
  return slots.min_scale < slots.max_scale || (slots.shares.size > 1 && !slots.dealt);
}

STREW_HOST_DEVICE bool deals_tickets(const Slots& slots) { return slots.tickets.count > 0 && slots.shares.size > 1; }

STREW_HOST_DEVICE float scale_from(float min_scale, float max_scale, std::uint32_t word) {
  const float fraction = static_cast<float>(word >> 8) * (1.0F / (1 << 24));
  return min(min_scale + fraction * (max_scale - min_scale), max_scale);
}

/// The traits that random words give. `words.a` is the slot's ticket.
STREW_HOST_DEVICE Traits traits_from(const Slots& slots, Words words) {
  const std::uint32_t share =
      first_past(slots.shares.size, [&](std::uint32_t i) { return slots.shares[i].last_ticket >= words.a; });
  return {scale_from(slots.min_scale, slots.max_scale, words.b),
          static_cast<std::uint16_t>(slots.shares[share].footprint)};
}

STREW_INLINE Traits traits_of(const Slots& slots, const Slot& slot) {
  Words words = traits_need_words(slots) ? random_words(slots.key, Stream::kTraits, slot.id, 0) : Words{};
  if (deals_tickets(slots)) words.a = slots.tickets(slot.index);
  return traits_from(slots, words);
}

/// How far a draw is along each of a patch's sides. The far half of a triangle's parallelogram folds back onto it.
STREW_INLINE Vec<double> steps_in(const Patch& patch, Words words) {
  const std::uint32_t fold = patch.triangle && words.b > ~words.c ? ~0U : 0U;
  return {static_cast<double>(words.b ^ fold), static_cast<double>(words.c ^ fold)};
}

STREW_INLINE Position point_in(const Patch& patch, Words words) {
  const Vec<double> steps = steps_in(patch, words);
  return patch.origin + convert<std::int64_t>(patch.u * steps.x + patch.v * steps.y);
}

STREW_HOST_DEVICE Position point_in(const PackedPicks& zone, Words words) {
  const PiecePick& pick =
      zone.picks[first_past(zone.picks.size, [&](std::uint32_t i) { return zone.picks[i].last_word >= words.a; })];
  const Trapezoid piece = zone.trapezoid(pick.piece);
  const PatchShape first = patch_of(piece, false);
  const PatchShape second = patch_of(piece, true);
  // A patch with no area is never picked, not even by the words at the very ends.
  const bool is_second =
      cross(first.u, first.v) == 0 || (cross(second.u, second.v) != 0 && words.a > pick.last_word_of_first_patch);
  return point_in((is_second ? second : first).patch(0), words);
}

/// A patch of the zone, by area.
STREW_INLINE const Patch& patch_in_zone(const Slots& slots, std::uint32_t zone, Words words) {
  const Quota& quota = slots.quotas[zone];
  const Patch* patches = slots.patches.data + quota.first_patch;
  std::uint32_t count = quota.patch_count;
  if (quota.guide_bits > 0) {
    const std::uint32_t* guide = &slots.guides[quota.first_guide + (words.a >> (32 - quota.guide_bits))];
    patches += guide[0];
    count = guide[1] - guide[0] + 1;
  }
  assert(count > 0 && patches + count <= slots.patches.end());
  return patches[first_past(count, [&](std::uint32_t i) { return patches[i].last_word >= words.a; })];
}

/// A point of the zone, uniform by area.
STREW_INLINE Position point_in_zone(const Slots& slots, std::uint32_t zone, Words words) {
  const Patch& patch = patch_in_zone(slots, zone, words);
  return patch.packed ? point_in(slots.packed_picks[zone], words) : point_in(patch, words);
}

/// The first draw of a slot that is not asked for falls nowhere, so every engine finds the slot absent.
STREW_INLINE Position point_in_ranked_cell(const RankedCells& ranks, Position corner, std::uint32_t rank, Words words,
                                           bool is_first) {
  constexpr auto kNowhereInTicks = static_cast<std::int64_t>(kNowhere * kTicksPerUnit);
  const int shift = draw_shift(ranks, rank, is_first);
  const auto along = [&](std::int64_t ticks, std::uint32_t word) {
    return ((ticks >> shift) << shift) + static_cast<std::int64_t>((std::uint64_t{word} << 32) >> (64 - shift));
  };
  return {is_first && rank > ranks.max_rank ? kNowhereInTicks : along(corner.x, words.b), along(corner.y, words.c)};
}

STREW_INLINE Position position_from(const Slots& slots, const Slot& slot, Words words, std::uint32_t draw) {
  if (!slots.in_cells()) return point_in_zone(slots, slot.zone, words);
  if (slots.is_ranked()) return point_in_ranked_cell(slots.ranks, slot.cell_origin, slot.rank, words, draw == 0);
  const auto side = static_cast<std::uint64_t>(slots.cell);
  return slot.cell_origin + convert<std::int64_t>(Vec<std::uint64_t>{scaled(words.b, side), scaled(words.c, side)});
}

/// Cells take turns at random: a fixed order would print their grid into the result.
STREW_HOST_DEVICE std::uint8_t priority_from(const Slots& slots, Words words) {
  return static_cast<std::uint8_t>(slots.in_cells() ? words.a % kPriorities : 0);
}

STREW_HOST_DEVICE Angle yaw_from(const Slots& slots, Words words) { return slots.yaw.drawn_by(words.d); }

STREW_INLINE Candidate candidate_from(const Slots& slots, const Slot& slot, Traits traits, Words words,
                                      std::uint32_t draw) {
  return {.at = position_from(slots, slot, words, draw),
          .slot = slot.index,
          .yaw = yaw_from(slots, words),
          .scale = traits.scale,
          .footprint = traits.footprint,
          .priority = priority_from(slots, words)};
}

STREW_HOST_DEVICE Candidate draw(const Slots& slots, const Slot& slot, Traits traits, std::uint32_t attempt) {
  return candidate_from(slots, slot, traits, random_words(slots.key, Stream::kPose, slot.id, attempt), attempt);
}

STREW_HOST_DEVICE Candidate draw(const Slots& slots, std::uint32_t index, std::uint32_t attempt) {
  const Slot slot = slot_at(slots, index);
  return draw(slots, slot, traits_of(slots, slot), attempt);
}

}  // namespace strew::rules
