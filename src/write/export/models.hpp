// What the 3D formats show for each asset, and the poses that they give it.
#pragma once

#include <array>
#include <utility>

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew::exports {

using Floats3 = std::array<float, 3>;
using Triangle = std::array<std::uint32_t, 3>;

/// An asset's mesh, or else a stand-in: the prism of its footprint. A row's rotation includes the asset's `rotate`, so
/// the model does not. A model has z up, and is in the scene's units.
struct Model {
  std::string name;
  std::string identifier;
  std::string engine_name;  // The asset's `model`.
  std::string class_name;
  std::vector<model::Point3> vertices;
  std::vector<Triangle> triangles;  // Anticlockwise from outside.
  Floats3 colour{};                 // The preview's colour, in sRGB from 0 to 1.
};

Floats3 linear_colour(const Floats3& srgb);

/// The assets' models by `asset_number_of`: the first is a marker for rows with no asset.
std::vector<Model> models_of(const model::Scene& scene);

/// The prism of the asset's footprint, even if it has a mesh. `metre` is in the scene's units.
Model stand_in_for(const model::Asset& asset, double metre);

inline model::Quaternion rotation_of(const Row& row) { return {row.qx, row.qy, row.qz, row.qw}; }

/// True if `pivot` or `front` has moved the asset's mesh from where its file has it.
inline bool is_reframed(const model::Asset& asset) { return asset.turn != 0 || asset.shift != model::Point3{}; }

/// The row that puts an engine's own copy of the asset's file, upright and at its size, where this row puts the asset.
Row row_for_file(Row row, const model::Asset& asset);

inline Floats3 as_floats(model::Point3 point) {
  // Adding 0 turns -0 into 0.
  return {static_cast<float>(point.x) + 0, static_cast<float>(point.y) + 0, static_cast<float>(point.z) + 0};
}

inline model::Point3 offset_of(const Row& row, model::Point3 origin) {
  return {row.x - origin.x, row.y - origin.y, row.z - origin.z};
}

/// A point in glTF's and Godot's space: right-handed, y up, in metres.
inline model::Point3 y_up(model::Point3 point, double metres_per_unit) {
  return {point.x * metres_per_unit, point.z * metres_per_unit, 0 - point.y * metres_per_unit};
}

/// A direction with y up. A fourth part stays as it is.
template <std::size_t kSize>
std::array<float, kSize> y_up(std::array<float, kSize> way) {
  way[1] = std::exchange(way[2], 0 - way[1]);
  return way;
}

/// A row's rotation with y up, as the quaternion x, y, z, w.
inline std::array<float, 4> y_up_rotation(const Row& row) { return {row.qx, row.qz, 0 - row.qy, row.qw}; }

/// The min and the max on each axis. `points` is not empty.
std::array<Floats3, 2> box_of(const std::vector<Floats3>& points);

}  // namespace strew::exports
