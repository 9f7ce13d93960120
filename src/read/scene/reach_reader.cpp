#include "src/read/scene/reach_reader.hpp"

#include <fmt/format.h>

#include "host/model/walking.hpp"
#include "src/keys/read.hpp"

namespace strew::scene {
namespace {

void read_target(const Value& to, std::size_t index, RegionReader& regions, const model::Scene& scene,
                 model::Reach& reach) {
  if (to.is_scalar()) {
    const model::Relation named = regions.look_up(to.text(), to.where(), index);
    if (named.target == model::Target::kLayer) {
      if (scene.layers[named.index].is_free())
        to.fail("names a layer that floats or is `on_faces`, and is on no floor");
      reach.layer = static_cast<std::int32_t>(named.index);
      return;
    }
    if (named.target == model::Target::kObstacle) reach.z = scene.obstacles[named.index].z;
  }
  reach.region = regions.read(to);
  if (reach.region.empty()) to.fail("has no shape to walk to");
}

void check_rasters_fit(const Value& value, const model::Scene& scene) {
  for (const model::Surface& surface : scene.surfaces) {
    if (surface.heights.is_large() || (surface.classes.is_large() && !surface.nogo.empty())) {
      value.fail(
          fmt::format("reads all of the ground at once, and a raster of '{}' has more than {} pixels; cut it "
                      "to the part that people walk on",
                      surface.name, model::max_pixels_held()));
    }
  }
}

}  // namespace

model::Reach read_reach(const Value& value, std::size_t index, RegionReader& regions, const Reading& reading) {
  keys::check_keys<def::Reach>(value);
  const model::Scene& scene = *reading.scene;
  model::Reach reach{.applies = true, .region = {}, .step = reading.metres(model::kUsualStepInMetres)};
  read_target(keys::needed(value, "to"), index, regions, scene, reach);
  keys::read_keys<def::Reach>(value, reach);
  if (reach.step > reading.metres(model::kMaxStepInMetres))
    keys::needed(value, "step").fail(fmt::format("is over the limit of {} m", model::kMaxStepInMetres));
  if (reach.width > reading.metres(model::kWalkingWidthsInMetres.max))
    keys::needed(value, "width").fail(fmt::format("is over the limit of {} m", model::kWalkingWidthsInMetres.max));
  check_rasters_fit(value, scene);
  return reach;
}

void warn_of_missing_walls(const Value& value, std::size_t index, const Reading& reading) {
  const model::Scene& scene = *reading.scene;
  const model::Layer& layer = scene.layers[index];
  if (!scene.is_flat()) return;
  bool can_be_stopped = std::ranges::any_of(scene.obstacles, &model::Obstacle::solid);
  for (std::size_t i = 0; i < index; ++i) can_be_stopped = can_be_stopped || model::blocks_the_way(scene, layer, i);
  const bool looks_like_a_plan = std::ranges::any_of(layer.areas, [&](std::size_t area) {
    return std::ranges::any_of(scene.areas[area].outline.polygons,
                               [](const model::Polygon& one) { return one.size() > 1; });
  });
  if (can_be_stopped && !looks_like_a_plan) return;
  reading.provenance->warn(value.where_key(),
                           fmt::format("layer '{}' walks on an endless plane, and its `zone` is no wall; to make it "
                                       "one, write `surfaces: {{floor: {{plane: 0, zone: ...}}}}`",
                                       layer.name));
}

}  // namespace strew::scene
