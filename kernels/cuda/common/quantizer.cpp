#include "kernels/cuda/common/quantizer.hpp"

#include <algorithm>
#include <numbers>

#include "kernels/backend/size_classes.hpp"

namespace strew::cuda {
namespace {

/// Each end of an offset is rounded by less than a step along each axis.
constexpr float kStepsOfError = 2;

/// Well over the rules' own slack, and the rounding of floats here.
constexpr float kLeeway = 5e-5F;

float largest_unscaled_radius(const rules::Layer& layer) {
  float largest = 0;
  for (const rules::Share& share : layer.slots.shares)
    largest = std::max(largest, layer.footprints.list[share.footprint].outer);
  return largest;
}

}  // namespace

float Quantizer::reach_of(const rules::Layer& layer) {
  return 2 * largest_personal_radius(layer, layer.extremes.max_lean);
}

float Quantizer::core_of(const rules::Layer& layer) {
  return layer.pair_constraint.stacked ? 0 : sure_conflict_distance(layer, layer.extremes.max_lean);
}

bool Quantizer::all_alike(const rules::Layer& layer) { return reach_of(layer) <= 1.01F * core_of(layer); }

std::optional<Quantizer> Quantizer::of(const rules::Layer& layer, const rules::Box& bounds, double step) {
  const auto extent = rules::convert<double>(bounds.high - bounds.low) * (1 / step);
  const bool alike = all_alike(layer) || layer.extremes.lean_affects_pairs || layer.pair_constraint.stacked ||
                     layer.slots.facing.to != rules::Facing::To::kNothing;
  if (step < 2 || std::max(extent.x, extent.y) > 0x1p31) return std::nullopt;
  if (!alike && layer.footprints.list.size > kMaxFootprints) return std::nullopt;

  Quantizer quantizer{.bounds = bounds,
                      .steps_per_tick = static_cast<std::uint64_t>(0x1p64 / step),
                      .extent = rules::convert<std::uint32_t>(extent) + Steps{2, 2},
                      .alike = alike,
                      .step = static_cast<float>(step / rules::kTicksPerUnit),
                      .min_scale = layer.slots.min_scale};
  const float furthest = reach_of(layer);
  const float position_error = kStepsOfError * quantizer.step + kLeeway * furthest;
  const float reach = (furthest + position_error) / quantizer.step;
  const float core = std::max(core_of(layer) - position_error, 0.0F) / quantizer.step;
  quantizer.reach = static_cast<std::uint32_t>(reach) + 1;
  quantizer.reach_squared = reach * reach;
  quantizer.core_squared = core * core;

  quantizer.scale_step = (layer.slots.max_scale - layer.slots.min_scale) / ((1 << kScaleBits) - 1);
  quantizer.steps_per_scale = quantizer.scale_step > 0 ? 1 / quantizer.scale_step : 0;
  // Half a step of yaw turns both shapes, and the axis along which their offset is measured.
  const float yaw_error = std::numbers::pi_v<float> / (1 << kYawBits) * 3 * furthest;
  quantizer.tolerance = position_error + yaw_error + 2 * quantizer.scale_step * largest_unscaled_radius(layer);
  return quantizer;
}

}  // namespace strew::cuda
