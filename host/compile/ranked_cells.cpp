#include "host/compile/ranked_cells.hpp"

#include <bit>
#include <cmath>

#include "host/compile/slots.hpp"
#include "host/model/units.hpp"
#include "kernels/backend/size_classes.hpp"
#include "kernels/backend/zone_squares.hpp"

namespace strew::compile {
namespace {

constexpr int kTickBits = 24;

/// A slot retries within this many of the layer's widest spacings or more. Fewer would leave it little room. The slots
/// of a `fill` are not refused, and keep nearer, where the spacing is like their own.
constexpr double kSpacingsToRetryIn = 4;
constexpr double kSpacingsToFillIn = 2;

/// A cell is from 2 to 16 fine squares wide.
constexpr int kMaxCellBits = 4;

/// Ids count steps of about 2^-7 m, so they stay the same up to 16,384 objects a square metre, on ground up to 1,000 km
/// wide. Beyond the first limit they count steps that are 2^8 times finer, and beyond the second as coarse as needed.
constexpr int kIdStepBitsInMetres = -7;
constexpr int kFinerIdBits = 8;

/// A block may reach so many cells beyond the zone.
constexpr std::int64_t kSpareCells = 4;

/// The bits of twice the width of the layer's cells, in ticks.
int bits_across(const rules::Layer& compiled) {
  const Box bounds = zone_bounds({.zones = compiled.static_constraints.zones}).value_or(Box{});
  const std::int64_t width = std::max(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y) +
                             2 * (kSpareCells + 1) * compiled.slots.cell;
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(width))) + 1;
}

void cover_with_squares(const rules::Slots& slots, const Box& cells, const Box& spare, rules::Position corner,
                        std::int64_t side, std::vector<rules::CellBlock>& blocks) {
  const Box square{corner, corner + rules::Position{side - 1, side - 1}};
  if (is_empty(overlap(square, cells))) return;
  if (covers(cells, square) || (side <= kSpareCells && covers(spare, square))) {
    const rules::Position origin = corner * slots.cell;
    const auto across = static_cast<std::uint32_t>(side);
    blocks.push_back(
        {.id = rules::ranked_id(slots.ranks, origin, 0), .origin = origin, .columns = across, .rows = across});
    return;
  }
  for (int i = 0; i < 4; ++i)
    cover_with_squares(slots, cells, spare, corner + rules::Position{i % 2, i / 2} * (side / 2), side / 2, blocks);
}

}  // namespace

void set_ranked_cells(const model::Scene& scene, const model::Layer& layer, double density, rules::Layer& compiled) {
  rules::Slots& slots = compiled.slots;
  rules::RankedCells& ranks = slots.ranks;
  // The largest power of two with no more than one object to its square.
  int fine_bits = (-std::ilogb(density) + 1) / 2 + 1;
  while (std::ldexp(density, 2 * fine_bits) > 1) --fine_bits;
  check_cell_side(layer, std::ldexp(1.0, fine_bits));
  ranks.fine_shift = fine_bits + kTickBits;
  const double max_rank = std::ldexp(density, 2 * fine_bits + 32);
  ranks.max_rank = static_cast<std::uint32_t>(max_rank - 1);
  ranks.per_rank = 1 / max_rank;

  ranks.retry_levels = layer.saturates() ? 2 : 3;
  const double widest = (layer.saturates() ? kSpacingsToFillIn : kSpacingsToRetryIn) * 2 *
                        static_cast<double>(largest_personal_radius(compiled, 0));
  ranks.retry_shift = std::min(widest > 0 ? std::ilogb(widest) + 1 + kTickBits : 0, ranks.fine_shift + kMaxCellBits);
  const int cell_bits = std::max(ranks.retry_shift - ranks.fine_shift, 1);
  slots.cell = std::int64_t{1} << (ranks.fine_shift + cell_bits);
  ranks.level_bits = level_bits_of(compiled);
  slots.per_level_shift = 2 * cell_bits;
  slots.per_cell_shift = slots.per_level_shift + ranks.level_bits;

  ranks.id_shift =
      kTickBits + kIdStepBitsInMetres - std::ilogb(model::metres_per_unit(scene.units) * std::numbers::sqrt2);
  while (ranks.id_shift > ranks.fine_shift) ranks.id_shift = std::max(ranks.id_shift - kFinerIdBits, 0);
  ranks.id_shift = std::max(ranks.id_shift, bits_across(compiled) - rules::kRankedCoordinateBits);
  if (ranks.id_shift > ranks.fine_shift) reject_as_too_wide(layer);
}

double ranked_density(const rules::Slots& slots) {
  return std::ldexp(1 / slots.ranks.per_rank, -32 - 2 * (slots.ranks.fine_shift - kTickBits));
}

IdLayout ranked_ids(const rules::Layer& compiled) {
  const rules::RankedCells& ranks = compiled.slots.ranks;
  const auto narrow = [](int bits) { return static_cast<std::uint8_t>(std::max(bits, 0)); };
  return {rules::kRankedCoordinateBits,
          rules::kLevelBits,
          true,
          narrow(ranks.id_shift),
          narrow(ranks.fine_shift - ranks.id_shift),
          narrow(bits_across(compiled) - ranks.id_shift)};
}

void add_ranked_blocks(const rules::Slots& slots, const Box& cells, const Box& spare,
                       std::vector<rules::CellBlock>& blocks) {
  const Box whole = squares_of(cells, rules::kBlockCells);
  for (rules::Position block = whole.low; block.y <= whole.high.y; ++block.y) {
    for (block.x = whole.low.x; block.x <= whole.high.x; ++block.x)
      cover_with_squares(slots, cells, spare, block * rules::kBlockCells, rules::kBlockCells, blocks);
  }
}

}  // namespace strew::compile
