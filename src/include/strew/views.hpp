// Part of the public API: rasters, meshes and lists in the caller's memory, for SceneBuilder.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace strew::def {

/// Stands for a raster file: a heightmap, a mask or a class raster.
struct RasterView {
  std::span<const float> values{};  // Row by row, from the north. NaN: no data.
  std::uint32_t columns = 0;
  double full_scale = 0;  // The value of white, if the values are grey levels; else 0.
  std::optional<std::array<double, 6>>
      placement{};     // As GDAL's geotransform. Without one, the scene gives an `extent`.
  std::string crs{};   // Of the placement. Empty: the scene's.
  std::string unit{};  // Of heights, such as "ft". Empty: the scene's.
  bool is_depth = false;
  std::shared_ptr<const void>
      owner{};  // If set, the values are not copied: it keeps them alive, and they must not change.
};

/// The names by which `surface` and `nogo` pick out some of a mesh's triangles.
struct MeshPart {
  std::string group{};
  std::string material{};
};

/// Stands for a mesh file. Its `up` axis is z unless the scene says otherwise.
struct MeshView {
  std::variant<std::span<const float>, std::span<const double>> vertices{};  // x, y and z of each.
  std::span<const std::uint32_t> triangles{};  // Three vertex indices each, anticlockwise seen from outside.
  std::vector<MeshPart> parts{};
  std::span<const std::uint32_t>
      triangle_parts{};  // For each triangle, an index into `parts`. Empty: all are the first.
};

/// A column of a list, which stands for the CSV file of `at` or `occupants`. NaN and "" are empty cells.
struct ColumnView {
  std::string name{};
  std::variant<std::span<const double>, std::span<const std::string>> cells{};
};

}  // namespace strew::def
