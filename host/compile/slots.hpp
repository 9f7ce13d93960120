#pragma once

#include "host/compile/earlier_layers.hpp"
#include "host/model/limits.hpp"

namespace strew::compile {

using model::kMaxSites;
using model::kMaxSlots;

constexpr IdLayout kPlainIds{0, 31};
constexpr IdLayout kCellIds{rules::kBlockCoordinateBits, rules::kBlockIdShift};

/// A block that holds only the world's cell in this column and row, and no slots yet.
rules::CellBlock block_of_cell(const rules::Slots& slots, rules::Position cell);

[[noreturn]] void reject_as_too_large(const model::Layer& layer);
[[noreturn]] void reject_as_too_wide(const model::Layer& layer);

/// Throws InputError for a cell that positions cannot resolve, or that is wider than the world.
void check_cell_side(const model::Layer& layer, double cell);

/// The bits that number a cell's levels.
int level_bits_of(const rules::Layer& compiled);

inline rules::Site nowhere() { return rules::site_nowhere(); }

/// Gathers the patches that a layer draws from, zone by zone. Each `add` returns the zone's area.
class PatchList {
 public:
  struct Weighted {
    rules::PatchShape shape;
    double area = 0;  // Above 0.
  };

  double add(std::span<const Weighted> patches);

  /// The pieces are in canonical order.
  double add(const std::vector<rules::Trapezoid>& pieces);
  double add(Arena& arena, const rules::PackedPolygons& polygons);

  /// Sets the patches, and quotas of no slots.
  void move_to(Arena& arena, rules::Slots& slots);

 private:
  void end_zone();

  std::vector<rules::Quota> quotas_;
  std::vector<rules::Patch> patches_;
  std::vector<std::uint32_t> guides_;
  std::vector<rules::PackedPicks> packed_;
};

/// Gives each zone its number of slots.
void draw_counts(Arena& arena, const model::Layer& layer, model::Range<std::uint64_t> each, rules::Slots& slots);

/// The side of a cell that is too small for two objects. A thin footprint, or one whose pivot is on its edge, would
/// need cells without number for that, so no cell is less than a ninth of the smallest footprint.
double fill_cell(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled);

/// Lays out the cells of a `density` or a `fill`. The zones, levels and fields must be compiled.
void set_cells(const model::Scene& scene, const model::Layer& layer, rules::Layer& compiled);

/// Gives slots to the cells that the zone reaches in `StaticConstraints::part`. `zone_area` is the whole layer's.
void compile_blocks(Arena& arena, const model::Layer& layer, double zone_area, rules::Layer& compiled);

/// How many slots `compile_blocks` would give the cells that meet the box. A lower bound, if they are very many.
double slots_of_cells(const LayerBasis& basis, const Box& homes);

}  // namespace strew::compile
