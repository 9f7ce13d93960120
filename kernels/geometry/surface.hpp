// The three kinds of surface (plane, heightmap and mesh), and their height and slope at a point. A nav mesh is a mesh.
#pragma once

#include "kernels/geometry/raster.hpp"
#include "kernels/geometry/region.hpp"

namespace strew::rules {

/// A plane about some point.
struct Slant {
  double z = 0;
  Vec<double> gradient;

  STREW_HOST_DEVICE double at(Vec<double> offset) const { return z + dot(gradient, offset); }
};

struct Vertex {
  Vec<double> at;
  double z = 0;
};

/// A triangle of a mesh.
struct Face {
  /// Bits of `flags`. Side i runs from corner i to the next.
  static constexpr std::uint8_t kLedge = 1;  // Shifted by i: no face goes on beyond side i.
  static constexpr std::uint8_t kDown = 8;   // The face's outside points down.
  static constexpr std::uint8_t kWall = 16;
  static constexpr std::uint8_t kEdgeOn = 32;  // The face has no area in plan.
  static constexpr std::uint8_t kSolid = 64;   // The face bounds a solid.
  // The face closes a hole in a solid. The file lacks it, so it bears nothing.
  static constexpr std::uint8_t kCap = 128;

  Array<Vertex, 3> corners;  // Anticlockwise in plan.
  std::uint32_t part = 0;
  std::uint8_t flags = 0;

  STREW_HOST_DEVICE bool is(std::uint8_t flag) const { return (flags & flag) != 0; }

  /// True if the point is on the face in plan, sides included. Two faces compute a shared side alike, so no point slips
  /// between them.
  STREW_HOST_DEVICE bool covers(Vec<double> point) const {
    const Vec<double> a = corners[0].at - point;
    const Vec<double> b = corners[1].at - point;
    const Vec<double> c = corners[2].at - point;
    return cross(a, b) >= 0 && cross(b, c) >= 0 && cross(c, a) >= 0 && !is(kEdgeOn);
  }

  /// For a point that the face `covers`. By the top-left rule, a point on a side or a corner belongs to just one face
  /// of a sheet.
  STREW_HOST_DEVICE bool owns(Vec<double> point) const {
    for (std::uint32_t i = 0; i < 3; ++i) {
      const Vec<double> from = corners[i].at - point;
      const Vec<double> to = corners[(i + 1) % 3].at - point;
      if (cross(from, to) == 0 && (to.y == from.y ? to.x > from.x : to.y > from.y)) return false;
    }
    return true;
  }

  STREW_HOST_DEVICE bool bears() const { return !is(kEdgeOn | kCap); }
  STREW_HOST_DEVICE bool is_underside() const { return is(kDown) && is(kSolid); }
  STREW_HOST_DEVICE bool has_ledge() const { return is(7 * kLedge); }

  /// True if the face lies wholly under `low` or wholly over `high`.
  STREW_HOST_DEVICE bool is_beyond(double low, double high) const {
    return max(corners[0].z, max(corners[1].z, corners[2].z)) < low ||
           min(corners[0].z, min(corners[1].z, corners[2].z)) > high;
  }

  /// True only if the face has no point in the rectangle.
  STREW_HOST_DEVICE bool misses(Vec<double> middle, Vec<double> half) const {
    const Array<Vec<double>, 3> at{{corners[0].at - middle, corners[1].at - middle, corners[2].at - middle}};
    if (min(at[0].x, min(at[1].x, at[2].x)) > half.x || max(at[0].x, max(at[1].x, at[2].x)) < -half.x ||
        min(at[0].y, min(at[1].y, at[2].y)) > half.y || max(at[0].y, max(at[1].y, at[2].y)) < -half.y) {
      return true;
    }
    for (std::uint32_t i = 0; i < 3; ++i) {
      const Vec<double> side = at[(i + 1) % 3] - at[i];
      double beyond = cross(side, at[i]);
      // A face with no area has no sure winding, so its third corner may lie on either hand of the side.
      if (is(kEdgeOn)) beyond = min(beyond, cross(side, at[(i + 2) % 3]));
      if (beyond > std::fabs(side.y) * half.x + std::fabs(side.x) * half.y) return true;
    }
    return false;
  }
};

/// On the way down through the face at a point that it covers: 1 if a solid begins, and -1 if one ends.
STREW_HOST_DEVICE int solids_entered(const Face& face, Vec<double> point) {
  return face.is(Face::kSolid) && face.owns(point) ? (face.is(Face::kDown) ? -1 : 1) : 0;
}

STREW_HOST_DEVICE Vec<double> gradient_through(const Vertex& a, const Vertex& b, const Vertex& c) {
  const Vec<double> u = b.at - a.at;
  const Vec<double> v = c.at - a.at;
  return (left_of(u) * (c.z - a.z) - left_of(v) * (b.z - a.z)) * (1 / cross(u, v));
}

/// True if a face with this gradient is so steep that its height at a point means nothing.
STREW_HOST_DEVICE bool is_edge_on(Vec<double> gradient) { return !(dot(gradient, gradient) < 1e10); }

STREW_HOST_DEVICE Slant slant_of(const Face& face, Vec<double> point) {
  const Slant at_corner{face.corners[0].z, gradient_through(face.corners[0], face.corners[1], face.corners[2])};
  return {at_corner.at(point - face.corners[0].at), at_corner.gradient};
}

/// A pixel's flags. `kRoadPixel` and `kWaterPixel` have the values of the context tags that they give.
constexpr std::uint8_t kRoadPixel = 2;
constexpr std::uint8_t kWaterPixel = 8;
constexpr std::uint8_t kNogoPixel = 64;
constexpr std::uint8_t kVoidPixel = 128;

enum class Kind : std::uint8_t { kPlane, kHeightmap, kMesh };

struct Surface {
  Kind kind = Kind::kPlane;
  bool bounded = false;    // A plane with a zone.
  bool triangles = false;  // A heightmap's interpolation; else bilinear.
  bool has_nogo_parts = false;
  bool is_nav_mesh = false;  // A nav mesh's rims include walls, which may have floor on both sides.
  bool is_stepped = false;   // A level plane that meets another at a slightly different height, and so is no deck.
  std::uint32_t part = 0;    // The surface's only part, unless it is a mesh.
  double step = 0;           // Where a mesh's floor ends, a face that starts up to this much higher carries it on.
  Vec<double> origin;
  Slant plane;  // About the origin.
  Zone zone;
  Raster heights;
  Bvh<Face> faces;
  Region rims;  // Where a mesh's floors end, with the floor on the left. Owners hold the heights of their ends.
  Raster classes;

  STREW_HOST_DEVICE bool is_deck() const {
    return kind == Kind::kPlane && plane.gradient.x == 0 && plane.gradient.y == 0 && !is_stepped;
  }
};

/// A piece of a surface's outline, with the surface's floor on its left. At a *seam*, another floor carries that on.
struct FloorEdge {
  static constexpr std::uint32_t kNoPartner = ~0U;

  Vertex from;
  Vertex to;
  std::uint32_t surface = 0;
  std::uint32_t partner = kNoPartner;

  STREW_HOST_DEVICE bool is_seam() const { return partner != kNoPartner; }
};

/// All the surfaces of a scene.
struct Ground {
  Span<Surface> surfaces;
  Span<std::uint8_t> nogo_parts;
  Region landmarks;  // All that gives context, where a layer asks for any.
  double level_gap = kInfinity;
  double skin = 0;  // Heights this close are one: a millimetre.
  bool has_meshes = false;
  float edge_slack = 0;        // How far snapping may have moved any of the `edges`.
  Bvh<FloorEdge> edges{};      // The whole outline of each surface that meets another. Empty if none does.
  double steepest_joined = 0;  // The steepness that the floors of those surfaces are taken to have at most.

  STREW_HOST_DEVICE bool has_seams() const { return !edges.items.empty(); }
};

/// The square between four pixel centres. Its own coordinates run from 0 to 1, east and south in a usual raster.
struct HeightCell {
  double corner = 0;
  double across = 0;
  double down = 0;
  double twist = 0;

  static STREW_INLINE HeightCell of(const Raster& raster, std::int64_t column, std::int64_t row) {
    // Beyond an edge, a pixel's neighbour is the pixel itself.
    const float* corner = &raster.pixel(column, row);
    const Vec<std::uint64_t> held = convert<std::uint64_t>(Position{column - raster.first.x, row - raster.first.y});
    const std::size_t next = held.x < raster.held.x - 1 ? 1 : 0;
    const std::size_t under = held.y < raster.held.y - 1 ? raster.held.x : 0;
    const auto first = static_cast<double>(corner[0]);
    const auto right = static_cast<double>(corner[next]);
    const auto below = static_cast<double>(corner[under]);
    return {first, right - first, below - first, (static_cast<double>(corner[under + next]) - below) - (right - first)};
  }

  STREW_HOST_DEVICE bool is_void() const { return std::isnan(twist); }

  STREW_HOST_DEVICE Slant bilinear(Vec<double> at) const {
    return {corner + across * at.x + (down + twist * at.x) * at.y, {across + twist * at.y, down + twist * at.x}};
  }

  /// Split along the diagonal through its first corner.
  STREW_HOST_DEVICE Slant triangular(Vec<double> at) const {
    const Vec<double> gradient = at.x > at.y ? Vec<double>{across, down + twist} : Vec<double>{across + twist, down};
    return {corner + dot(gradient, at), gradient};
  }
};

/// Prefetches the cell at these pixel coordinates.
STREW_INLINE void fetch_cell(const Raster& heights, Vec<double> pixel) {
  if (!heights.covers(pixel)) return;
  const Position at = convert<std::int64_t>(pixel - Vec<double>{0.5, 0.5});
  fetch_soon(&heights.pixel(at.x, at.y));
  fetch_soon(&heights.pixel(at.x, at.y + 1));
}

/// The ground of one surface at a point.
struct Floor {
  Slant slant;
  std::uint32_t part = 0;
  std::uint32_t surface = 0;
  bool found = false;
  bool on_deck = false;
  bool on_top = false;      // The floor is the top of an object, which stands on `surface`.
  bool faces_down = false;  // Only for a layer that is on faces.
  // For a free body, the draw's own random word, from which its lift and its axis follow. For any other body of a posed
  // layer, one more than the index of its support if the floor is of that one's own shape, and else 0.
  std::uint32_t word = 0;
};

STREW_INLINE bool heightmap_at(const Surface& surface, Position at, Slant& slant) {
  if (!holds(surface.heights.bounds, at)) return false;
  const Chart chart = chart_at(surface.heights.map, to_units<double>(at));
  if (!surface.heights.covers(chart.pixel)) return false;
  const Vec<double> from_centres = chart.pixel - Vec<double>{0.5, 0.5};
  const Position index{pixel_index(from_centres.x), pixel_index(from_centres.y)};
  const HeightCell cell = HeightCell::of(surface.heights, index.x, index.y);
  const Vec<double> inside = from_centres - convert<double>(index);
  const Slant own = surface.triangles ? cell.triangular(inside) : cell.bilinear(inside);
  slant = {own.z, {dot(own.gradient, chart.per_x), dot(own.gradient, chart.per_y)}};
  return !cell.is_void();
}

STREW_HOST_DEVICE bool plane_reaches(const Surface& surface, Position at) {
  constexpr double kOnEdge = 2 / kTicksPerUnit;
  const Vec<double> point = to_units<double>(at);
  return !surface.bounded || in_interior(surface.zone.outline, point) ||
         on_edge(surface.zone.outline, point, kOnEdge) ||
         any_item(surface.zone.round_parts, at, 2, [&](const Stroke& part) {
           return squared_distance_to_axis(part, point) <= (part.radius + kOnEdge) * (part.radius + kOnEdge);
         });
}

STREW_HOST_DEVICE Slant plane_at(const Surface& surface, Position at) {
  return {surface.plane.at(to_units<double>(at) - surface.origin), surface.plane.gradient};
}

/// The floor of a *sheet*: a plane or a heightmap, which has one floor at most over a point.
STREW_HOST_DEVICE Floor floor_of_sheet(const Ground& ground, std::uint32_t index, Position at,
                                       bool known_to_reach = false) {
  const Surface& surface = ground.surfaces[index];
  assert(surface.kind != Kind::kMesh);
  Floor floor{.slant = {}, .part = surface.part, .surface = index, .on_deck = surface.is_deck()};
  if (surface.kind == Kind::kHeightmap) {
    floor.found = heightmap_at(surface, at, floor.slant);
  } else {
    floor.slant = plane_at(surface, at);
    floor.found = known_to_reach || plane_reaches(surface, at);
  }
  return floor;
}

/// Calls `visit(face, z)` for each face over or under the point, caps included.
template <typename Visit>
STREW_HOST_DEVICE void for_each_hit(const Surface& mesh, Vec<double> point, Visit visit) {
  const auto covers = [&](const Face& face) { return face.covers(point); };
  any_wanted_item(mesh.faces, to_ticks(point), 2, covers, [&](const Face& face) {
    visit(face, slant_of(face, point).z);
    return false;
  });
}

/// Of all the heights that a surface has at the point, the nearest to `z`. Infinite if it has none.
STREW_OUT_OF_LINE double height_nearest(const Ground& ground, std::uint32_t index, Vec<double> point, double z) {
  double nearest = kInfinity;
  if (ground.surfaces[index].kind == Kind::kHeightmap) {
    Slant slant;
    return heightmap_at(ground.surfaces[index], to_ticks(point), slant) ? slant.z : nearest;
  }
  if (ground.surfaces[index].kind == Kind::kPlane) {
    const Floor floor = floor_of_sheet(ground, index, to_ticks(point));
    return floor.found ? floor.slant.z : nearest;
  }
  for_each_hit(ground.surfaces[index], point, [&](const Face& face, double hit) {
    if (face.bears() && std::fabs(hit - z) < std::fabs(nearest - z)) nearest = hit;
  });
  return nearest;
}

}  // namespace strew::rules
