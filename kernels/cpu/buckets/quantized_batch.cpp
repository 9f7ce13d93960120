// The loops of `QuantizedBatch`, which the compiler vectorises for each of Highway's targets.
#include "kernels/cpu/buckets/quantized_batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/buckets/quantized_batch.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strew::cpu::HWY_NAMESPACE {
namespace {

template <typename T>
using Field = QuantizedBatch::Field<T>;

/// The positions of the batch's draws, in ticks from `origin`.
HWY_INLINE void find_offsets(const rules::Slots& slots, const SlotBatch& batch, rules::Position origin,
                             Field<double>& xs, Field<double>& ys) {
  if (slots.in_cells() || slots.patches.size > 1 || slots.patches[0].triangle) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const rules::Position offset =
          rules::position_from(slots, batch.slot(i), batch.words()[i], batch.number(i)) - origin;
      xs[i] = static_cast<double>(offset.x);
      ys[i] = static_cast<double>(offset.y);
    }
    return;
  }
  const rules::Patch patch = slots.patches[0];
  const rules::Vec<double> corner = rules::convert<double>(patch.origin - origin);
  const RandomBatch& words = batch.words();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const auto along = static_cast<double>(words.b[i]);
    const auto up = static_cast<double>(words.c[i]);
    xs[i] = corner.x + (patch.u.x * along + patch.v.x * up);
    ys[i] = corner.y + (patch.u.y * along + patch.v.y * up);
  }
}

/// The positions in the atlas of the final draws, in ticks from the tiling's origin.
HWY_INLINE void take_offsets(const PlacedSet& placed, const SlotBatch& batch, const FinalDrawBatch& final_draws,
                             Field<double>& xs, Field<double>& ys) {
  const rules::Position origin = placed.tiling().origin();
  const bool moves = placed.atlas().moves();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const rules::Position from = moves ? origin - placed.atlas().shift_of(batch.anchor(i)) : origin;
    xs[i] = static_cast<double>(final_draws.xs[i] - from.x);
    ys[i] = static_cast<double>(final_draws.ys[i] - from.y);
  }
}

/// The number of whole sides in `ticks`: -1 for any below 0, and no more than `max_count`.
HWY_INLINE std::int32_t whole(double ticks, double per_side, double max_count) {
  return static_cast<std::int32_t>(rules::clamped(ticks * per_side + 1, 0.0, max_count + 1)) - 1;
}

HWY_INLINE void find_in_tiles(const Tiling& tiling, std::size_t count, const Field<double>& offsets,
                              Field<std::int32_t>& tiles, Field<float>& steps) {
  const double side = tiling.side();
  const double per_side = 1 / side;
  const float steps_per_tick = tiling.steps_per_tick();
  const float rim = tiling.shape().rim;
  for (std::size_t i = 0; i < count; ++i) {
    tiles[i] = whole(offsets[i], per_side, Tiling::kMaxAcross);
    steps[i] = static_cast<float>(offsets[i] - tiles[i] * side) * steps_per_tick + rim;
  }
}

/// A square's class holds for a tick beyond the square, so it will do for a draw that is located on the wrong side of
/// the edge.
HWY_INLINE void find_cell_classes(const rules::CellClassGrid& grid, rules::Position origin, std::size_t count,
                                  const Field<double>& xs, const Field<double>& ys,
                                  Field<rules::CellClass>& cell_classes) {
  if (grid.cell_classes.empty()) {
    cell_classes.fill({rules::CellClass::kTestAll});
    return;
  }
  const rules::Vec<double> shift = rules::convert<double>(origin - grid.origin);
  const double per_side = 1 / static_cast<double>(std::int64_t{1} << grid.shift);
  const std::uint32_t columns = grid.columns;
  const std::uint32_t rows = grid.rows;
  constexpr std::uint32_t kOutside = ~0U;
  Field<std::uint32_t> squares;
  for (std::size_t i = 0; i < count; ++i) {
    const auto column = static_cast<std::uint32_t>(whole(xs[i] + shift.x, per_side, columns));
    const auto row = static_cast<std::uint32_t>(whole(ys[i] + shift.y, per_side, rows));
    squares[i] = (row * columns + column) | (column < columns ? 0 : kOutside) | (row < rows ? 0 : kOutside);
  }
  const rules::CellClass* all = grid.cell_classes.data;
  for (std::size_t i = 0; i < count; ++i)
    cell_classes[i] =
        squares[i] == kOutside ? rules::CellClass{rules::CellClass::breaks(rules::Reason::kZone)} : all[squares[i]];
}

template <QuantizerKind kKind>
HWY_INLINE void add_facings(const rules::Layer& layer, const SlotBatch& batch, QuantizedBatch& located) {
  const rules::Slots& slots = layer.slots;
  Field<rules::Angle> yaws;
  if (slots.facing.to == rules::Facing::To::kNothing && slots.sites.empty() && !rules::varies(layer)) {
    for (std::size_t i = 0; i < batch.size(); ++i) yaws[i] = rules::yaw_from(slots, batch.words()[i]);
  } else {
    for (std::size_t i = 0; i < batch.size(); ++i)
      yaws[i] = located.tiles[i] < QuantizedBatch::kLarge ? batch.drawn(i).candidate.yaw : 0;
  }
  for (std::size_t i = 0; i < batch.size(); ++i) located.shapes[i] |= Quantizer::pack_facing(kKind, yaws[i]);
}

HWY_FLATTEN void locate_pivots(const PlacedSet& placed, const SlotBatch& batch, bool has_final_draws,
                               QuantizedBatch& located) {
  const rules::Layer& layer = placed.layer();
  const Tiling& tiling = placed.tiling();
  Field<double> xs;
  Field<double> ys;
  if (has_final_draws) {
    take_offsets(placed, batch, located.final_draws, xs, ys);
    located.cell_classes = located.final_draws.cell_classes;
  } else {
    find_offsets(layer.slots, batch, tiling.origin(), xs, ys);
    find_cell_classes(layer.static_constraints.grid, tiling.origin(), batch.size(), xs, ys, located.cell_classes);
  }
  Field<std::int32_t> columns;
  Field<std::int32_t> rows;
  find_in_tiles(tiling, batch.size(), xs, columns, located.xs);
  find_in_tiles(tiling, batch.size(), ys, rows, located.ys);
  tiling.find_all({columns.data(), batch.size()}, rows.data(), located.tiles.data());
}

HWY_FLATTEN void locate_candidates(const PlacedSet& placed, const SlotBatch& batch, bool has_final_draws,
                                   QuantizedBatch& located) {
  locate_pivots(placed, batch, has_final_draws, located);
  const rules::Layer& layer = placed.layer();
  const Quantizer& quantizer = placed.quantizer();
  const bool leans = layer.extremes.lean_affects_pairs;
  const auto lean_of = [&](std::size_t i) { return leans ? located.final_draws.leans[i] : 0; };
  const bool varies = rules::varies(layer);
  const auto size_of = [&](std::size_t i) {
    return varies ? ObjectSize::of(located.final_draws.candidates[i]) : ObjectSize{batch.traits(i)};
  };
  if ((batch.traits_are_alike() && !leans) || quantizer.kind() == QuantizerKind::kAlike) {
    located.shapes.fill(quantizer.pack_size({batch.traits(0)}, 0));
  } else {
    for (std::size_t i = 0; i < batch.size(); ++i) located.shapes[i] = quantizer.pack_size(size_of(i), lean_of(i));
  }
  for (std::size_t i = 0; placed.has_large() && i < batch.size(); ++i) {
    if (placed.is_large(size_of(i)) || lean_of(i) > layer.extremes.usual_lean)
      located.tiles[i] = QuantizedBatch::kLarge;
  }
  for (std::size_t i = 0; placed.outgrows_cell_classes() && !has_final_draws && i < batch.size(); ++i) {
    const rules::Traits traits = batch.traits(i);
    if (layer.footprints.list[traits.footprint].outer * traits.scale > layer.static_constraints.grid.largest_radius)
      located.cell_classes[i] = {rules::CellClass::kTestAll};
  }
  for (std::size_t i = 0; i < batch.size(); ++i)
    located.tiles[i] |= located.cell_classes[i].sure_reason() == rules::Reason::kNone ? 0 : Tiling::kNoTile;
  if (quantizer.kind() == QuantizerKind::kTwins) add_facings<QuantizerKind::kTwins>(layer, batch, located);
  if (quantizer.turns() && quantizer.kind() != QuantizerKind::kTwins)
    add_facings<QuantizerKind::kRectangles>(layer, batch, located);
}

}  // namespace
}  // namespace strew::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew::cpu {

HWY_EXPORT(locate_pivots);
HWY_EXPORT(locate_candidates);

void QuantizedBatch::locate(const PlacedSet& placed, SlotBatch& batch) {
  const bool has_final_draws = FinalDrawBatch::is_needed(placed.layer());
  if (has_final_draws) final_draws.find(placed.layer(), batch);
  HWY_DYNAMIC_DISPATCH(locate_candidates)(placed, batch, has_final_draws, *this);
}

void QuantizedBatch::locate_least(const PlacedSet& placed, const SlotBatch& batch) {
  HWY_DYNAMIC_DISPATCH(locate_pivots)(placed, batch, false, *this);
  shapes.fill(placed.quantizer().pack_size({{0, 0}, placed.layer().pair_constraint.least().spacing()}, 0));
}

void QuantizedBatch::announce(PlacedSet& placed, const SlotBatch& batch) const {
  const rules::Layer& layer = placed.layer();
  for (std::size_t i = 0; layer.slots.redraws > 0 && i < batch.size(); ++i)
    placed.note_draw(batch.index(i), batch.number(i));
  for (std::size_t i = 0; layer.pair_constraint.stacked && i < batch.size(); ++i)
    placed.note_height(batch.index(i), final_draws.heights[i]);
}

std::span<const std::uint8_t> QuantizedBatch::viable(const PlacedSet& placed, const SlotBatch& batch,
                                                     const PairTest& test) {
  std::size_t kept = 0;
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < batch.size(); ++i) {
    if (test.exact.applies() ? tiles[i] == Tiling::kNoTile : cell_classes[i].sure_reason() != rules::Reason::kNone)
      continue;
    if (tiles[i] == kLarge || !test.exact.applies()) {
      viable_[kept++] = static_cast<std::uint8_t>(i);
      continue;
    }
    first_buckets_[count] = static_cast<std::uint32_t>(tiles[i] * placed.tiling().shape().buckets());
    candidates_[count++] = {xs[i], ys[i], shapes[i], i};
  }
  for (std::size_t first = 0; first < count; first += Survivors::kBatch) {
    placed.filter(placed.grid(0), test, std::span(candidates_).first(count).subspan(first), &first_buckets_[first],
                  final_draws.heights.data(), survivors_);
    for (std::size_t i = 0; i < survivors_.count; ++i)
      viable_[kept++] = static_cast<std::uint8_t>(survivors_.candidates[i].source);
  }
  return {viable_.data(), kept};
}

}  // namespace strew::cpu
#endif
