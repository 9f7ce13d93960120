#include "host/compile/locality.hpp"

#include <cassert>

#include "host/compile/regions.hpp"
#include "host/model/solids.hpp"
#include "host/model/walking.hpp"

namespace strew::compile {
namespace {

bool faces(const model::Layer& layer, std::size_t index) {
  return layer.face.to == model::FaceTo::kLayer && layer.face.layer == index;
}

bool is_child_of(const model::Layer& layer, std::size_t index) {
  return std::ranges::count(layer.parents(), index) > 0;
}

/// The longest distance at which a `keep_away`, a `within` or a field names the other layer.
std::optional<double> named_distance(const model::Scene& scene, const model::Layer& layer, std::size_t index) {
  std::optional<double> longest;
  const auto note = [&](model::Target target, std::size_t named, double distance) {
    if (target == model::Target::kLayer && named == index) longest = std::max(longest.value_or(0), distance);
  };
  const auto note_relations = [&](const auto& owner) {
    for (const auto* relations : {&owner.keep_away, &owner.within}) {
      for (const model::Relation& relation : *relations) note(relation.target, relation.index, relation.by.distance);
    }
  };
  note_relations(layer);
  std::ranges::for_each(layer.species, note_relations);
  std::vector<model::FieldId> fields = layer.placing_fields();
  for (const model::Attribute& attribute : layer.attributes) fields.push_back(attribute.field);
  for (const model::FieldId id : fields) {
    model::for_each_source(scene.fields, id, [&](const model::Field& field) {
      if (field.source == model::FieldSource::kDistance) note(field.target, field.index, field.reach());
    });
  }
  return longest;
}

double context_radius_of(const model::Layer& layer) {
  double radius = layer.ground_constraints.context.radius;
  for (const model::Species& species : layer.species) radius = std::max(radius, species.context.radius);
  return radius;
}

double outer_radius_of(const model::Scene& scene, const model::Layer& layer) {
  const double scale = layer.max_scale();
  double outer = 0;
  for (const model::Weight& used : layer.assets) {
    const model::Bulk bulk = model::bulk_of(layer, scene.assets[used.asset]);
    outer = std::max(outer, layer.is_free() ? 1.001 * bulk.reach
                                            : bulk.reach + (layer.may_tilt() ? std::max(-bulk.z.min, bulk.z.max) : 0));
  }
  return outer * scale;
}

Box box_holding(const model::Bounds& bounds, double pad) {
  return bounds.empty() ? kNoBox : grown(box_of(bounds), ticks_over(pad));
}

Box bounds_of_zones(const model::Scene& scene, const model::Layer& layer) {
  Box all = layer.areas.empty() ? rules::everywhere() : kNoBox;
  for (const std::size_t area : layer.areas) {
    model::Bounds bounds;
    bounds.add(scene.areas[area].outline);
    all = rules::merged(all, box_holding(bounds, scene.areas[area].bulge));
  }
  return all;
}

Locality measure(const model::Scene& scene, std::size_t index, const std::vector<Locality>& earlier) {
  const model::Layer& layer = scene.layers[index];
  const double outer = outer_radius_of(scene, layer);
  Locality own{.needs = {},
               .local = layer.in_cells(),
               .footprints = scene.has_footprints(layer),
               .root = index,
               .outer = ticks_over(outer),
               .sight = ticks_over(std::max(outer + layer.margin, context_radius_of(layer)))};
  Box drawn =
      layer.draws_from_zone() ? rules::everywhere() : box_holding(layer.point_bounds().grown(layer.jitter()), 0);
  const std::optional<model::Range<double>> ring = layer.ring();
  for (const std::size_t parent : layer.parents()) {
    assert(parent < index);
    const Locality& above = earlier[parent];
    own.spread =
        std::max(own.spread, ticks_over(layer.jitter() + (ring ? ring->max : 0)) + (ring ? 0 : 2 * above.outer));
    own.drift = std::min(own.spread + above.drift, rules::kFarTicks / 4);
    own.root = above.root;
    own.local = above.local && layer.parents().size() == 1 && !layer.shares_a_total() && !layer.has_guests();
    drawn = rules::merged(drawn, grown(above.bounds, own.spread));
  }
  own.bounds = overlap(drawn, bounds_of_zones(scene, layer));
  return own;
}

}  // namespace

std::vector<Locality> localities_of(const model::Scene& scene) {
  std::vector<Locality> all;
  all.reserve(scene.layers.size());
  for (std::size_t i = 0; i < scene.layers.size(); ++i) all.push_back(measure(scene, i, all));
  for (std::size_t i = all.size(); i-- > 0;) {
    Needs& needs = all[i].needs;
    for (std::size_t j = i + 1; j < all.size(); ++j) {
      const model::Layer& later = scene.layers[j];
      const bool parent = is_child_of(later, i);
      const bool anywhere = (faces(later, i) && !parent) || walks_by(scene, later, i);
      needs = {needs.solid || can_collide(scene, all, i, j), needs.named || anywhere || named_distance(scene, later, i),
               needs.parent || parent};
      // The nearest to face may be anywhere, as may what is walked by, and a global layer counts all its parents.
      if (anywhere || (parent && !all[j].local)) all[i].local = false;
    }
  }
  return all;
}

std::optional<std::int64_t> reach_between(const model::Scene& scene, const std::vector<Locality>& localities,
                                          std::size_t later, std::size_t earlier) {
  const model::Layer& layer = scene.layers[later];
  const std::optional<double> distance = named_distance(scene, layer, earlier);
  const bool parent = is_child_of(layer, earlier);
  if (!distance && !parent && !faces(layer, earlier) && !walks_by(scene, layer, earlier) &&
      !can_collide(scene, localities, later, earlier))
    return std::nullopt;
  return std::max(
      ticks_over(std::max(distance.value_or(0), scene.gap)) + localities[later].outer + localities[earlier].outer,
      parent ? localities[later].spread : 0);
}

}  // namespace strew::compile
