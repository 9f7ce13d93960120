#include "host/model/walking.hpp"

#include <utility>

#include "host/model/point2.hpp"
#include "host/model/units.hpp"

namespace strew::model {
namespace {

/// For an asset that has no height.
constexpr double kUsualWalkingHeightInMetres = 0.5;

/// A body is taller than the steps that it takes, by at least this.
constexpr double kMinHeightOverStepInMetres = 0.05;

}  // namespace

bool stands_at_given_points(const Layer& layer) {
  return (layer.request_as<ListedRequest>() != nullptr || layer.request_as<GridRequest>() != nullptr) &&
         layer.jitter() == 0 && !layer.is_free();
}

bool blocks_the_way(const Scene& scene, const Layer& walkers, std::size_t earlier) {
  const Layer& other = scene.layers[earlier];
  const bool sits_at_it = walkers.has_sites() && std::ranges::count(walkers.parents(), earlier) > 0;
  return stands_at_given_points(other) && other.collides && scene.has_footprints(other) && !sits_at_it &&
         !other.ground_constraints.reach.applies && std::cmp_not_equal(walkers.ground_constraints.reach.layer, earlier);
}

bool walks_by(const Scene& scene, const Layer& layer, std::size_t earlier) {
  const Reach& reach = layer.ground_constraints.reach;
  return reach.applies && (std::cmp_equal(reach.layer, earlier) || blocks_the_way(scene, layer, earlier));
}

std::vector<std::size_t> layers_on_the_way(const Scene& scene, std::size_t index) {
  std::vector<std::size_t> layers;
  for (std::size_t i = 0; i < index; ++i) {
    if (walks_by(scene, scene.layers[index], i)) layers.push_back(i);
  }
  return layers;
}

double narrowest_width(const Plan& plan) {
  if (plan.corners.empty()) return plan.form == Form::kSemicircle ? plan.radius : 2 * plan.radius;
  double narrowest = kUnlimited;
  for_each_side(plan.corners, [&](Point from, Point to) {
    double width = 0;
    for (const Point corner : plan.corners) width = std::max(width, cross(to - from, corner - from));
    if (from != to) narrowest = std::min(narrowest, width / length(to - from));
  });
  return narrowest;
}

double walking_height(const Scene& scene, const Layer& layer, const Asset* asset) {
  const double metre = 1 / metres_per_unit(scene.units);
  const GroundConstraints& asked = layer.ground_constraints;
  const double own = asset == nullptr ? 0 : (asset->z.max - asset->z.min) * layer.max_scale();
  const double height = asked.headroom >= 0 ? asked.headroom : own;
  return std::max(height > 0 ? height : kUsualWalkingHeightInMetres * metre,
                  asked.reach.step + kMinHeightOverStepInMetres * metre);
}

}  // namespace strew::model
