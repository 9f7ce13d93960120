#include "src/geometry/placed_outline.hpp"

#include "host/model/footprint.hpp"
#include "kernels/geometry/angle.hpp"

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

Outline outline_of(const model::Footprint& footprint, const Row& row) {
  if (footprint.is_point()) return {};
  const model::Plan& plan = *footprint.plan;
  if (footprint.is_tilted()) {
    const model::Ring corners =
        model::tangent_polygon([&](model::Point way) { return model::dot(way, footprint.furthest(way)); });
    Outline outline;
    for (const model::Point corner : corners) {
      const model::Point point{row.x + corner.x, row.y + corner.y};
      const auto differs = [&](model::Point other) {
        return std::abs(other.x - point.x) + std::abs(other.y - point.y) > 1e-6 * footprint.reach;
      };
      if (outline.corners.empty() || (differs(outline.corners.back()) && differs(outline.corners.front())))
        outline.corners.push_back(point);
    }
    return outline;
  }
  if (plan.form == model::Form::kDisc) return {{}, footprint.reach};
  Outline outline{plan.form == model::Form::kSemicircle ? about_semicircle(plan.radius) : plan.corners};
  for (model::Point& corner : outline.corners)
    corner = {row.x + footprint.turned(corner).x, row.y + footprint.turned(corner).y};
  return outline;
}

}  // namespace

Outline outline_of(const model::Scene& scene, const Row& row) {
  return outline_of(model::Footprint::of(scene, row), row);
}

Outline top_face_of(const model::Scene& scene, const Row& row) {
  model::Footprint footprint = model::Footprint::of(scene, row);
  if (row.asset >= 0) {
    footprint.plan = &scene.assets[static_cast<std::size_t>(row.asset)].top_face();
    if (!footprint.is_tilted()) footprint.reach = footprint.plan->reach() * static_cast<double>(row.scale);
  }
  return outline_of(footprint, row);
}

bool has_sound_pose(const Row& row) {
  return std::abs(row.x) <= rules::kLargestCoordinate && std::abs(row.y) <= rules::kLargestCoordinate &&
         row.scale > 0 && row.scale <= 1e6F &&
         std::abs(row.qx * row.qx + row.qy * row.qy + row.qz * row.qz + row.qw * row.qw - 1) < 1e-3F;
}

}  // namespace strew::output
