#include "kernels/cpu/sift.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/sift.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

// MulAdd rounds differently by target. That is safe here alone: the limits leave far more room than a rounding.

HWY_BEFORE_NAMESPACE();
namespace strew::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// NOLINTBEGIN(misc-const-correctness): it does not see assignments under `if constexpr`.

using FloatTag = hn::CappedTag<float, std::size_t{2} * kBucketLanes>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Words = hn::Vec<WordTag>;

constexpr std::size_t kPrefetchAhead = 12;

HWY_INLINE Floats splat(float value) { return hn::Set(FloatTag(), value); }

template <int kFirstBit, int kBits>
HWY_INLINE Floats unsigned_field(Words words) {
  Words field = hn::ShiftRight<kFirstBit>(words);
  if constexpr (kFirstBit + kBits < 32) field = hn::And(field, hn::Set(WordTag(), (1U << kBits) - 1));
  return hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), field));
}

template <int kFirstBit, int kBits>
HWY_INLINE Floats signed_field(Words words) {
  const auto at_top = hn::BitCast(IntTag(), hn::ShiftLeft<32 - kFirstBit - kBits>(words));
  return hn::ConvertTo(FloatTag(), hn::ShiftRight<32 - kBits>(at_top));
}

/// |u . v| and |u x v|.
HWY_INLINE Floats along(Floats ux, Floats uy, Floats vx, Floats vy) {
  return hn::Abs(hn::MulAdd(ux, vx, hn::Mul(uy, vy)));
}
HWY_INLINE Floats across(Floats ux, Floats uy, Floats vx, Floats vy) {
  return hn::Abs(hn::MulSub(ux, vy, hn::Mul(uy, vx)));
}

/// `rules::rectangle_gap` on packed shapes.
HWY_INLINE Floats packed_rectangle_gap(Floats dx, Floats dy, Words a, Words b, float half_step) {
  // Facings stay at their packed scale and sizes in half steps; the offset and the result are rescaled to suit.
  const Floats offset_scale = splat(1 / (kFacingScale * half_step));
  const Floats x = hn::Mul(dx, offset_scale);
  const Floats y = hn::Mul(dy, offset_scale);
  const Floats a_cos = signed_field<0, 8>(a);
  const Floats a_sin = signed_field<8, 8>(a);
  const Floats a_long = unsigned_field<16, 8>(a);
  const Floats a_wide = unsigned_field<24, 8>(a);
  const Floats b_cos = signed_field<0, 8>(b);
  const Floats b_sin = signed_field<8, 8>(b);
  const Floats b_long = unsigned_field<16, 8>(b);
  const Floats b_wide = unsigned_field<24, 8>(b);
  const Floats unit_cos = hn::Mul(a_cos, splat(1 / (kFacingScale * kFacingScale)));
  const Floats unit_sin = hn::Mul(a_sin, splat(1 / (kFacingScale * kFacingScale)));
  const Floats c = along(unit_cos, unit_sin, b_cos, b_sin);
  const Floats s = across(unit_cos, unit_sin, b_cos, b_sin);
  const Floats a_along = hn::Sub(along(a_cos, a_sin, x, y), hn::MulAdd(b_long, c, hn::MulAdd(b_wide, s, a_long)));
  const Floats a_across = hn::Sub(across(a_cos, a_sin, x, y), hn::MulAdd(b_long, s, hn::MulAdd(b_wide, c, a_wide)));
  const Floats b_along = hn::Sub(along(b_cos, b_sin, x, y), hn::MulAdd(a_long, c, hn::MulAdd(a_wide, s, b_long)));
  const Floats b_across = hn::Sub(across(b_cos, b_sin, x, y), hn::MulAdd(a_long, s, hn::MulAdd(a_wide, c, b_wide)));
  return hn::Mul(hn::Max(hn::Max(a_along, a_across), hn::Max(b_along, b_across)), splat(half_step));
}

HWY_INLINE Floats squared_distance_to_rectangle(Floats dx, Floats dy, Words rectangle, float half_step) {
  const Floats cosine = hn::Mul(signed_field<0, 8>(rectangle), splat(1 / kFacingScale));
  const Floats sine = hn::Mul(signed_field<8, 8>(rectangle), splat(1 / kFacingScale));
  const Floats x = hn::ZeroIfNegative(
      hn::NegMulAdd(unsigned_field<16, 8>(rectangle), splat(half_step), along(cosine, sine, dx, dy)));
  const Floats y = hn::ZeroIfNegative(
      hn::NegMulAdd(unsigned_field<24, 8>(rectangle), splat(half_step), across(cosine, sine, dx, dy)));
  return hn::MulAdd(x, x, hn::Mul(y, y));
}

/// Compares the spot with one vector of lanes. Each result is negative where its name holds.
template <ProbeKind kKind>
HWY_INLINE void compare(const GridShape& shape, const BucketGrid& grid, const SiftLimits& limits, const Spot& spot,
                        std::size_t lane, Floats& crowded, Floats& close) {
  const Words positions = hn::LoadU(WordTag(), grid.positions + lane);
  const Floats dx = hn::Sub(unsigned_field<0, 16>(positions), splat(spot.x));
  const Floats dy = hn::Sub(unsigned_field<16, 16>(positions), splat(spot.y));
  const Floats squared = hn::MulAdd(dx, dx, hn::Mul(dy, dy));
  Floats crowded_within = splat(limits.crowded_pivots);
  Floats close_within = splat(limits.clear_pivots);
  if constexpr (kKind == ProbeKind::kDiscs) {
    const Words own = hn::Set(WordTag(), spot.shape);
    const Words other = hn::LoadU(WordTag(), grid.shapes + lane);
    const Floats inner = hn::Add(signed_field<0, 16>(own), splat(limits.crowded_gap));
    const Floats outer = hn::Add(signed_field<16, 16>(own), splat(limits.clear_gap));
    crowded_within = hn::Max(crowded_within, hn::Add(inner, signed_field<0, 16>(other)));
    close_within = hn::Max(close_within, hn::Add(outer, signed_field<16, 16>(other)));
  }
  crowded = hn::NegMulAdd(crowded_within, crowded_within, squared);
  close = hn::NegMulAdd(close_within, close_within, squared);
  if constexpr (kKind == ProbeKind::kRectangles) {
    const Floats gap = packed_rectangle_gap(dx, dy, hn::Set(WordTag(), spot.shape),
                                            hn::LoadU(WordTag(), grid.shapes + lane), limits.half_step);
    const Floats beyond_reach = hn::Sub(squared, splat(shape.reach * shape.reach));
    crowded = hn::Min(crowded, hn::Sub(gap, splat(limits.crowded_gap)));
    close = hn::Min(close, hn::Max(beyond_reach, hn::Sub(gap, splat(limits.clear_gap))));
  }
}

HWY_INLINE bool any_negative(Floats v) { return !hn::AllFalse(FloatTag(), hn::Lt(v, hn::Zero(FloatTag()))); }

/// Calls `visit(lane)` for each vector of the window, which is rounded up to whole pairs of buckets.
template <typename Visit>
HWY_INLINE void for_each_vector(const GridShape& shape, std::uint32_t window, const Spot& spot, Visit visit) {
  const std::size_t width = std::size_t{(window + 1) & ~1U} * kBucketLanes;
  std::size_t start = std::size_t{shape.window_start(spot)} * kBucketLanes;
  for (std::uint32_t row = 0; row < window; ++row, start += std::size_t{shape.stride} * kBucketLanes) {
    for (std::size_t lane = 0; lane < width; lane += hn::Lanes(FloatTag())) visit(start + lane);
  }
}

/// `kWindow` 0 reads the window's size at run time.
template <ProbeKind kKind, std::uint32_t kWindow>
std::size_t sift(const GridShape& shape, const BucketGrid& grid, const SiftLimits& limits, std::span<const Spot> spots,
                 std::size_t first, CloseCalls& calls) {
  const std::uint32_t window = kWindow == 0 ? shape.window : kWindow;
  for (std::size_t i = first; i < spots.size(); ++i) {
    const Spot spot = spots[i];
    Floats crowded = splat(1);
    Floats close = splat(1);
    Floats most_crowded = crowded;
    Floats closest = close;
    for_each_vector(shape, window, spot, [&](std::size_t lane) HWY_ATTR {
      compare<kKind>(shape, grid, limits, spot, lane, crowded, close);
      most_crowded = hn::Min(most_crowded, crowded);
      closest = hn::Min(closest, close);
    });
    if (any_negative(most_crowded)) continue;
    calls.count = 0;
    if (!any_negative(closest)) return i;
    for_each_vector(shape, window, spot, [&](std::size_t lane) HWY_ATTR {
      compare<kKind>(shape, grid, limits, spot, lane, crowded, close);
      std::array<std::uint8_t, 8> bytes{};
      hn::StoreMaskBits(FloatTag(), hn::Lt(close, hn::Zero(FloatTag())), bytes.data());
      for (std::uint32_t bits = bytes[0] | (std::uint32_t{bytes[1]} << 8); bits != 0; bits &= bits - 1) {
        calls.lanes[calls.count++] = static_cast<std::uint32_t>(lane + hwy::Num0BitsBelowLS1Bit_Nonzero32(bits));
      }
    });
    return i;
  }
  return spots.size();
}

template <ProbeKind kKind, std::uint32_t kWindow>
std::size_t thin(const GridShape& grid_shape, const BucketGrid& grid, const SiftLimits& sift_limits,
                 std::span<const Spot> spots, std::size_t first, std::size_t end, Spot* kept) {
  // Copies, which the stores below cannot be thought to change.
  const GridShape shape = grid_shape;
  const SiftLimits limits = sift_limits;
  const std::uint32_t* positions = grid.positions;
  std::size_t count = 0;
  for (std::size_t i = first; i < end; ++i) {
    prefetch_window(shape, positions, spots[std::min(i + kPrefetchAhead, spots.size() - 1)]);
    const Spot& spot = spots[i];
    const Words own = hn::Set(WordTag(), spot.shape);
    Floats nearest = splat(std::numeric_limits<float>::max());
    Floats nearest_to_edge = nearest;
    for_each_vector(shape, kWindow == 0 ? shape.window : kWindow, spot, [&](std::size_t lane) HWY_ATTR {
      const Words others = hn::LoadU(WordTag(), positions + lane);
      const Floats dx = hn::Sub(unsigned_field<0, 16>(others), splat(spot.x));
      const Floats dy = hn::Sub(unsigned_field<16, 16>(others), splat(spot.y));
      nearest = hn::Min(nearest, hn::MulAdd(dx, dx, hn::Mul(dy, dy)));
      if constexpr (kKind == ProbeKind::kRectangles) {
        nearest_to_edge = hn::Min(nearest_to_edge, squared_distance_to_rectangle(dx, dy, own, limits.half_step));
      }
    });
    Floats within = splat(limits.crowded_pivots);
    if constexpr (kKind == ProbeKind::kDiscs)
      within = hn::Max(within, hn::Add(signed_field<0, 16>(own), splat(limits.crowded_by_pivot)));
    Floats crowded = hn::NegMulAdd(within, within, nearest);
    if constexpr (kKind == ProbeKind::kRectangles) {
      crowded = hn::Min(crowded, hn::Sub(nearest_to_edge, splat(limits.crowded_by_pivot * limits.crowded_by_pivot)));
    }
    kept[count] = spot;
    count += any_negative(crowded) ? 0U : 1U;
  }
  if constexpr (kKind != ProbeKind::kAlike) {
    for (const Spot& spot : std::span(kept, count)) prefetch_window(shape, grid.shapes, spot);
  }
  return count;
}

// NOLINTEND(misc-const-correctness)

template <ProbeKind kKind>
Sifter sifter_for_window(std::uint32_t window) {
  return window == 2 ? Sifter{&sift<kKind, 2>, &thin<kKind, 2>} : Sifter{&sift<kKind, 0>, &thin<kKind, 0>};
}

Sifter sifter_for(ProbeKind kind, std::uint32_t window) {
  if (kind == ProbeKind::kAlike) return sifter_for_window<ProbeKind::kAlike>(window);
  if (kind == ProbeKind::kDiscs) return sifter_for_window<ProbeKind::kDiscs>(window);
  return sifter_for_window<ProbeKind::kRectangles>(window);
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace strew::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew::cpu {

HWY_EXPORT(sifter_for);
HWY_EXPORT(target_name);

Sifter choose_sifter(ProbeKind kind, std::uint32_t window) { return HWY_DYNAMIC_DISPATCH(sifter_for)(kind, window); }

std::string instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace strew::cpu
#endif
