#include "src/output/outline.hpp"

#include "kernels/rules/angle.hpp"

namespace strew::output {
namespace {

model::Ring about_semicircle(double radius) {
  constexpr std::uint32_t kSides = 32;
  constexpr rules::Angle kHalfStep = (1U << 30) / kSides;
  const double reach = radius / rules::direction<double>(kHalfStep).x;
  model::Ring corners{{-radius, 0}, {radius, 0}};
  for (std::uint32_t i = 0; i < kSides; ++i) {
    const rules::Vec<double> corner = rules::direction<double>((2 * i + 1) * kHalfStep) * reach;
    corners.push_back({corner.x, corner.y});
  }
  return corners;
}

}  // namespace

Outline outline_of(const model::Scene& scene, const Row& row) {
  if (row.asset < 0) return {};
  const model::Asset& asset = scene.assets[static_cast<std::size_t>(row.asset)];
  const auto scale = static_cast<double>(row.scale);
  if (asset.form == model::Form::kPoint || asset.form == model::Form::kDisc) return {{}, asset.radius * scale};
  const rules::Vec<double> half_turn = rules::convert<double>(rules::Vec{+row.qw, +row.qz});
  const rules::Vec<double> axis =
      rules::Vec{half_turn.x * half_turn.x - half_turn.y * half_turn.y, 2 * half_turn.x * half_turn.y} *
      (scale / dot(half_turn, half_turn));
  Outline outline{asset.form == model::Form::kSemicircle ? about_semicircle(asset.radius) : asset.corners};
  for (model::Point& corner : outline.corners) {
    corner = {row.x + (axis.x * corner.x - axis.y * corner.y), row.y + (axis.y * corner.x + axis.x * corner.y)};
  }
  return outline;
}

bool has_sound_pose(const Row& row) {
  return std::abs(row.x) <= rules::kLargestCoordinate && std::abs(row.y) <= rules::kLargestCoordinate &&
         row.scale > 0 && row.scale <= 1e6F && std::abs(row.qw * row.qw + row.qz * row.qz - 1) < 1e-3F;
}

}  // namespace strew::output
