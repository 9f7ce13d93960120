#include "src/write/viewer/description.hpp"

#include <nlohmann/json.hpp>

#include "host/model/units.hpp"
#include "host/report/manifest.hpp"
#include "src/files/words.hpp"
#include "src/write/export/extra_columns.hpp"
#include "src/write/export/svg_shapes.hpp"
#include "src/write/preview/legend.hpp"
#include "src/write/viewer/ground.hpp"
#include "src/write/viewer/guests.hpp"
#include "src/write/viewer/row_blocks.hpp"

namespace strew::viewer {
namespace {

using Json = nlohmann::json;

Json describe_plan(const model::Plan& plan) {
  if (plan.corners.empty()) return {{"radius", plan.radius}, {"half", plan.form == model::Form::kSemicircle}};
  Json corners = Json::array();
  for (const model::Point corner : plan.corners) corners.push_back({corner.x, corner.y});
  return {{"corners", corners}};
}

/// `turn` is the part of a row's rotation that the footprint and heights already have.
Json describe_prism(const model::Plan& plan, model::Range<double> z, const model::Quaternion& turn) {
  const model::Quaternion back = turn.inverse();
  return {{"plan", describe_plan(plan)},
          {"reach", plan.reach()},
          {"z", {z.min, z.max}},
          {"unrotate", {back.x, back.y, back.z, back.w}}};
}

Json describe_asset(const model::Asset& asset) {
  const model::Quaternion rotate = model::Quaternion::of_angles(asset.rotate);
  Json json = describe_prism(asset, asset.z, rotate);
  json.update({{"name", asset.name},
               {"model", asset.model},
               {"class", asset.class_name},
               {"table", asset.seats.style == model::SeatStyle::kNone ? Json() : describe_plan(asset.table)}});
  for (const model::Stance& stance : asset.stances)
    json["stances"].push_back(describe_prism(stance, stance.z, stance.turn * rotate));
  return json;
}

/// Seeds are text, because JavaScript's numbers end at 2^53.
Json describe_scenes(const Selection& selection) {
  Json scenes = Json::array();
  std::uint64_t first = 0;
  for (const Selection::Scene& scene : selection.scenes()) {
    scenes.push_back({{"seed", std::to_string(scene.seed)}, {"first", first}, {"end", first + scene.size}});
    first += scene.size;
  }
  return scenes;
}

Json describe_accounts(const exports::Source& source, const Selection& selection) {
  const std::filesystem::path path = source.folder / kManifestFile;
  try {
    const Json manifest = Json::parse(files::read_file(path));
    Json run{{"title", std::filesystem::path(manifest.at("scene").at("path").get<std::string>()).filename().string()},
             {"seed", manifest.value("seed", Json()).dump()},
             {"warnings", manifest.at("warnings").get<std::vector<std::string>>()}};
    for (std::size_t i = 0; i < source.scene->layers.size(); ++i) {
      Json layer{{"name", source.scene->layers[i].name},
                 {"weight", selection.weight_of(i)},
                 {"rests", source.scene->layers[i].rests},
                 {"extras", Json::object()},
                 {"names", Json::object()}};
      for (const char* key : {"requested", "refused", "reasons", "advice"})
        layer[key] = manifest.at("layers").at(i).at(key);
      run["layers"].push_back(layer);
    }
    return run;
  } catch (const Json::exception& error) {
    throw InputError({path.string()}, std::string("is not a strew manifest: ") + error.what());
  }
}

void add_extra_columns(const model::Scene& scene, const Selection& selection, Json& run) {
  const exports::ExtraColumns extras(scene, "layer,id,asset,model,class,z,attempt,relaxed,clearance,tags,parent",
                                     false);
  run["columns"] = files::names_of(extras.columns());
  if (extras.columns().empty()) return;
  Json& layers = run["layers"];
  selection.for_each_row([&](const files::RowChunk& chunk, std::size_t i) {
    const Row& row = chunk.rows[i];
    const model::Layer& layer = scene.layers[row.layer];
    if (!layer.has_guests() && layer.extras().columns.empty()) return;
    Json& texts = layers[+row.layer]["extras"][std::to_string(row.id)] = Json::array();
    for (std::size_t column = 0; column < extras.columns().size(); ++column)
      texts.push_back(extras.text(column, row.layer, row.id));
    const std::size_t listed = exports::list_row_of(layer, row.id);
    const std::string* name =
        listed < layer.guests().size() ? &exports::name_of_guest(layer, listed) : layer.extras().name_of(listed);
    if (name != nullptr) layers[+row.layer]["names"][std::to_string(row.id)] = *name;
  });
}

void add_colours(const model::Scene& scene, Json& run) {
  const preview::Palette palette(scene);
  for (std::size_t i = 0; i < scene.assets.size(); ++i)
    run["assets"][i + 1]["colour"] = exports::css_colour(palette.colour_of(0, static_cast<std::int32_t>(i)));
  for (std::size_t i = 0; i < scene.layers.size(); ++i)
    run["layers"][i]["colour"] = exports::css_colour(palette.colour_of(i, -1));
}

}  // namespace

std::string describe_run(const exports::Source& source, const Selection& selection, const exports::Storeys& storeys,
                         const model::Bounds& bounds) {
  const model::Scene& scene = *source.scene;
  Json run = describe_ground(scene, storeys.panels, bounds);
  for (std::size_t i = 0; i < storeys.levels.size(); ++i)
    run["levels"].push_back({{"z", storeys.levels[i].z}, {"panel", storeys.panel_of[i]}});
  run.update(describe_accounts(source, selection));
  run.update({{"units", scene.units},
              {"metres", model::metres_per_unit(scene.units)},
              {"crs", scene.crs.size() < 40 ? scene.crs : "a custom crs"},
              {"bounds", describe(bounds)},
              {"fields", block_fields(*source.rows)},
              {"attributes", files::names_of(attribute_fields(*source.rows))},
              {"total", source.rows->size()},
              {"shown", selection.size()},
              {"notice", selection.notice()},
              {"batch", source.rows->has_scenes()},
              {"scenes", describe_scenes(selection)},
              {"surfaces", files::names_of(model::records_of(scene.surfaces))}});
  run["assets"].push_back(describe_asset({}));  // The entry for rows with no asset.
  for (const model::Asset& asset : scene.assets) run["assets"].push_back(describe_asset(asset));
  add_colours(scene, run);
  add_extra_columns(scene, selection, run);
  add_seating(source, selection, run["scenes"]);

  // JSON has `<` only inside strings, where an escape means the same and cannot end the script element.
  std::string safe;
  for (const char letter : run.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

}  // namespace strew::viewer
