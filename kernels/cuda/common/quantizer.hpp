// The GPU's quantizer and broad phase: objects rounded to 12 bytes, and what those bytes can tell of a conflict.
#pragma once

#include <optional>

#include "kernels/rules/layer.hpp"

namespace strew::cuda {

/// What the broad phase says of a pair. The narrow phase decides the close calls.
enum class Call : std::uint8_t { kClear, kConflict, kClose };

/// A position in steps from the low corner of the quantizer's bounds.
using Steps = rules::Vec<std::uint32_t>;

struct Quantizer {
  /// From the top, a shape's word holds the footprint, the scale and the yaw.
  static constexpr int kScaleBits = 10;
  static constexpr int kYawBits = 14;
  static constexpr std::uint32_t kMaxFootprints = 1U << (32 - kScaleBits - kYawBits);

  /// A quantizer for positions in `bounds` and steps of `step` ticks. Nothing if the layer does not fit the quantized
  /// forms.
  static std::optional<Quantizer> of(const rules::Layer& layer, const rules::Box& bounds, double step);

  /// In units: pivots further apart than `reach_of` are surely clear, and nearer than `core_of` surely conflict in a
  /// strict round, however the objects lean.
  static float reach_of(const rules::Layer& layer);
  static float core_of(const rules::Layer& layer);

  /// True if all pairs of the layer keep much the same distance, so that the broad phase needs no shapes.
  static bool all_alike(const rules::Layer& layer);

  rules::Box bounds;
  std::uint64_t steps_per_tick = 0;  // In parts of 2^64.
  Steps extent;
  bool alike = false;

  std::uint32_t reach = 0;  // In steps. Pivots further apart are surely clear.
  float reach_squared = 0;
  float core_squared = 0;  // In steps squared. Nearer pivots surely conflict.

  float step = 0;       // The length of a step, in units.
  float tolerance = 0;  // In units: more than rounding can move any distance.
  float min_scale = 1;
  float scale_step = 0;
  float steps_per_scale = 0;

#ifdef __CUDACC__
  __device__ bool holds(rules::Position at) const {
    return at.x >= bounds.low.x && at.x <= bounds.high.x && at.y >= bounds.low.y && at.y <= bounds.high.y;
  }

  __device__ Steps locate(rules::Position at) const {
    assert(holds(at));
    const auto offset = rules::convert<std::uint64_t>(at - bounds.low);
    return {rules::low_word(__umul64hi(offset.x, steps_per_tick)),
            rules::low_word(__umul64hi(offset.y, steps_per_tick))};
  }

  __device__ std::uint32_t pack(const rules::Candidate& candidate) const {
    const std::uint32_t scale = __float2uint_rn((candidate.scale - min_scale) * steps_per_scale);
    assert(scale < 1U << kScaleBits && (alike || candidate.footprint < kMaxFootprints));
    return (((std::uint32_t{candidate.footprint} << kScaleBits) | scale) << kYawBits) |
           (candidate.yaw >> (32 - kYawBits));
  }

  /// A shape's word, unpacked.
  struct Shape {
    const rules::Footprint* plan = nullptr;
    float scale = 1;
    rules::Vec<float> facing;
  };

  __device__ Shape unpack(const rules::Layer& layer, std::uint32_t word) const {
    if (alike) return {};
    return {&layer.footprints.list[word >> (kScaleBits + kYawBits)],
            min_scale + static_cast<float>((word >> kYawBits) % (1U << kScaleBits)) * scale_step,
            rules::direction<float>((word << (32 - kYawBits)) | (1U << (31 - kYawBits)))};
  }

  /// The broad phase for a pair within reach. `steps` is the offset between the two, and `other()` gives the second's
  /// shape word.
  template <typename Other>
  __device__ Call judge(const rules::Layer& layer, rules::Vec<float> steps, const Shape& a, Other other) const {
    if (dot(steps, steps) < core_squared) return Call::kConflict;
    if (alike) return Call::kClose;
    const Shape b = unpack(layer, other());
    const rules::Vec<float> offset = steps * step;
    const auto within = [&](float distance) { return distance > 0 && dot(offset, offset) < distance * distance; };
    const float gap = layer.pair_constraint.edge_gap;
    const Call if_apart = within(layer.pair_constraint.pivot_gap + tolerance) ? Call::kClose : Call::kClear;
    if (a.plan->form == rules::Form::kRectangle && b.plan->form == rules::Form::kRectangle) {
      const float widest =
          rules::rectangle_gap(offset, a.facing, a.plan->half * a.scale, b.facing, b.plan->half * b.scale);
      return widest > gap + tolerance ? if_apart : widest < 0.7F * gap - tolerance ? Call::kConflict : Call::kClose;
    }
    if (!within(a.plan->outer * a.scale + b.plan->outer * b.scale + gap + tolerance)) return if_apart;
    const bool cores_meet = a.plan->holds_pivot() && b.plan->holds_pivot() &&
                            within(a.plan->inner * a.scale + b.plan->inner * b.scale + gap - tolerance);
    return cores_meet ? Call::kConflict : Call::kClose;
  }
#endif
};

}  // namespace strew::cuda
