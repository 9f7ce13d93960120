// How far each layer's objects and rules reach, and so which parts of the world can be solved alone.
#pragma once

#include "host/model/scene.hpp"
#include "kernels/geometry/boxes.hpp"

namespace strew::compile {

/// Why later layers need a layer's objects.
struct Needs {
  bool solid = false;  // A later layer collides with the objects.
  bool named = false;  // A later layer names this one in `keep_away`, `within`, `face` or a field, or walks by it.
  bool parent = false;

  bool any() const { return solid || named || parent; }
};

/// Distances are in ticks, and never too short. A slot's *home* is the middle of its cell, or its parent's pivot.
struct Locality {
  Needs needs;
  bool local = false;  // Any part of the layer can be solved alone.
  bool footprints = false;
  std::size_t root = 0;     // The layer's first ancestor, or the layer itself.
  Box bounds = kNoBox;      // Holds every pivot that the layer can place.
  std::int64_t outer = 0;   // From a pivot to the furthest part of its footprint.
  std::int64_t spread = 0;  // From a parent's pivot to a draw.
  std::int64_t drift = 0;   // From the first ancestor's pivot to a draw.
  std::int64_t sight = 0;   // From a pivot to the furthest ground that a rule reads.
};

std::vector<Locality> localities_of(const model::Scene& scene);

/// The distance from a draw of one layer to the furthest pivot of an earlier one that can matter to it. Nothing if none
/// can.
std::optional<std::int64_t> reach_between(const model::Scene& scene, const std::vector<Locality>& localities,
                                          std::size_t later, std::size_t earlier);

/// Whether an object of one layer may have to keep clear of one of the other.
inline bool can_collide(const model::Scene& scene, const std::vector<Locality>& localities, std::size_t a,
                        std::size_t b) {
  return scene.layers[a].collides && scene.layers[b].collides && (localities[a].footprints || localities[b].footprints);
}

}  // namespace strew::compile
