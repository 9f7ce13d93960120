#include "host/verify/reach_check.hpp"

#include <fmt/format.h>

#include "host/model/units.hpp"
#include "host/model/walking.hpp"
#include "host/verify/flood_fill.hpp"
#include "host/verify/standing.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::verify {
namespace {

/// Widths are rounded down to powers of this, so that similar bodies share one flood.
constexpr double kWidthRatio = 1.03;

/// The squares that one flood may have, at about 50 bytes each, and those that each row adds.
constexpr std::size_t kMaxSquares = 4'000'000;
constexpr std::size_t kSquaresPerRow = 16;

using BodySize = std::pair<double, double>;  // A width and a height.

BodySize size_of(const World& world, const Placed& object) {
  const model::Layer& layer = world.layer_of(object);
  const double metre = 1 / model::metres_per_unit(world.scene->units);
  double width = layer.ground_constraints.reach.width;
  if (width <= 0 && object.footprint.plan != nullptr) {
    width = narrowest_width(*object.footprint.plan) * static_cast<double>(object.row->scale);
    width = std::pow(kWidthRatio, std::floor(std::log(std::max(width, world.skin)) / std::log(kWidthRatio)));
  }
  const auto asset = static_cast<std::size_t>(object.row->asset);
  return {std::clamp(width, model::kWalkingWidthsInMetres.min * metre, model::kWalkingWidthsInMetres.max * metre),
          walking_height(*world.scene, layer, object.row->asset < 0 ? nullptr : &world.scene->assets[asset])};
}

/// A rectangle about all that a way may have to pass or to go around. It does not depend on the rows.
model::Bounds bounds_of_ways(const World& world, std::size_t layer) {
  const model::Scene& scene = *world.scene;
  model::Bounds bounds;
  for (const model::Surface& surface : scene.surfaces) {
    bounds.add(surface.extent.outline);
    bounds.add(surface.heights.outline);
  }
  if (std::ranges::any_of(scene.surfaces, [](const model::Surface& surface) { return !surface.bounded; })) {
    for (const model::Surface& surface : scene.surfaces) bounds.add(surface.classes.outline);
    for (const model::Obstacle& obstacle : scene.obstacles) {
      model::Bounds own;
      own.add(obstacle.region);
      bounds.add(own.grown(obstacle.pad));
    }
    bounds.add(scene.layers[layer].ground_constraints.reach.region);
    std::vector<std::size_t> layers = layers_on_the_way(scene, layer);
    layers.push_back(layer);
    for (const std::size_t i : layers) bounds.add(world.extents[i].pivots.grown(world.extents[i].reach));
  }
  return bounds.cut_to(bounds_about({}, 1e12));
}

/// False, with a note, if the rows cannot tell where the target is.
bool knows_target(const World& world, std::size_t layer, Findings& findings) {
  const model::Layer& asked = world.scene->layers[layer];
  if (asked.ground_constraints.reach.layer < 0) return true;
  const auto target = static_cast<std::size_t>(asked.ground_constraints.reach.layer);
  const bool is_absent = world.reading.foreign && world.layers[target].objects.empty();
  if (!is_absent && !world.may_lie_outside(target, {}, model::kUnlimited)) return true;
  findings.note(fmt::format("the `reach` of '{}' went unchecked, since '{}' {}", asked.name,
                            world.scene->layers[target].name,
                            is_absent ? "is not among the rows" : "may lie outside the window"));
  return false;
}

}  // namespace

std::vector<std::size_t> layers_on_the_way(const model::Scene& scene, std::size_t layer) {
  const model::Reach& reach = scene.layers[layer].ground_constraints.reach;
  std::vector<std::size_t> layers;
  for (std::size_t i = 0; i < layer && reach.applies; ++i) {
    if (std::cmp_equal(i, reach.layer) || blocks_the_way(scene, scene.layers[layer], i)) layers.push_back(i);
  }
  return layers;
}

ReachCheck::ReachCheck(const World& world) {
  for (const model::Layer& layer : world.scene->layers) {
    const model::Reach& reach = layer.ground_constraints.reach;
    if (!reach.applies || walkways_.contains({reach.step, reach.slope})) continue;
    std::vector<Walkway>& walkways = walkways_[{reach.step, reach.slope}];
    for (const IndexedSurface& surface : world.surfaces) walkways.emplace_back(world, surface, reach);
  }
}

void ReachCheck::check(const World& world, std::size_t layer, Findings& findings) const {
  const model::Layer& asked = world.scene->layers[layer];
  const model::Reach& reach = asked.ground_constraints.reach;
  if (!reach.applies || asked.pinned) return;
  std::map<BodySize, std::vector<const Placed*>> by_size;
  for (const Placed& object : world.layers[layer].objects) {
    if (world.is_checked(*object.row) && object.support == nullptr && !object.on_unknown_top)
      by_size[size_of(world, object)].push_back(&object);
  }
  if (by_size.empty() || !knows_target(world, layer, findings)) return;

  Scenery scenery{&world, &reach, walkways_.at({reach.step, reach.slope}), layers_on_the_way(*world.scene, layer)};
  std::erase(scenery.blockers, static_cast<std::size_t>(reach.layer));
  const Destination destination(scenery);
  const model::Bounds bounds = bounds_of_ways(world, layer);
  std::vector<Findings> parts(by_size.size());
  parallel_for(parts.size(), [&](std::size_t i) {
    const auto& [size, objects] = *std::next(by_size.begin(), static_cast<std::ptrdiff_t>(i));
    const auto [width, height] = size;
    FloodFill flood(scenery, destination, bounds, width, height, kMaxSquares + kSquaresPerRow * objects.size());
    const Walker walker(scenery, width / 2, height);
    for (const Placed* object : objects) {
      const Point pivot = object->footprint.at;
      const Point middle = object->footprint.middle();
      const double ground = object->heights.ground;
      const std::optional<Hit> floor = middle == pivot ? std::nullopt : floor_of(world, *object);
      const double z =
          floor ? walker.walk({pivot.x, pivot.y, ground}, middle).value_or(floor->at(middle - pivot)) : ground;
      const FloodFill::Answer answer = flood.search_from({middle.x, middle.y, z});
      if (answer == FloodFill::Answer::kCutOff) {
        world.report(parts[i], name_of(Reason::kUnreachable), *object->row,
                     [] { return "has no way to the target of its `reach`"; });
      } else if (answer == FloodFill::Answer::kUnknown) {
        parts[i].note(fmt::format(
            "the `reach` of some of '{}' went unchecked, since the search for a way grew too large", asked.name));
      }
    }
  });
  for (const Findings& part : parts) findings.add(part);
}

}  // namespace strew::verify
