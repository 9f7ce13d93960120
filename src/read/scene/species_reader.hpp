// A layer's assets, and the settings that each of them may have for itself.
#pragma once

#include "src/read/scene/field_reader.hpp"

namespace strew::scene {

/// `assets`: a name, a list or a map. A weight that is no plain number is 1 until `read_species`.
std::vector<model::Weight> read_mix(const Value& value, const Reading& reading);

/// True if a `spacing` is {distance, mode}, and not a number or a field itself.
bool is_spacing_map(const Value& spacing);

/// The keys that limit where an object may stand, which a pinned layer and its species do not keep.
const std::vector<std::string>& rule_keys();

/// Reads the `spacing`, `scale`, `yaw`, `lean`, `sink`, `keep_away` and `within` of the scene's layer `index`, and all
/// that its `assets` say for themselves. The layer has its request, its zone and its floors.
void read_species(const Value& item, std::size_t index, const RegionReader& regions, FieldReader& fields,
                  const Reading& reading, model::Scene& scene);

}  // namespace strew::scene
