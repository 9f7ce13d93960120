#include "host/verify/margins.hpp"

#include "host/model/extents.hpp"
#include "host/model/units.hpp"
#include "host/model/walking.hpp"
#include "host/verify/field_values.hpp"

namespace strew::verify {
namespace {

/// Well beyond every tolerance of the checks.
double padded(const model::Scene& scene, double distance) {
  return distance * 1.001 + 10 * model::kSkinInMetres / model::metres_per_unit(scene.units);
}

/// A row with a wrong scale may hold a child further off than the scene allows.
double tether_of(const model::Scene& scene, std::span<const double> reaches, const model::Layer& layer) {
  double tether = model::furthest_from_parent(scene, layer);
  for (const std::size_t parent : layer.parents()) tether = std::max(tether, layer.ring() ? 0 : reaches[parent]);
  return padded(scene, tether);
}

/// An object's level and zone come from its parent, so whatever is held needs all its ancestors.
Margins with_ancestors(const model::Scene& scene, std::span<const double> reaches, Margins margins) {
  for (std::size_t i = margins.size(); i-- > 0;) {
    if (margins[i] < 0) continue;
    for (const std::size_t parent : scene.layers[i].parents())
      margins[parent] = std::max(margins[parent], margins[i] + tether_of(scene, reaches, scene.layers[i]));
  }
  return margins;
}

}  // namespace

Margins margins_for_rules(const model::Scene& scene, std::span<const double> reaches) {
  Margins margins(scene.layers.size(), padded(scene, 0));
  for (std::size_t i = 0; i < margins.size(); ++i) {
    const model::Layer& layer = scene.layers[i];
    const auto meets = [&](std::size_t other, double distance) {
      margins[other] = std::max(margins[other], padded(scene, reaches[i] + distance + reaches[other]));
    };
    meets(i, layer.spacing.distance);
    for (std::size_t other = 0; other <= i && layer.collides; ++other) {
      if (scene.layers[other].collides) meets(other, scene.gap);
    }
    const auto meets_all = [&](const std::vector<model::Relation>& relations) {
      for (const model::Relation& relation : relations) {
        if (relation.target == model::Target::kLayer) meets(relation.index, relation.by.distance);
      }
    };
    meets_all(layer.keep_away);
    meets_all(layer.within);
    for (const model::FieldId id : fields_of(layer)) for_each_layer_measured(scene, id, meets);
    for (const model::Species& species : layer.species) {
      meets_all(species.keep_away);
      meets_all(species.within);
      // A neighbour's spacing is taken at the neighbour.
      for_each_layer_measured(scene, species.spacing_by, [&](std::size_t other, double reach) {
        meets(other, layer.spacing.distance + reaches[i] + reach);
      });
    }
    if (layer.has_parents()) margins[i] = std::max(margins[i], 2 * tether_of(scene, reaches, layer));  // Siblings.
    if (layer.has_guests()) margins[i] = model::kUnlimited;  // A link that is broken may be any way apart.
    for (const std::size_t other : layers_on_the_way(scene, i)) margins[other] = model::kUnlimited;
  }
  return with_ancestors(scene, reaches, std::move(margins));
}

Margins margins_for_layer(const model::Scene& scene, std::span<const double> reaches, std::size_t layer) {
  Margins margins(scene.layers.size(), -1);
  margins[layer] = padded(scene, 0);
  return with_ancestors(scene, reaches, std::move(margins));
}

}  // namespace strew::verify
