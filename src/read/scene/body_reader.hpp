// The keys of bodies in three dimensions: true shapes, resting poses, floating, faces, and floors in a parent's mesh.
#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// For a layer `on_top_of` another that names floors. Throws InputError unless that is a level of its parents' meshes.
void check_level_of_child(const Value& item, const model::Scene& scene, const model::Layer& layer);

/// Gives a layer that is `on_faces` its floors and its defaults.
void read_faces(const Value& item, bool names_floors, const model::Scene& scene, model::Layer& layer);

/// Reads `collision: mesh`, `rest`, `lift` and `tumble`, which set defaults for the layer's species.
void read_body_keys(const Value& item, const Reading& reading, model::Layer& layer);

/// Once the layer has its species: checks what goes with those keys, and finds its assets' stances.
void settle_bodies(const Value& item, const Reading& reading, model::Scene& scene, model::Layer& layer);

/// Once all layers are read: finds the solids of the meshes that some rule reads, and drops the obstacles' that none
/// does. Throws InputError for a parent with no floor. `items` are by layer.
void settle_true_shapes(const std::vector<Value>& items, const Reading& reading, model::Scene& scene);

}  // namespace strew::scene
