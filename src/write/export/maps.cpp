// GeoPackage and GeoJSON: a point for each row, with its record.
#include "host/model/units.hpp"
#include "src/modules/gdal/reader.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/records.hpp"
#include "src/write/export/true_crs.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

/// A coordinate system for a scene that is on no map. With no system at all, readers would take its numbers for
/// degrees.
std::string local_system(const model::Scene& scene) {
  return fmt::format(R"(LOCAL_CS["strew scene",UNIT["{}",{}],AXIS["Easting",EAST],AXIS["Northing",NORTH]])",
                     scene.units == "m" ? "metre" : scene.units, model::metres_per_unit(scene.units));
}

/// A scene that reads no map has had its `crs` passed on unchecked.
void check_crs(const model::Scene& scene) {
  if (scene.crs.empty()) return;
  const gdal::Reader& reader = gdal::reader();
  try {
    reader.crs_named(scene.crs);
  } catch (const std::runtime_error& error) {
    throw InputError({scene.source.path}, fmt::format("the `crs` {} {}", scene.crs, error.what()));
  }
}

model::Ring lon_lats_of(std::span<const Row> rows, const gdal::Transform& to_lon_lat) {
  model::Ring points;
  for (const Row& row : rows) points.push_back({row.x, row.y});
  to_lon_lat(points);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (std::isfinite(points[i].x) && std::isfinite(points[i].y)) continue;
    throw InputError({}, fmt::format("GeoJSON needs longitudes and latitudes, and the scene's crs has none at ({}, {})",
                                     +rows[i].x, +rows[i].y));
  }
  return points;
}

}  // namespace

void write_gpkg(const Source& source, const std::filesystem::path& path) {
  constexpr std::size_t kMaxColumns = 1998;  // SQLite's 2,000, less the key and the geometry.
  const Records records(source);
  std::vector<Column> columns = records.columns();
  if (columns.size() > kMaxColumns)
    throw InputError({}, fmt::format("a GeoPackage holds at most {} columns, not {}", kMaxColumns, columns.size()));
  for (Column& column : columns) column.name = c_string(column.name);
  check_crs(*source.scene);
  const std::string crs = source.scene->crs.empty() ? local_system(*source.scene) : true_crs(*source.scene);
  const std::unique_ptr<gdal::PointTable> table =
      gdal::reader().create_geopackage(std::filesystem::absolute(path).string(), crs, columns);
  std::vector<std::string> texts(columns.size());
  std::vector<std::string> scratch;
  source.rows->for_each_chunk([&](const files::RowChunk& chunk) {
    for (std::size_t i = 0; i < chunk.rows.size(); ++i) {
      std::vector<Value> values = records.values(chunk, i, scratch);
      for (std::size_t column = 0; column < values.size(); ++column) {
        if (auto* text = std::get_if<std::string_view>(&values[column])) *text = texts[column] = c_string(*text);
      }
      const Row& row = chunk.rows[i];
      table->add({row.x, row.y, row.z}, values);
    }
  });
  table->close();
}

// Written here, on all threads, so that a scene on no map needs no GDAL.
void write_geojson(const Source& source, const std::filesystem::path& path) {
  const model::Scene& scene = *source.scene;
  const Records records(source);
  check_crs(scene);
  const bool on_map = !scene.crs.empty();
  const std::string crs = true_crs(scene);
  const gdal::Transform to_lon_lat = on_map ? gdal::reader().to_lon_lat(crs) : nullptr;
  const double metres = model::metres_per_unit(scene.units);
  TextFile file(path);
  file.print(R"({{"type":"FeatureCollection","name":"placements","crs":{{"type":"name","properties":{{"name":{}}}}},)",
             json_string(on_map ? "urn:ogc:def:crs:OGC:1.3:CRS84" : local_system(scene)));
  file.print(R"("strew":{{"crs":{},"units":{}}},"features":[)", on_map ? json_string(crs) : "null",
             json_string(scene.units));
  std::uint64_t first = 0;
  source.rows->for_each_chunk([&](const files::RowChunk& chunk) {
    const model::Ring lon_lats = on_map ? lon_lats_of(chunk.rows, to_lon_lat) : model::Ring();
    if (first > 0) file.append(",");
    file.print_each(chunk.rows.size(), ",", [&](Text& text, std::size_t i) {
      const Row& row = chunk.rows[i];
      // With no `id` of its own, GDAL would take the property for one, and that repeats from layer to layer.
      print(text, "\n{{\"type\":\"Feature\",\"id\":{},\"geometry\":{{\"type\":\"Point\",\"coordinates\":", first + i);
      if (on_map) {
        print(text, "[{:.10f},{:.10f},{}]", lon_lats[i].x, lon_lats[i].y, row.z * metres);  // To 0.01 mm.
      } else {
        print(text, "[{},{},{}]", +row.x, +row.y, +row.z);
      }
      print(text, "}},\"properties\":");
      records.print_open_json(text, chunk, i);
      text.push_back('}');
      text.push_back('}');
    });
    first += chunk.rows.size();
  });
  file.append("\n]}\n");
  file.close();
}

}  // namespace strew::exports
