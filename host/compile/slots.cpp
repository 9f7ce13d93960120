#include "host/compile/slots.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cassert>
#include <numbers>

#include "host/compile/footprints.hpp"
#include "host/compile/ranked_cells.hpp"
#include "host/compile/trapezoids.hpp"
#include "kernels/backend/zone_squares.hpp"
#include "kernels/cpu/discs/disc_tile.hpp"

namespace strew::compile {
namespace {

constexpr double kWordSteps = 4294967296.0;

/// So many patches are searched as quickly without a guide table.
constexpr std::uint32_t kFewPatches = 16;

double patch_area(const rules::PatchShape& shape) {
  return std::abs(cross(shape.u, shape.v)) / (shape.triangle ? 2 : 1);
}

/// Shares the random words out among patches by area, one patch after another.
class WordDealer {
 public:
  explicit WordDealer(double total_area) : total_(total_area) {}

  /// The largest word that picks this patch or an earlier one.
  std::uint32_t last_word_with(const rules::PatchShape& shape) { return last_word_with(patch_area(shape)); }
  std::uint32_t last_word_with(double area) {
    covered_ += area;
    return static_cast<std::uint32_t>(std::clamp(covered_ / total_ * kWordSteps - 1, 0.0, kWordSteps - 1));
  }

 private:
  double total_;
  double covered_ = 0;
};

/// Until they are dealt, a pick's two words hold the height of its bottom, so that sorting takes no more memory.
double bottom_of(const rules::PiecePick& pick) {
  return std::bit_cast<double>(std::array{pick.last_word, pick.last_word_of_first_patch});
}

/// A pick for every piece that has an area, in canonical order and with no words yet.
std::vector<rules::PiecePick> sorted_picks(const rules::PackedPicks& zone) {
  std::size_t count = 0;
  for (const rules::Stretch& stretch : zone.stretches) count += stretch.count;
  std::vector<rules::PiecePick> picks;
  picks.reserve(count);
  for (std::uint32_t stretch = 0; stretch < zone.stretches.size; ++stretch) {
    for (std::uint32_t i = 0; i < zone.stretches[stretch].count; ++i) {
      const std::uint32_t piece = stretch * rules::Stretch::kMaxItems + i;
      const rules::Trapezoid trapezoid = zone.trapezoid(piece);
      const auto words = std::bit_cast<std::array<std::uint32_t, 2>>(trapezoid.bottom);
      if (rules::area_of(trapezoid) > 0) picks.push_back({piece, words[0], words[1]});
    }
  }
  std::ranges::sort(picks,
                    [](const rules::PiecePick& a, const rules::PiecePick& b) { return bottom_of(a) < bottom_of(b); });
  std::vector<std::pair<rules::Trapezoid, std::uint32_t>> level;
  for (auto first = picks.begin(); first != picks.end();) {
    const auto end = std::find_if(first + 1, picks.end(),
                                  [&](const rules::PiecePick& pick) { return bottom_of(pick) != bottom_of(*first); });
    if (end - first > 1) {
      level.clear();
      for (auto pick = first; pick != end; ++pick) level.emplace_back(zone.trapezoid(pick->piece), pick->piece);
      std::ranges::sort(level, {}, [](const auto& entry) { return canonical_key(entry.first); });
      for (const auto& entry : level) (first++)->piece = entry.second;
    }
    first = end;
  }
  return picks;
}

/// Ids wrap about the world, so a layer may lie anywhere as long as it is no wider than they can count.
std::uint64_t block_id(rules::Position index) {
  const auto wrapped = [](std::int64_t coordinate) {
    constexpr std::uint64_t kSpan = std::uint64_t{1} << rules::kBlockCoordinateBits;
    return (static_cast<std::uint64_t>(coordinate) + kSpan / 2) % kSpan;
  };
  return ((wrapped(index.y) << rules::kBlockCoordinateBits) | wrapped(index.x)) << rules::kBlockIdShift;
}

/// A zone that covers less than one part in this many of its blocks' rectangles gets slots only for runs of cells.
constexpr double kThinness = 10;
constexpr std::size_t kFewBlocks = 8;

std::vector<rules::CellBlock> runs_of_cells(const rules::StaticConstraints& static_constraints,
                                            const rules::Slots& slots) {
  std::vector<rules::CellBlock> blocks;
  const std::int64_t cell = slots.cell;
  for (const ZoneRun& run : zone_runs(static_constraints, cell)) {
    if (slots.is_ranked()) {
      add_ranked_blocks(slots, {{run.first, run.row}, {run.last, run.row}}, kNoBox, blocks);
      continue;
    }
    for (std::int64_t first = run.first; first <= run.last; first += blocks.back().columns) {
      rules::CellBlock& block = blocks.emplace_back(block_of_cell(slots, {first, run.row}));
      block.columns = static_cast<std::uint32_t>(
          std::min<std::int64_t>(run.last - first + 1, rules::kBlockCells - block.first_column));
    }
  }
  return blocks;
}

}  // namespace

rules::CellBlock block_of_cell(const rules::Slots& slots, rules::Position cell) {
  const std::int64_t side = slots.cell;
  if (slots.is_ranked()) return {.origin = cell * side, .columns = 1, .rows = 1};
  const rules::Position index{cell.x >> rules::kCellCoordinateBits, cell.y >> rules::kCellCoordinateBits};
  const auto [column, row] = rules::convert<std::uint32_t>(cell - index * rules::kBlockCells);
  return {block_id(index), index * (side * rules::kBlockCells), 0, 0, column, row, 1, 1};
}

void reject_as_too_large(const model::Layer& layer) {
  throw InputError(layer.where,
                   fmt::format("layer '{}' needs more than {} slots; ask for fewer objects, a wider spacing "
                               "or a smaller zone",
                               layer.name, layer.has_sites() || layer.is_packed() ? kMaxSites : kMaxSlots));
}

double PatchList::add(std::span<const Weighted> patches) {
  double total = 0;
  for (const Weighted& patch : patches) total += patch.area;
  WordDealer dealer(total);
  patches_.reserve(patches_.size() + patches.size());
  for (const Weighted& patch : patches) patches_.push_back(patch.shape.patch(dealer.last_word_with(patch.area)));
  end_zone();
  return total;
}

double PatchList::add(const std::vector<rules::Trapezoid>& pieces) {
  const double total = area_of(pieces);
  WordDealer dealer(total);
  for (const rules::Trapezoid& piece : pieces) {
    for (const bool second : {false, true}) {
      const rules::PatchShape shape = patch_of(piece, second);
      if (patch_area(shape) > 0) patches_.push_back(shape.patch(dealer.last_word_with(shape)));
    }
  }
  end_zone();
  return total;
}

double PatchList::add(Arena& arena, const rules::PackedPolygons& polygons) {
  rules::PackedPicks zone{polygons.corners, polygons.pieces, polygons.interior.items, {}};
  std::vector<rules::PiecePick> picks = sorted_picks(zone);
  double total = 0;
  for (const rules::PiecePick& pick : picks) total += area_of(zone.trapezoid(pick.piece));
  WordDealer dealer(total);
  for (rules::PiecePick& pick : picks) {
    const rules::Trapezoid piece = zone.trapezoid(pick.piece);
    pick.last_word_of_first_patch = dealer.last_word_with(patch_of(piece, false));
    pick.last_word = dealer.last_word_with(patch_of(piece, true));
  }
  if (!picks.empty()) {
    zone.picks = arena.keep(std::move(picks));
    packed_.resize(quotas_.size());
    packed_.push_back(zone);
    // As a triangle, so that no back end takes it for the one parallelogram of a plain zone.
    patches_.push_back({.origin = {}, .u = {}, .v = {}, .triangle = true, .packed = true});
  }
  end_zone();
  return total;
}

void PatchList::end_zone() {
  const std::uint32_t first = quotas_.empty() ? 0 : quotas_.back().first_patch + quotas_.back().patch_count;
  if (patches_.size() == first) patches_.push_back({rules::to_ticks(nowhere().at), {}, {}});
  quotas_.push_back({0, first, static_cast<std::uint32_t>(patches_.size()) - first});
  rules::Quota& quota = quotas_.back();
  if (quota.patch_count <= kFewPatches) return;
  quota.first_guide = static_cast<std::uint32_t>(guides_.size());
  quota.guide_bits = static_cast<std::uint32_t>(std::bit_width(quota.patch_count));
  std::uint32_t patch = 0;
  for (std::uint64_t guide = 0; guide <= std::uint64_t{1} << quota.guide_bits; ++guide) {
    while (patch + 1 < quota.patch_count && patches_[first + patch].last_word < guide << (32 - quota.guide_bits))
      ++patch;
    guides_.push_back(patch);
  }
}

void PatchList::move_to(Arena& arena, rules::Slots& slots) {
  if (quotas_.empty()) end_zone();
  slots.quotas = arena.keep(std::move(quotas_));
  slots.patches = arena.keep(std::move(patches_));
  slots.guides = arena.keep(std::move(guides_));
  if (!packed_.empty()) slots.packed_picks = arena.keep(std::move(packed_));
}

void draw_counts(Arena& arena, const model::Layer& layer, model::Range<std::uint64_t> each, rules::Slots& slots) {
  std::vector<rules::Quota> quotas(slots.quotas.begin(), slots.quotas.end());
  std::uint64_t count = 0;
  for (std::size_t zone = 0; zone < quotas.size(); ++zone) {
    count = layer.count_ends.empty()
                ? count + rules::count_in_zone(slots.key, static_cast<std::uint32_t>(zone), {each.min, each.max})
                : layer.count_ends[zone];
    if (count > kMaxSlots) reject_as_too_large(layer);
    quotas[zone].end_slot = static_cast<std::uint32_t>(count);
  }
  slots.count = static_cast<std::uint32_t>(count);
  slots.quotas = arena.keep(std::move(quotas));
}

double fill_cell(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled) {
  const double side = static_cast<double>(rules::sure_conflict_distance(compiled)) / std::numbers::sqrt2;
  if (!compiled.pair_constraint.footprints) return side;
  double smallest = std::numeric_limits<double>::infinity();
  for (const model::Weight& used : layer.assets) {
    const double area =
        grown_area(scene.assets[used.asset], layer.scale.min, compiled.pair_constraint.least().edge_gap / 2);
    if (area > 0) smallest = std::min(smallest, area);
  }
  return std::max(side, std::sqrt(smallest) / 3);
}

int level_bits_of(const rules::Layer& compiled) {
  return static_cast<int>(std::bit_width(std::max(compiled.ground_constraints.choice.numbers.size, 1U) - 1));
}

void check_cell_side(const model::Layer& layer, double cell) {
  if (cell * rules::kTicksPerUnit >= 64 && cell <= rules::kLargestCoordinate) return;
  throw InputError(layer.where, fmt::format("layer '{}' would need cells {:g} wide, and they must be from 4e-06 to "
                                            "{:g}; change its spacing or density, or the scene's units",
                                            layer.name, cell, rules::kLargestCoordinate));
}

void reject_as_too_wide(const model::Layer& layer) {
  throw InputError(layer.where, fmt::format("the zone of layer '{}' is over 2^27 of its cells across; split it into "
                                            "several layers",
                                            layer.name));
}

void set_cells(const model::Scene& scene, const model::Layer& layer, rules::Layer& compiled) {
  rules::Slots& slots = compiled.slots;
  if (!layer.saturates()) {
    if (layer.density() > 0) set_ranked_cells(scene, layer, layer.density(), compiled);
    return;
  }
  const double cell = fill_cell(scene, layer, compiled);
  check_cell_side(layer, cell);
  if (slots.is_ranked()) {
    set_ranked_cells(scene, layer, 1 / (cell * cell), compiled);
    return;
  }
  slots.per_cell_shift = level_bits_of(compiled);
  slots.cell = static_cast<std::int64_t>(cell * rules::kTicksPerUnit);
  const rules::Box bounds = zone_bounds(compiled.static_constraints).value_or(rules::Box{});
  const std::int64_t width = std::max(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y);
  if (width / (slots.cell * rules::kBlockCells) + 2 >= 1 << rules::kBlockCoordinateBits) reject_as_too_wide(layer);
}

void compile_blocks(Arena& arena, const model::Layer& layer, double zone_area, rules::Layer& compiled) {
  const rules::StaticConstraints& static_constraints = compiled.static_constraints;
  rules::Slots& slots = compiled.slots;
  assert(slots.in_cells() && slots.cell > 0 && slots.count == 0);
  const std::int64_t side = slots.cell * rules::kBlockCells;
  const auto squares = zone_squares(static_constraints, {}, side, kMaxSlots / 256);
  if (!squares) reject_as_too_large(layer);

  std::vector<rules::CellBlock> blocks;
  for (const ZoneSquare& square : *squares) {
    if (slots.is_ranked()) {
      constexpr std::int64_t kManyCells = 32;
      const Box cells = squares_of(square.reached, slots.cell);
      const bool is_large =
          squares->size() > 4 || std::min(cells.high.x - cells.low.x, cells.high.y - cells.low.y) >= kManyCells;
      add_ranked_blocks(slots, cells, is_large ? squares_of(static_constraints.part, slots.cell) : kNoBox, blocks);
      continue;
    }
    rules::CellBlock block{.id = block_id(square.index), .origin = square.index * side};
    const auto cell_at = [&](std::int64_t ticks) { return static_cast<std::uint32_t>(ticks / slots.cell); };
    block.first_column = cell_at(square.reached.low.x - block.origin.x);
    block.first_row = cell_at(square.reached.low.y - block.origin.y);
    block.columns = cell_at(square.reached.high.x - block.origin.x) - block.first_column + 1;
    block.rows = cell_at(square.reached.high.y - block.origin.y) - block.first_row + 1;
    blocks.push_back(block);
  }
  double cells = 0;
  for (const rules::CellBlock& block : blocks) cells += block.columns * block.rows;
  const double cell = rules::to_units<double>({slots.cell, 0}).x;
  const double levels = 1 << (slots.per_cell_shift - slots.per_level_shift);
  // The engines for discs work by whole blocks, and soon pass over their empty cells.
  slots.in_runs = !cpu::fills_with_discs(compiled) && squares->size() > kFewBlocks &&
                  cells * cell * cell * levels > kThinness * zone_area;
  if (slots.in_runs) blocks = runs_of_cells(static_constraints, slots);
  std::ranges::sort(blocks, {}, [](const rules::CellBlock& block) {
    return std::tuple(block.id, block.first_row, block.first_column);
  });
  for (rules::CellBlock& block : blocks) {
    block.first_slot = slots.count;
    const std::uint64_t end = slots.count + (std::uint64_t{block.columns} * block.rows << slots.per_cell_shift);
    if (end > kMaxSlots) reject_as_too_large(layer);
    block.end_slot = slots.count = static_cast<std::uint32_t>(end);
  }
  slots.blocks = arena.keep(std::move(blocks));
}

double slots_of_cells(const LayerBasis& basis, const Box& homes) {
  constexpr std::size_t kMaxBlocks = 1 << 15;
  const rules::Slots& slots = basis.rules.slots;
  if (slots.cell == 0) return 0;
  rules::StaticConstraints static_constraints = basis.rules.static_constraints;
  static_constraints.part = homes;
  const auto slots_in = [&](const Box& box) {
    const Box cells = squares_of(box, slots.cell);
    return static_cast<double>(cells.high.x - cells.low.x + 1) * static_cast<double>(cells.high.y - cells.low.y + 1) *
           (1 << slots.per_cell_shift);
  };
  const auto squares = zone_squares(static_constraints, {}, slots.cell * rules::kBlockCells, kMaxBlocks);
  if (!squares) {
    const double cell = static_cast<double>(slots.cell) / rules::kTicksPerUnit;
    const double in_zone = basis.zone_area / (cell * cell) * (1 << slots.per_level_shift);
    return std::max(std::min(in_zone, slots_in(zone_bounds(static_constraints).value_or(homes))), 4096.0 * kMaxBlocks);
  }
  double sum = 0;
  for (const ZoneSquare& square : *squares) sum += slots_in(square.reached);
  return sum;
}

}  // namespace strew::compile
