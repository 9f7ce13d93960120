#include "src/write/export/mjcf/roles.hpp"

#include <utility>

#include "host/model/bounds_index.hpp"
#include "host/model/footprint.hpp"
#include "host/model/solids.hpp"
#include "host/model/units.hpp"
#include "src/write/export/row_sets.hpp"

namespace strew::exports {
namespace {

/// A larger object that stands upright on a surface is furniture.
constexpr double kLargestPropInMetres = 0.5;

/// True if physics would not keep the object where the scene put it: in the air, on a wall, or in the ground.
bool is_held_in_place(const model::Layer& layer, const Row& row, double skin) {
  const auto listed = std::ranges::find(layer.assets, static_cast<std::size_t>(row.asset), &model::Weight::asset);
  const model::Species species =
      layer.species_at(listed == layer.assets.end() ? 0 : static_cast<std::size_t>(listed - layer.assets.begin()));
  return layer.is_free() || layer.pinned || species.embed || species.sink.max > 0 ||
         (layer.ground_constraints.by_pivot && static_cast<double>(row.clearance) < -skin);
}

bool is_prop(const model::Scene& scene, const Row& row) {
  const model::Layer& layer = scene.layers[row.layer];
  if (layer.rests || !model::supporting_layers(scene, layer).empty()) return true;
  const model::Asset& asset = asset_in(scene, asset_number_of(row));
  model::Bounds plan;
  plan.add(model::polygon_about(asset));
  // The scale plays no part, so that an asset is the same kind of thing throughout its layer.
  return std::max(plan.longest_side(), asset.z.max - asset.z.min) * layer.scale.max *
             model::metres_per_unit(scene.units) <=
         kLargestPropInMetres;
}

}  // namespace

std::vector<Role> roles_of(const model::Scene& scene, std::span<const Row> rows, std::span<const double> masses) {
  std::vector<bool> supports(scene.layers.size());
  for (const model::Layer& layer : scene.layers) {
    for (const std::size_t parent : model::supporting_layers(scene, layer)) supports[parent] = true;
  }
  std::vector<model::Bounds> plans(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    plans[i].add({rows[i].x, rows[i].y}, model::Footprint::of(scene, rows[i]).reach);
  const model::BoundsIndex index(plans);

  const double skin = model::kSkinInMetres / model::metres_per_unit(scene.units);
  std::vector<Role> roles;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    const model::Layer& layer = scene.layers[row.layer];
    const bool has_bulk = layer.rests || asset_in(scene, asset_number_of(row)).form != model::Form::kPoint;
    const auto may_reach_in = [&](std::size_t other) {
      return rows[other].layer > row.layer && scene.layers[rows[other].layer].true_shapes;
    };
    const std::vector<std::size_t> under = model::supporting_layers(scene, layer);
    const auto may_support = [&](std::size_t other) {
      return std::ranges::count(under, +rows[other].layer) > 0 &&
             (!layer.stands_on_parents() || std::cmp_equal(+rows[other].id, +row.parent));
    };
    // A window, a tile or a choice of layers may leave out what an object stands on.
    const bool is_supported = under.empty() || index.any(plans[i], may_support);
    roles.push_back({.moves = has_bulk && layer.collides && is_supported && !is_held_in_place(layer, row, skin) &&
                              (std::isnan(masses[i]) ? is_prop(scene, row) : masses[i] > 0),
                     .collides = has_bulk && (layer.collides || supports[row.layer]),
                     .holds_others = supports[row.layer] || layer.true_shapes || index.any(plans[i], may_reach_in)});
  }
  return roles;
}

}  // namespace strew::exports
