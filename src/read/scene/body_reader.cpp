#include "src/read/scene/body_reader.hpp"

#include <fmt/format.h>

#include "host/model/solids.hpp"
#include "host/model/triangle.hpp"
#include "src/geometry/measuring.hpp"
#include "src/geometry/mesh_solids.hpp"
#include "src/keys/values.hpp"
#include "src/read/scene/ground_reader.hpp"

namespace strew::scene {
namespace {

/// Throws InputError if the layer, or one of its species, has any of the keys.
void forbid(const Value& item, const std::vector<std::string>& keys, const std::string& cause) {
  std::vector<Value> maps{item};
  if (const std::optional<Value> assets = item.find("assets"); assets && assets->is_map())
    std::ranges::copy_if(assets->entries(), std::back_inserter(maps), &Value::is_map);
  for (const Value& map : maps) {
    for (const std::string& key : keys) {
      if (const std::optional<Value> found = map.find(key)) found->fail("does not go with " + cause);
    }
  }
}

void flag_solids(model::Mesh& mesh, const Reading& reading) {
  const auto is_solid = [](const model::Face& face) { return (face.flags & model::Face::kSolid) != 0; };
  if (!mesh.faces.empty() && std::ranges::none_of(mesh.faces, is_solid))
    find_solids(mesh, MeshSides(mesh), model::metres_per_unit(reading.scene->units));
}

/// A pivot is off its face by as much as it is over its asset's base, or is sunk.
void widen_for_pivots(const model::Scene& scene, model::Layer& layer) {
  double offset = 0;
  double sink = 0;
  for (const model::Weight& used : layer.assets) offset = std::max(offset, std::abs(scene.assets[used.asset].z.min));
  for (const model::Species& species : layer.species) sink = std::max(sink, species.sink.max);
  auto& faces = std::get<model::FacesRequest>(layer.request);
  faces.outline = faces.point_bounds().grown(1.001 * (offset * layer.max_scale() + sink)).ring();
}

bool has_a_floor(const model::Mesh& mesh) {
  return std::ranges::any_of(mesh.faces, [&](const model::Face& face) {
    const model::Point3 normal = model::normal_of(model::corners_of(mesh, face));
    return length(normal.plan()) < model::kMaxSupportSteepness * std::abs(normal.z) &&
           !face.is_underside_of_solid(normal.z > 0);
  });
}

void check_parents_have_floors(const Value& item, const model::Scene& scene, const model::Layer& layer) {
  const model::Layer& parents = scene.layers[layer.parents()[0]];
  for (const model::Weight& used : parents.assets) {
    const model::Asset& asset = scene.assets[used.asset];
    if (!asset.is_its_mesh || parents.rests || has_a_floor(model::turned_mesh(asset))) continue;
    keys::needed(item, "on_top_of")
        .fail(
            fmt::format("names a layer whose asset '{}' has no floor: no face of its mesh looks up and slopes under 45 "
                        "degrees; check its `up`, or give it a footprint beside its mesh for a flat top",
                        asset.name));
  }
}

}  // namespace

void check_level_of_child(const Value& item, const model::Scene& scene, const model::Layer& layer) {
  const model::Layer& parents = scene.layers[layer.parents()[0]];
  const bool has_levels = std::ranges::any_of(
      parents.assets, [&](const model::Weight& used) { return model::has_floors(parents, scene.assets[used.asset]); });
  if (has_levels && !item.find("surface") && layer.ground_constraints.floors.groups.empty()) return;
  throw InputError(layer.where, "layer '" + layer.name + "' stands on top of another, so it takes no `surface`" +
                                    (has_levels ? "" : " or `level`; only a parent that is a mesh alone has levels"));
}

void read_faces(const Value& item, bool names_floors, const model::Scene& scene, model::Layer& layer) {
  model::GroundConstraints& ground = layer.ground_constraints;
  auto* faces = std::get_if<model::FacesRequest>(&layer.request);
  if (faces == nullptr) {
    if (ground.slope.max > 90) keys::needed(item, "slope").fail("must be from 0 to 90, except with `on_faces`");
    return;
  }
  const Value names = keys::needed(item, "on_faces");
  if (names_floors) names.fail("names the layer's surfaces itself, so it takes no `surface` or `level`");
  model::Bounds bounds;
  for (const Value& name : names.one_or_more()) {
    const model::Surface& surface =
        scene.surfaces[ground.floors.names.emplace_back(look_up_floor(scene, name.text(), name.where())).surface];
    if (!surface.has_faces())
      name.fail("names '" + name.text() + "', which is no mesh; use `align: 1` on a plane or a heightmap");
    for (const model::Point3 vertex : surface.mesh.vertices) bounds.add(vertex.plan());
  }
  if (bounds.empty()) names.fail("lists no surface");
  faces->outline = bounds.ring();
  if (!item.find("slope")) ground.slope = {0, 180};
  if (!item.find("align")) ground.align = 1;
}

void read_body_keys(const Value& item, const Reading& reading, model::Layer& layer) {
  layer.true_shapes = keys::says(item, "collision", def::Collision::kMesh);
  layer.rests = keys::says(item, "rest", def::Rest::kStable);
  layer.floats = layer.tumbles || item.find("lift");
  if (layer.rests && !item.find("align")) layer.ground_constraints.align = 1;
  if (layer.tumbles) layer.yaw = {0, 360};
  if (layer.assets.empty() && layer.rests) keys::needed(item, "rest").fail("needs `assets` to lay down");
  for (const model::Weight& used : layer.assets) {
    const model::Asset& asset = reading.scene->assets[used.asset];
    if (!layer.true_shapes || layer.rests || asset.is_its_mesh || asset.mesh.empty()) continue;
    reading.provenance->warn(
        keys::needed(item, "collision").where(),
        fmt::format("the asset '{}' states a footprint, heights or seats beside its mesh, so it collides as that prism",
                    asset.name));
  }
}

void settle_bodies(const Value& item, const Reading& reading, model::Scene& scene, model::Layer& layer) {
  const bool on_faces = layer.request_as<model::FacesRequest>() != nullptr;
  if (layer.floats && (on_faces || layer.rests))
    keys::needed(item, layer.tumbles ? "tumble" : "lift")
        .fail(on_faces ? "does not go with `on_faces`" : "does not go with `rest: stable`");
  if (layer.rests && on_faces) keys::needed(item, "rest").fail("cannot be `stable` with `on_faces`");
  if (layer.rests) forbid(item, {"lean"}, "`rest: stable`, which says how it lies");
  if (layer.tumbles) forbid(item, {"yaw", "face", "align", "lean"}, "`tumble`, which turns it every way");
  if (layer.floats) forbid(item, {"embed", "sink", "max_gap", "max_sink", "headroom"}, "`lift` or `tumble`");
  if (on_faces) forbid(item, {"embed", "max_gap", "max_sink", "headroom", "context", "face"}, "`on_faces`");
  if (on_faces) forbid(item.without({"slope"}), {"slope"}, "`on_faces` in a species; give the layer the `slope`");
  if (const auto* along = layer.request_as<model::AlongRequest>(); along != nullptr && along->is_gap && layer.floats)
    keys::needed(keys::needed(item, "along"), "gap").fail("does not go with `lift` or `tumble`; use `offset`");
  if (on_faces) widen_for_pivots(scene, layer);
  for (const model::Weight& used : layer.assets) {
    model::Asset& asset = scene.assets[used.asset];
    if (!layer.rests || !asset.stances.empty()) continue;
    flag_solids(asset.shape, reading);
    asset.stances = stances_of(model::resting_shape_of(asset), *reading.tools);
    if (!asset.stances.empty()) continue;
    keys::needed(item, "rest")
        .fail(fmt::format("cannot be `stable` for the asset '{}', which has no volume: {}", asset.name,
                          asset.mesh.empty() ? "give it a footprint and a `height`" : "its mesh is flat"));
  }
}

void settle_true_shapes(const std::vector<Value>& items, const Reading& reading, model::Scene& scene) {
  const bool any_true_shapes = std::ranges::any_of(scene.layers, &model::Layer::true_shapes);
  for (model::Obstacle& obstacle : scene.obstacles) {
    if (!any_true_shapes || !obstacle.solid) obstacle.shape = {};
    flag_solids(obstacle.shape, reading);
  }
  if (!model::has_posed_layers(scene)) return;
  std::vector<bool> is_used(scene.assets.size());
  for (const model::Layer& layer : scene.layers) {
    for (const model::Weight& used : layer.assets) is_used[used.asset] = true;
  }
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i] && scene.assets[i].stances.empty()) flag_solids(scene.assets[i].shape, reading);
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (scene.layers[i].stands_on_parents()) check_parents_have_floors(items[i], scene, scene.layers[i]);
  }
}

}  // namespace strew::scene
