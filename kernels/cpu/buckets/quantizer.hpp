// The CPU's quantizer.
#pragma once

#include <cmath>

#include "kernels/backend/size_classes.hpp"
#include "kernels/cpu/buckets/broad_phase.hpp"

namespace strew::cpu {

/// What decides how much room an upright object takes.
struct ObjectSize {
  rules::Traits traits;
  float spacing = 0;

  static ObjectSize of(const rules::Candidate& candidate) {
    return {{candidate.scale, candidate.footprint}, candidate.spacing};
  }
};

/// Turns a layer's footprints into 32-bit shapes, and its pair constraint into the broad phase's limits. The limits
/// allow for every rounding here, so the broad phase is never wrongly sure.
class Quantizer {
 public:
  Quantizer(const rules::Layer& layer, float steps_per_unit);

  QuantizerKind kind() const { return kind_; }
  BroadPhaseLimits limits(const rules::PairConstraint& pair_constraint) const;

  /// A candidate's shape: `pack_size` and `pack_facing` together. It means something only for an object of usual size
  /// and lean.
  std::uint32_t pack(const rules::Candidate& candidate, float lean) const {
    return pack_size(ObjectSize::of(candidate), lean) | (turns() ? pack_facing(kind_, candidate.yaw) : 0);
  }

  std::uint32_t pack_size(ObjectSize size, float lean) const {
    const rules::Traits traits = size.traits;
    if (kind_ == QuantizerKind::kAlike || kind_ == QuantizerKind::kTwins) return 0;
    const rules::Footprint& footprint = footprints_[traits.footprint];
    if (kind_ == QuantizerKind::kDiscs) {
      const rules::Vec radii = usual_lean_ > 0 ? rules::Vec{inner_at(footprint, lean), footprint.outer_at(lean)}
                                               : rules::Vec{footprint.inner, footprint.outer};
      const rules::Vec<float> discs = with_own_spacing(radii * traits.scale, size.spacing) * steps_per_unit_;
      return (cut(discs.x) & 0xFFFFU) | (cut(discs.y) << 16);
    }
    const rules::Vec<float> half = footprint.half * (traits.scale * half_steps_per_unit_);
    const std::uint32_t level =
        kind_ == QuantizerKind::kTilted ? level_of(effects_of(footprint, lean), traits.scale) : 0;
    return (cut(half.x) << 16) | (cut(half.y) << (16 + half_bits(kind_))) | (level << 28);
  }

  bool turns() const { return kind_ != QuantizerKind::kAlike && kind_ != QuantizerKind::kDiscs; }

  static std::uint32_t pack_facing(QuantizerKind kind, rules::Angle yaw) {
    const rules::Vec<float> facing = rules::direction<float>(yaw) * facing_scale(kind);
    const auto nearest = [&](float value) { return cut(value + 65536.5F) & ((1U << facing_bits(kind)) - 1); };
    return nearest(facing.x) | (nearest(facing.y) << facing_bits(kind));
  }

 private:
  static std::uint32_t cut(float value) { return static_cast<std::uint32_t>(static_cast<std::int32_t>(value)); }

  /// Where each object has its own spacing, its inner and outer discs stand for that too, and no gap is left.
  rules::Vec<float> with_own_spacing(rules::Vec<float> radii, float spacing) const {
    if (!strict_.varies()) return radii;
    return {(strict_.pivot_gap > 0 ? 0 : radii.x) + spacing / 2, strict_.personal_radius(radii.y, spacing)};
  }

  /// The lowest level of lean at which the limits allow for all of `effects`.
  std::uint32_t level_of(const LeanEffects& effects, float scale) const {
    const auto share = [&](float own, float max_effect) { return max_effect > 0 ? own * scale / max_effect : 0; };
    const float needed = std::max({share(effects.drift, max_effects_.drift), share(effects.sweep, max_effects_.sweep),
                                   std::sqrt(share(effects.shortening, max_effects_.shortening))});
    return cut(std::min(needed * kLeanLevels + 0.999F, kLeanLevels));
  }

  void measure_rectangles(std::span<const SizeClass> classes);

  rules::Span<rules::Footprint> footprints_;
  rules::PairConstraint strict_;
  float usual_radius_;
  QuantizerKind kind_ = QuantizerKind::kAlike;
  float steps_per_unit_;
  float half_steps_per_unit_ = 0;
  float usual_lean_;  // 0 where no lean changes what conflicts.
  float min_inner_;   // The lengths from here on are in scene units, over the objects of usual size and lean.
  float max_outer_;
  float max_overhang_ = 0;  // How far an upright footprint reaches beyond its inner rectangle.
  LeanEffects max_effects_;
  rules::Vec<float> twin_half_;
  LevelLimits levels_;
};

}  // namespace strew::cpu
