#include "src/read/scene/scene_reader.hpp"

#include <set>

#include "host/base/stopwatch.hpp"
#include "host/base/version.hpp"
#include "host/model/units.hpp"
#include "src/files/file_io.hpp"
#include "src/files/nesting.hpp"
#include "src/files/words.hpp"
#include "src/keys/read.hpp"
#include "src/read/scene/asset_reader.hpp"
#include "src/read/scene/asset_sets.hpp"
#include "src/read/scene/body_reader.hpp"
#include "src/read/scene/layer_reader.hpp"
#include "src/read/scene/named_files.hpp"
#include "src/read/scene/surface_reader.hpp"
#include "src/read/scene/whereabouts.hpp"
#include "src/read/shapes/map_files.hpp"

namespace strew::scene {
namespace {

/// A row holds its layer's index in 16 bits, and assets have the same limit.
constexpr std::size_t kMaxAssetsOrLayers = 65535;

constexpr std::uint64_t kMaxBytes = 128 << 20;  // With all that it includes.
constexpr std::size_t kMaxIncludes = 4096;

/// The entries of a scene and of all that it includes, the included ones first.
class Documents {
 public:
  Documents(const SceneSource& source, const Reading& reading, model::Scene& scene) : reading_(&reading) {
    std::error_code ignored;
    seen_.insert(std::filesystem::weakly_canonical(source.path, ignored));
    Value root = parse(source.text.value_or(""), source.path);
    if (!source.definitions.entries().empty()) root = root.followed_by(source.definitions);
    scene.text = source.text && source.definitions.entries().empty() ? *source.text : root.to_json();
    add(root, 0);
  }

  std::vector<Value> all(const std::set<std::string>& keys) const {
    std::vector<Value> found;
    std::ranges::copy_if(entries_, std::back_inserter(found),
                         [&](const Value& entry) { return keys.contains(entry.key()); });
    return found;
  }

  /// The outermost file's value, where several give one.
  std::optional<Value> setting(const std::string& key) const {
    const std::vector<Value> found = all({key});
    return found.empty() ? std::nullopt : std::optional(found.back());
  }

  /// A setting that gives the numbers their meaning, so that no two files may differ in it.
  std::optional<Value> agreed(const std::string& key) const {
    const std::vector<Value> found = all({key});
    for (const Value& other : found) {
      if (other.text() != found.back().text())
        other.fail("is " + other.text() + " here, but " + found.back().text() + " in " + found.back().where().file);
    }
    return setting(key);
  }

 private:
  Value parse(std::string_view bytes, const std::filesystem::path& path) {
    bytes_ += bytes.size();
    if (bytes_ > kMaxBytes)
      throw InputError({path.string()}, "brings the scene to " + files::over_the_limit(kMaxBytes));
    return Value::parse(files::decoded(bytes, path.string(), reading_->warn()),
                        {path.string(), path.parent_path(), reading_->on_path}, size_);
  }

  void add(const Value& root, std::size_t depth) {
    if (const std::optional<Value> format = root.find("strew"); format && format->whole_number() != kFormat) {
      format->fail("is " + format->text() + ", but this release reads format " + std::to_string(kFormat));
    }
    keys::check_keys<def::Scene>(root);
    if (const std::optional<Value> includes = root.find("include")) {
      for (const Value& file : includes->one_or_more()) include(file, depth + 1);
    }
    entries_.insert(entries_.end(), root.entries().begin(), root.entries().end());
  }

  /// Each file counts once, which also ends any cycle.
  void include(const Value& file, std::size_t depth) {
    if (!named_.insert(file.path()).second) return;
    if (named_.size() > kMaxIncludes)
      file.fail("names more than " + files::with_commas(kMaxIncludes) + " files in all");
    std::error_code error;
    const std::filesystem::path canonical = std::filesystem::weakly_canonical(file.path(), error);
    if (!error && !seen_.insert(canonical).second) return;
    if (depth > files::kDeepest) file.fail(files::kTooDeep);
    const std::string bytes = read_scene_file(file.path(), file.where());
    reading_->provenance->note_input(file.path(), bytes);
    add(parse(bytes, file.path()), depth);
  }

  const Reading* reading_;
  DocumentSize size_;
  std::uint64_t bytes_ = 0;
  std::set<std::filesystem::path> named_;  // As they are spelled, which spares asking the file system again.
  std::set<std::filesystem::path> seen_;
  std::vector<Value> entries_;
};

/// Every column that a field, a width, a radius or a count is taken from.
std::vector<std::string> columns_named(const std::vector<Value>& sections) {
  std::set<std::string> names;
  for (const Value& section : sections) section.gather("attribute", names);
  return {names.begin(), names.end()};
}

void read_settings(const Documents& documents, const std::vector<Value>& sections, const FieldReader& fields,
                   const Reading& reading, model::Scene& scene) {
  if (const std::optional<Value> seed = documents.setting("seed")) scene.seed = seed->whole_number();
  if (const std::optional<Value> units = documents.agreed("units"))
    scene.units = model::kUnits.at(static_cast<std::size_t>(keys::read(*units, keys::Word<def::Units>{}))).name;
  if (const std::optional<Value> gap = documents.setting("gap")) scene.gap = keys::read(*gap, keys::kDistance);
  if (const std::optional<Value> retries = documents.setting("retries"))
    scene.retries = static_cast<std::uint32_t>(keys::read(*retries, keys::Whole{0, model::kMaxRetries}));
  if (const std::optional<Value> origin = documents.setting("origin")) scene.origin = keys::read_point3(*origin);
  scene.crs = choose_crs(documents.agreed("crs"), files_named_in(sections, fields, reading), reading);
}

/// Reads the assets into the scene, and returns the entry of each.
std::vector<Value> read_assets(const Documents& documents, const Reading& reading, model::Scene& scene) {
  std::set<std::string> names;
  std::vector<Value> entries;
  for (const Value& section : documents.all({"assets"})) {
    for (const Value& entry : section.entries()) {
      if (!names.insert(entry.key()).second)
        throw InputError(entry.where_key(), "the asset '" + entry.key() + "' is already in an included file or a set");
      for (model::Asset& asset : read_asset_or_set(entry, kMaxAssetsOrLayers - scene.assets.size(), reading)) {
        if (!asset.set.empty() && !names.insert(asset.name).second)
          throw InputError(entry.where_key(), "the asset '" + asset.name + "' of this set is already named");
        scene.assets.push_back(std::move(asset));
        entries.push_back(entry);
      }
    }
  }
  return entries;
}

/// Declares every obstacle, zone and layer, and returns the item of each layer.
std::vector<Value> declare_names(const Documents& documents, RegionReader& regions) {
  std::vector<Value> layers;
  for (const Value& section : documents.all({"obstacles", "zones", "layers"})) {
    if (section.key() != "layers") {
      const model::Target target = section.key() == "zones" ? model::Target::kZone : model::Target::kObstacle;
      for (const Value& entry : section.entries()) regions.declare(entry.key(), entry.where_key(), target, entry);
      continue;
    }
    for (const Value& item : section.items()) {
      const Value name = layer_name(item);
      regions.declare(name.text(), name.where(), model::Target::kLayer, item);
      layers.push_back(item);
      if (layers.size() > kMaxAssetsOrLayers) section.fail("has more than 65,535 entries");
    }
  }
  return layers;
}

}  // namespace

std::string read_scene_file(const std::filesystem::path& path, const Location& named_at) {
  return files::read_file(path, named_at, kMaxBytes);
}

model::Scene read_scene(const SceneSource& source) {
  const Stopwatch watch;
  const std::filesystem::path& path = source.path;
  model::Scene scene;
  scene.folder = std::filesystem::absolute(path).parent_path().string();
  Provenance provenance(scene, path.parent_path());
  const PolygonTools tools;
  Reading reading{&scene, &tools, &provenance, source.given, source.on_path};
  const Documents documents(source, reading, scene);
  scene.source = {path.filename().string(), digest_of(scene.text)};
  RegionReader regions(scene, reading);

  const std::vector<Value> layers = declare_names(documents, regions);
  FieldReader fields(scene, regions, reading);
  for (const Value& section : documents.all({"fields"})) {
    for (const Value& entry : section.entries()) fields.declare(entry);
  }
  const std::vector<Value> sections = documents.all({"surfaces", "obstacles", "zones", "fields", "layers"});
  reading.columns = columns_named(sections);
  reading.whereabouts = [&] { return whereabouts_of(layers, regions, reading); };
  read_settings(documents, sections, fields, reading, scene);
  const std::vector<Value> assets = read_assets(documents, reading, scene);
  regions.read_declared();
  std::vector<Value> surfaces;
  for (const Value& section : documents.all({"surfaces"}))
    surfaces.insert(surfaces.end(), section.entries().begin(), section.entries().end());
  const bool walls_suffice =
      std::ranges::any_of(layers, [](const Value& item) { return item.find("on_faces").has_value(); });
  read_surfaces(surfaces, documents.setting("level_gap"), walls_suffice, regions, reading, scene);
  if (layers.empty())
    throw InputError(source.text ? Location{path.string(), 1} : source.definitions.where(),
                     "the scene has no `layers`, so there is nothing to place");
  fields.read_declared();
  read_layers(layers, regions, fields, reading, scene);
  settle_true_shapes(layers, reading, scene);
  regions.warn_of_strays();
  warn_of_odd_meshes(assets, reading);
  if (scene.crs == "EPSG:3857")
    provenance.warn({path.string()}, "Web Mercator stretches distances away from the equator; give a local `crs`");
  scene.load_seconds = watch.seconds();
  return scene;
}

}  // namespace strew::scene
