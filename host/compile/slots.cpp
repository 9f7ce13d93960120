#include "host/compile/slots.hpp"

#include <fmt/core.h>

#include <bit>
#include <numbers>

#include "host/compile/footprints.hpp"
#include "host/compile/trapezoids.hpp"
#include "kernels/zone_squares.hpp"

namespace strew::compile {
namespace {

using Vec = rules::Vec<double>;

constexpr double kWordSteps = 4294967296.0;

/// Four to a cell: fewer would leave a slot little room to retry in, and more would let the density wander.
constexpr int kDensitySlotsShift = 2;

void add_patches(const std::vector<rules::Trapezoid>& pieces, std::vector<rules::Patch>& patches) {
  const double total = area_of(pieces);
  double covered = 0;
  const auto add = [&](Vec origin, Vec u, Vec v, bool triangle) {
    const double area = std::abs(cross(u, v)) / (triangle ? 2 : 1);
    if (area <= 0) return;
    covered += area;
    const double step = rules::kTicksPerUnit / kWordSteps;
    const double last_word = std::clamp(covered / total * kWordSteps - 1, 0.0, kWordSteps - 1);
    patches.push_back({rules::to_ticks(origin), u * step, v * step, static_cast<std::uint32_t>(last_word), triangle});
  };
  for (const rules::Trapezoid& piece : pieces) {
    const Vec low{piece.bottom_left, piece.bottom};
    const Vec high{piece.top_right, piece.top};
    const Vec base{piece.bottom_right - piece.bottom_left, 0};
    const Vec lid{piece.top_left - piece.top_right, 0};
    if (base.x == -lid.x) {
      add(low, base, high + lid - low, false);
    } else {
      add(low, base, high - low, true);
      add(high, lid, low - high, true);
    }
  }

  if (covered == 0) patches.push_back({rules::to_ticks(nowhere().at), {}, {}});
}

/// Too small for two. A thin footprint, or one whose pivot is on its edge, would need cells without number for that, so
/// no cell is less than a ninth of the smallest footprint.
double fill_cell(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled) {
  const double side = static_cast<double>(rules::surely_crowded_within(compiled)) / std::numbers::sqrt2;
  if (!compiled.crowding.footprints) return side;
  double smallest = std::numeric_limits<double>::infinity();
  for (const model::Weight& used : layer.assets) {
    const double area = grown_area(scene.assets[used.asset], layer.scale.least, compiled.crowding.edge_gap / 2);
    if (area > 0) smallest = std::min(smallest, area);
  }
  return std::max(side, std::sqrt(smallest) / 3);
}

}  // namespace

std::uint64_t block_id(rules::Position index) {
  const auto wrapped = [](std::int64_t coordinate) {
    constexpr std::uint64_t kSpan = std::uint64_t{1} << rules::kBlockCoordinateBits;
    return (static_cast<std::uint64_t>(coordinate) + kSpan / 2) % kSpan;
  };
  return ((wrapped(index.y) << rules::kBlockCoordinateBits) | wrapped(index.x)) << rules::kBlockIdShift;
}

void reject_as_too_large(const model::Layer& layer) {
  throw InputError(layer.where,
                   fmt::format("layer '{}' needs more than {} slots; ask for fewer objects, a wider spacing "
                               "or a smaller zone",
                               layer.name, layer.has_sites() || layer.packed ? kMostSites : kMostSlots));
}

void compile_patches(Arena& arena, const std::vector<std::vector<rules::Trapezoid>>& pieces, rules::Slots& slots) {
  std::vector<rules::Quota> quotas;
  std::vector<rules::Patch> patches;
  for (const std::vector<rules::Trapezoid>& zone : pieces) {
    const auto first = static_cast<std::uint32_t>(patches.size());
    add_patches(zone, patches);
    quotas.push_back({0, first, static_cast<std::uint32_t>(patches.size()) - first});
  }
  slots.quotas = arena.keep(std::move(quotas));
  slots.patches = arena.keep(std::move(patches));
}

void draw_counts(Arena& arena, const model::Layer& layer, rules::Slots& slots) {
  std::vector<rules::Quota> quotas(slots.quotas.begin(), slots.quotas.end());
  std::uint64_t count = 0;
  for (std::size_t zone = 0; zone < quotas.size(); ++zone) {
    const std::uint32_t word = rules::random_words(slots.key, rules::Stream::kCount, zone, 0).a;
    count += layer.count.least + rules::scaled(word, layer.count.most - layer.count.least + 1);
    if (count > kMostSlots) reject_as_too_large(layer);
    quotas[zone].end_slot = static_cast<std::uint32_t>(count);
  }
  slots.count = static_cast<std::uint32_t>(count);
  slots.quotas = arena.keep(std::move(quotas));
}

void size_cells(const model::Scene& scene, const model::Layer& layer, rules::Layer& compiled) {
  rules::Slots& slots = compiled.slots;
  if (layer.request == model::Request::kDensity && layer.density == 0) return;
  const bool fill = layer.request == model::Request::kFill;
  slots.per_level_shift = fill ? 0 : kDensitySlotsShift;
  const std::uint32_t levels = std::max(compiled.footing.choice.numbers.size, 1U);
  slots.per_cell_shift = slots.per_level_shift + static_cast<int>(std::bit_width(levels - 1));
  const double cell = fill ? fill_cell(scene, layer, compiled) : std::sqrt((1 << kDensitySlotsShift) / layer.density);
  if (cell * rules::kTicksPerUnit < 64 || cell > rules::kLargestCoordinate) {
    throw InputError(layer.where, fmt::format("layer '{}' would need cells {:g} wide, and they must be from 4e-06 to "
                                              "{:g}; change its spacing or density, or the scene's units",
                                              layer.name, cell, rules::kLargestCoordinate));
  }
  slots.cell = static_cast<std::int64_t>(cell * rules::kTicksPerUnit);
  const rules::Box bounds = zone_bounds(compiled.screen).value_or(rules::Box{});
  if (std::max(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y) / (slots.cell * rules::kBlockCells) + 2 >=
      1 << rules::kBlockCoordinateBits) {
    throw InputError(layer.where, fmt::format("the zone of layer '{}' is over 2^27 of its cells across; split it into "
                                              "several layers",
                                              layer.name));
  }
}

void compile_blocks(Arena& arena, const model::Layer& layer, const rules::Screen& screen, rules::Slots& slots) {
  const std::int64_t side = slots.cell * rules::kBlockCells;
  const auto squares = zone_squares(screen, {}, side, kMostSlots / 256);
  if (!squares) reject_as_too_large(layer);

  std::vector<rules::CellBlock> blocks;
  for (const ZoneSquare& square : *squares) {
    rules::CellBlock block{.id = block_id(square.index), .origin = square.index * side};
    const auto cell_at = [&](std::int64_t ticks) { return static_cast<std::uint32_t>(ticks / slots.cell); };
    block.first_column = cell_at(square.reached.low.x - block.origin.x);
    block.first_row = cell_at(square.reached.low.y - block.origin.y);
    block.columns = cell_at(square.reached.high.x - block.origin.x) - block.first_column + 1;
    block.rows = cell_at(square.reached.high.y - block.origin.y) - block.first_row + 1;
    blocks.push_back(block);
  }
  std::ranges::sort(blocks, {}, &rules::CellBlock::id);
  for (rules::CellBlock& block : blocks) {
    block.first_slot = slots.count;
    slots.count += (block.columns * block.rows) << slots.per_cell_shift;
    block.end_slot = slots.count;
    if (slots.count > kMostSlots) reject_as_too_large(layer);
  }
  slots.blocks = arena.keep(std::move(blocks));
}

double slots_of_cells(const LayerBasis& basis, const Box& homes) {
  constexpr std::size_t kMostBlocks = 1 << 15;
  const rules::Slots& slots = basis.rules.slots;
  if (slots.cell == 0) return 0;
  rules::Screen screen = basis.rules.screen;
  screen.part = homes;
  const auto slots_in = [&](const Box& box) {
    const Box cells = squares_of(box, slots.cell);
    return static_cast<double>(cells.high.x - cells.low.x + 1) * static_cast<double>(cells.high.y - cells.low.y + 1) *
           (1 << slots.per_cell_shift);
  };
  const auto squares = zone_squares(screen, {}, slots.cell * rules::kBlockCells, kMostBlocks);
  if (!squares) {
    const double cell = static_cast<double>(slots.cell) / rules::kTicksPerUnit;
    const double in_zone = basis.zone_area / (cell * cell) * (1 << slots.per_level_shift);
    return std::max(std::min(in_zone, slots_in(zone_bounds(screen).value_or(homes))), 4096.0 * kMostBlocks);
  }
  double sum = 0;
  for (const ZoneSquare& square : *squares) sum += slots_in(square.reached);
  return sum;
}

}  // namespace strew::compile
