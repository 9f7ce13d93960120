#include "src/stored/scene_checks.hpp"

#include <functional>
#include <utility>

#include "src/keys/attribute_names.hpp"
#include "src/keys/types.hpp"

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

bool is_whole(const model::Region& region) {
  return std::ranges::none_of(region.polygons, [](const model::Polygon& polygon) {
    return polygon.empty() || std::ranges::any_of(polygon, [](const model::Ring& ring) { return ring.empty(); });
  });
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

/// True if the target is there, for a layer that has so many before it.
bool has_target(const model::Scene& scene, model::Target target, std::size_t index, std::size_t earlier_layers) {
  if (target == model::Target::kLayer) return index < earlier_layers;
  return index < (target == model::Target::kZone ? scene.zones.size() : scene.obstacles.size());
}

bool has_targets(const model::Scene& scene, const std::vector<model::Relation>& relations, std::size_t earlier_layers) {
  return std::ranges::all_of(
      relations, [&](const model::Relation& one) { return has_target(scene, one.target, one.index, earlier_layers); });
}

/// All but the field's parts.
bool is_whole(const model::Scene& scene, const model::Field& field) {
  using model::FieldSource;
  const bool is_made_of_parts = field.source >= FieldSource::kProduct;
  const auto is_out_of_order = [](model::Point a, model::Point b) { return a.x >= b.x; };
  return is_made_of_parts != field.parts.empty() && is_whole(field.raster) && is_whole(field.outline) &&
         (field.source != FieldSource::kRaster || !field.raster.empty()) && field.wavelength >= keys::kSize.min &&
         field.octaves >= 1 && field.octaves <= model::kMaxOctaves &&
         (field.source != FieldSource::kDistance ||
          has_target(scene, field.target, field.index, scene.layers.size())) &&
         (!field.is_distance() || !field.ramp.empty()) && field.ramp.size() <= keys::kMaxRampKnots &&
         std::ranges::adjacent_find(field.ramp, is_out_of_order) == field.ramp.end();
}

/// Parts come before their field, so that there is no cycle, and no field is past the limits when it is written out.
bool are_fields_whole(const model::Scene& scene) {
  struct Size {
    std::size_t sources = 0;
    std::size_t depth = 1;
  };
  std::vector<Size> sizes;
  for (const model::Field& field : scene.fields) {
    Size size{field.parts.empty() ? 1U : 0U};
    for (const model::FieldId part : field.parts) {
      if (part < 0 || part >= std::ssize(sizes)) return false;
      const Size own = sizes[static_cast<std::size_t>(part)];
      size = {size.sources + own.sources, std::max(size.depth, own.depth + 1)};
    }
    if (size.sources > model::kMaxFieldSources || size.depth > model::kMaxFieldDepth || !is_whole(scene, field))
      return false;
    sizes.push_back(size);
  }
  return true;
}

/// The scene's fields are whole.
bool has_its_fields(const model::Scene& scene, const model::Layer& layer, std::size_t index) {
  std::vector<model::FieldId> ids = layer.placing_fields();
  for (const model::Attribute& attribute : layer.attributes) ids.push_back(attribute.field);
  bool found = true;
  for (const model::FieldId id : ids) {
    if (id < model::kNoField || id >= std::ssize(scene.fields)) return false;
    model::for_each_source(scene.fields, id, [&](const model::Field& field) {
      found = found &&
              (field.source != model::FieldSource::kDistance || has_target(scene, field.target, field.index, index));
    });
  }
  return found;
}

bool has_whole_species(const model::Scene& scene, const model::Layer& layer, std::size_t index) {
  return (layer.species.empty() || layer.species.size() == std::max<std::size_t>(layer.assets.size(), 1)) &&
         std::ranges::all_of(layer.species, [&](const model::Species& one) {
           return has_targets(scene, one.keep_away, index) && has_targets(scene, one.within, index) &&
                  one.lean.max <= model::kMaxLeanInDegrees;
         });
}

bool has_its_facing(const model::Scene& scene, const model::Facing& face, std::size_t index) {
  if (face.to == model::FaceTo::kNothing || face.to == model::FaceTo::kPoint) return true;
  if (face.to == model::FaceTo::kLayer) return face.layer < index;
  return has_target(scene, face.to == model::FaceTo::kZone ? model::Target::kZone : model::Target::kObstacle,
                    face.layer, 0);
}

bool has_whole_shapes(const model::Layer& layer) {
  if (const auto* along = layer.request_as<model::AlongRequest>()) return is_whole(along->shape);
  const auto* lattice = layer.request_as<model::LatticeRequest>();
  return lattice == nullptr || (is_whole(lattice->plots) && lattice->step.x > 0 && lattice->step.y >= 0);
}

bool has_its_areas(const model::Scene& scene, const model::Layer& layer) {
  const std::vector<std::uint64_t>& ends = layer.count_ends;
  return all_below(layer.areas, scene.areas.size()) && all_below(layer.sources, scene.areas.size()) &&
         (layer.sources.empty() || layer.sources.size() == layer.areas.size()) &&
         (ends.empty() ||
          (ends.size() == layer.areas.size() && std::ranges::is_sorted(ends) && ends.back() <= model::kMaxSlots));
}

bool has_sound_attribute_names(const model::Scene& scene) {
  keys::AttributeNames names;
  return std::ranges::all_of(scene.layers, [&](const model::Layer& layer) {
    return std::ranges::all_of(layer.attributes, [&](const model::Attribute& one) {
      return !names.add(one.name) && std::ranges::count(layer.attributes, one.name, &model::Attribute::name) == 1;
    });
  });
}

bool is_whole(const model::Scene& scene, const model::Layer& layer, std::size_t index) {
  const auto sound_point = [&](const model::ListedPoint& point) {
    return point.asset < std::ssize(scene.assets) && point.floor < std::ssize(layer.point_floors());
  };
  const auto sound_guest = [&](const model::Guest& guest) {
    return all_below(guest.avoids, layer.guests().size()) && guest.asset < std::ssize(scene.assets);
  };
  const model::Reach& reach = layer.ground_constraints.reach;
  return has_its_areas(scene, layer) && has_whole_shapes(layer) && is_whole(reach.region) &&
         std::cmp_less(reach.layer, index) && all_below(layer.assets, scene.assets.size(), &model::Weight::asset) &&
         has_targets(scene, layer.keep_away, index) && has_targets(scene, layer.within, index) &&
         all_below(layer.parents(), index) && has_its_facing(scene, layer.face, index) &&
         all_below(layer.ground_constraints.floors.names, scene.surfaces.size(), &model::FloorName::surface) &&
         std::ranges::all_of(layer.points(), sound_point) && std::ranges::all_of(layer.guests(), sound_guest) &&
         has_its_fields(scene, layer, index) && has_whole_species(scene, layer, index);
}

}  // namespace

bool is_sound(const model::Scene& scene) {
  std::size_t index = 0;
  return !scene.layers.empty() && !scene.surfaces.empty() && are_fields_whole(scene) &&
         has_sound_attribute_names(scene) &&
         std::ranges::all_of(scene.surfaces, [](const model::Surface& surface) { return is_whole(surface); }) &&
         std::ranges::all_of(scene.assets,
                             [](const model::Asset& asset) {
                               return is_whole(asset) && is_whole(asset.table) && is_whole(asset.shape) &&
                                      std::ranges::all_of(asset.stances,
                                                          [](const model::Stance& one) { return is_whole(one); });
                             }) &&
         std::ranges::all_of(scene.obstacles,
                             [](const model::Obstacle& obstacle) { return is_whole(obstacle.shape); }) &&
         std::ranges::all_of(scene.layers, [&](const model::Layer& layer) { return is_whole(scene, layer, index++); });
}

}  // namespace strew
