#include "src/read/shapes/map_files.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "host/model/units.hpp"
#include "host/report/manifest.hpp"
#include "src/files/words.hpp"
#include "src/read/rasters/raster_files.hpp"
#include "src/stored/stored_run.hpp"

namespace strew::scene {
namespace {

/// Reprojected points are rounded to this step, about 0.1 mm: far above the differences between versions of PROJ.
constexpr double kReprojectionStep = 1.0 / 8192;

/// Data that spans more degrees says little of where the scene is, and beyond the second nothing.
constexpr double kLocalWidth = 30;
constexpr double kWorldwideWidth = 60;

template <typename Ask>
auto ask_gdal(const Value& about, Ask ask) {
  const gdal::Reader& reader = gdal::reader();
  return ask_about(about, [&] { return ask(reader); });
}

gdal::VectorSource source_of(const Value& options, const Value& file, const Reading& reading) {
  const auto text_of = [&](std::string_view key) {
    const std::optional<Value> value = options.option(key);
    return value ? value->text() : "";
  };
  if (!reading.given->features.is_named_by(file.text()))
    return {existing_path(file), text_of("layer"), text_of("where")};
  const GivenFeatures& table = given_as(file, reading.given->features, "a table");
  return {"", text_of("layer"), text_of("where"), table.geojson, table.crs};
}

/// An input's system, and the entry to name in errors about it.
struct InputSystem {
  gdal::Crs crs;
  Location where;
  std::string name;
};

/// The coordinate system that a file states. The system's name is empty if the file states none.
InputSystem system_of(const NamedFile& one, bool is_only_projected, const Reading& reading) {
  if (one.is_raster) {
    const RasterFile file = raster_files_of(one.file, reading)[0];
    const gdal::RasterData data = file.is_raw() ? gdal::RasterData() : open_raster(file, one.shape, reading);
    if (data.system.empty()) return {};
    const gdal::Reader& reader = gdal::reader();
    return {ask_about(file.where, file.name, [&] { return reader.crs_about(data.system, own_bounds_of(data)); }),
            file.where, file.name};
  }
  if (kind_of_file(one.file, reading) != FileKind::kGdal) return {};
  gdal::VectorSource source = source_of(one.shape, one.file, reading);
  source.is_only_projected = is_only_projected;
  return {ask_gdal(one.file, [&](const gdal::Reader& reader) { return reader.crs_of(source); }), one.file.where(),
          one.file.text()};
}

bool needs_gdal(const NamedFile& one, const Reading& reading) {
  if (!one.is_raster) return kind_of_file(one.file, reading) == FileKind::kGdal;
  const RasterFile file = raster_files_of(one.file, reading)[0];
  return !file.is_raw() && (!file.path.empty() || !open_raster(file, one.shape, reading).system.empty());
}

void check_units(const InputSystem& input, const std::string& units) {
  if (input.crs.has_unit(model::metres_per_unit(units))) return;
  throw InputError(input.where,
                   fmt::format("{} has a unit of {:g} m, but the scene's units are {}; set `units` or `crs` to match",
                               input.name, input.crs.metres_per_unit, units));
}

/// Heights are in the scene's units and point up, so a vertical system that says otherwise is dropped.
std::string checked_crs(const Value& stated, const std::string& units) {
  const std::string& name = stated.text();
  const gdal::Crs crs = ask_gdal(stated, [&](const gdal::Reader& reader) { return reader.crs_named(name); });
  if (crs.lon_lat) stated.fail("is in degrees; give a projected system, or leave it out for the local UTM zone");
  check_units({crs, stated.where(), name}, units);
  return crs.has_other_heights ? crs.name : name;
}

gdal::VectorData snapped(gdal::VectorData data) {
  RawShapes& shapes = data.shapes;
  shapes.slack = (std::ceil(shapes.slack / kReprojectionStep) + (data.reprojected ? 1 : 0)) * kReprojectionStep;
  if (data.reprojected) shapes.snap(kReprojectionStep);
  return data;
}

std::string utm_zone_at(model::Point lon_lat) {
  const int zone = static_cast<int>(std::floor((lon_lat.x + 540) / 6)) % 60 + 1;
  return fmt::format("EPSG:{}", (lon_lat.y < 0 ? 32700 : 32600) + zone);
}

}  // namespace

FileKind kind_of_file(const Value& file, const Reading& reading) {
  if (reading.given->features.is_named_by(file.text())) return FileKind::kGdal;
  if (reading.given->texts.is_named_by(file.text())) return FileKind::kWkt;
  const std::filesystem::path path = existing_path(file);
  std::error_code error;
  if (std::filesystem::exists(path / kManifestFile, error)) return FileKind::kRunFolder;
  const std::string extension = files::lower_case(path.extension().string());
  if (extension == ".wkt") return FileKind::kWkt;
  return extension == ".csv" || extension == ".tsv" ? FileKind::kCsv : FileKind::kGdal;
}

std::optional<Value> map_of_points(const Value& at, const Reading& reading) {
  static const std::set<std::string> maps{
      ".dxf",     ".fgb",    ".gdb",  ".geojson", ".geojsonl", ".geojsons", ".geoparquet", ".gml", ".gmt",
      ".jsonl",   ".ndjson", ".gpkg", ".gpx",     ".json",     ".kml",      ".kmz",        ".mif", ".osm",
      ".parquet", ".pbf",    ".shp",  ".shz",     ".sqlite",   ".vrt",      ".zip"};
  std::optional<Value> file = at.is_map() ? at.find("file") : at;
  if (!file || !file->is_scalar() || reading.given->lists.is_named_by(file->text())) return std::nullopt;
  const bool is_map = at.is_map() ? kind_of_file(*file, reading) == FileKind::kGdal
                                  : reading.given->features.is_named_by(at.text()) ||
                                        maps.contains(files::lower_case(at.path().extension().string()));
  return is_map ? file : std::nullopt;
}

std::string choose_crs(const std::optional<Value>& stated, const std::vector<NamedFile>& named,
                       const Reading& reading) {
  const std::string& units = reading.scene->units;
  if (stated) {
    const bool has_maps = std::ranges::any_of(named, [&](const NamedFile& one) { return needs_gdal(one, reading); });
    return has_maps ? checked_crs(*stated, units) : stated->text();
  }
  std::optional<InputSystem> local;
  for (const NamedFile& one : named) {
    if (!one.is_raster && kind_of_file(one.file, reading) == FileKind::kRunFolder) {
      if (std::string crs = output::read_stored_scene(one.file.path(), one.file.where()).crs; !crs.empty()) return crs;
    }
    const InputSystem input = system_of(one, local && local->crs.width <= kLocalWidth, reading);
    if (!input.crs.lon_lat && !input.crs.name.empty()) {
      check_units(input, units);
      return input.crs.name;
    }
    if (input.crs.lon_lat && (!local || (local->crs.width > kLocalWidth && input.crs.width < local->crs.width)))
      local = input;
  }
  if (!local) return {};
  if (local->crs.width > kWorldwideWidth)
    throw InputError(local->where,
                     local->name + " covers too much of the globe to say where the scene is; give the scene a `crs`");
  local->crs.lon_lat = false;  // Its UTM zone takes its place.
  local->crs.metres_per_unit = 1;
  check_units(*local, units);
  return utm_zone_at(local->crs.middle);
}

gdal::VectorData read_vector_file(const Value& options, const Value& file, bool as_table, const Reading& reading) {
  gdal::VectorSource source = source_of(options, file, reading);
  source.as_table = as_table;
  if (!as_table) source.columns = reading.columns;
  gdal::VectorData data =
      ask_gdal(file, [&](const gdal::Reader& reader) { return reader.read(source, reading.scene->crs); });
  if (source.path.empty()) reading.provenance->note_input(file.path(), source.geojson);
  reading.note_inputs(data.files, file.where());
  reading.warn_of(file, data.warnings);
  return snapped(std::move(data));
}

RawShapes reprojected(RawShapes shapes, const std::string& from, const Location& where, const Reading& reading) {
  const gdal::Reader& reader = gdal::reader();
  const model::Scene& scene = *reading.scene;
  try {
    if (!reader.crs_named(scene.crs).has_unit(model::metres_per_unit(scene.units)))
      throw std::runtime_error("the scene's crs is not in its units, " + scene.units);
    return snapped(reader.reproject(std::move(shapes), from, scene.crs)).shapes;
  } catch (const std::runtime_error& error) {
    throw InputError(where, fmt::format("from {} to {}: {}", from, scene.crs, error.what()));
  }
}

}  // namespace strew::scene
