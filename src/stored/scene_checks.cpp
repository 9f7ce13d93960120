#include "src/stored/scene_checks.hpp"

#include <functional>

namespace strew {
namespace {

template <typename List, typename Index = std::identity>
bool all_below(const List& list, std::size_t limit, Index index = {}) {
  return std::ranges::all_of(list, [&](const auto& item) { return std::invoke(index, item) < limit; });
}

bool is_whole(const model::Raster& raster) {
  return (raster.is_large() || raster.values.size() == raster.all().size()) &&
         (raster.empty() || (raster.rows > 0 && raster.map.order >= 2)) &&
         raster.map.terms.size() == std::size_t{raster.map.order} * raster.map.order;
}

bool is_whole(const model::Plan& plan) {
  return plan.corners.size() >= (plan.form == model::Form::kRectangle ? 4 : plan.form == model::Form::kPolygon ? 3 : 0);
}

bool is_whole(const model::Mesh& mesh) {
  const auto has_corners = [&](const model::Face& face) { return all_below(face.corners, mesh.vertices.size()); };
  return std::ranges::all_of(mesh.faces, has_corners) && std::ranges::all_of(mesh.caps, has_corners);
}

bool is_whole(const model::Surface& surface) {
  return is_whole(surface.heights) && is_whole(surface.classes) && is_whole(surface.mesh) && !surface.parts.empty() &&
         (surface.kind != model::SurfaceKind::kHeightmap || !surface.heights.empty()) &&
         all_below(surface.mesh.faces, surface.parts.size(), &model::Face::part) &&
         all_below(surface.mesh.caps, surface.parts.size(), &model::Face::part);
}

bool is_whole(const model::Scene& scene, const model::Layer& layer, std::size_t index) {
  const auto sound = [&](const model::Relation& relation) {
    if (relation.target == model::Target::kLayer) return relation.index < index;
    return relation.index < (relation.target == model::Target::kZone ? scene.zones.size() : scene.obstacles.size());
  };
  const auto sound_point = [&](const model::ListedPoint& point) {
    return point.asset < std::ssize(scene.assets) && point.floor < std::ssize(layer.point_floors());
  };
  const auto sound_guest = [&](const model::Guest& guest) { return all_below(guest.avoids, layer.guests().size()); };
  return all_below(layer.areas, scene.areas.size()) &&
         all_below(layer.assets, scene.assets.size(), &model::Weight::asset) &&
         std::ranges::all_of(layer.keep_away, sound) && std::ranges::all_of(layer.within, sound) &&
         all_below(layer.parents(), index) && (layer.face.to != model::FaceTo::kLayer || layer.face.layer < index) &&
         all_below(layer.ground_constraints.floors.names, scene.surfaces.size(), &model::FloorName::surface) &&
         std::ranges::all_of(layer.points(), sound_point) && std::ranges::all_of(layer.guests(), sound_guest) &&
         layer.ground_constraints.mask < std::ssize(scene.fields);
}

}  // namespace

bool is_sound(const model::Scene& scene) {
  std::size_t index = 0;
  return !scene.layers.empty() && !scene.surfaces.empty() &&
         std::ranges::all_of(scene.surfaces, [](const model::Surface& surface) { return is_whole(surface); }) &&
         std::ranges::all_of(scene.assets,
                             [](const model::Asset& asset) {
                               return is_whole(asset) && is_whole(asset.table) && is_whole(asset.shape);
                             }) &&
         std::ranges::all_of(scene.layers, [&](const model::Layer& layer) { return is_whole(scene, layer, index++); });
}

}  // namespace strew
