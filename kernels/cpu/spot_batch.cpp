// Plain loops, which the compiler puts on each target's vectors.
#include "kernels/cpu/spot_batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/spot_batch.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strew::cpu::HWY_NAMESPACE {
namespace {

template <typename T>
using Field = SpotBatch::Field<T>;

/// In ticks from `origin`.
HWY_INLINE void find_offsets(const rules::Slots& slots, const SlotBatch& batch, rules::Position origin,
                             Field<double>& xs, Field<double>& ys) {
  if (slots.in_cells() || slots.patches.size > 1 || slots.patches[0].triangle) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const rules::Position offset = batch.position(i) - origin;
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

/// The number of whole sides in `ticks`: -1 for any below 0, and no more than `most`.
HWY_INLINE std::int32_t whole(double ticks, double per_side, double most) {
  return static_cast<std::int32_t>(rules::clamped(ticks * per_side + 1, 0.0, most + 1)) - 1;
}

HWY_INLINE void find_in_tiles(const Tiling& tiling, std::size_t count, const Field<double>& offsets,
                              Field<std::int32_t>& tiles, Field<float>& steps) {
  const double side = tiling.side();
  const double per_side = 1 / side;
  const float steps_per_tick = tiling.steps_per_tick();
  const float rim = tiling.shape().rim;
  for (std::size_t i = 0; i < count; ++i) {
    tiles[i] = whole(offsets[i], per_side, Tiling::kMostAcross);
    steps[i] = static_cast<float>(offsets[i] - tiles[i] * side) * steps_per_tick + rim;
  }
}

/// A square's hint holds for a tick beyond it, so it will do for a draw that is located on the wrong side of its edge.
HWY_INLINE void find_hints(const rules::HintGrid& grid, rules::Position origin, std::size_t count,
                           const Field<double>& xs, const Field<double>& ys, Field<rules::Hint>& hints) {
  if (grid.hints.empty()) {
    hints.fill({rules::Hint::kLookAtAll});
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
  const rules::Hint* all = grid.hints.data;
  for (std::size_t i = 0; i < count; ++i)
    hints[i] = squares[i] == kOutside ? rules::Hint{rules::Hint::breaks(rules::Reason::kZone)} : all[squares[i]];
}

template <ProbeKind kKind>
HWY_INLINE void add_facings(const SlotBatch& batch, Field<std::uint32_t>& shapes) {
  Field<rules::Angle> yaws;
  for (std::size_t i = 0; i < batch.size(); ++i) yaws[i] = batch.yaw(i);
  for (std::size_t i = 0; i < batch.size(); ++i) shapes[i] |= Probe::pack_facing(kKind, yaws[i]);
}

HWY_FLATTEN void locate_spots(const PlacedSet& placed, const SlotBatch& batch, SpotBatch& spots) {
  const rules::Layer& layer = placed.layer();
  const Tiling& tiling = placed.tiling();
  Field<double> xs;
  Field<double> ys;
  find_offsets(layer.slots, batch, tiling.origin(), xs, ys);
  Field<std::int32_t> columns;
  Field<std::int32_t> rows;
  find_in_tiles(tiling, batch.size(), xs, columns, spots.xs);
  find_in_tiles(tiling, batch.size(), ys, rows, spots.ys);
  tiling.find_all({columns.data(), batch.size()}, rows.data(), spots.tiles.data());
  find_hints(layer.screen.grid, tiling.origin(), batch.size(), xs, ys, spots.hints);

  const Probe& probe = placed.probe();
  const std::size_t kinds = batch.traits_are_alike() ? 1 : batch.size();
  for (std::size_t i = 0; i < kinds; ++i) {
    const rules::Traits traits = batch.traits(i);
    const std::size_t count = kinds == 1 ? batch.size() : 1;
    std::fill_n(&spots.shapes[i], count, probe.pack_size(traits));
    if (layer.footprints.list[traits.footprint].outer * traits.scale > layer.screen.grid.largest_radius)
      std::fill_n(&spots.hints[i], count, rules::Hint{rules::Hint::kLookAtAll});
    if (placed.is_large(traits)) std::fill_n(&spots.tiles[i], count, SpotBatch::kLarge);
  }
  for (std::size_t i = 0; i < batch.size(); ++i)
    spots.tiles[i] |= spots.hints[i].sure_reason() == rules::Reason::kNone ? 0 : Tiling::kNoTile;
  if (probe.kind() == ProbeKind::kTwins) add_facings<ProbeKind::kTwins>(batch, spots.shapes);
  if (probe.kind() == ProbeKind::kRectangles) add_facings<ProbeKind::kRectangles>(batch, spots.shapes);
}

}  // namespace
}  // namespace strew::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew::cpu {

HWY_EXPORT(locate_spots);

void SpotBatch::locate(const PlacedSet& placed, const SlotBatch& batch) {
  HWY_DYNAMIC_DISPATCH(locate_spots)(placed, batch, *this);
}

std::span<const std::uint8_t> SpotBatch::hopeful(const PlacedSet& placed, const SlotBatch& batch,
                                                 const CrowdingTest& test) {
  std::size_t kept = 0;
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < batch.size(); ++i) {
    if (tiles[i] == Tiling::kNoTile) continue;
    if (tiles[i] == kLarge) {
      hopeful_[kept++] = static_cast<std::uint8_t>(i);
      continue;
    }
    first_buckets_[count] = static_cast<std::uint32_t>(tiles[i] * placed.tiling().shape().buckets());
    spots_[count++] = {xs[i], ys[i], shapes[i], i};
  }
  for (std::size_t first = 0; first < count; first += Thinned::kBatch) {
    placed.thin(placed.grid(0), test, std::span(spots_).first(count).subspan(first), &first_buckets_[first], thinned_);
    for (std::size_t i = 0; i < thinned_.count; ++i)
      hopeful_[kept++] = static_cast<std::uint8_t>(thinned_.spots[i].source);
  }
  return {hopeful_.data(), kept};
}

}  // namespace strew::cpu
#endif
