#pragma once

#include "kernels/cpu/sift.hpp"
#include "kernels/cpu/size_classes.hpp"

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
    const rules::Vec<float> steps = sizes_[traits.footprint] * traits.scale;
    return kind_ == ProbeKind::kDiscs ? (cut(steps.x) & 0xFFFFU) | (cut(steps.y) << 16)
                                      : (cut(steps.x) << 16) | (cut(steps.y) << 24);
  }

  bool turns() const { return kind_ == ProbeKind::kRectangles || kind_ == ProbeKind::kTwins; }

  static std::uint32_t pack_facing(ProbeKind kind, rules::Angle yaw) {
    const rules::Vec<float> facing = rules::direction<float>(yaw) * facing_scale(kind);
    const auto nearest = [&](float value) { return cut(value + 65536.5F) & ((1U << facing_bits(kind)) - 1); };
    return nearest(facing.x) | (nearest(facing.y) << facing_bits(kind));
  }

 private:
  static std::uint32_t cut(float value) { return static_cast<std::uint32_t>(static_cast<std::int32_t>(value)); }

  void measure_rectangles(const rules::Layer& layer, std::span<const SizeClass> classes);
  void measure_levels(const rules::Layer& layer);

  ProbeKind kind_ = ProbeKind::kAlike;
  float steps_per_unit_;
  std::vector<rules::Vec<float>> sizes_;  // By footprint, as packed at scale 1: its two radii, or its half sizes.
  float least_inner_;                     // These are in scene units, over the objects of usual size and lean.
  float most_outer_;
  float most_overhang_ = 0;   // How far a footprint reaches beyond its inner rectangle when upright,
  float most_shrinkage_ = 0;  // and how far it can fall short of that.
  rules::Vec<float> twin_half_;
  float same_level_ = 0;
  float other_level_ = 0;
};

}  // namespace strew::cpu
