// A scene's ground and all that stands in a walker's way, as triangles and prisms in a simulator's frame.
#pragma once

#include "host/model/scene.hpp"
#include "host/model/triangle.hpp"
#include "src/geometry/polygon_tools.hpp"
#include "src/write/crowd/frame.hpp"

namespace strew::crowd {

/// What the walkers can do.
struct Gait {
  double step = 0;
  double height = 0;
};

struct Facet {
  model::Triangle corners;  // A floor's run anticlockwise.
  bool is_floor = false;
  std::size_t surface = kNone;  // None for an obstacle's.
  std::size_t part = 0;         // A nav mesh's group.

  Ring plan() const { return {corners[0].plan(), corners[1].plan(), corners[2].plan()}; }
};

struct Prism {
  Polygon plan;
  Interval z;
  std::size_t terrain = kNone;  // A heightmap that it stands on, whose facets only come near its true heights.
};

struct Scenery {
  std::vector<Facet> facets;
  std::vector<Prism> prisms;
  std::vector<model::Rim> nav_walls;
};

/// `open_ground` bounds the surfaces that have no edges of their own: endless planes, and heightmaps.
Scenery scenery_of(const model::Scene& scene, const Frame& frame, const std::vector<Polygon>& open_ground, Gait gait,
                   const scene::PolygonTools& tools);

inline bool is_open_ground(const model::Surface& surface) {
  return surface.kind == model::SurfaceKind::kHeightmap || !(surface.bounded || surface.has_faces());
}

}  // namespace strew::crowd
