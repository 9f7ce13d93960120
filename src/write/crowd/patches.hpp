// The flat stretches of a scene's floors, less all that a walker cannot pass.
#pragma once

#include "src/write/crowd/scenery.hpp"

namespace strew::crowd {

/// How far an outline may be moved to spare it a corner. The ends of thin walls leave notches that are smaller.
constexpr double kSmoothing = 0.0015;

struct Patch {
  Plane plane;
  std::size_t surface = 0;  // Its largest facet's. Floors in one plane are one patch, except in nav meshes.
  std::size_t part = 0;
  std::vector<Polygon> plan;
  std::vector<Segment> fences;  // The sides of the walls and props in it or beside it.
};

std::vector<Patch> patches_of(const model::Scene& scene, const Scenery& scenery, Gait gait,
                              const scene::PolygonTools& tools);

}  // namespace strew::crowd
