// The broad phase's SIMD code, which Highway compiles once for each instruction set.
#include "kernels/cpu/buckets/broad_phase.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/buckets/broad_phase.cpp"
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

constexpr std::size_t kPrefetchAhead = 16;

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

constexpr bool is_rectangular(QuantizerKind kind) {
  return kind != QuantizerKind::kAlike && kind != QuantizerKind::kDiscs;
}

/// Facings stay at their packed scale, and the sizes of `kRectangles` in half steps.
template <QuantizerKind kKind>
HWY_INLINE Floats cosine_of(Words shapes) {
  return signed_field<0, facing_bits(kKind)>(shapes);
}
template <QuantizerKind kKind>
HWY_INLINE Floats sine_of(Words shapes) {
  return signed_field<facing_bits(kKind), facing_bits(kKind)>(shapes);
}

/// In steps: the error of rounding a candidate to whole steps, and the error of turning an offset.
constexpr float kCoarseError = 0.75F;
constexpr float kTurningError = 1.5F;

HWY_INLINE std::uint32_t whole(float value) { return static_cast<std::uint32_t>(static_cast<std::int32_t>(value)); }
HWY_INLINE std::uint32_t pair(std::uint32_t low, std::uint32_t high) { return (low & 0xFFFFU) | (high << 16); }

/// A coarse squared distance below this is surely within `steps`.
HWY_INLINE std::uint32_t surely_within(float steps) {
  const std::int32_t tenths = std::clamp(static_cast<std::int32_t>(10 * (steps - kCoarseError)), 0, 40000);
  return static_cast<std::uint32_t>(tenths * tenths) / 100;
}

/// A batch of candidates in pairs of 16 bits, worked out on vectors so that the test of each has only to load them.
struct Coarse {
  std::array<std::uint32_t, Survivors::kBatch + kPrefetchAhead> starts;  // The first bucket of each window.
  std::array<std::uint32_t, Survivors::kBatch> positions;
  std::array<std::uint32_t, Survivors::kBatch> cosines;  // The cosine, twice.
  std::array<std::uint32_t, Survivors::kBatch> sines;    // The sine, and then its negative.
  std::array<std::uint32_t, Survivors::kBatch> sizes;    // A rectangle's halves; for a disc, `surely_within` its reach.
  std::array<std::uint32_t, Survivors::kBatch> gaps;     // `surely_within` the gap about a tilted rectangle.
  std::array<float, Survivors::kBatch> heights;

  template <QuantizerKind kKind>
  HWY_INLINE void take(const GridShape shape, const BroadPhaseLimits limits,
                       std::span<const QuantizedCandidate> candidates, const std::uint32_t* first_buckets) {
    const std::size_t known = std::min(candidates.size(), starts.size());
    for (std::size_t i = 0; i < known; ++i) starts[i] = shape.window_start(candidates[i]);
    for (std::size_t i = 0; i < known && first_buckets != nullptr; ++i) starts[i] += first_buckets[i];
    std::fill(starts.begin() + known, starts.end(), 0);
    for (std::size_t i = 0; i < std::min(known, Survivors::kBatch); ++i) {
      positions[i] = pair(whole(candidates[i].x + 0.5F), whole(candidates[i].y + 0.5F));
      const std::uint32_t own = candidates[i].shape;
      if constexpr (kKind == QuantizerKind::kDiscs) {
        const auto inner = static_cast<float>(static_cast<std::int32_t>(own << 16) >> 16);
        sizes[i] = std::max(surely_within(limits.conflict_pivots), surely_within(inner + limits.conflict_to_pivot));
      } else if constexpr (is_rectangular(kKind)) {
        constexpr int kBits = facing_bits(kKind);
        const auto field = [&](int first) {
          constexpr std::int32_t kToFixedPoint = 32767 / static_cast<std::int32_t>(facing_scale(kKind));
          return static_cast<std::uint32_t>((static_cast<std::int32_t>(own << (32 - first - kBits)) >> (32 - kBits)) *
                                            kToFixedPoint);
        };
        const auto half = [&](int first) {
          return whole(static_cast<float>(static_cast<std::int32_t>((own >> first) & ((1U << half_bits(kKind)) - 1))) *
                       limits.half_step);
        };
        if constexpr (kKind == QuantizerKind::kTilted) {
          const auto lean = static_cast<float>(static_cast<std::int32_t>(own >> 28));
          gaps[i] = surely_within(limits.conflict_to_pivot - kTurningError -
                                  (limits.drift + lean * limits.shortening) * lean);
        }
        cosines[i] = pair(field(0), field(0));
        sines[i] = pair(field(kBits), 0 - field(kBits));
        sizes[i] = kKind == QuantizerKind::kTwins ? pair(whole(limits.half_length), whole(limits.half_width))
                                                  : pair(half(16), half(16 + half_bits(kKind)));
      }
    }
  }
};

/// For each mask of eight lanes, the numbers of the lanes that it sets, packed to the front.
constexpr auto kLanesOfMask = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    for (std::size_t lane = 0, count = 0; lane < 8; ++lane) {
      if (((mask >> lane) & 1) != 0) table[mask][count++] = static_cast<std::uint8_t>(lane);
    }
  }
  return table;
}();

/// Highway's `Compress`. Where that needs a table, GCC copies the table onto the stack at every call.
HWY_INLINE Words chosen_first(Words words, hn::Mask<FloatTag> chosen) {
#if HWY_MAX_BYTES > 32 || HWY_TARGET == HWY_SCALAR
  return hn::Compress(words, hn::RebindMask(WordTag(), chosen));
#else
  std::array<std::uint8_t, 8> mask{};
  hn::StoreMaskBits(FloatTag(), chosen, mask.data());
  const auto lanes = hn::LoadU(hn::Rebind<std::uint8_t, WordTag>(), kLanesOfMask[mask[0]].data());
  return hn::TableLookupLanes(words, hn::IndicesFromVec(WordTag(), hn::PromoteTo(WordTag(), lanes)));
#endif
}

/// The lanes of a window that are in reach of a candidate, side by side, and then a vector's worth of empty lanes.
struct NearLanes {
  static constexpr std::size_t kRoom = std::size_t{kWidestWindow * kWidestWindow + 4} * kBucketLanes;

  std::size_t count = 0;
  std::array<std::uint32_t, kRoom> positions;
  std::array<std::uint32_t, kRoom> shapes;
  std::array<float, kRoom> heights;
  std::array<std::uint32_t, kRoom> lanes;  // Each lane's index in the grid.
};

/// Compares one candidate with vectors of lanes. It copies what it reads, so that the compiler knows that stores do not
/// change it. A `kWindow` of 0 reads the window's size at run time.
template <QuantizerKind kKind, std::uint32_t kWindow, bool kStacked>
class Comparer {
 public:
  Comparer(const GridShape& shape, const BucketGrid& grid, const BroadPhaseLimits& limits)
      : shape_(shape),
        grid_(grid),
        limits_(limits),
        size_step_(kKind == QuantizerKind::kRectangles || kKind == QuantizerKind::kTilted ? limits.half_step : 1),
        offset_scale_(1 / (facing_scale(kKind) * size_step_)) {}

  HWY_INLINE void prefetch_positions(std::uint32_t start) const {
    prefetch_window(shape_, window(), grid_.positions, start);
    if constexpr (kStacked) prefetch_window(shape_, window(), grid_.heights, start);
  }
  HWY_INLINE void prefetch_shapes(std::uint32_t start) const {
    if constexpr (kKind != QuantizerKind::kAlike) prefetch_window(shape_, window(), grid_.shapes, start);
  }

  /// Calls `visit(lane)` for each vector of the window that starts at this bucket.
  template <typename Visit>
  HWY_INLINE void for_each_vector(std::uint32_t bucket, Visit visit) const {
    std::size_t start = std::size_t{bucket} * kBucketLanes;
    for (std::uint32_t row = 0; row < window(); ++row, start += std::size_t{shape_.stride} * kBucketLanes) {
      for (std::size_t lane = 0; lane < std::size_t{window()} * kBucketLanes; lane += hn::Lanes(FloatTag()))
        visit(start + lane);
    }
  }

  /// Calls `visit(in_conflict, close, lane_of)` for vectors that hold all of the window's lanes that are in reach.
  /// `in_conflict` and `close` are negative in the lanes where their names hold, and `lane_of(i)` is the grid's lane
  /// behind their i-th.
  template <typename Visit>
  HWY_INLINE void compare_window(const QuantizedCandidate& quantized, float height, std::uint32_t start,
                                 Visit visit) const {
    Floats in_conflict = splat(1);
    Floats close = in_conflict;
    // Rectangles take long to compare, and most lanes of a wide window are empty or out of reach.
    if constexpr (is_rectangular(kKind) && kWindow == 0) {
      NearLanes near;
      gather(quantized, start, near);
      const BucketGrid gathered{near.positions.data(), near.shapes.data(), near.heights.data()};
      for (std::size_t lane = 0; lane < near.count; lane += hn::Lanes(FloatTag())) {
        compare(quantized, height, gathered, lane, in_conflict, close);
        visit(in_conflict, close, [&](std::size_t i) { return near.lanes[lane + i]; });
      }
    } else {
      for_each_vector(start, [&](std::size_t lane) HWY_ATTR {
        compare(quantized, height, grid_, lane, in_conflict, close);
        visit(in_conflict, close, [&](std::size_t i) { return static_cast<std::uint32_t>(lane + i); });
      });
    }
  }

  HWY_INLINE void gather(const QuantizedCandidate& quantized, std::uint32_t start, NearLanes& near) const {
    std::size_t count = 0;
    for_each_vector(start, [&](std::size_t lane) HWY_ATTR {
      const Words positions = hn::LoadU(WordTag(), grid_.positions + lane);
      const Floats dx = hn::Sub(unsigned_field<0, 16>(positions), splat(quantized.x));
      const Floats dy = hn::Sub(unsigned_field<16, 16>(positions), splat(quantized.y));
      const auto in_reach = hn::Lt(hn::MulAdd(dx, dx, hn::Mul(dy, dy)), splat(shape_.reach * shape_.reach));
      const auto keep = [&](Words words, std::uint32_t* list)
                            HWY_ATTR { hn::StoreU(chosen_first(words, in_reach), WordTag(), list + count); };
      keep(positions, near.positions.data());
      keep(hn::LoadU(WordTag(), grid_.shapes + lane), near.shapes.data());
      keep(hn::Add(hn::Iota(WordTag(), 0), hn::Set(WordTag(), static_cast<std::uint32_t>(lane))), near.lanes.data());
      if constexpr (kStacked) {
        const Words heights = hn::BitCast(WordTag(), hn::LoadU(FloatTag(), grid_.heights + lane));
        hn::StoreU(hn::BitCast(FloatTag(), chosen_first(heights, in_reach)), FloatTag(), &near.heights[count]);
      }
      count += hn::CountTrue(FloatTag(), in_reach);
    });
    hn::StoreU(hn::Zero(WordTag()), WordTag(), &near.positions[count]);
    hn::StoreU(hn::Zero(WordTag()), WordTag(), &near.shapes[count]);
    if constexpr (kStacked) hn::StoreU(hn::Zero(FloatTag()), FloatTag(), &near.heights[count]);
    assert(count + hn::Lanes(FloatTag()) <= NearLanes::kRoom);
    near.count = count;
  }

  HWY_INLINE void compare(const QuantizedCandidate& quantized, float height, const BucketGrid& grid, std::size_t lane,
                          Floats& in_conflict, Floats& close) const {
    const Words positions = hn::LoadU(WordTag(), grid.positions + lane);
    const Floats dx = hn::Sub(unsigned_field<0, 16>(positions), splat(quantized.x));
    const Floats dy = hn::Sub(unsigned_field<16, 16>(positions), splat(quantized.y));
    const Floats squared = hn::MulAdd(dx, dx, hn::Mul(dy, dy));
    const Words own = hn::Set(WordTag(), quantized.shape);
    Floats conflict_within = splat(limits_.conflict_pivots);
    Floats close_within = splat(limits_.clear_pivots);
    if constexpr (kKind == QuantizerKind::kDiscs) {
      const Words other = hn::LoadU(WordTag(), grid.shapes + lane);
      const Floats inner = hn::Add(signed_field<0, 16>(own), splat(limits_.conflict_gap));
      const Floats outer = hn::Add(signed_field<16, 16>(own), splat(limits_.clear_gap));
      conflict_within = hn::Max(conflict_within, hn::Add(inner, signed_field<0, 16>(other)));
      close_within = hn::Max(close_within, hn::Add(outer, signed_field<16, 16>(other)));
    }
    in_conflict = hn::NegMulAdd(conflict_within, conflict_within, squared);
    close = hn::NegMulAdd(close_within, close_within, squared);
    if constexpr (is_rectangular(kKind)) {
      const Words other = hn::LoadU(WordTag(), grid.shapes + lane);
      Floats widest = rectangle_gap(dx, dy, own, other);
      Floats narrowest = widest;
      if constexpr (kKind == QuantizerKind::kTilted) {
        const Floats a = unsigned_field<28, 4>(own);
        const Floats b = unsigned_field<28, 4>(other);
        const Floats shortened = hn::Mul(hn::MulAdd(a, a, hn::Mul(b, b)), splat(limits_.shortening));
        narrowest = hn::Sub(widest, hn::MulAdd(hn::Add(a, b), splat(limits_.sweep), shortened));
        widest = hn::Add(widest, hn::MulAdd(hn::Add(a, b), splat(limits_.drift), shortened));
      }
      const Floats beyond_reach = hn::Sub(squared, splat(shape_.reach * shape_.reach));
      in_conflict = hn::Min(in_conflict, hn::Sub(widest, splat(limits_.conflict_gap)));
      close = hn::Min(close, hn::Max(beyond_reach, hn::Sub(narrowest, splat(limits_.clear_gap))));
    }
    if constexpr (kStacked) {
      const Floats other = hn::LoadU(FloatTag(), grid.heights + lane);
      const Floats rise = hn::Abs(hn::Sub(other, splat(height)));
      const Words may_sink = hn::And(hn::BitCast(WordTag(), hn::Or(other, splat(height))), hn::Set(WordTag(), 1));
      const auto apart = hn::And(hn::Gt(rise, splat(limits_.other_level)),
                                 hn::RebindMask(FloatTag(), hn::Eq(may_sink, hn::Zero(WordTag()))));
      in_conflict = hn::IfThenElseZero(hn::Le(rise, splat(limits_.same_level)), in_conflict);
      close = hn::IfThenZeroElse(apart, close);
    }
  }

  /// The minima of `compare_window`'s two vectors over the window.
  HWY_INLINE void compare_all(const QuantizedCandidate& quantized, float height, std::uint32_t start,
                              Floats& worst_conflict, Floats& closest) const {
    worst_conflict = closest = splat(1);
    compare_window(quantized, height, start, [&](Floats in_conflict, Floats close, auto /*lane_of*/) HWY_ATTR {
      worst_conflict = hn::Min(worst_conflict, in_conflict);
      closest = hn::Min(closest, close);
    });
  }

  /// Finds the minimum squared distances to the placed pivots, from the candidate's pivot and from its rectangle, in
  /// whole steps and so to within `kCoarseError`. Pairs of 16 bits take less than half the instructions of floats. The
  /// results are not returned in a struct, which cannot hold SVE vectors.
  HWY_INLINE void find_nearest(const Coarse& candidates, std::size_t i, Words& to_pivot, Words& to_rectangle) const {
    to_pivot = to_rectangle = hn::Set(WordTag(), ~0U);
#if HWY_TARGET != HWY_SCALAR
    const hn::Repartition<std::int16_t, WordTag> pairs;
    const hn::Repartition<std::uint16_t, WordTag> sizes;
    const auto each = [](auto tag, std::uint32_t word) HWY_ATTR { return hn::BitCast(tag, hn::Set(WordTag(), word)); };
    const auto squared = [](auto offset) HWY_ATTR {
      auto rest = hn::Zero(IntTag());
      const auto some = hn::ReorderWidenMulAccumulate(IntTag(), offset, offset, hn::Zero(IntTag()), rest);
      return hn::BitCast(WordTag(), hn::RearrangeToOddPlusEven(some, rest));
    };
    for_each_vector(candidates.starts[i], [&](std::size_t lane) HWY_ATTR {
      const auto offset = hn::Sub(hn::BitCast(pairs, hn::LoadU(WordTag(), grid_.positions + lane)),
                                  each(pairs, candidates.positions[i]));
      to_pivot = hn::Min(to_pivot, on_level(squared(offset), candidates, i, lane));
      if constexpr (is_rectangular(kKind)) {
        const auto turned = hn::Add(hn::MulFixedPoint15(offset, each(pairs, candidates.cosines[i])),
                                    hn::MulFixedPoint15(hn::Reverse2(pairs, offset), each(pairs, candidates.sines[i])));
        const auto beyond = hn::SaturatedSub(hn::BitCast(sizes, hn::Abs(turned)), each(sizes, candidates.sizes[i]));
        to_rectangle = hn::Min(to_rectangle, on_level(squared(hn::BitCast(pairs, beyond)), candidates, i, lane));
      }
    });
#else
    for_each_vector(candidates.starts[i], [&](std::size_t lane) {
      const auto along_axis = [&](int shift) {
        const std::int32_t steps =
            static_cast<std::int16_t>((grid_.positions[lane] >> shift) - (candidates.positions[i] >> shift));
        return static_cast<std::uint32_t>(steps * steps);
      };
      to_pivot = hn::Min(to_pivot, on_level(hn::Set(WordTag(), along_axis(0) + along_axis(16)), candidates, i, lane));
    });
#endif
  }

 private:
  HWY_INLINE std::uint32_t window() const { return kWindow == 0 ? shape_.window : kWindow; }

  /// Sets to the maximum the distance to each lane that is not surely on the candidate's level.
  HWY_INLINE Words on_level(Words squares, const Coarse& candidates, std::size_t i, std::size_t lane) const {
    if constexpr (!kStacked) return squares;
    const Floats rise = hn::Abs(hn::Sub(hn::LoadU(FloatTag(), grid_.heights + lane), splat(candidates.heights[i])));
    return hn::IfThenElse(hn::RebindMask(WordTag(), hn::Le(rise, splat(limits_.same_level))), squares,
                          hn::Set(WordTag(), ~0U));
  }

  HWY_INLINE Floats half_length(Words shapes) const {
    return kKind == QuantizerKind::kTwins ? splat(limits_.half_length) : unsigned_field<16, half_bits(kKind)>(shapes);
  }
  HWY_INLINE Floats half_width(Words shapes) const {
    return kKind == QuantizerKind::kTwins ? splat(limits_.half_width)
                                          : unsigned_field<16 + half_bits(kKind), half_bits(kKind)>(shapes);
  }
  HWY_INLINE Floats in_steps(Floats size) const {
    return kKind == QuantizerKind::kTwins ? size : hn::Mul(size, splat(size_step_));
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

  GridShape shape_;
  BucketGrid grid_;
  BroadPhaseLimits limits_;
  float size_step_;
  float offset_scale_;
};

template <QuantizerKind kKind, std::uint32_t kWindow, bool kStacked>
bool test_one(const GridShape& shape, const BucketGrid& grid, const BroadPhaseLimits& limits,
              const QuantizedCandidate& quantized, float height, CloseCalls& calls) {
  const Comparer<kKind, kWindow, kStacked> comparer(shape, grid, limits);
  Floats worst_conflict = splat(1);
  calls.count = 0;
  comparer.compare_window(
      quantized, height, shape.window_start(quantized), [&](Floats in_conflict, Floats close, auto lane_of) HWY_ATTR {
        worst_conflict = hn::Min(worst_conflict, in_conflict);
        if (any_negative(worst_conflict)) return;
        std::array<std::uint8_t, 8> bytes{};
        hn::StoreMaskBits(FloatTag(), hn::Lt(close, hn::Zero(FloatTag())), bytes.data());
        for (std::uint32_t bits = bytes[0] | (std::uint32_t{bytes[1]} << 8); bits != 0; bits &= bits - 1)
          calls.lanes[calls.count++] = lane_of(hwy::Num0BitsBelowLS1Bit_Nonzero32(bits));
      });
  assert(calls.count <= calls.lanes.size());
  return !any_negative(worst_conflict);
}

template <QuantizerKind kKind, std::uint32_t kWindow, bool kStacked>
void filter(const GridShape& shape, const BucketGrid& grid, const BroadPhaseLimits& limits,
            std::span<const QuantizedCandidate> candidates, const std::uint32_t* first_buckets, const float* heights,
            Survivors& kept) {
  constexpr bool kPivotsTellAll = kKind == QuantizerKind::kAlike && !kStacked;
  const Comparer<kKind, kWindow, kStacked> comparer(shape, grid, limits);
  Coarse coarse;
  coarse.take<kKind>(shape, limits, candidates, first_buckets);
  for (std::size_t i = 0; kStacked && i < std::min(candidates.size(), Survivors::kBatch); ++i)
    coarse.heights[i] = heights[candidates[i].index()];
  const auto below = [](Words squares, std::uint32_t limit)
                         HWY_ATTR { return hn::Lt(squares, hn::Set(WordTag(), limit)); };
  const std::uint32_t conflict_pivots = surely_within(limits.conflict_pivots);
  const std::uint32_t conflict_rectangle = surely_within(limits.conflict_to_pivot - kTurningError);
  const std::uint32_t clear_pivots = whole(std::pow(limits.clear_pivots + kCoarseError, 2.0F)) + 1;

  // The placed objects' pivots alone are enough to reject most candidates.
  std::array<std::uint8_t, Survivors::kBatch + kPrefetchAhead> left{};
  std::size_t count = 0;
  for (std::size_t i = 0; i < std::min(candidates.size(), Survivors::kBatch); ++i) {
    comparer.prefetch_positions(coarse.starts[i + kPrefetchAhead]);
    Words to_pivot = hn::Zero(WordTag());
    Words to_rectangle = to_pivot;
    comparer.find_nearest(coarse, i, to_pivot, to_rectangle);
    auto in_conflict = below(to_pivot, kKind == QuantizerKind::kDiscs ? coarse.sizes[i] : conflict_pivots);
    if constexpr (is_rectangular(kKind))
      in_conflict = hn::Or(in_conflict,
                           below(to_rectangle, kKind == QuantizerKind::kTilted ? coarse.gaps[i] : conflict_rectangle));
    if constexpr (kPivotsTellAll) {
      kept.candidates[count] = candidates[i];
      kept.has_close_calls[count] = !hn::AllFalse(WordTag(), below(to_pivot, clear_pivots));
    } else {
      left[count] = static_cast<std::uint8_t>(i);
    }
    count += hn::AllFalse(WordTag(), in_conflict) ? 1U : 0U;
  }
  kept.count = count;
  if constexpr (kPivotsTellAll) return;

  for (std::size_t i = 0; i < std::min(count, kPrefetchAhead); ++i) comparer.prefetch_shapes(coarse.starts[left[i]]);
  std::size_t clear = 0;
  for (std::size_t i = 0; i < count; ++i) {
    comparer.prefetch_shapes(coarse.starts[left[i + kPrefetchAhead]]);
    Floats in_conflict = splat(1);
    Floats close = in_conflict;
    comparer.compare_all(candidates[left[i]], kStacked ? coarse.heights[left[i]] : 0, coarse.starts[left[i]],
                         in_conflict, close);
    kept.candidates[clear] = candidates[left[i]];
    kept.has_close_calls[clear] = any_negative(close);
    clear += any_negative(in_conflict) ? 0U : 1U;
  }
  kept.count = clear;
}

// NOLINTEND(misc-const-correctness)

template <QuantizerKind kKind>
BroadPhase broad_phase_of_kind(std::uint32_t window, bool stacked) {
  if (stacked) return {&test_one<kKind, 0, true>, &filter<kKind, 0, true>};
  if (window == 2) return {&test_one<kKind, 2, false>, &filter<kKind, 2, false>};
  return {&test_one<kKind, 0, false>, &filter<kKind, 0, false>};
}

BroadPhase broad_phase_for(QuantizerKind kind, std::uint32_t window, bool stacked) {
  if (kind == QuantizerKind::kAlike) return broad_phase_of_kind<QuantizerKind::kAlike>(window, stacked);
  if (kind == QuantizerKind::kDiscs) return broad_phase_of_kind<QuantizerKind::kDiscs>(window, stacked);
  if (kind == QuantizerKind::kTwins) return broad_phase_of_kind<QuantizerKind::kTwins>(window, stacked);
  if (kind == QuantizerKind::kTilted) return broad_phase_of_kind<QuantizerKind::kTilted>(window, stacked);
  return broad_phase_of_kind<QuantizerKind::kRectangles>(window, stacked);
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace strew::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew::cpu {

HWY_EXPORT(broad_phase_for);
HWY_EXPORT(target_name);

BroadPhase choose_broad_phase(QuantizerKind kind, std::uint32_t window, bool stacked) {
  assert(window >= 2 && window <= kWidestWindow);
  return HWY_DYNAMIC_DISPATCH(broad_phase_for)(kind, window, stacked);
}

std::string instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace strew::cpu
#endif
