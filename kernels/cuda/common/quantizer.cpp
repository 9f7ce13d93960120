#include "kernels/cuda/common/quantizer.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <span>

namespace strew::cuda {
namespace {

/// Each end of an offset is rounded by less than a step along each axis.
constexpr float kStepsOfError = 2;

/// Well over the rules' own slack, and the rounding of floats here.
constexpr float kLeeway = 5e-5F;

/// Sizes that differ by less share one tier.
constexpr float kWidestTier = 1.5F;

constexpr std::uint32_t kLeanBits = 6;
constexpr std::uint32_t kMaxSpacingBits = 9;
constexpr std::uint32_t kMaxScaleBits = 10;
constexpr std::uint32_t kMaxYawBits = 16;

bool keep_one_distance(float reach, float core) { return reach <= 1.01F * core; }

/// Shares out the bits of a shape's word, and sets the tolerance that their rounding needs.
void lay_out_shapes(const rules::Layer& layer, std::span<const SizeClass> classes, Quantizer& quantizer) {
  float max_scale = 0;
  float max_unscaled = 0;
  quantizer.min_scale = std::numeric_limits<float>::max();
  for (const SizeClass& size : classes) {
    quantizer.min_scale = std::min(quantizer.min_scale, size.min_scale);
    max_scale = std::max(max_scale, size.max_scale);
    max_unscaled = std::max(max_unscaled, layer.footprints.list[size.footprint].outer);
    quantizer.footprint_mask = std::max(quantizer.footprint_mask, std::bit_ceil(size.footprint + 1) - 1);
  }
  const auto footprint_bits = static_cast<std::uint32_t>(std::bit_width(quantizer.footprint_mask));
  const std::uint32_t lean_bits = layer.extremes.max_lean > 0 ? kLeanBits : 0;
  const rules::PairConstraint& pair_constraint = layer.pair_constraint;
  const std::uint32_t spacing_bits =
      pair_constraint.varies() ? std::min(kMaxSpacingBits, (32 - footprint_bits - lean_bits) / 3) : 0;
  const std::uint32_t left = 32 - footprint_bits - lean_bits - spacing_bits;
  const std::uint32_t scale_bits = max_scale > quantizer.min_scale ? std::min(kMaxScaleBits, 2 * left / 5) : 0;
  const std::uint32_t yaw_bits = std::min(kMaxYawBits, left - scale_bits);
  quantizer.scales = {footprint_bits, (1U << scale_bits) - 1};
  quantizer.leans = {footprint_bits + scale_bits, (1U << lean_bits) - 1};
  quantizer.spacings = {footprint_bits + scale_bits + lean_bits, (1U << spacing_bits) - 1};
  if (spacing_bits > 0) {
    quantizer.min_spacing = pair_constraint.least().spacing();
    quantizer.spacing_step =
        (pair_constraint.spacing() - quantizer.min_spacing) / static_cast<float>(quantizer.spacings.max);
  }
  quantizer.yaw_mask = ~0U << (32 - yaw_bits);
  quantizer.half_yaw_step = 1U << (31 - yaw_bits);
  if (scale_bits > 0) {
    quantizer.scale_step = (max_scale - quantizer.min_scale) / static_cast<float>(quantizer.scales.max);
    quantizer.steps_per_scale = 1 / quantizer.scale_step;
  }
  if (lean_bits > 0) quantizer.lean_step = layer.extremes.max_lean / static_cast<float>(quantizer.leans.max);
  // Half a step of yaw turns both shapes, and the axis along which their offset is measured.
  const float furthest = 2 * layer.pair_constraint.personal_radius(quantizer.max_outer);
  const float yaw_error = (std::numbers::pi_v<float> / static_cast<float>(1U << yaw_bits) + 1e-5F) * 3 * furthest;
  quantizer.tolerance =
      quantizer.position_error + yaw_error + 2 * quantizer.scale_step * max_unscaled + quantizer.spacing_step / 2;
}

SizeTiers tiers_of(const rules::Layer& layer, const Quantizer& quantizer) {
  const auto in_steps = [&](float radius) {
    return static_cast<std::uint32_t>((radius + quantizer.position_error / 2) / quantizer.step) + 1;
  };
  const float largest = layer.pair_constraint.personal_radius(quantizer.max_outer);
  const bool one_tier = quantizer.alike || largest <= kWidestTier * layer.hash.usual_radius;
  SizeTiers tiers{.usual = in_steps(one_tier ? largest : layer.hash.usual_radius), .largest = in_steps(largest)};
  tiers.count = tiers.tier_of(tiers.largest) + 1;
  return tiers;
}

MiddleDiscs discs_about_middle(const rules::Footprints& footprints, const rules::Footprint& footprint) {
  if (footprint.form == rules::Form::kRound || footprint.form == rules::Form::kRectangle)
    return {{}, footprint.inner, footprint.outer};
  const std::span corners(&footprints.corners[footprint.first_corner], footprint.corner_count);
  if (footprint.form == rules::Form::kHalfDisc) return {{0, corners[1].x / 2}, corners[1].x / 2, 1.119F * corners[1].x};
  MiddleDiscs discs{.middle = {}, .inner = footprint.outer};
  for (const rules::Vec<float> corner : corners)
    discs.middle = discs.middle + corner * (1 / static_cast<float>(corners.size()));
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const rules::Vec<float> side = corners[(i + 1) % corners.size()] - corners[i];
    discs.outer = std::max(discs.outer, length(corners[i] - discs.middle));
    const float inside = length(side) > 0 ? cross(side, discs.middle - corners[i]) / length(side) : 0;
    discs.inner = std::min(discs.inner, std::max(inside, 0.0F));
  }
  return discs;
}

}  // namespace

std::vector<MiddleDiscs> middle_discs(const rules::Layer& layer) {
  const std::vector<SizeClass> classes = size_classes(layer);
  const auto is_centred = [&](const SizeClass& size) {
    const rules::Form form = layer.footprints.list[size.footprint].form;
    return form == rules::Form::kRound || form == rules::Form::kRectangle;
  };
  if (std::ranges::all_of(classes, is_centred)) return {};
  std::vector<MiddleDiscs> discs(layer.footprints.list.size);
  for (const SizeClass& size : classes) {
    const rules::Footprint& footprint = layer.footprints.list[size.footprint];
    discs[size.footprint] = discs_about_middle(layer.footprints, footprint);
    if (footprint.is_hollow) discs[size.footprint].inner = -footprint.outer;
  }
  return discs;
}

float Quantizer::reach_of(const rules::Layer& layer) {
  return 2 * largest_personal_radius(layer, layer.extremes.max_lean);
}

float Quantizer::core_of(const rules::Layer& layer) {
  return layer.pair_constraint.stacked ? 0 : sure_conflict_distance(layer, layer.extremes.max_lean);
}

bool Quantizer::all_alike(const rules::Layer& layer) { return keep_one_distance(reach_of(layer), core_of(layer)); }

double Quantizer::min_step(const rules::Box& bounds) {
  const auto ticks = rules::convert<double>(bounds.high - bounds.low);
  return std::max(2.0, std::max(ticks.x, ticks.y) / 0x1p31);
}

std::optional<Quantizer> Quantizer::of(const rules::Layer& layer, const rules::Box& bounds, double step) {
  if (step < min_step(bounds)) return std::nullopt;
  const rules::PairConstraint& pair_constraint = layer.pair_constraint;
  const float lean = layer.extremes.max_lean;
  const auto extent = rules::convert<double>(bounds.high - bounds.low) * (1 / step);
  Quantizer quantizer{.bounds = bounds,
                      .steps_per_tick = static_cast<std::uint64_t>(0x1p64 / step),
                      .extent = rules::convert<std::uint32_t>(extent) + Steps{2, 2},
                      .step = static_cast<float>(step / rules::kTicksPerUnit),
                      .stacked = pair_constraint.stacked,
                      .min_inner = min_inner_radius(layer, lean)};
  if (quantizer.stacked) quantizer.levels = level_limits(layer, lean);
  const std::vector<SizeClass> classes = size_classes(layer);
  for (const SizeClass& size : classes)
    quantizer.max_outer =
        std::max(quantizer.max_outer, layer.footprints.list[size.footprint].outer_at(lean) * size.max_scale);
  const float furthest = 2 * pair_constraint.personal_radius(quantizer.max_outer);
  const float undercut =
      std::max(std::abs(pair_constraint.pivot_tolerance.excess), std::abs(pair_constraint.edge_tolerance.excess));
  quantizer.position_error = kStepsOfError * quantizer.step + kLeeway * furthest + undercut;
  quantizer.alike = keep_one_distance(furthest, pair_constraint.surely_within(quantizer.min_inner));
  quantizer.strict = quantizer.limits_of(pair_constraint);
  quantizer.tiers = tiers_of(layer, quantizer);
  if (!quantizer.alike) lay_out_shapes(layer, classes, quantizer);
  return quantizer;
}

}  // namespace strew::cuda
