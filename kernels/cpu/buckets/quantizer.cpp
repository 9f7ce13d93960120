#include "kernels/cpu/buckets/quantizer.hpp"

#include <algorithm>
#include <cmath>

namespace strew::cpu {
namespace {

/// In steps. A stored position is off by at most sqrt(1/2); the rest covers the floats and the shared rule's slack.
constexpr float kRoundingError = 0.8F;

/// Quantized candidates are not cut down to a tick as exact ones are, which moves two of them apart by fewer ticks than
/// this.
constexpr float kTicksOfError = 3;

}  // namespace

Quantizer::Quantizer(const rules::Layer& layer, float steps_per_unit)
    : footprints_(layer.footprints.list),
      strict_(layer.pair_constraint),
      usual_radius_(layer.hash.usual_radius),
      steps_per_unit_(steps_per_unit),
      usual_lean_(layer.extremes.lean_affects_pairs ? layer.extremes.usual_lean : 0),
      min_inner_(min_inner_radius(layer, layer.extremes.usual_lean)),
      max_outer_(layer.hash.usual_radius - layer.pair_constraint.edge_gap / 2) {
  if (layer.pair_constraint.stacked) levels_ = level_limits(layer, layer.extremes.usual_lean);
  if (strict_.varies()) {
    kind_ = QuantizerKind::kDiscs;
    return;
  }
  const bool close_calls_are_rare =
      layer.pair_constraint.surely_within(min_inner_) >= 0.95F * 2 * layer.hash.usual_radius;
  if (!layer.pair_constraint.footprints || close_calls_are_rare) return;
  const std::vector<SizeClass> classes = size_classes(layer);
  const bool has_rectangles = std::ranges::any_of(
      classes, [&](const SizeClass& size) { return footprints_[size.footprint].form == rules::Form::kRectangle; });
  kind_ = QuantizerKind::kDiscs;
  if (has_rectangles && min_inner_radius(layer, 0) >= 0 && max_outer_ > 0) measure_rectangles(classes);
}

void Quantizer::measure_rectangles(std::span<const SizeClass> classes) {
  for (const SizeClass& size : classes) {
    const rules::Footprint& footprint = footprints_[size.footprint];
    const float usual_scale = 1.001F * max_outer_ / footprint.outer_at(usual_lean_);
    if (size.min_scale > usual_scale) continue;
    const float scale = std::min(size.max_scale, usual_scale);
    const float overhang = footprint.form == rules::Form::kRectangle ? 0 : footprint.outer - footprint.half.x;
    const LeanEffects own = effects_of(footprint, usual_lean_);
    max_overhang_ = std::max(max_overhang_, overhang * scale);
    max_effects_ = {std::max(max_effects_.drift, own.drift * scale), std::max(max_effects_.sweep, own.sweep * scale),
                    std::max(max_effects_.shortening, own.shortening * scale)};
  }
  const bool twins = classes.size() == 1 && classes[0].min_scale == classes[0].max_scale;
  kind_ = usual_lean_ > 0 ? QuantizerKind::kTilted : twins ? QuantizerKind::kTwins : QuantizerKind::kRectangles;
  half_steps_per_unit_ = static_cast<float>((1 << half_bits(kind_)) - 1) / max_outer_;
  if (twins) twin_half_ = footprints_[classes[0].footprint].half * classes[0].max_scale;
}

BroadPhaseLimits Quantizer::limits(const rules::PairConstraint& pair_constraint) const {
  const float undercut =
      std::max(std::abs(pair_constraint.pivot_tolerance.excess), std::abs(pair_constraint.edge_tolerance.excess));
  const float moved =
      kRoundingError + (kTicksOfError / static_cast<float>(rules::kTicksPerUnit) + undercut) * steps_per_unit_;
  float conflict_pivots = pair_constraint.least().pivot_gap;
  float clear_pivots = conflict_pivots;
  if (kind_ == QuantizerKind::kAlike && pair_constraint.footprints) {
    conflict_pivots = std::max(conflict_pivots, 2 * min_inner_ + pair_constraint.edge_gap);
    clear_pivots = std::max(clear_pivots, 2 * max_outer_ + pair_constraint.edge_gap);
  }
  BroadPhaseLimits limits{.conflict_pivots = std::max(conflict_pivots * steps_per_unit_ - moved, 0.0F),
                          .clear_pivots = clear_pivots * steps_per_unit_ + moved,
                          .same_level = levels_.same,
                          .other_level = levels_.other};
  const float gap = pair_constraint.edge_gap * steps_per_unit_;
  if (strict_.varies()) {
    // The discs hold the strict spacings, of which a relaxed round or a test for overlap asks less.
    const float eased = (strict_.own_share - pair_constraint.own_share) * 4 * usual_radius_ * steps_per_unit_;
    const float least_inner = with_own_spacing({min_inner_, 0}, strict_.least().spacing()).x;
    limits.conflict_gap = -(eased + moved + (least_inner < 0 ? 2.0F : 0.0F));
    limits.clear_gap = moved + 2;
    limits.conflict_to_pivot = limits.conflict_gap + least_inner * steps_per_unit_;
  } else if (kind_ == QuantizerKind::kDiscs) {
    // Each of the two radii was cut towards zero by up to a step.
    limits.conflict_gap = gap - moved - (min_inner_ < 0 ? 2.0F : 0.0F);
    limits.clear_gap = gap + moved + 2;
    limits.conflict_to_pivot = limits.conflict_gap + min_inner_ * steps_per_unit_;
  } else if (turns()) {
    const float outer = max_outer_ * steps_per_unit_;
    limits.half_step = kind_ == QuantizerKind::kTwins ? 0 : steps_per_unit_ / half_steps_per_unit_;
    limits.half_length = twin_half_.x * steps_per_unit_;
    limits.half_width = twin_half_.y * steps_per_unit_;
    // One facing's error acts on the offset, and both act on the other rectangle's half sizes.
    const float facing_error = 0.75F / facing_scale(kind_);
    const float error = moved + facing_error * (2 * outer + gap + 2 * 1.42F * outer);
    limits.drift = max_effects_.drift * steps_per_unit_ / kLeanLevels;
    limits.sweep = max_effects_.sweep * steps_per_unit_ / kLeanLevels;
    limits.shortening = max_effects_.shortening * steps_per_unit_ / (kLeanLevels * kLeanLevels);
    limits.conflict_gap = 0.7F * gap - error;
    limits.conflict_to_pivot = std::max(gap + min_inner_ * steps_per_unit_ - error, 0.0F);
    limits.clear_gap = gap + error + 2.42F * limits.half_step + 2 * max_overhang_ * steps_per_unit_;
  }
  assert(limits.conflict_gap <= limits.clear_gap && limits.conflict_pivots <= limits.clear_pivots);
  return limits;
}

}  // namespace strew::cpu
