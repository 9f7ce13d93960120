// Which of a scene's objects a crowd simulator takes for people, for props and for goals. docs/exports.md has the
// rules.
#pragma once

#include "host/model/scene.hpp"

namespace strew::crowd {

enum class Role : std::uint8_t {
  kPerson,
  kProp,    // It is in people's way.
  kMarker,  // It is at most a goal.
};

struct Casting {
  Role role = Role::kPerson;
  bool is_a_guess = false;  // The scene does not say that it is a person.
};

/// By layer, and then by `asset_number_of`.
std::vector<std::vector<Casting>> cast(const model::Scene& scene);

/// Where a layer's people walk to: the objects of some layers, or the region in one layer's `reach`, or nowhere.
struct Destination {
  std::vector<std::size_t> layers;
  const model::Reach* reach = nullptr;

  bool operator==(const Destination&) const = default;
  bool is_nowhere() const { return layers.empty() && reach == nullptr; }
};

Destination destination_of(const model::Scene& scene, std::size_t layer);

/// Null if the asset has none of this name, in any case.
const std::string* setting_of(const model::Asset& asset, std::string_view name);

}  // namespace strew::crowd
