// Fields: numbers that vary over the ground. Each is a short program for a stack machine, in postfix order.
#pragma once

#include "kernels/geometry/surface.hpp"
#include "kernels/rules/noise.hpp"
#include "kernels/rules/static_constraints.hpp"

namespace strew::rules {

/// Deeper than any field that the scene's limits allow, with what the compiler wraps it in.
constexpr std::uint32_t kFieldStack = 20;

/// One step of a field. NaN stands for "no value", until a `kDefault` replaces it.
struct FieldOp {
  enum class Kind : std::uint8_t {
    // Sources push a value.
    kConstant,      // `a`.
    kRaster,        // The nearest pixel of `rasters[first]`.
    kSmoothRaster,  // The same, bilinear.
    kNoise,         // Of `count` octaves from `first`.
    kAltitude,
    kSlope,
    kAspect,
    kDistance,   // To `targets[first]`, up to `a`.
    kEdge,       // To the outline of `targets[first]`, up to `a`.
    kAttribute,  // Of the last owner in `targets[first]` that holds the point. The values start at `numbers[count]`.
    // These replace the top value.
    kRange,          // From `a` to `a + b` becomes 0 to 1, clamped.
    kRamp,           // Through `count` knots from `first`.
    kTimes,          // By `a`.
    kDefault,        // `a` for no value.
    kInverseSquare,  // (`a` / value)^2, up to 1.
    // These replace the top two values with one.
    kProduct,
    kSum,
    kMin,
    kMax,
  };

  Kind kind = Kind::kConstant;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  double a = 0;
  double b = 0;

  STREW_HOST_DEVICE bool is_source() const { return kind < Kind::kRange; }
  STREW_HOST_DEVICE bool is_binary() const { return kind >= Kind::kProduct; }
  STREW_HOST_DEVICE bool reads_floor() const { return kind >= Kind::kAltitude && kind <= Kind::kAspect; }
};

/// A run of `Fields::ops`. A field with none is 1 everywhere.
struct Field {
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  STREW_HOST_DEVICE bool empty() const { return first == end; }
};

/// A chance at each place: `gain` times a product of fields that each run from 0 to 1. The cheapest come first.
struct Mask {
  Span<Field> factors;
  double gain = 1;
  bool reads_floor = false;

  STREW_HOST_DEVICE bool empty() const { return factors.empty(); }
};

/// All that one layer's fields are made of.
struct Fields {
  Span<FieldOp> ops;
  Span<Vec<double>> knots;
  Span<double> numbers;
  Span<Octave> octaves;
  Span<Raster> rasters;
  Span<Proximity> targets;  // What fields measure to, and the `within` and `keep_away` of species.
  std::uint32_t seed = 0;   // Of all noise: `noise_seed` of the scene's.
};

STREW_HOST_DEVICE std::uint32_t noise_seed(std::uint64_t scene_seed) {
  return random_words(scene_seed, Stream::kNoise, 0, 0).a;
}

STREW_INLINE double altitude_of(const Floor& floor) { return floor.found ? floor.slant.z : kNotANumber; }

/// The value of a source. Only one that `reads_floor` needs the floor.
STREW_ENTRY_POINT double source_value(const Fields& fields, const Footprints& footprints, const FieldOp& op,
                                      Position at, const Floor& floor);

STREW_INLINE double on_ramp(Span<Vec<double>> knots, double value) {
  if (value <= knots[0].x) return knots[0].y;
  if (value >= knots[knots.size - 1].x) return knots[knots.size - 1].y;
  const std::uint32_t after = 1 + first_past(knots.size - 1, [&](std::uint32_t i) { return knots[i + 1].x > value; });
  const Vec<double> from = knots[after - 1];
  const Vec<double> to = knots[after];
  return from.y + (to.y - from.y) * ((value - from.x) / (to.x - from.x));
}

/// Applies a step that replaces the top value.
STREW_INLINE double reshaped(const Fields& fields, const FieldOp& op, double value) {
  if (op.kind == FieldOp::Kind::kDefault) return std::isnan(value) ? op.a : value;
  if (op.kind == FieldOp::Kind::kTimes) return value * op.a;
  if (op.kind == FieldOp::Kind::kRange) return clamped((value - op.a) / op.b, 0.0, 1.0);  // NaN goes through.
  if (op.kind == FieldOp::Kind::kInverseSquare) return value > op.a ? (op.a / value) * (op.a / value) : 1;
  return std::isnan(value) ? value : on_ramp({fields.knots.data + op.first, op.count}, value);
}

STREW_INLINE double combined(FieldOp::Kind kind, double a, double b) {
  if (kind == FieldOp::Kind::kProduct) return a * b;
  if (kind == FieldOp::Kind::kSum) return a + b;
  return kind == FieldOp::Kind::kMin ? min(a, b) : max(a, b);
}

/// The field at a point, on this floor.
STREW_ENTRY_POINT double value_of(const Fields& fields, const Footprints& footprints, Field field, Position at,
                                  const Floor& floor);

/// The mask's chance at a point, or any number that is not above `threshold` if the chance is not.
STREW_ENTRY_POINT double chance_of(const Fields& fields, const Footprints& footprints, const Mask& mask, Position at,
                                   const Floor& floor, double threshold = 0);

}  // namespace strew::rules

#ifdef __CUDA_ARCH__
#include "kernels/rules/field.cpp"  // NOLINT(bugprone-suspicious-include)
#endif
