#include "src/read/common/given_data.hpp"

#include <fmt/format.h>

#include <set>

#include "host/error.hpp"
#include "host/model/point3.hpp"
#include "src/files/encoding.hpp"
#include "src/modules/assimp/limits.hpp"

namespace strew::scene {
namespace {

/// The step between neighbouring floats, as a share of their size.
constexpr double kFloatPrecision = 6e-8;

template <typename Real>
void copy_vertices(std::span<const Real> coordinates, assimp::MeshData& data) {
  if (coordinates.size() % 3 != 0)
    throw std::runtime_error(fmt::format("has {} coordinates, which is not three to a vertex", coordinates.size()));
  assimp::check_limit(static_cast<double>(coordinates.size()) / 3, assimp::kMaxVertices, "vertices");
  data.mesh.vertices.reserve(coordinates.size() / 3);
  for (std::size_t i = 0; i < coordinates.size(); i += 3) {
    data.mesh.vertices.push_back({coordinates[i], coordinates[i + 1], coordinates[i + 2]});
    if constexpr (std::is_same_v<Real, float>)
      data.coarseness = std::max(data.coarseness, kFloatPrecision * length(data.mesh.vertices.back()));
  }
}

void copy_triangles(const def::MeshView& mesh, assimp::MeshData& data) {
  const std::size_t count = mesh.triangles.size() / 3;
  if (mesh.triangles.size() % 3 != 0)
    throw std::runtime_error(fmt::format("has {} indices, which is not three to a triangle", mesh.triangles.size()));
  assimp::check_limit(static_cast<double>(count), assimp::kMaxTriangles, "triangles");
  if (!mesh.triangle_parts.empty() && mesh.triangle_parts.size() != count)
    throw std::runtime_error(fmt::format("has {} triangles, but parts for {}", count, mesh.triangle_parts.size()));
  for (const def::MeshPart& part : mesh.parts) data.parts.push_back({part.group, part.material});
  if (data.parts.empty()) data.parts.emplace_back();
  data.mesh.faces.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const model::Face face{{mesh.triangles[3 * i], mesh.triangles[3 * i + 1], mesh.triangles[3 * i + 2]},
                           mesh.triangle_parts.empty() ? 0 : mesh.triangle_parts[i]};
    if (std::ranges::max(face.corners) >= data.mesh.vertices.size())
      throw std::runtime_error(fmt::format("triangle {} names a vertex that is not there", i));
    if (face.part >= data.parts.size())
      throw std::runtime_error(fmt::format("triangle {} names a part that is not there", i));
    data.mesh.faces.push_back(face);
  }
}

ListColumn copy_column(const def::ColumnView& view, const Location& where) {
  ListColumn column{view.name};
  if (const auto* numbers = std::get_if<std::span<const double>>(&view.cells))
    column.numbers.assign(numbers->begin(), numbers->end());
  if (const auto* texts = std::get_if<std::span<const std::string>>(&view.cells))
    column.texts.assign(texts->begin(), texts->end());
  if (!files::is_utf8(column.name) || !std::ranges::all_of(column.texts, files::is_utf8))
    throw InputError(where, "has text that is not UTF-8");
  return column;
}

}  // namespace

std::string GivenData::add_raster(def::RasterView raster) {
  const Location where{rasters.next_name()};
  if (raster.values.empty() || raster.columns == 0 || raster.values.size() % raster.columns != 0) {
    throw InputError(where, fmt::format("has {} values, which is not one or more rows of {} columns",
                                        raster.values.size(), raster.columns));
  }
  if (!std::isfinite(raster.full_scale) || raster.full_scale < 0)
    throw InputError(where, fmt::format("must have a `full_scale` from 0 up, not {}", raster.full_scale));
  if (!raster.owner) {
    const auto copy = std::make_shared<const std::vector<float>>(raster.values.begin(), raster.values.end());
    raster.values = *copy;
    raster.owner = copy;
  }
  return rasters.add(std::move(raster));
}

std::string GivenData::add_mesh(const def::MeshView& mesh) {
  assimp::MeshData data;
  try {
    std::visit([&](auto coordinates) { copy_vertices(coordinates, data); }, mesh.vertices);
    copy_triangles(mesh, data);
  } catch (const std::runtime_error& error) {
    throw InputError({meshes.next_name()}, error.what());
  }
  return meshes.add(std::move(data));
}

std::string GivenData::add_list(std::span<const def::ColumnView> columns) {
  const Location where{lists.next_name()};
  GivenList list;
  std::set<std::string> names;
  for (const def::ColumnView& view : columns) {
    if (!names.insert(files::lower_case(view.name)).second)
      throw InputError(where, fmt::format("has the column '{}' twice", view.name));
    const std::size_t rows = std::visit([](auto cells) { return cells.size(); }, view.cells);
    if (!list.columns.empty() && rows != list.rows) {
      throw InputError(where, fmt::format("has {} rows in the column '{}', but {} in '{}'", rows, view.name, list.rows,
                                          list.columns[0].name));
    }
    list.rows = rows;
    list.columns.push_back(copy_column(view, where));
  }
  return lists.add(std::move(list));
}

}  // namespace strew::scene
