// Bounds on the sizes of a layer's objects, and on what a lean does to them, which let the broad phase take a leaning
// object for an upright one. A rule that varies a size or a spacing must widen these bounds.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/rules/layer.hpp"

namespace strew {

struct SizeClass {
  std::uint32_t footprint = 0;
  float min_scale = 1;
  float max_scale = 1;
};

/// One size class for each footprint that the layer deals or lists.
std::vector<SizeClass> size_classes(const rules::Layer& layer);

/// What a lean can do to a footprint at scale 1. A leaning body's plan holds its section at every height.
struct LeanEffects {
  float drift = 0;       // How far the section nearest to the pivot moves.
  float sweep = 0;       // How far the section furthest from the pivot moves.
  float shortening = 0;  // How far a point of a section moves towards its middle. Round sections stay round.
};

STREW_HOST_DEVICE LeanEffects effects_of(const rules::Footprint& footprint, float lean) {
  const float rise = footprint.form == rules::Form::kRound ? 1 : rules::rise_of(rules::Vec<float>{lean, 0});
  return {lean * static_cast<float>(rules::max(rules::max(footprint.bottom, -footprint.top), 0.0)),
          footprint.outer_at(lean) - footprint.outer, footprint.outer * (1 - rise)};
}

/// A lower bound on `Footprint::inner` at any lean up to `lean`. It may be any amount negative.
STREW_HOST_DEVICE float inner_at(const rules::Footprint& footprint, float lean) {
  if (!footprint.holds_pivot()) return -footprint.outer_at(lean);
  const LeanEffects effects = effects_of(footprint, lean);
  return footprint.inner - effects.drift -
         (footprint.outer > 0 ? effects.shortening * footprint.inner / footprint.outer : 0);
}

/// What the rough heights of their floors tell of two objects of a `stacked` layer that lean no more than `lean`.
struct LevelLimits {
  float same = 0;   // Floors no further apart are surely on one level.
  float other = 0;  // Floors further apart are surely on different levels, unless a body may be sunk.
};

LevelLimits level_limits(const rules::Layer& layer, float lean);

/// No object of the layer has a smaller inner radius at this lean.
float min_inner_radius(const rules::Layer& layer, float lean);

/// Any two objects on one level that lean no more than `lean`, and whose pivots are this close, conflict in a strict
/// round.
float sure_conflict_distance(const rules::Layer& layer, float lean);

/// The largest personal radius among the layer's objects that lean no more than `lean`.
float largest_personal_radius(const rules::Layer& layer, float lean);

/// True if some object may be too large for the tiles' grids, by its size or by its lean.
bool has_large_objects(const rules::Layer& layer);

}  // namespace strew
