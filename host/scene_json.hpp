// resolved.json: the scene with all its geometry, so that an output folder stands without the inputs.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "host/scene.hpp"

namespace strew {

std::string scene_to_json(const model::Scene& scene);

/// Throws InputError, naming `file`.
model::Scene scene_from_json(std::string_view text, const std::string& file);

/// As the manifest lists it.
nlohmann::ordered_json describe(const model::Asset& asset);

}  // namespace strew
