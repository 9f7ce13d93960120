#include "src/write/export/looks/clipping.hpp"

#include <tuple>
#include <unordered_map>
#include <utility>

namespace strew::exports {
namespace {

/// The side of a vertical plane that is kept.
struct ClipSide {
  double model::Point3::* axis;
  double at;
  double sign;

  double depth_of(const Vertex& vertex) const { return sign * (vertex.position.*axis - at); }
};

/// A corner of a polygon, and its index if it is one of the mesh's own.
struct ClipCorner {
  Vertex vertex;
  std::optional<std::uint32_t> index;
};

/// The result does not depend on the order of the ends, so the triangles on both sides of an edge agree.
Vertex crossing_of(const Vertex& one, const Vertex& other, const ClipSide& side) {
  const auto [a, b] = one.position < other.position ? std::tie(one, other) : std::tie(other, one);
  const double share = side.depth_of(a) / (side.depth_of(a) - side.depth_of(b));
  const auto mix = [&](auto& into, const auto& to) {
    for (std::size_t i = 0; i < into.size(); ++i) into.at(i) += static_cast<float>(share) * (to.at(i) - into.at(i));
  };
  Vertex mixed = a;
  mixed.position = a.position + (b.position - a.position) * share;
  mixed.position.*side.axis = side.at;
  mix(mixed.colour, b.colour);
  for (std::size_t set = 0; set < mixed.uv.size(); ++set) mix(mixed.uv.at(set), b.uv.at(set));
  const auto mix_direction = [&](auto& into, const auto& to) {
    const model::Point3 way = assimp::direction_of(into) * (1 - share) + assimp::direction_of(to) * share;
    if (length(way) > 0) assimp::set_direction(into, way);
  };
  mix_direction(mixed.normal, b.normal);
  mix_direction(mixed.tangent, b.tangent);
  return mixed;
}

/// One step of Sutherland and Hodgman's algorithm.
void clip_polygon(std::vector<ClipCorner>& polygon, const ClipSide& side) {
  const auto depth_of = [&](const ClipCorner& corner) { return side.depth_of(corner.vertex); };
  if (side.sign < 0 && std::ranges::all_of(polygon, [](double depth) { return depth == 0; }, depth_of)) polygon.clear();
  if (std::ranges::all_of(polygon, [](double depth) { return depth >= 0; }, depth_of)) return;
  std::vector<ClipCorner> kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const ClipCorner& next = polygon[(i + 1) % polygon.size()];
    if (depth_of(polygon[i]) >= 0) kept.push_back(polygon[i]);
    if (depth_of(polygon[i]) * depth_of(next) < 0)
      kept.push_back({crossing_of(polygon[i].vertex, next.vertex, side), {}});
  }
  polygon = std::move(kept);
}

}  // namespace

Submesh clipped(const Submesh& submesh, std::span<const Triangle> triangles, const model::Bounds& bounds) {
  const std::array<ClipSide, 4> sides{{{&model::Point3::x, bounds.low.x, 1},
                                       {&model::Point3::x, bounds.high.x, -1},
                                       {&model::Point3::y, bounds.low.y, 1},
                                       {&model::Point3::y, bounds.high.y, -1}}};
  Submesh part{submesh.style, {}, {}};
  std::unordered_map<std::uint32_t, std::uint32_t> places;
  const auto place_of = [&](const ClipCorner& corner) {
    const auto next = static_cast<std::uint32_t>(part.vertices.size());
    const std::uint32_t place = corner.index ? places.try_emplace(*corner.index, next).first->second : next;
    if (place == next) part.vertices.push_back(corner.vertex);
    return place;
  };
  std::vector<ClipCorner> polygon;
  for (const Triangle& triangle : triangles) {
    polygon.clear();
    for (const std::uint32_t corner : triangle) polygon.push_back({submesh.vertices[corner], corner});
    for (const ClipSide& side : sides) clip_polygon(polygon, side);
    if (polygon.size() < 3) continue;
    const std::uint32_t first = place_of(polygon[0]);
    std::uint32_t last = place_of(polygon[1]);
    for (std::size_t i = 2; i < polygon.size(); ++i) {
      const std::uint32_t before = std::exchange(last, place_of(polygon[i]));
      part.triangles.push_back({first, before, last});
    }
  }
  return part;
}

}  // namespace strew::exports
