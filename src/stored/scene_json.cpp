#include "src/stored/scene_json.hpp"

#include "host/base/digest.hpp"
#include "host/base/version.hpp"
#include "host/model/tracks.hpp"
#include "src/stored/model_json.hpp"
#include "src/stored/scene_checks.hpp"
#include "src/stored/stored_shapes.hpp"

namespace strew {
namespace {

using Json = nlohmann::json;
using stored::is_large;

/// `size` counts what `write` has been given.
void move_arrays_out(Json& json, const ArrayWriter& write, const std::uint64_t& size) {
  if (json.is_binary()) {
    const std::uint64_t first = size;
    write({reinterpret_cast<const char*>(json.get_binary().data()), json.get_binary().size()});
    json = {{"bytes", {first, size}}};
  } else if (json.is_structured()) {
    for (Json& item : json) move_arrays_out(item, write, size);
  }
}

void move_arrays_in(Json& json, const ArrayReader& arrays) {
  if (json.is_object() && json.size() == 1 && json.contains("bytes") && json["bytes"].is_array()) {
    const std::uint64_t end = std::min(json["bytes"].at(1).get<std::uint64_t>(), arrays.size);
    const std::uint64_t first = std::min(json["bytes"].at(0).get<std::uint64_t>(), end);
    std::vector<std::uint8_t> bytes(end - first);
    if (first < end) arrays.read(first, std::as_writable_bytes(std::span(bytes)));
    json = Json::binary(std::move(bytes));
  } else if (json.is_structured()) {
    for (Json& item : json) move_arrays_in(item, arrays);
  }
}

/// Calls `visit(raster, place)` for each, with its place in the JSON.
template <typename Scene, typename Visit>
void for_each_raster(Scene& scene, Visit visit) {
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i) {
    visit(scene.surfaces[i].heights, Json::json_pointer("/surfaces") / i / "heights");
    visit(scene.surfaces[i].classes, Json::json_pointer("/surfaces") / i / "classes");
  }
  for (std::size_t i = 0; i < scene.fields.size(); ++i)
    visit(scene.fields[i].raster, Json::json_pointer("/fields") / i / "raster");
}

/// Before `layout` 4, a layer's mask was a raster of its own. Each becomes a field.
void turn_masks_into_fields(Json& json) {
  for (Json& layer : json.at("layers")) {
    const Json::json_pointer place("/footing/mask");
    if (!layer.contains(place) || layer[place].at("columns") == 0) continue;
    layer["footing"]["mask_field"] = json["fields"].size();
    json["fields"].push_back({{"source", "raster"}, {"raster", layer[place]}, {"values", {0, 1}}});
    layer["footing"].erase("mask");
  }
  if (json["fields"].is_null()) json.erase("fields");
}

/// Calls `visit(list, place)` for each list of polygons, capsules or features.
template <typename Scene, typename Visit>
void for_each_shape_list(Scene& scene, Visit visit) {
  using Place = Json::json_pointer;
  const auto visit_region = [&](auto& region, const Place& place) {
    visit(region.polygons, place / "polygons");
    visit(region.capsules, place / "capsules");
  };
  const auto visit_area = [&](auto& area, const Place& place) {
    visit_region(area.outline, place / "outline");
    visit(area.round_parts, place / "round_parts");
  };
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i)
    visit_area(scene.surfaces[i].extent, Place("/surfaces") / i / "extent");
  for (std::size_t i = 0; i < scene.obstacles.size(); ++i)
    visit_region(scene.obstacles[i].region, Place("/obstacles") / i / "region");
  for (std::size_t i = 0; i < scene.zones.size(); ++i)
    visit_region(scene.zones[i].region, Place("/zones") / i / "region");
  for (std::size_t i = 0; i < scene.areas.size(); ++i) visit_area(scene.areas[i], Place("/areas") / i);
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const Place layer = Place("/layers") / i;
    visit_region(scene.layers[i].exclude, layer / "exclude");
    visit_region(scene.layers[i].ground_constraints.reach.region, layer / "footing" / "reach" / "region");
    if (auto* lattice = std::get_if<model::LatticeRequest>(&scene.layers[i].request))
      visit_region(lattice->plots, layer / "lattice" / "plots");
    if (auto* along = std::get_if<model::AlongRequest>(&scene.layers[i].request)) {
      visit_region(along->shape, layer / "along" / "shape");
      visit(along->arcs, layer / "along" / "arcs");
    }
  }
  for (std::size_t i = 0; i < scene.fields.size(); ++i) {
    visit_region(scene.fields[i].outline, Place("/fields") / i / "outline");
    visit(scene.fields[i].features, Place("/fields") / i / "features");
  }
}

/// Makes one part of each large raster that is stored whole, so that it is not read whole.
void mark_large_rasters(Json& json) {
  if (!json.is_structured()) return;
  if (!json.contains("columns") || !json.contains("values") || !json["values"].is_object() || json.contains("part")) {
    for (Json& item : json) mark_large_rasters(item);
    return;
  }
  const model::PixelRect all{0, 0, json.at("columns"), json.at("rows")};
  if (all.size() <= model::max_pixels_held()) return;
  json["part"] = {
      {"held", all}, {"piece", model::PieceSize{all.columns, all.rows}}, {"start", json["values"].at("bytes").at(0)}};
  json.erase("values");
}

std::string digest_of(const ArrayReader& arrays) {
  constexpr std::uint64_t kStep = 1 << 20;
  StreamDigest digest;
  std::string bytes;
  for (std::uint64_t first = 0; first < arrays.size; first += kStep) {
    bytes.resize(std::min(kStep, arrays.size - first));
    arrays.read(first, std::as_writable_bytes(std::span(bytes)));
    digest.add(bytes);
  }
  return digest.finish();
}

}  // namespace

std::string store_scene(const model::Scene& scene, const std::optional<Window>& window, const ArrayWriter& write,
                        const std::vector<bool>& unused, const std::optional<model::Point3>& origin) {
  StreamDigest digest;
  std::uint64_t size = 0;
  const ArrayWriter counted = [&](std::string_view bytes) {
    if (bytes.empty()) return;
    digest.add(bytes);
    size += bytes.size();
    write(bytes);
  };
  Json json = scene;
  if (origin) json["origin"] = *origin;
  for (std::size_t i = 0; i < unused.size(); ++i) {
    if (!unused[i]) continue;
    json["assets"][i].erase("shape");
    json["assets"][i].erase("stances");
  }
  for (std::size_t i = 0; i < scene.layers.size(); ++i)
    json["layers"][i].update(Json(store_request(scene.layers[i].request)));
  for (const char* section : {"surfaces", "layers", "assets", "fields", "obstacles"})
    move_arrays_out(json[section], counted, size);
  for_each_raster(scene, [&](const model::Raster& raster, const Json::json_pointer& place) {
    if (!raster.is_large()) return;
    const StoredPart part{pixels_under(raster, ground_in_use(scene, window)), raster.source->piece(), size};
    store_part(raster, part, counted);
    json[place]["part"] = {{"held", part.held}, {"piece", part.piece}, {"start", part.start}};
  });
  for_each_shape_list(scene, [&](const auto& list, const Json::json_pointer& place) {
    if (!is_large(list)) return;
    json[place]["start"] = size;
    store_shapes(list, counted);
  });
  json["strew"] = kFormat;
  if (size > 0) json["arrays_digest"] = digest.finish();
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";  // Names from files need not be UTF-8.
}

model::Scene restore_scene(std::string_view text, const ArrayReader& arrays, const std::string& file) {
  model::Scene scene;
  try {
    Json json = Json::parse(text);
    if (json.contains("arrays_digest") && json["arrays_digest"] != digest_of(arrays))
      throw InputError({file}, "is damaged: the file of arrays beside it is missing or changed");
    turn_masks_into_fields(json);
    mark_large_rasters(json);
    move_arrays_in(json, arrays);
    json.get_to(scene);
    for (std::size_t i = 0; i < scene.layers.size(); ++i) {
      std::optional<model::Request> request = restore_request(json["layers"][i].get<StoredRequest>());
      if (!request) throw InputError({file}, "is damaged: an index or a size is out of range");
      scene.layers[i].request = std::move(*request);
    }
    for_each_shape_list(scene, [&](auto& list, const Json::json_pointer& place) {
      if (!list.empty() || !json.contains(place) || !json[place].is_object()) return;
      if (!restore_shapes(arrays, json[place].at("start"), list))
        throw InputError({file}, "is damaged: an index or a size is out of range");
    });
    for_each_raster(scene, [&](model::Raster& raster, const Json::json_pointer& place) {
      if (!json.contains(place / "part")) return;
      const Json& part = json[place / "part"];
      raster.source = open_part(raster, {part.at("held"), part.at("piece"), part.at("start")}, arrays);
    });
  } catch (const Json::exception& error) {
    throw InputError({file}, std::string("is damaged: ") + error.what());
  }
  if (!is_sound(scene)) throw InputError({file}, "is damaged: an index or a size is out of range");
  try {
    for (model::Layer& layer : scene.layers) model::lay_tracks(scene, layer);
  } catch (const InputError& error) {
    throw InputError({file}, std::string("is damaged: ") + error.what());
  }
  return scene;
}

}  // namespace strew
