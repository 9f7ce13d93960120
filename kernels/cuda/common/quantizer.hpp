// The GPU's quantizer and broad phase: objects rounded to 16 bytes, and what those bytes can tell of a conflict.
#pragma once

#include <numbers>
#include <optional>

#include "kernels/backend/size_classes.hpp"

#ifdef __CUDACC__
#include "kernels/cuda/runtime/launch.hpp"
#endif

namespace strew::cuda {

/// What the broad phase says of a pair. The narrow phase decides the close calls.
enum class Call : std::uint8_t { kClear, kConflict, kClose };

/// A position in steps from the low corner of the quantizer's bounds.
using Steps = rules::Vec<std::uint32_t>;

struct alignas(16) QuantizedObject {
  Steps at;
  std::uint32_t shape = 0;  // From the top: the yaw, the spacing, the lean, the scale and the footprint.
  float height = 0;         // The rough height of the floor, in a `stacked` layer.
};

/// A pair constraint, as the broad phase applies it.
struct PairLimits {
  float core_squared = 0;   // In steps squared. Nearer pivots on one level surely conflict.
  float reach_squared = 0;  // Pivots further apart are surely clear.
  float pivot_gap = 0;      // In units.
  float edge_gap = 0;
};

/// Objects are filed by size, so that large ones do not slow small ones. Tier 0 holds personal radii up to `usual`, and
/// each further tier radii four times as large. All are in steps, and allow for rounding.
struct SizeTiers {
  std::uint32_t count = 1;
  std::uint32_t usual = 0;
  std::uint32_t largest = 0;

  STREW_HOST_DEVICE std::uint32_t radius_of(std::uint32_t tier) const {
    return rules::min(usual << (2 * tier), largest);
  }
  STREW_HOST_DEVICE std::uint32_t tier_of(std::uint32_t radius) const {
    std::uint32_t tier = 0;
    while (radius_of(tier) < radius) ++tier;
    return tier;
  }
};

/// Some bits of a shape's word.
struct ShapeField {
  std::uint32_t shift = 0;
  std::uint32_t max = 0;

  STREW_HOST_DEVICE std::uint32_t of(std::uint32_t word) const { return (word >> shift) & max; }
};

/// Two discs about the middle of a footprint, at scale 1: one in it, and one about it. They bound a footprint far
/// better than discs about a pivot that is near its edge or outside it.
struct alignas(16) MiddleDiscs {
  rules::Vec<float> middle;
  float inner = 0;
  float outer = 0;
};

/// By footprint. Empty if the layer has only discs and rectangles, whose pivots are their middles.
std::vector<MiddleDiscs> middle_discs(const rules::Layer& layer);

struct Quantizer {
  /// A quantizer for positions in `bounds` and steps of `step` ticks. Nothing if the step is under `min_step`.
  static std::optional<Quantizer> of(const rules::Layer& layer, const rules::Box& bounds, double step);
  static double min_step(const rules::Box& bounds);

  /// In units: pivots further apart than `reach_of` are surely clear, and nearer than `core_of` surely conflict in a
  /// strict round, however the objects lean.
  static float reach_of(const rules::Layer& layer);
  static float core_of(const rules::Layer& layer);

  /// True if all pairs of the layer keep much the same distance, so that the broad phase needs no shapes.
  static bool all_alike(const rules::Layer& layer);

  rules::Box bounds;
  std::uint64_t steps_per_tick = 0;  // In parts of 2^64.
  Steps extent;
  float step = 0;  // The length of a step, in units.

  bool alike = false;  // Shapes are left out, and a pair between the core and the reach is a close call.
  bool stacked = false;
  LevelLimits levels;
  SizeTiers tiers;
  PairLimits strict;

  float min_inner = 0;  // The lengths from here on are in units.
  float max_outer = 0;
  float position_error = 0;  // More than rounding can move the distance between two pivots.
  float tolerance = 0;       // More than rounding can move the distance between two footprints.

  std::uint32_t footprint_mask = 0;
  ShapeField scales;
  ShapeField leans;     // Rounded up. No bits, unless leans can change what conflicts.
  ShapeField spacings;  // No bits, unless each object has its own.
  std::uint32_t yaw_mask = 0;
  std::uint32_t half_yaw_step = 0;
  float min_scale = 1;
  float scale_step = 0;
  float steps_per_scale = 0;
  float lean_step = 0;
  float min_spacing = 0;
  float spacing_step = 0;
  const MiddleDiscs* middles = nullptr;  // On the device. Null will do for any layer.

  /// True if the objects are upright, on one level, and of one spacing and size tier. The hot kernels are compiled for
  /// that apart.
  bool is_plain() const { return !stacked && leans.max == 0 && spacings.max == 0 && tiers.count == 1; }

  STREW_HOST_DEVICE PairLimits limits_of(const rules::PairConstraint& pair_constraint) const {
    const float core = rules::max(pair_constraint.surely_within(min_inner) - position_error, 0.0F) / step;
    const float reach = (2 * pair_constraint.personal_radius(max_outer) + position_error) / step;
    return {core * core, reach * reach, pair_constraint.pivot_gap, pair_constraint.edge_gap};
  }

  STREW_HOST_DEVICE PairLimits limits_at(const rules::Layer& layer, std::uint32_t attempt) const {
    return attempt < layer.strict_attempts ? strict : limits_of(rules::pair_constraint_at(layer, attempt));
  }

#ifdef __CUDACC__
  __device__ bool holds(rules::Position at) const { return rules::holds(bounds, at); }

  __device__ Steps locate(rules::Position at) const {
    assert(holds(at));
    const auto offset = rules::convert<std::uint64_t>(at - bounds.low);
    return {rules::low_word(__umul64hi(offset.x, steps_per_tick)),
            rules::low_word(__umul64hi(offset.y, steps_per_tick))};
  }

  static __device__ rules::Vec<float> offset(Steps from, Steps to) {
    return rules::convert<float>(rules::convert<std::int32_t>(to - from));
  }

  /// A candidate that leans more than the layer's `max_lean` is on ground that the static constraints refuse.
  __device__ std::uint32_t pack(const rules::Candidate& candidate, float lean = 0) const {
    if (alike) return 0;
    const std::uint32_t scale = __float2uint_rn((candidate.scale - min_scale) * steps_per_scale);
    assert(scale <= scales.max && candidate.footprint <= footprint_mask);
    const std::uint32_t level = lean > 0 && leans.max > 0 ? min(__float2uint_ru(lean / lean_step), leans.max) : 0;
    const std::uint32_t spacing =
        spacings.max > 0
            ? min(__float2uint_rn((candidate.spacing - min_spacing) / spacing_step), spacings.max) << spacings.shift
            : 0;
    return (candidate.yaw & yaw_mask) | spacing | (level << leans.shift) | (scale << scales.shift) |
           candidate.footprint;
  }

  /// A shape's word, unpacked. A leaning footprint is taken for an upright one, with margins.
  struct Shape {
    const rules::Footprint* plan = nullptr;
    float scale = 1;
    rules::Vec<float> facing;
    float growth = 0;   // How far the lean can move the outline outwards.
    float erosion = 0;  // How far the lean can move the outline inwards.
    std::uint32_t word = 0;

    __device__ bool is(rules::Form form) const { return plan->form == form; }
    __device__ rules::Vec<float> half() const { return plan->half * scale; }
  };

  /// `kUpright` promises that no lean matters, and that the layer is not stacked.
  template <bool kUpright>
  __device__ Shape unpack(const rules::Layer& layer, std::uint32_t word) const {
    if (alike) return {};
    Shape shape{&layer.footprints.list[word & footprint_mask],
                fmaf(static_cast<float>(scales.of(word)), scale_step, min_scale)};
    if (!shape.is(rules::Form::kRound)) shape.facing = rough_direction((word & yaw_mask) | half_yaw_step);
    shape.word = word;
    if (!kUpright && leans.max > 0) {
      const LeanEffects effects = effects_of(*shape.plan, static_cast<float>(leans.of(word)) * lean_step);
      shape.growth = (effects.sweep + effects.shortening) * (shape.scale + scale_step);
      shape.erosion = (effects.drift + effects.shortening) * (shape.scale + scale_step);
    }
    return shape;
  }

  /// `rules::direction` to within 1e-5, in half the instructions: Taylor series about the
  /// nearest half turn.
  static __device__ rules::Vec<float> rough_direction(rules::Angle yaw) {
    const float x = static_cast<float>(static_cast<std::int32_t>(yaw << 1)) *
                    static_cast<float>(std::numbers::pi / rules::kAnglesPerTurn);
    const float xx = x * x;
    const float sine =
        x * fmaf(xx, fmaf(xx, fmaf(xx, fmaf(xx, 1.0F / 362880, -1.0F / 5040), 1.0F / 120), -1.0F / 6), 1.0F);
    const float late_terms = fmaf(xx, fmaf(xx, -1.0F / 3628800, 1.0F / 40320), -1.0F / 720);
    const float cosine = fmaf(xx, fmaf(xx, fmaf(xx, late_terms, 1.0F / 24), -0.5F), 1.0F);
    return rules::Vec<float>{cosine, sine} * (static_cast<std::int32_t>(yaw + (1U << 30)) < 0 ? -1.0F : 1.0F);
  }

  __device__ float spacing_of(std::uint32_t word) const {
    return fmaf(static_cast<float>(spacings.of(word)), spacing_step, min_spacing);
  }

  /// An upper bound on an object's personal radius, in steps. It is never below the usual radius.
  __device__ std::uint32_t radius_of(const rules::Layer& layer, std::uint32_t word) const {
    if (tiers.count == 1) return tiers.usual;
    const float outer =
        layer.footprints.list[word & footprint_mask].outer_at(static_cast<float>(leans.of(word)) * lean_step) *
        (min_scale + (static_cast<float>(scales.of(word)) + 0.5F) * scale_step);
    const float radius =
        (layer.pair_constraint.personal_radius(outer, spacing_of(word) + spacing_step) + position_error / 2) / step;
    return rules::clamped(__float2uint_ru(radius), tiers.usual, tiers.largest);
  }

  /// True if two objects of a `stacked` layer are surely on different levels.
  __device__ bool on_other_levels(float height, float other) const {
    const bool may_sink = ((__float_as_uint(height) | __float_as_uint(other)) & 1) != 0;
    return fabsf(other - height) > levels.other && !may_sink;
  }

  /// The broad phase for a pair that is not `on_other_levels`. `steps` is the offset between the two. `other_shape()`
  /// and `other_height()` read the second object, if that is needed.
  template <bool kUpright, typename OtherShape, typename OtherHeight>
  __device__ Call judge(const rules::Layer& layer, const PairLimits& limits, rules::Vec<float> steps, const Shape& a,
                        float height, OtherShape other_shape, OtherHeight other_height) const {
    const float square = rough_square(steps.x, steps.y);
    Call call = Call::kConflict;
    if (square >= limits.core_squared) {
      call = !alike ? judge_shapes<kUpright>(layer, limits, steps * step, a, unpack<kUpright>(layer, other_shape()))
             : square > limits.reach_squared ? Call::kClear
                                             : Call::kClose;
    }
    const bool is_unsure =
        !kUpright && call == Call::kConflict && stacked && !(fabsf(other_height() - height) <= levels.same);
    return is_unsure ? Call::kClose : call;
  }

  /// Scaled, and about the pivot.
  __device__ MiddleDiscs discs_of(const rules::Layer& layer, const Shape& shape) const {
    if (middles == nullptr) return {{}, shape.plan->inner * shape.scale, shape.plan->outer * shape.scale};
    const MiddleDiscs own = middles[shape.plan - layer.footprints.list.data];
    return {(shape.facing * own.middle.x + left_of(shape.facing) * own.middle.y) * shape.scale, own.inner * shape.scale,
            own.outer * shape.scale};
  }

  static __device__ bool within(rules::Vec<float> way, float distance) {
    return distance > 0 && rough_square(way.x, way.y) < distance * distance;
  }

  template <bool kUpright>
  __device__ Call judge_shapes(const rules::Layer& layer, PairLimits limits, rules::Vec<float> offset, const Shape& a,
                               const Shape& b) const {
    const bool has_own_spacings = !kUpright && spacings.max > 0;
    if (has_own_spacings) {
      const float share = (spacing_of(a.word) + spacing_of(b.word)) / (2 * layer.pair_constraint.spacing());
      limits.pivot_gap *= share;
      limits.edge_gap = fmaxf(limits.edge_gap * share, layer.pair_constraint.min_gap);
      if (within(offset, limits.pivot_gap - tolerance)) return Call::kConflict;
    }
    const Call if_apart = within(offset, limits.pivot_gap + tolerance) ? Call::kClose : Call::kClear;
    if (has_own_spacings && !layer.pair_constraint.footprints) return if_apart;
    return judge_footprints<kUpright>(layer, limits, offset, a, b, if_apart);
  }

  /// `if_apart` is the call that the pivots leave for footprints that are surely clear of each other.
  template <bool kUpright>
  __device__ Call judge_footprints(const rules::Layer& layer, const PairLimits& limits, rules::Vec<float> offset,
                                   const Shape& a, const Shape& b, Call if_apart) const {
    using rules::Form;
    const float clear_gap = limits.edge_gap + (kUpright ? tolerance : tolerance + a.growth + b.growth);
    const float error = kUpright ? tolerance : tolerance + a.erosion + b.erosion;
    if (a.is(Form::kRectangle) && b.is(Form::kRectangle)) {
      const float widest = rules::rectangle_gap(offset, a.facing, a.half(), b.facing, b.half());
      return widest > clear_gap ? if_apart : widest < 0.7F * limits.edge_gap - error ? Call::kConflict : Call::kClose;
    }
    if (a.is(Form::kRound) && b.is(Form::kRound)) {
      const float radii = a.plan->outer * a.scale + b.plan->outer * b.scale;
      return within(offset, radii + limits.edge_gap - error) ? Call::kConflict
             : within(offset, radii + clear_gap)             ? Call::kClose
                                                             : if_apart;
    }
    const MiddleDiscs first = discs_of(layer, a);
    const MiddleDiscs second = discs_of(layer, b);
    const rules::Vec<float> between = offset + second.middle - first.middle;
    if (!within(between, first.outer + second.outer + clear_gap)) return if_apart;
    if (first.inner < 0 || second.inner < 0) return Call::kClose;
    if (within(between, first.inner + second.inner + limits.edge_gap - error)) return Call::kConflict;
    if (!a.is(Form::kRectangle) && !b.is(Form::kRectangle)) return Call::kClose;
    const Shape box = a.is(Form::kRectangle) ? a : b;
    const MiddleDiscs other = a.is(Form::kRectangle) ? second : first;
    const auto near = [&](float distance) {
      return distance > 0 && rules::near_rectangle(between, box.facing, box.half(), distance);
    };
    if (!near(other.outer + clear_gap)) return if_apart;
    return near(other.inner + limits.edge_gap - error) ? Call::kConflict : Call::kClose;
  }
#endif
};

}  // namespace strew::cuda
