#include "src/write/menge/profiles.hpp"

#include <fmt/format.h>

#include "src/files/words.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/row_sets.hpp"

namespace strew::menge {
namespace {

struct Property {
  std::string_view name;
  std::string_view element;
  std::string_view usual;  // Empty: it is left out, or worked out.
  bool is_whole = false;
};

// An agent that cannot brake as hard as ORCA asks is carried through walls.
constexpr std::array kProperties{Property{"pref_speed", "Common", "1.34"},
                                 Property{"max_speed", "Common", ""},
                                 Property{"max_accel", "Common", "50"},
                                 Property{"max_angle_vel", "Common", "360"},
                                 Property{"neighbor_dist", "Common", "5"},
                                 Property{"max_neighbors", "Common", "10", true},
                                 Property{"obstacleSet", "Common", "1", true},
                                 Property{"class", "Common", "", true},
                                 Property{"priority", "Common", ""},
                                 Property{"r", "Common", ""},
                                 Property{"tau", "ORCA", "3"},
                                 Property{"tauObst", "ORCA", "0.15"}};

bool is_identifier(std::string_view word) { return exports::identifiers({std::string(word)})[0] == word; }

}  // namespace

Profiles::Profiles(const model::Scene& scene, const crowd::Crowd& crowd)
    : scene_(&scene),
      crowd_(&crowd),
      layers_(exports::identifiers(files::names_of(scene.layers))),
      assets_(exports::identifiers(files::names_of(scene.assets))) {}

bool Profiles::set(std::string_view name, std::string_view value, Properties& properties) {
  const std::string lower = files::lower_case(name);
  const auto* property = std::ranges::find(kProperties, lower == "speed" ? "pref_speed" : lower,
                                           [](const Property& one) { return files::lower_case(one.name); });
  if (property == kProperties.end()) return false;
  const double number = files::parse_number(value).value_or(-1);
  if (number < 0 || number > crowd::kMaxValue || (property->is_whole && number != std::floor(number))) {
    unreadable_.emplace(name);
  } else {
    properties[std::string(property->element)][std::string(property->name)] =
        property->is_whole ? fmt::format("{:.0f}", number) : fmt::format("{}", static_cast<float>(number));
  }
  return true;
}

Profiles::Properties Profiles::properties_of(const crowd::Person& person, std::size_t class_number) {
  Properties properties;
  for (const Property& property : kProperties) {
    if (!property.usual.empty()) properties[std::string(property.element)][std::string(property.name)] = property.usual;
  }
  std::map<std::string, std::string>& common = properties["Common"];
  common["class"] = std::to_string(class_number);
  const model::Asset& asset = exports::asset_in(*scene_, exports::asset_number_of(person.row));
  for (const model::Setting& setting : asset.settings) {
    if (set(setting.name, setting.value, properties)) continue;
    const std::vector<std::string_view> parts = files::split(setting.name, '.');
    if (parts.size() != 2 || !std::ranges::all_of(parts, is_identifier)) {
      unknown_.insert(setting.name);
    } else if ((parts[0] != "Common" && parts[0] != "ORCA") || !set(parts[1], setting.value, properties)) {
      properties[std::string(parts[0])][std::string(parts[1])] = exports::xml_text(setting.value);
    }
  }
  for (std::size_t column = 0; column < person.cells.size(); ++column) {
    // A list's `class` or `r` is more likely to mean something else.
    const std::string name = files::lower_case(crowd_->columns[column]);
    if (!person.cells[column].empty() && name != "class" && name != "r")
      set(crowd_->columns[column], person.cells[column], properties);
  }
  if (asset.form != model::Form::kPoint && asset.form != model::Form::kDisc && crowd::setting_of(asset, "r") == nullptr)
    not_round_.insert(asset.name);
  common["r"] = fmt::format("{}", static_cast<float>(person.radius));
  const double speed = files::parse_number(common["pref_speed"]).value_or(0);
  common.try_emplace("max_speed", fmt::format("{:g}", std::max(2.0, 1.25 * speed)));
  return properties;
}

const std::string& Profiles::name_for(const crowd::Person& person) {
  const std::size_t asset_number = exports::asset_number_of(person.row);
  const std::size_t class_number =
      classes_.try_emplace({+person.row.layer, asset_number}, classes_.size() + 1).first->second;
  std::string text;
  for (const auto& [element, attributes] : properties_of(person, class_number)) {
    text += "    <" + element;
    for (const auto& [name, value] : attributes) text += fmt::format(R"( {}="{}")", name, value);
    text += "/>\n";
  }
  std::map<std::string, std::string>& own = names_[class_number];
  const auto [entry, is_new] = own.try_emplace(text);
  if (!is_new) return entry->second;
  entry->second = layers_[person.row.layer] + (asset_number == 0 ? "" : "." + assets_[asset_number - 1]) +
                  (own.size() == 1 ? "" : fmt::format(".{}", own.size()));
  const model::Asset& asset = exports::asset_in(*scene_, asset_number);
  xml_ += fmt::format(
      "  <AgentProfile name=\"{}\" asset=\"{}\" model=\"{}\" asset_class=\"{}\">\n{}  </AgentProfile>\n", entry->second,
      exports::xml_text(asset.name), exports::xml_text(asset.model), exports::xml_text(asset.class_name), text);
  return entry->second;
}

void Profiles::warn(std::vector<std::string>& warnings) const {
  const auto add = [&](const std::set<std::string>& names, std::string_view noun, std::string_view before,
                       std::string_view after) {
    if (!names.empty())
      warnings.push_back(fmt::format("{}{}{}", before, crowd::listed(noun, {names.begin(), names.end()}), after));
  };
  add(unknown_, "setting", "Menge has no property for the ",
      "; write a model's own as MODEL.name, such as PedVO.factor");
  add(unreadable_, "name", "Menge keeps its usual value where the one under the ",
      " is not a number from 0 to 1e9 of the right kind");
  add(not_round_, "asset", "Menge's agents are discs, so each takes the circle about the footprint of the ",
      "; `settings: {r: METRES}` gives another");
}

}  // namespace strew::menge
