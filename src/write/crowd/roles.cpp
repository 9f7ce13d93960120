#include "src/write/crowd/roles.hpp"

#include <utility>

#include "host/model/units.hpp"
#include "src/files/words.hpp"

namespace strew::crowd {
namespace {

constexpr std::string_view kPersonWords =
    "person people human agent pedestrian walker crowd adult child children kid man men woman women guest visitor "
    "spectator fan passenger staff steward wheelchair";
constexpr std::string_view kPropWords =
    "prop obstacle furniture table desk chair stool seat bench benches stall barrier bin bollard post pole pillar "
    "column lamp sign statue plant planter tree";

std::vector<std::string> words_of(std::string_view name) {
  std::string plain = files::lower_case(name);
  std::ranges::replace_if(plain, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  std::vector<std::string> words;
  for (const std::string_view word : files::split(plain, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

/// True if the word is one of the list, or its plural.
bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::any_of(files::split(list, ' '), [&](std::string_view known) {
    return word.starts_with(known) && (word == known || word.substr(known.size()) == "s");
  });
}

bool has_word(std::string_view name, std::string_view list) {
  return std::ranges::any_of(words_of(name), [&](const std::string& word) { return is_among(word, list); });
}

/// By the last word, as in "guest table", or else by the first, as in "chair_A".
std::optional<Role> role_in(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  if (words.empty()) return std::nullopt;
  for (const std::string& word : {words.back(), words.front()}) {
    if (is_among(word, kPersonWords)) return Role::kPerson;
    if (is_among(word, kPropWords)) return Role::kProp;
  }
  return std::nullopt;
}

bool holds_goals(const model::Scene& scene, const model::Layer& layer) {
  const auto is_goal = [&](const model::Weight& used) { return has_word(scene.assets[used.asset].class_name, "goal"); };
  return has_word(layer.name, "goal") || (!layer.assets.empty() && std::ranges::all_of(layer.assets, is_goal));
}

bool holds_exits(const model::Scene& scene, const model::Layer& layer) {
  return has_word(layer.name, "exit") && !has_word(layer.name, kPersonWords) && !scene.has_footprints(layer) &&
         !layer.ground_constraints.reach.applies;
}

bool is_reached(const model::Scene& scene, std::size_t layer) {
  return std::ranges::any_of(scene.layers, [&](const model::Layer& other) {
    return std::cmp_equal(other.ground_constraints.reach.layer, layer);
  });
}

/// What the scene says outright.
std::optional<Role> stated_role(const model::Scene& scene, std::size_t index, const model::Asset& asset) {
  const model::Layer& layer = scene.layers[index];
  if (holds_goals(scene, layer) || holds_exits(scene, layer) || has_word(asset.class_name, "goal marker"))
    return Role::kMarker;
  if (files::lower_case(asset.class_name) == "prop" || asset.seats.style != model::SeatStyle::kNone) return Role::kProp;
  if (role_in(asset.class_name) == Role::kPerson || layer.has_guests() || setting_of(asset, "speed") != nullptr ||
      setting_of(asset, "pref_speed") != nullptr)
    return Role::kPerson;
  return std::nullopt;
}

std::optional<Role> implied_role(const model::Scene& scene, std::size_t index, const model::Asset& asset) {
  const model::Layer& layer = scene.layers[index];
  for (const std::string* name : {&asset.class_name, &asset.name}) {
    if (const std::optional<Role> role = role_in(*name)) return role;
  }
  if (layer.ground_constraints.reach.applies) return role_in(layer.name).value_or(Role::kPerson);
  if (is_reached(scene, index)) return role_in(layer.name).value_or(Role::kProp);
  return role_in(layer.name);
}

bool has_human_size(const model::Scene& scene, const model::Layer& layer, const model::Asset& asset) {
  if (layer.is_free() || layer.stands_on_parents()) return false;
  const double metres = model::metres_per_unit(scene.units) * (layer.scale.min + layer.scale.max) / 2;
  const double radius = asset.reach() * metres;
  const double height = (asset.z.max - asset.z.min) * metres;
  if (height == 0) return asset.form == model::Form::kPoint || (asset.form == model::Form::kDisc && radius <= 0.35);
  return radius <= 0.5 && height >= 1 && height <= 2.2;
}

Casting casting_of(const model::Scene& scene, std::size_t index, const model::Asset& asset) {
  const model::Layer& layer = scene.layers[index];
  std::optional<Role> role = stated_role(scene, index, asset);
  if (!role) role = implied_role(scene, index, asset);
  if (!role && has_human_size(scene, layer, asset)) return {Role::kPerson, true};
  if (role && *role != Role::kProp) return {*role};
  return {layer.collides && asset.form != model::Form::kPoint ? Role::kProp : Role::kMarker};
}

}  // namespace

std::vector<std::vector<Casting>> cast(const model::Scene& scene) {
  const model::Asset bare;
  const auto asset_of = [&](std::size_t number) -> const model::Asset& {
    return number == 0 ? bare : scene.assets[number - 1];
  };
  std::vector<std::vector<Casting>> castings(scene.layers.size());
  bool has_people = false;
  for (std::size_t layer = 0; layer < castings.size(); ++layer) {
    for (std::size_t number = 0; number <= scene.assets.size(); ++number)
      castings[layer].push_back(casting_of(scene, layer, asset_of(number)));
    const std::vector<model::Weight>& used = scene.layers[layer].assets;
    const Casting points = castings[layer][0];
    has_people = has_people || (used.empty() && points.role == Role::kPerson && !points.is_a_guess) ||
                 std::ranges::any_of(used, [&](const model::Weight& one) {
                   return castings[layer][one.asset + 1].role == Role::kPerson;
                 });
  }
  if (has_people) return castings;
  // A crowd may as well be of cattle or robots.
  for (std::size_t layer = 0; layer < castings.size(); ++layer) {
    for (std::size_t number = 0; number <= scene.assets.size(); ++number) {
      if (!stated_role(scene, layer, asset_of(number)) && !is_reached(scene, layer))
        castings[layer][number] = {Role::kPerson, true};
    }
  }
  return castings;
}

Destination destination_of(const model::Scene& scene, std::size_t layer) {
  const auto layers_that = [&](auto holds) {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < scene.layers.size(); ++i) {
      if (holds(scene, scene.layers[i])) found.push_back(i);
    }
    return found;
  };
  // Companions go where their parents go.
  const model::Layer* leader = &scene.layers[layer];
  while (!leader->ground_constraints.reach.applies && leader->request_as<model::AroundRequest>() != nullptr)
    leader = &scene.layers[leader->parents()[0]];
  const model::Reach& reach = leader->ground_constraints.reach;
  const auto target = static_cast<std::size_t>(reach.layer);
  const std::vector<std::size_t> goals = layers_that(holds_goals);
  if (reach.layer >= 0 && (goals.empty() || std::ranges::count(goals, target) > 0)) return {{target}};
  if (!goals.empty()) return {goals};
  return reach.applies ? Destination{{}, &reach} : Destination{layers_that(holds_exits)};
}

const std::string* setting_of(const model::Asset& asset, std::string_view name) {
  const auto found = std::ranges::find_if(
      asset.settings, [&](const model::Setting& setting) { return files::lower_case(setting.name) == name; });
  return found == asset.settings.end() ? nullptr : &found->value;
}

}  // namespace strew::crowd
