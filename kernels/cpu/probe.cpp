#include "kernels/cpu/probe.hpp"

#include <algorithm>
#include <cmath>

namespace strew::cpu {
namespace {

/// In steps. A stored position is off by at most sqrt(1/2); the rest covers the floats and the shared rule's slack.
constexpr float kRoundingError = 0.8F;

/// Spots are drawn without the rule's cutting down to a tick, which moves two of them apart by less than this many.
constexpr float kTicksOfError = 3;

constexpr float kLargestHalf = 255;

}  // namespace

Probe::Probe(const rules::Layer& layer, float steps_per_unit)
    : footprints_(layer.footprints.list),
      steps_per_unit_(steps_per_unit),
      least_inner_(rules::least_inner_radius(layer)),
      most_outer_(layer.hash.usual_radius - layer.crowding.edge_gap / 2) {
  const bool close_calls_are_rare = rules::surely_crowded_within(layer) >= 0.95F * 2 * layer.hash.usual_radius;
  if (!layer.crowding.footprints || close_calls_are_rare) return;

  bool has_rectangles = false;
  for (const rules::Share& share : layer.slots.shares) {
    const rules::Footprint& footprint = footprints_[share.footprint];
    if (footprint.form == rules::Form::kRectangle) {
      has_rectangles = true;
    } else {
      const float overhang = (footprint.outer - footprint.half.x) * layer.slots.most_scale;
      most_overhang_ = std::max(most_overhang_, std::min(overhang, most_outer_));
    }
  }
  kind_ = has_rectangles && least_inner_ >= 0 && most_outer_ > 0 ? ProbeKind::kRectangles : ProbeKind::kDiscs;
  if (kind_ != ProbeKind::kRectangles) return;
  half_steps_per_unit_ = kLargestHalf / most_outer_;
  if (layer.slots.shares.size == 1 && layer.slots.least_scale == layer.slots.most_scale) {
    kind_ = ProbeKind::kTwins;
    twin_half_ = footprints_[layer.slots.shares[0].footprint].half * layer.slots.most_scale;
  }
}

SiftLimits Probe::limits(const rules::Crowding& crowding) const {
  const float moved = kRoundingError + kTicksOfError * steps_per_unit_ / static_cast<float>(rules::kTicksPerUnit);
  float crowded_pivots = crowding.pivot_gap;
  float clear_pivots = crowding.pivot_gap;
  if (kind_ == ProbeKind::kAlike && crowding.footprints) {
    crowded_pivots = std::max(crowded_pivots, 2 * least_inner_ + crowding.edge_gap);
    clear_pivots = std::max(clear_pivots, 2 * most_outer_ + crowding.edge_gap);
  }
  SiftLimits limits{.crowded_pivots = std::max(crowded_pivots * steps_per_unit_ - moved, 0.0F),
                    .clear_pivots = clear_pivots * steps_per_unit_ + moved};
  const float gap = crowding.edge_gap * steps_per_unit_;
  if (kind_ == ProbeKind::kDiscs) {
    // Each of the two radii was cut towards zero by up to a step.
    limits.crowded_gap = gap - moved - (least_inner_ < 0 ? 2.0F : 0.0F);
    limits.clear_gap = gap + moved + 2;
    limits.crowded_by_pivot = limits.crowded_gap + least_inner_ * steps_per_unit_;
  } else if (turns()) {
    const float outer = most_outer_ * steps_per_unit_;
    limits.half_step = kind_ == ProbeKind::kTwins ? 0 : outer / kLargestHalf;
    limits.half_length = twin_half_.x * steps_per_unit_;
    limits.half_width = twin_half_.y * steps_per_unit_;
    // One facing's error acts on the offset, and both act on the other rectangle's half sizes.
    const float facing_error = 0.75F / facing_scale(kind_);
    const float error = moved + facing_error * (2 * outer + gap + 2 * 1.42F * outer);
    limits.crowded_gap = 0.7F * gap - error;
    limits.crowded_by_pivot = std::max(gap + least_inner_ * steps_per_unit_ - error, 0.0F);
    limits.clear_gap = gap + error + 2.42F * limits.half_step + 2 * most_overhang_ * steps_per_unit_;
  }
  return limits;
}

}  // namespace strew::cpu
