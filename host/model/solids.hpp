// Assets as bodies in three dimensions: their true shapes, and the room that they take in a layer.
#pragma once

#include <array>
#include <optional>

#include "host/model/scene.hpp"

namespace strew::model {

/// In a parent's mesh, a steeper face is a wall: 45 degrees.
constexpr double kMaxSupportSteepness = 1;

/// How far a parent's floor may fall away under a child's footprint: a step, and this share of the way from its pivot.
constexpr double kMaxFallOfSupport = 0.1;

/// The asset's mesh, after `rotate`.
Mesh turned_mesh(const Asset& asset);

/// The footprint's corners, or for a round one the tangents about it.
Ring polygon_about(const Plan& plan);

/// The solid prism of a footprint's `polygon_about`. A point is one face with no area.
Mesh prism_of(const Plan& plan, Range<double> z);

/// The asset's true shape, after `rotate`.
inline Mesh true_shape_of(const Asset& asset) {
  return asset.is_its_mesh && !asset.shape.faces.empty() ? turned_mesh(asset) : prism_of(asset, asset.z);
}

/// What its `stances` turn: its mesh even where a footprint is stated beside that.
inline Mesh resting_shape_of(const Asset& asset) {
  return asset.shape.faces.empty() ? prism_of(asset, asset.z) : turned_mesh(asset);
}

/// Of the mesh's solids, at an even density. Of its faces, if it is mostly no solid.
Point3 centre_of_mass(const Mesh& mesh);

/// From the coordinates of the asset's file to those about its pivot, by rows. A row's rotation and scale come after.
std::array<std::array<double, 4>, 4> frame_of(const Asset& asset);

/// Bounds over the ways in which a layer can turn an asset, at scale 1 and before it tilts with the ground.
struct Bulk {
  double reach = 0;  // From the pivot, in plan.
  Range<double> z;
};
Bulk bulk_of(const Layer& layer, const Asset& asset);

/// True if children stand on the floors of this asset's own shape when it is in this layer, and not on a flat top.
inline bool has_floors(const Layer& layer, const Asset& asset) { return asset.is_its_mesh || layer.rests; }

/// The layers whose objects this layer's may stand on.
std::vector<std::size_t> supporting_layers(const Scene& scene, const Layer& layer);

/// True if some rule of the layer reads the true shapes of its objects, or of what they stand on or in.
bool is_posed(const Scene& scene, const Layer& layer);

inline bool has_posed_layers(const Scene& scene) {
  return std::ranges::any_of(scene.layers, [&](const Layer& layer) { return is_posed(scene, layer); });
}

/// The most objects that any seed can ask of the layer. Nothing where the ground or the seats decide that.
std::optional<std::uint64_t> max_objects(const Scene& scene, const Layer& layer);

}  // namespace strew::model
