#pragma once

#include <vector>

#include "kernels/cpu/sift.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::cpu {

/// Turns a layer's footprints and crowding into the rounded shapes and limits that sifting works with.
class Probe {
 public:
  Probe(const rules::Layer& layer, float steps_per_unit);

  ProbeKind kind() const { return kind_; }
  SiftLimits limits(const rules::Crowding& crowding) const;

  /// For objects of usual size only.
  std::uint32_t pack(const rules::Candidate& candidate) const {
    if (kind_ == ProbeKind::kAlike) return 0;
    const rules::Footprint& footprint = footprints_[candidate.footprint];
    const auto cut = [](float value) { return static_cast<std::uint32_t>(static_cast<std::int32_t>(value)); };
    if (kind_ == ProbeKind::kDiscs) {
      const float steps = candidate.scale * steps_per_unit_;
      return (cut(footprint.inner * steps) & 0xFFFFU) | (cut(footprint.outer * steps) << 16);
    }
    const rules::Vec<float> half = footprint.half * (candidate.scale * half_steps_per_unit_);
    return facings_[candidate.yaw >> (32 - kFacingBits)] | (cut(half.x) << 16) | (cut(half.y) << 24);
  }

 private:
  static constexpr int kFacingBits = 12;
  static const std::vector<std::uint16_t>& packed_facings();

  rules::Span<rules::Footprint> footprints_;
  ProbeKind kind_ = ProbeKind::kAlike;
  float steps_per_unit_;
  float half_steps_per_unit_ = 0;
  float least_inner_;  // These three are in scene units, over the objects of usual size.
  float most_outer_;
  float most_overhang_ = 0;  // How far a footprint reaches beyond its inner rectangle.
  const std::uint16_t* facings_ = nullptr;
};

}  // namespace strew::cpu
