#include "host/report/manifest.hpp"

#include <nlohmann/json.hpp>

#include "host/base/version.hpp"
#include "host/model/names.hpp"
#include "host/model/origin.hpp"
#include "host/model/solids.hpp"
#include "host/report/attribute_columns.hpp"

namespace strew {
namespace {

using Json = nlohmann::ordered_json;

Json describe_layer(const LayerSummary& layer, const model::Layer& asked) {
  Json reasons = Json::object();
  for (const ReasonCount& reason : layer.reasons) reasons[reason.reason] = reason.count;
  Json assets = Json::object();
  for (const AssetCount& asset : layer.assets)
    assets[asset.name] = {{"requested", asset.requested}, {"placed", asset.placed}};
  Json json{{"name", layer.name},       {"requested", layer.requested},
            {"placed", layer.placed},   {"relaxed", layer.relaxed},
            {"refused", layer.refused}, {"reasons", reasons},
            {"assets", assets},         {"hints", asked.ground_constraints.hints},
            {"advice", layer.advice}};
  if (layer.displaced > 0) json["displaced"] = layer.displaced;
  return json;
}

void describe_extent(const Summary& summary, Json& json) {
  if (const std::optional<Window>& window = summary.window)
    json["window"] = {window->xmin, window->ymin, window->xmax, window->ymax};
  if (!summary.seeds) return;
  const Seeds& seeds = *summary.seeds;
  json["seeds"] = seeds.listed.empty() ? Json{seeds.first, seeds.end} : Json::object({{"listed", seeds.listed}});
  Json& dropped = json["dropped"] = Json::array();
  for (const DroppedScene& one : summary.dropped)
    dropped.push_back({{"scene", one.scene}, {"layer", one.layer}, {"reason", one.reason}, {"refused", one.refused}});
}

/// The library would also convert a fraction, or a number out of range.
std::uint64_t whole(const Json& json) { return json.get_ref<const Json::number_unsigned_t&>(); }

Seeds read_seeds(const Json& json) {
  if (!json.is_object()) return {whole(json.at(0)), whole(json.at(1))};
  Seeds seeds;
  for (const Json& seed : json.at("listed")) seeds.listed.push_back(whole(seed));
  return seeds;
}

void read_extent(const Json& json, Manifest& manifest) {
  if (const auto window = json.find("window"); window != json.end())
    manifest.window = Window{window->at(0), window->at(1), window->at(2), window->at(3)};
  const auto seeds = json.find("seeds");
  if (seeds == json.end()) return;
  manifest.seeds = read_seeds(*seeds);
  for (const Json& one : json.at("dropped"))
    manifest.dropped.push_back({whole(one.at("scene")), one.at("layer"), one.at("reason"), whole(one.at("refused"))});
}

LayerSummary read_layer(const Json& json) {
  LayerSummary layer;
  json.at("name").get_to(layer.name);
  layer.requested = whole(json.at("requested"));
  layer.placed = whole(json.at("placed"));
  layer.relaxed = whole(json.at("relaxed"));
  layer.refused = whole(json.at("refused"));
  for (const auto& [reason, count] : json.at("reasons").items()) layer.reasons.push_back({reason, whole(count)});
  for (const auto& [name, asset] : json.at("assets").items())
    layer.assets.push_back({name, whole(asset.at("requested")), whole(asset.at("placed"))});
  return layer;
}

Json describe(model::Point point) { return {point.x, point.y}; }
Json describe(model::Point3 point) { return {point.x, point.y, point.z}; }

Json describe_plan(const model::Plan& plan) {
  Json json{{"footprint", name_of(plan.form)}};
  if (plan.form == model::Form::kDisc) json["radius"] = plan.radius;
  if (plan.form == model::Form::kSemicircle) json["semicircle"] = plan.radius;
  if (plan.form == model::Form::kRectangle)
    json["size"] = {2 * std::abs(plan.corners[0].x), 2 * std::abs(plan.corners[0].y)};
  for (const model::Point corner : plan.corners) json["polygon"].push_back(describe(corner));
  return json;
}

Json describe(const model::Surface& surface) {
  Json json{{"name", surface.name}, {"kind", name_of(surface.kind)}};
  if (surface.is_deck()) {
    json["plane"] = surface.origin.z;
  } else if (surface.kind == model::SurfaceKind::kPlane) {
    json["plane"] = {{"point", describe(surface.origin)}, {"gradient", describe(surface.gradient)}};
  } else {
    json[name_of(surface.kind)] = surface.file;
  }
  model::Bounds bounds;
  bounds.add(surface.extent.outline);
  if (!bounds.empty()) json["extent"] = {bounds.low.x, bounds.low.y, bounds.high.x, bounds.high.y};
  if (!surface.nogo.empty()) json["nogo"] = surface.nogo;
  return json;
}

Json describe(const model::Asset& asset) {
  Json json{{"name", asset.name}};
  json.update(describe_plan(asset));
  json["z"] = {asset.z.min, asset.z.max};
  json["height"] = asset.z.max - asset.z.min;
  if (asset.rotate != model::Point3{}) json["rotate"] = describe(asset.rotate);
  if (!asset.mesh.empty())
    json.update({{"mesh", asset.mesh},
                 {"up", asset.y_up ? "y" : "z"},
                 {"unit_scale", asset.unit_scale},
                 {"frame", model::frame_of(asset)}});
  if (asset.seats.style != model::SeatStyle::kNone) {
    json["seats"] = {{"style", name_of(asset.seats.style)}, {"pitch", asset.seats.pitch}, {"depth", asset.seats.depth}};
    if (asset.seats.count >= 0) json["seats"]["count"] = asset.seats.count;
    json["table"] = describe_plan(asset.table);
  }
  if (!asset.model.empty()) json["model"] = asset.model;
  if (!asset.class_name.empty()) json["class"] = asset.class_name;
  return json;
}

}  // namespace

std::string write_manifest(const model::Scene& scene, const Summary& summary, const FileDigests& digests,
                           const std::optional<model::Point3>& origin) {
  Json json{
      {"strew", kFormat},
      {"version", kVersion},
      {"layout", kLayout},
      {"seed", summary.seed},
      {"units", scene.units},
      {"crs", scene.crs.empty() ? Json() : Json(scene.crs)},
      {"origin", describe(origin ? *origin : model::origin_of(scene))},
      {"scene", {{"path", scene.source.path}, {"digest", scene.source.digest}, {"resolved_digest", digests.resolved}}},
      {"inputs", Json::array()},
      {"assets", Json::array()},
      {"surfaces", Json::array()},
      {"digest", summary.digest},
      {"warnings", summary.warnings},
      {"layers", Json::array()}};
  for (const model::Input& input : scene.inputs)
    json["inputs"].push_back({{"path", input.path}, {"digest", input.digest}});
  for (const model::Asset& asset : scene.assets) json["assets"].push_back(describe(asset));
  for (const model::SurfaceRecord& record : model::records_of(scene.surfaces))
    json["surfaces"].emplace_back(describe(scene.surfaces[record.surface]))["name"] = record.name;
  for (std::size_t i = 0; i < summary.layers.size(); ++i)
    json["layers"].push_back(describe_layer(summary.layers[i], scene.layers[i]));
  if (const std::vector<std::string> names = attribute_names(scene); !names.empty()) json["attributes"] = names;
  if (!digests.seating.empty()) json["seating_digest"] = digests.seating;
  describe_extent(summary, json);
  const Seconds& seconds = summary.seconds;
  json["run"] = {{"backend", summary.backend},
                 {"device", summary.device},
                 {"threads", summary.threads},
                 {"seconds", {{"load", seconds.load}, {"solve", seconds.solve}, {"write", seconds.write}}}};
  Json& runs = json["run"]["layers"] = Json::array();
  for (const LayerRun& layer : summary.layer_runs)
    runs.push_back({{"name", layer.name}, {"engine", layer.engine}, {"seconds", layer.seconds}});
  if (!summary.why_no_gpu.empty()) json["run"]["why_no_gpu"] = summary.why_no_gpu;
  if (summary.resumed > 0) json["run"]["resumed"] = summary.resumed;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";  // A path need not be UTF-8.
}

Manifest read_manifest(std::string_view text, const std::string& file) {
  try {
    const Json json = Json::parse(text);
    if (whole(json.at("strew")) > std::uint64_t{kFormat}) {
      throw InputError({file}, "is of format " + json.at("strew").dump() + ", which needs a newer strew");
    }
    if (json.contains("parts") && !json.contains("digest")) {
      throw InputError({file},
                       "is of a Dask run, whose Parquet files only the Python package reads; use the `strew` command "
                       "that pip installs, or strew.verify, strew.export or strew.view");
    }
    Manifest manifest{json.at("digest"), json.at("scene").at("digest"), json.at("scene").at("resolved_digest"), {}};
    for (const Json& layer : json.at("layers")) manifest.layers.push_back(read_layer(layer));
    manifest.seating_digest = json.value("seating_digest", "");
    manifest.layout = whole(json.at("layout"));
    if (json.contains("seed")) manifest.seed = whole(json.at("seed"));
    read_extent(json, manifest);
    if (const auto faults = json.find("part_faults"); faults != json.end()) {
      for (const Json& fault : *faults) manifest.part_faults.push_back({fault.at("rule"), fault.at("message")});
    }
    return manifest;
  } catch (const Json::exception& error) {
    throw InputError({file}, std::string("is not a strew manifest: ") + error.what());
  }
}

bool is_manifest(std::string_view text) {
  // The ordered kind copies as it grows, by a recursion as deep as the text.
  const nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
  return json.is_object() && json.contains("strew") && json.contains("digest") && json.contains("layout");
}

}  // namespace strew
