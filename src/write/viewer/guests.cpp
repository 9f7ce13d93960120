#include "src/write/viewer/guests.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "host/base/csv_text.hpp"
#include "host/report/manifest.hpp"
#include "src/files/csv_table.hpp"
#include "src/files/words.hpp"
#include "src/write/export/extra_columns.hpp"

namespace strew::viewer {
namespace {

/// Calls `visit(scene, layer, id, cell)` for each guest of a scene that the page holds. `cell` reads a column by name.
template <typename Visit>
void for_each_listed_guest(const exports::Source& source, const Selection& selection, std::string_view file,
                           const std::string& id_column, Visit visit) {
  const std::filesystem::path path = source.folder / file;
  if (!std::filesystem::exists(path)) return;
  std::map<std::string, std::size_t> scenes;
  for (const Selection::Scene& scene : selection.scenes()) scenes.emplace(std::to_string(scene.seed), scenes.size());
  const std::vector<std::string> layers = files::names_of(source.scene->layers);
  files::CsvTable table(path, {path.string()}, {.needed = {"layer", id_column}, .author = files::Author::kStrew},
                        [](const Location& /*where*/, const std::string& /*warning*/) {});
  const auto cell = [&](std::string_view name) {
    return std::string(without_formula_guard(table.text(table.column(name))));
  };
  const bool by_scene = source.rows->has_scenes() && table.find_column("scene");
  while (table.next_row()) {
    const auto scene = by_scene ? scenes.find(cell("scene")) : scenes.begin();
    const std::optional<std::uint64_t> id = files::parse_whole_number(cell(id_column));
    if (scene != scenes.end() && id)
      visit(scene->second, table.choice(table.column("layer"), "layer", layers), *id, cell);
  }
}

}  // namespace

void add_seating(const exports::Source& source, const Selection& selection, nlohmann::json& scenes) {
  const model::Scene& scene = *source.scene;
  if (std::ranges::none_of(scene.layers, &model::Layer::has_guests)) return;
  const auto add_seated = [&](std::size_t index, std::size_t layer, std::uint64_t id, const auto& cell) {
    scenes[index]["seats"][std::to_string(layer)][std::to_string(id)] =
        nlohmann::json::array({cell("table"), cell("seat")});
  };
  const auto add_unseated = [&](std::size_t index, std::size_t layer, std::uint64_t id, const auto& cell) {
    const std::size_t row = exports::list_row_of(scene.layers[layer], id);
    if (row >= scene.layers[layer].guests().size()) return;
    scenes[index]["unseated"].push_back(
        {{"name", exports::name_of_guest(scene.layers[layer], row)}, {"id", cell("id")}, {"reason", cell("reason")}});
  };
  for_each_listed_guest(source, selection, kSeatingFile, "placement", add_seated);
  for_each_listed_guest(source, selection, kUnseatedFile, "refusal", add_unseated);
}

}  // namespace strew::viewer
