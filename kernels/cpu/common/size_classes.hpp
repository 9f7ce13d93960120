// The sizes that a layer's objects can have, and the bounds on a leaning one that let the broad phase take it for
// upright.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/rules/layer.hpp"

namespace strew::cpu {

struct SizeClass {
  std::uint32_t footprint = 0;
  float min_scale = 1;
  float max_scale = 1;
};

/// One for each footprint that the layer deals or lists.
std::vector<SizeClass> size_classes(const rules::Layer& layer);

/// What a lean can do to a footprint at scale 1. A leaning body's plan holds its section at every height.
struct LeanEffects {
  float drift = 0;       // How far the section nearest to the pivot moves,
  float sweep = 0;       // and the furthest.
  float shortening = 0;  // How far a point of a section moves towards its middle. The rules keep a round one round.
};

inline LeanEffects effects_of(const rules::Footprint& footprint, float lean) {
  const float rise = footprint.form == rules::Form::kRound ? 1 : rules::rise_of(rules::Vec<float>{lean, 0});
  return {lean * static_cast<float>(std::max({footprint.bottom, -footprint.top, 0.0})),
          footprint.outer_at(lean) - footprint.outer, footprint.outer * (1 - rise)};
}

/// As `Footprint::inner` for any lean up to this, but it may be any amount negative.
inline float inner_at(const rules::Footprint& footprint, float lean) {
  if (!footprint.holds_pivot()) return -footprint.outer_at(lean);
  const LeanEffects effects = effects_of(footprint, lean);
  return footprint.inner - effects.drift -
         (footprint.outer > 0 ? effects.shortening * footprint.inner / footprint.outer : 0);
}

/// No object of the layer has a smaller inner radius at this lean.
float min_inner_radius(const rules::Layer& layer, float lean);

/// Any two objects on one level that lean no more, and whose pivots are this close, crowd each other in a strict round.
float sure_conflict_distance(const rules::Layer& layer, float lean);

/// Of those of the layer's objects that lean no more.
float largest_personal_radius(const rules::Layer& layer, float lean);

/// True if some object may be too large for the tiles' grids, by its size or by its lean.
bool has_large_objects(const rules::Layer& layer);

}  // namespace strew::cpu
