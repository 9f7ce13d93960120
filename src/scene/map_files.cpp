#include "src/scene/map_files.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "host/manifest.hpp"
#include "host/units.hpp"
#include "src/files/words.hpp"
#include "src/gdal/reader.hpp"
#include "src/output/stored_run.hpp"
#include "src/scene/raster_reader.hpp"

namespace strew::scene {
namespace {

/// Reprojected points are rounded to this step, about 0.1 mm: far above the differences between versions of PROJ.
constexpr double kReprojectionStep = 1.0 / 8192;

struct NamedFile {
  Value shape;
  Value file;
  bool is_raster = false;
};

/// `named` says that the keys of `value` are the user's own names.
void find_files(const Value& value, bool named, std::vector<NamedFile>& found) {
  if (value.is_list()) {
    for (const Value& item : value.items()) find_files(item, false, found);
  }
  if (!value.is_map()) return;
  static const std::set<std::string> barren{"keep_away", "within", "assets", "hints",
                                            "polygon",   "points", "line",   "at"};
  for (const Value& entry : value.entries()) {
    const bool of_raster = !named && (entry.key() == "heightmap" || entry.key() == "mask" || entry.key() == "classes");
    const Value& map = of_raster && entry.is_map() ? entry : value;
    if (const std::optional<Value> file = of_raster && entry.is_map() ? entry.find("file") : entry; of_raster) {
      // One with an `extent` lies where that says, whatever system it names.
      if (file && file->is_scalar() && !map.find("extent") && !is_raw_heightmap(*file) && !names_array(file->text()))
        found.push_back({map, *file, true});
    } else if (!named && entry.key() == "file" && entry.is_scalar()) {
      found.push_back({value, entry});
    } else if (named || !barren.contains(entry.key())) {
      find_files(entry, false, found);
    }
  }
}

template <typename Ask>
auto ask_gdal(const Value& about, Ask ask) {
  const gdal::Reader& reader = gdal::reader();
  return ask_about(about, [&] { return ask(reader); });
}

gdal::VectorSource source_of(const NamedFile& named) {
  const auto text_of = [&](std::string_view key) {
    const std::optional<Value> value = named.shape.find(key);
    return value ? value->text() : "";
  };
  return {existing_path(named.file), text_of("layer"), text_of("where")};
}

/// The tolerance takes in the US survey foot.
bool is_in(const std::string& units, const gdal::Crs& crs) {
  return !crs.lon_lat && std::abs(crs.metres_per_unit / model::metres_per_unit(units) - 1) < 1e-5;
}

void check_units(const gdal::Crs& crs, const Value& from, const std::string& units) {
  if (is_in(units, crs)) return;
  if (crs.lon_lat) from.fail("is in degrees; give a projected system, or leave it out for the local UTM zone");
  throw InputError(from.where(),
                   fmt::format("{} has a unit of {:g} m, but the scene's units are {}; set `units` or `crs` to match",
                               from.text(), crs.metres_per_unit, units));
}

RawShapes snapped(gdal::VectorData data) {
  RawShapes& shapes = data.shapes;
  shapes.slack = (std::ceil(shapes.slack / kReprojectionStep) + (data.reprojected ? 1 : 0)) * kReprojectionStep;
  if (data.reprojected) shapes.snap(kReprojectionStep);
  return std::move(shapes);
}

std::string utm_zone_at(model::Point lon_lat) {
  const int zone = static_cast<int>(std::floor((lon_lat.x + 540) / 6)) % 60 + 1;
  return fmt::format("EPSG:{}", (lon_lat.y < 0 ? 32700 : 32600) + zone);
}

}  // namespace

FileKind kind_of_file(const Value& file) {
  const std::filesystem::path path = existing_path(file);
  std::error_code error;
  if (std::filesystem::exists(path / kManifestFile, error)) return FileKind::kRunFolder;
  const std::string extension = files::lower_case(path.extension().string());
  if (extension == ".wkt") return FileKind::kWkt;
  return extension == ".csv" || extension == ".tsv" ? FileKind::kCsv : FileKind::kGdal;
}

std::string choose_crs(const std::optional<Value>& stated, const std::vector<Value>& sections,
                       const std::string& units) {
  std::vector<NamedFile> named;
  for (const Value& section : sections) find_files(section, true, named);
  if (stated) {
    if (std::ranges::any_of(named, [](const NamedFile& one) { return kind_of_file(one.file) == FileKind::kGdal; })) {
      const std::string& name = stated->text();
      check_units(ask_gdal(*stated, [&](const gdal::Reader& reader) { return reader.crs_named(name); }), *stated,
                  units);
    }
    return stated->text();
  }
  const NamedFile* first_lon_lat = nullptr;
  gdal::Crs local;
  for (const NamedFile& one : named) {
    const FileKind kind = kind_of_file(one.file);
    if (kind == FileKind::kRunFolder) {
      if (std::string crs = output::read_stored_scene(one.file.path(), one.file.where()).crs; !crs.empty()) return crs;
    }
    if (kind != FileKind::kGdal) continue;
    const gdal::VectorSource source =
        one.is_raster ? gdal::VectorSource{existing_path(one.file), "", ""} : source_of(one);
    const gdal::Crs crs = ask_gdal(one.file, [&](const gdal::Reader& reader) {
      return one.is_raster ? reader.crs_of_raster(source.path) : reader.crs_of(source);
    });
    if (!crs.lon_lat && !crs.name.empty()) {
      check_units(crs, one.file, units);
      return crs.name;
    }
    if (crs.lon_lat && first_lon_lat == nullptr) {
      first_lon_lat = &one;
      local.name = utm_zone_at(crs.middle);
    }
  }
  if (first_lon_lat != nullptr) check_units(local, first_lon_lat->file, units);
  return local.name;
}

RawShapes read_vector_file(const Value& shape, const Value& file, const Reading& reading) {
  const gdal::VectorSource source = source_of({shape, file});
  gdal::VectorData data =
      ask_gdal(file, [&](const gdal::Reader& reader) { return reader.read(source, reading.scene->crs); });
  reading.note_inputs(data.files, file.where());
  reading.warn_of(file, data.warnings);
  return snapped(std::move(data));
}

RawShapes reprojected(RawShapes shapes, const std::string& from, const Location& where, const Reading& reading) {
  const gdal::Reader& reader = gdal::reader();
  const model::Scene& scene = *reading.scene;
  try {
    if (!is_in(scene.units, reader.crs_named(scene.crs)))
      throw std::runtime_error("the scene's crs is not in its units, " + scene.units);
    return snapped(reader.reproject(std::move(shapes), from, scene.crs));
  } catch (const std::runtime_error& error) {
    throw InputError(where, fmt::format("from {} to {}: {}", from, scene.crs, error.what()));
  }
}

}  // namespace strew::scene
