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

HWY_INLINE bool any_negative(Floats v) { return !hn::AllFalse(FloatTag(), hn::Lt(v, hn::Zero(FloatTag()))); }

/// |u . v| and |u x v|.
HWY_INLINE Floats along(Floats ux, Floats uy, Floats vx, Floats vy) {
  return hn::Abs(hn::MulAdd(ux, vx, hn::Mul(uy, vy)));
}
HWY_INLINE Floats across(Floats ux, Floats uy, Floats vx, Floats vy) {
  return hn::Abs(hn::MulSub(ux, vy, hn::Mul(uy, vx)));
}

constexpr bool is_rectangular(ProbeKind kind) { return kind == ProbeKind::kRectangles || kind == ProbeKind::kTwins; }

/// Facings stay at their packed scale, and the sizes of `kRectangles` in half steps.
template <ProbeKind kKind>
HWY_INLINE Floats cosine_of(Words shapes) {
  return signed_field<0, facing_bits(kKind)>(shapes);
}
template <ProbeKind kKind>
HWY_INLINE Floats sine_of(Words shapes) {
  return signed_field<facing_bits(kKind), facing_bits(kKind)>(shapes);
}

/// One spot against vectors of lanes. It copies what it reads, which stores could otherwise be thought to change.
template <ProbeKind kKind, std::uint32_t kWindow>  // `kWindow` 0 reads the window's size at run time.
class Comparer {
 public:
  Comparer(const GridShape& shape, const BucketGrid& grid, const SiftLimits& limits)
      : shape_(shape),
        grid_(grid),
        limits_(limits),
        size_step_(kKind == ProbeKind::kRectangles ? limits.half_step : 1),
        offset_scale_(1 / (facing_scale(kKind) * size_step_)) {}

  HWY_INLINE void prefetch_positions(const Spot& spot) const {
    prefetch_window(shape_, window(), grid_.positions, spot);
  }
  HWY_INLINE void prefetch_shapes(const Spot& spot) const { prefetch_window(shape_, window(), grid_.shapes, spot); }

  /// Calls `visit(lane)` for each vector of the window.
  template <typename Visit>
  HWY_INLINE void for_each_vector(const Spot& spot, Visit visit) const {
    std::size_t start = std::size_t{shape_.window_start(spot)} * kBucketLanes;
    for (std::uint32_t row = 0; row < window(); ++row, start += std::size_t{shape_.stride} * kBucketLanes) {
      for (std::size_t lane = 0; lane < std::size_t{window()} * kBucketLanes; lane += hn::Lanes(FloatTag()))
        visit(start + lane);
    }
  }

  /// Each result is negative in the lanes where its name holds.
  HWY_INLINE void compare(const Spot& spot, std::size_t lane, Floats& crowded, Floats& close) const {
    const Words positions = hn::LoadU(WordTag(), grid_.positions + lane);
    const Floats dx = hn::Sub(unsigned_field<0, 16>(positions), splat(spot.x));
    const Floats dy = hn::Sub(unsigned_field<16, 16>(positions), splat(spot.y));
    const Floats squared = hn::MulAdd(dx, dx, hn::Mul(dy, dy));
    const Words own = hn::Set(WordTag(), spot.shape);
    Floats crowded_within = splat(limits_.crowded_pivots);
    Floats close_within = splat(limits_.clear_pivots);
    if constexpr (kKind == ProbeKind::kDiscs) {
      const Words other = hn::LoadU(WordTag(), grid_.shapes + lane);
      const Floats inner = hn::Add(signed_field<0, 16>(own), splat(limits_.crowded_gap));
      const Floats outer = hn::Add(signed_field<16, 16>(own), splat(limits_.clear_gap));
      crowded_within = hn::Max(crowded_within, hn::Add(inner, signed_field<0, 16>(other)));
      close_within = hn::Max(close_within, hn::Add(outer, signed_field<16, 16>(other)));
    }
    crowded = hn::NegMulAdd(crowded_within, crowded_within, squared);
    close = hn::NegMulAdd(close_within, close_within, squared);
    if constexpr (is_rectangular(kKind)) {
      const Floats gap = rectangle_gap(dx, dy, own, hn::LoadU(WordTag(), grid_.shapes + lane));
      const Floats beyond_reach = hn::Sub(squared, splat(shape_.reach * shape_.reach));
      crowded = hn::Min(crowded, hn::Sub(gap, splat(limits_.crowded_gap)));
      close = hn::Min(close, hn::Max(beyond_reach, hn::Sub(gap, splat(limits_.clear_gap))));
    }
  }

  /// The least of those over the window.
  HWY_INLINE void compare_all(const Spot& spot, Floats& most_crowded, Floats& closest) const {
    most_crowded = closest = splat(1);
    for_each_vector(spot, [&](std::size_t lane) HWY_ATTR {
      Floats crowded = most_crowded;
      Floats close = closest;
      compare(spot, lane, crowded, close);
      most_crowded = hn::Min(most_crowded, crowded);
      closest = hn::Min(closest, close);
    });
  }

  /// True if the others' pivots are enough to show that it is crowded. It reads no shapes but the spot's.
  HWY_INLINE bool crowded_by_pivots(const Spot& spot) const {
    const Words own = hn::Set(WordTag(), spot.shape);
    Floats nearest = splat(std::numeric_limits<float>::max());
    Floats nearest_to_edge = nearest;
    for_each_vector(spot, [&](std::size_t lane) HWY_ATTR {
      const Words others = hn::LoadU(WordTag(), grid_.positions + lane);
      const Floats dx = hn::Sub(unsigned_field<0, 16>(others), splat(spot.x));
      const Floats dy = hn::Sub(unsigned_field<16, 16>(others), splat(spot.y));
      nearest = hn::Min(nearest, hn::MulAdd(dx, dx, hn::Mul(dy, dy)));
      if constexpr (is_rectangular(kKind))
        nearest_to_edge = hn::Min(nearest_to_edge, squared_to_rectangle(dx, dy, own));
    });
    Floats within = splat(limits_.crowded_pivots);
    if constexpr (kKind == ProbeKind::kDiscs)
      within = hn::Max(within, hn::Add(signed_field<0, 16>(own), splat(limits_.crowded_by_pivot)));
    Floats crowded = hn::NegMulAdd(within, within, nearest);
    if constexpr (is_rectangular(kKind))
      crowded = hn::Min(crowded, hn::Sub(nearest_to_edge, splat(limits_.crowded_by_pivot * limits_.crowded_by_pivot)));
    return any_negative(crowded);
  }

 private:
  HWY_INLINE std::uint32_t window() const { return kWindow == 0 ? shape_.window : kWindow; }

  HWY_INLINE Floats half_length(Words shapes) const {
    return kKind == ProbeKind::kTwins ? splat(limits_.half_length) : unsigned_field<16, 8>(shapes);
  }
  HWY_INLINE Floats half_width(Words shapes) const {
    return kKind == ProbeKind::kTwins ? splat(limits_.half_width) : unsigned_field<24, 8>(shapes);
  }
  HWY_INLINE Floats in_steps(Floats size) const {
    return kKind == ProbeKind::kTwins ? size : hn::Mul(size, splat(size_step_));
  }

  /// `rules::rectangle_gap` on packed shapes.
  HWY_INLINE Floats rectangle_gap(Floats dx, Floats dy, Words a, Words b) const {
    const Floats x = hn::Mul(dx, splat(offset_scale_));
    const Floats y = hn::Mul(dy, splat(offset_scale_));
    const Floats a_cos = cosine_of<kKind>(a);
    const Floats a_sin = sine_of<kKind>(a);
    const Floats a_long = half_length(a);
    const Floats a_wide = half_width(a);
    const Floats b_cos = cosine_of<kKind>(b);
    const Floats b_sin = sine_of<kKind>(b);
    const Floats b_long = half_length(b);
    const Floats b_wide = half_width(b);
    const Floats to_unit = splat(1 / (facing_scale(kKind) * facing_scale(kKind)));
    const Floats c = along(hn::Mul(a_cos, to_unit), hn::Mul(a_sin, to_unit), b_cos, b_sin);
    const Floats s = across(hn::Mul(a_cos, to_unit), hn::Mul(a_sin, to_unit), b_cos, b_sin);
    const Floats a_along = hn::Sub(along(a_cos, a_sin, x, y), hn::MulAdd(b_long, c, hn::MulAdd(b_wide, s, a_long)));
    const Floats a_across = hn::Sub(across(a_cos, a_sin, x, y), hn::MulAdd(b_long, s, hn::MulAdd(b_wide, c, a_wide)));
    const Floats b_along = hn::Sub(along(b_cos, b_sin, x, y), hn::MulAdd(a_long, c, hn::MulAdd(a_wide, s, b_long)));
    const Floats b_across = hn::Sub(across(b_cos, b_sin, x, y), hn::MulAdd(a_long, s, hn::MulAdd(a_wide, c, b_wide)));
    return in_steps(hn::Max(hn::Max(a_along, a_across), hn::Max(b_along, b_across)));
  }

  HWY_INLINE Floats squared_to_rectangle(Floats dx, Floats dy, Words rectangle) const {
    const Floats cosine = hn::Mul(cosine_of<kKind>(rectangle), splat(1 / facing_scale(kKind)));
    const Floats sine = hn::Mul(sine_of<kKind>(rectangle), splat(1 / facing_scale(kKind)));
    const Floats x = hn::Max(hn::Sub(along(cosine, sine, dx, dy), in_steps(half_length(rectangle))), splat(0));
    const Floats y = hn::Max(hn::Sub(across(cosine, sine, dx, dy), in_steps(half_width(rectangle))), splat(0));
    return hn::MulAdd(x, x, hn::Mul(y, y));
  }

  GridShape shape_;
  BucketGrid grid_;
  SiftLimits limits_;
  float size_step_;
  float offset_scale_;
};

template <ProbeKind kKind, std::uint32_t kWindow>
bool sift(const GridShape& shape, const BucketGrid& grid, const SiftLimits& limits, const Spot& spot,
          CloseCalls& calls) {
  const Comparer<kKind, kWindow> comparer(shape, grid, limits);
  Floats most_crowded = splat(1);
  calls.count = 0;
  comparer.for_each_vector(spot, [&](std::size_t lane) HWY_ATTR {
    Floats crowded = most_crowded;
    Floats close = most_crowded;
    comparer.compare(spot, lane, crowded, close);
    most_crowded = hn::Min(most_crowded, crowded);
    if (any_negative(most_crowded)) return;
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(FloatTag(), hn::Lt(close, hn::Zero(FloatTag())), bytes.data());
    for (std::uint32_t bits = bytes[0] | (std::uint32_t{bytes[1]} << 8); bits != 0; bits &= bits - 1)
      calls.lanes[calls.count++] = static_cast<std::uint32_t>(lane + hwy::Num0BitsBelowLS1Bit_Nonzero32(bits));
  });
  return !any_negative(most_crowded);
}

template <ProbeKind kKind, std::uint32_t kWindow>
void thin(const GridShape& shape, const BucketGrid& grid, const SiftLimits& limits, std::span<const Spot> spots,
          Thinned& kept) {
  constexpr bool kAlike = kKind == ProbeKind::kAlike;
  const Comparer<kKind, kWindow> comparer(shape, grid, limits);
  const auto ahead = [](std::span<const Spot> all, std::size_t i) {
    return all[std::min(i + kPrefetchAhead, all.size() - 1)];
  };
  std::size_t count = std::min(spots.size(), Thinned::kBatch);
  if constexpr (!kAlike) {
    std::size_t left = 0;
    for (std::size_t i = 0; i < count; ++i) {
      comparer.prefetch_positions(ahead(spots, i));
      kept.spots[left] = spots[i];
      left += comparer.crowded_by_pivots(spots[i]) ? 0U : 1U;
    }
    spots = {kept.spots.data(), left};
    count = left;
    for (const Spot& spot : spots.first(std::min(left, kPrefetchAhead))) comparer.prefetch_shapes(spot);
  }
  std::size_t left = 0;
  for (std::size_t i = 0; i < count; ++i) {
    kAlike ? comparer.prefetch_positions(ahead(spots, i)) : comparer.prefetch_shapes(ahead(spots, i));
    Floats crowded = splat(1);
    Floats close = crowded;
    comparer.compare_all(spots[i], crowded, close);
    kept.spots[left] = spots[i];
    kept.has_close_calls[left] = any_negative(close);
    left += any_negative(crowded) ? 0U : 1U;
  }
  kept.count = left;
}

// NOLINTEND(misc-const-correctness)

template <ProbeKind kKind>
Sifter sifter_for_window(std::uint32_t window) {
  return window == 2 ? Sifter{&sift<kKind, 2>, &thin<kKind, 2>} : Sifter{&sift<kKind, 0>, &thin<kKind, 0>};
}

Sifter sifter_for(ProbeKind kind, std::uint32_t window) {
  if (kind == ProbeKind::kAlike) return sifter_for_window<ProbeKind::kAlike>(window);
  if (kind == ProbeKind::kDiscs) return sifter_for_window<ProbeKind::kDiscs>(window);
  if (kind == ProbeKind::kTwins) return sifter_for_window<ProbeKind::kTwins>(window);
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
