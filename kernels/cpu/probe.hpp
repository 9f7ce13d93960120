#pragma once

#include "kernels/cpu/sift.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::cpu {

/// Turns a layer's footprints and crowding into the rounded shapes and limits that sifting works with.
class Probe {
 public:
  Probe(const rules::Layer& layer, float steps_per_unit);

  ProbeKind kind() const { return kind_; }
  SiftLimits limits(const rules::Crowding& crowding) const;

  /// For objects of usual size only. It is the next two, OR-ed together.
  std::uint32_t pack(const rules::Candidate& candidate) const {
    return pack_size({candidate.scale, candidate.footprint}) | (turns() ? pack_facing(kind_, candidate.yaw) : 0);
  }

  std::uint32_t pack_size(rules::Traits traits) const {
    if (kind_ == ProbeKind::kAlike || kind_ == ProbeKind::kTwins) return 0;
    const rules::Footprint& footprint = footprints_[traits.footprint];
    if (kind_ == ProbeKind::kDiscs) {
      const float steps = traits.scale * steps_per_unit_;
      return (cut(footprint.inner * steps) & 0xFFFFU) | (cut(footprint.outer * steps) << 16);
    }
    const rules::Vec<float> half = footprint.half * (traits.scale * half_steps_per_unit_);
    return (cut(half.x) << 16) | (cut(half.y) << 24);
  }

  bool turns() const { return kind_ == ProbeKind::kRectangles || kind_ == ProbeKind::kTwins; }

  static std::uint32_t pack_facing(ProbeKind kind, rules::Angle yaw) {
    const rules::Vec<float> facing = rules::direction<float>(yaw) * facing_scale(kind);
    const auto nearest = [&](float value) { return cut(value + 65536.5F) & ((1U << facing_bits(kind)) - 1); };
    return nearest(facing.x) | (nearest(facing.y) << facing_bits(kind));
  }

 private:
  static std::uint32_t cut(float value) { return static_cast<std::uint32_t>(static_cast<std::int32_t>(value)); }

  rules::Span<rules::Footprint> footprints_;
  ProbeKind kind_ = ProbeKind::kAlike;
  float steps_per_unit_;
  float half_steps_per_unit_ = 0;
  float least_inner_;  // These three are in scene units, over the objects of usual size.
  float most_outer_;
  float most_overhang_ = 0;  // How far a footprint reaches beyond its inner rectangle.
  rules::Vec<float> twin_half_;
};

}  // namespace strew::cpu
