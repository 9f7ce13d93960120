// The fields that are made of no other field, and the keys that shape any field.
#pragma once

#include "src/read/scene/region_reader.hpp"

namespace strew::scene {

/// A large raster's `values` stay unlimited. One that is not georeferenced and has no `extent` covers `otherwise`.
model::Field raster_field(const Value& file, const Value& options, const model::Bounds& otherwise,
                          const Reading& reading);
model::Field terrain_field(const Value& terrain);
model::Field edge_field(const Value& edge, RegionReader& regions);

/// The features that a map with `attribute` and `of` names, each with a number within `limits`, or NaN.
std::vector<model::Feature> read_features(const Value& map, const keys::Number& limits, RegionReader& regions,
                                          const Reading& reading);
model::Field attribute_field(const Value& map, RegionReader& regions, const Reading& reading);

/// Reads `range`, `ramp`, `times` and `default`.
void read_shaping(const Value& map, const Reading& reading, model::Field& field);

/// True if the field's own source may have no value somewhere.
bool may_have_gaps(const model::Field& field);

}  // namespace strew::scene
