#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// Returns the radius, or throws InputError at `where`.
double checked_context_radius(double radius, const std::string& units, const Location& where);

model::Context read_context(const Value& value, const Reading& reading);

/// A surface, or `surface/group`. Throws InputError at `where`, listing what there is.
model::FloorName look_up_floor(const model::Scene& scene, const std::string& name, const Location& where);

/// A layer's `surface` and `hints`. Returns false if it names no floors.
bool read_floors(const Value& item, const Reading& reading, model::Layer& layer);

/// A layer's `grounding` and `context`.
void read_ground_constraints(const Value& item, const Reading& reading, model::GroundConstraints& ground_constraints);

/// The plan of the floors that a layer may take; nothing if that is endless. With `by_group`, only about the groups
/// named.
std::optional<model::Region> plan_of_floors(const model::Floors& floors, bool by_group, const Reading& reading);

}  // namespace strew::scene
