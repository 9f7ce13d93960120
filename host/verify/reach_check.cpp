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

struct Traveller {
  const Row* row = nullptr;
  Point3 start;  // On the floor, under the middle of its footprint.
  double width = 0;
  double height = 0;
  FloodFill::Answer answer = FloodFill::Answer::kUnknown;
};

double walking_width(const World& world, const Placed& object) {
  const double metre = 1 / model::metres_per_unit(world.scene->units);
  double width = world.layer_of(object).ground_constraints.reach.width;
  if (width <= 0 && object.row->asset >= 0) {
    width = narrowest_width(world.scene->assets[static_cast<std::size_t>(object.row->asset)]) *
            static_cast<double>(object.row->scale);
    width = std::pow(kWidthRatio, std::floor(std::log(std::max(width, world.skin)) / std::log(kWidthRatio)));
  }
  return std::clamp(width, model::kWalkingWidthsInMetres.min * metre, model::kWalkingWidthsInMetres.max * metre);
}

Traveller traveller_for(const Scenery& scenery, const Placed& object) {
  const World& world = *scenery.world;
  const model::Asset* asset =
      object.row->asset < 0 ? nullptr : &world.scene->assets[static_cast<std::size_t>(object.row->asset)];
  const double height = walking_height(*world.scene, world.layer_of(object), asset);
  const Point pivot = object.footprint.at;
  // It walks upright, however it leans or lies.
  const Point middle = asset == nullptr ? pivot : pivot + object.footprint.turned(middle_of(*asset));
  double z = object.heights.ground;
  if (const std::optional<Hit> floor = middle == pivot ? std::nullopt : floor_of(world, object))
    z = Walker(scenery, 0, height).walk({pivot.x, pivot.y, z}, middle).value_or(floor->at(middle - pivot));
  return {object.row, {middle.x, middle.y, z}, walking_width(world, object), height};
}

/// Each flood is for a width and a height.
using Floods = std::map<std::pair<double, double>, std::vector<Traveller*>>;

void run_floods(const Scenery& scenery, const Destination& destination, const model::Bounds& bounds,
                const Floods& floods) {
  parallel_for(floods.size(), [&](std::size_t index) {
    const auto& [size, travellers] = *std::next(floods.begin(), static_cast<std::ptrdiff_t>(index));
    std::vector<Point3> starts(travellers.size());
    std::ranges::transform(travellers, starts.begin(), &Traveller::start);
    const std::vector<FloodFill::Answer> answers =
        FloodFill(scenery, destination, bounds, size.first, size.second, kMaxSquares + kSquaresPerRow * starts.size())
            .search_from(starts);
    for (std::size_t i = 0; i < answers.size(); ++i) travellers[i]->answer = answers[i];
  });
}

/// To show that there is no way is what costs most, so the narrowest of each height does that for the wider ones.
void find_ways(const Scenery& scenery, const model::Bounds& bounds, std::span<Traveller> travellers) {
  const Destination destination(scenery);
  std::map<double, double> narrowest;  // By height.
  for (const Traveller& one : travellers) {
    double& width = narrowest.try_emplace(one.height, one.width).first->second;
    width = std::min(width, one.width);
  }
  Floods floods;
  for (Traveller& one : travellers) floods[{narrowest[one.height], one.height}].push_back(&one);
  run_floods(scenery, destination, bounds, floods);
  floods.clear();
  for (Traveller& one : travellers) {
    if (one.answer == FloodFill::Answer::kReached && one.width > narrowest[one.height])
      floods[{one.width, one.height}].push_back(&one);
  }
  run_floods(scenery, destination, bounds, floods);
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

ReachCheck::ReachCheck(const World& world) {
  for (const model::Layer& layer : world.scene->layers) {
    const model::Reach& reach = layer.ground_constraints.reach;
    if (!reach.applies || walkways_.contains({reach.step, reach.slope})) continue;
    std::vector<Walkway>& walkways = walkways_[{reach.step, reach.slope}];
    for (const IndexedSurface& surface : world.surfaces) walkways.emplace_back(surface, Gait(world, reach));
  }
}

void ReachCheck::check(const World& world, std::size_t layer, Findings& findings) const {
  const model::Layer& asked = world.scene->layers[layer];
  const model::Reach& reach = asked.ground_constraints.reach;
  if (!reach.applies || asked.pinned || world.layers[layer].objects.empty() || !knows_target(world, layer, findings))
    return;
  Scenery scenery{&world, &reach, Gait(world, reach), walkways_.at({reach.step, reach.slope}),
                  layers_on_the_way(*world.scene, layer)};
  std::erase(scenery.blockers, static_cast<std::size_t>(reach.layer));
  std::vector<Traveller> travellers;
  for (const Placed& object : world.layers[layer].objects) {
    if (world.is_checked(*object.row) && object.support == nullptr && !object.on_unknown_top)
      travellers.push_back(traveller_for(scenery, object));
  }
  find_ways(scenery, bounds_of_ways(world, layer), travellers);
  for (const Traveller& traveller : travellers) {
    if (traveller.answer == FloodFill::Answer::kCutOff) {
      world.report(findings, name_of(Reason::kUnreachable), *traveller.row,
                   [] { return "has no way to the target of its `reach`"; });
    } else if (traveller.answer == FloodFill::Answer::kUnknown) {
      findings.note(fmt::format("the `reach` of some of '{}' went unchecked, since the search for a way grew too large",
                                asked.name));
    }
  }
}

}  // namespace strew::verify
