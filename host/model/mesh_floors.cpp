#include "host/model/mesh_floors.hpp"

#include <functional>
#include <span>

namespace strew::model {

std::optional<Hit> hit_on_face(const Triangle& corners, const Face& face, Point point) {
  constexpr Point kOffSides{3.1e-10, 1.7e-10};
  const Point3 normal = normal_of(corners);
  if (is_edge_on(normal)) return std::nullopt;
  bool counts = true;
  for (std::size_t side = 0; side < 3; ++side) {
    const Point along = (corners.at((side + 1) % 3).plan() - corners.at(side).plan()) * std::copysign(1.0, normal.z);
    const double inside = cross(along, point - corners.at(side).plan());
    if (inside < -1e-9 * length(along)) return std::nullopt;
    counts = counts && inside + cross(along, kOffSides) > 0;
  }
  const Hit plane = plane_at(corners, point);
  return Hit{plane.z, plane.gradient, 0, face.part, face.faces_up(normal.z > 0), (face.flags & Face::kSolid) != 0,
             counts};
}

std::vector<Hit> floors_among(std::vector<Hit> hits, double skin, bool early_mesh_rules) {
  std::ranges::sort(hits, std::greater(), &Hit::z);
  std::vector<Hit> floors;
  bool above_faces_up = false;
  std::ptrdiff_t solids = 0;
  for (auto first = hits.begin(); first != hits.end();) {
    const auto end = std::find_if(first, hits.end(), [&](const Hit& hit) { return hit.z < first->z - skin; });
    const std::span<const Hit> level(first, end);
    const auto crossings = [&](bool up) {
      const auto count = std::ranges::count_if(
          level, [&](const Hit& hit) { return hit.solid && hit.up == up && (hit.counts || early_mesh_rules); });
      return early_mesh_rules ? std::min<std::ptrdiff_t>(count, 1) : count;
    };
    const bool faces_up = std::ranges::any_of(level, &Hit::up);
    const bool may_be_upside_down = early_mesh_rules || !std::ranges::all_of(level, &Hit::solid);
    if (solids <= 0 && (faces_up || (may_be_upside_down && !above_faces_up)))
      std::ranges::copy_if(level, std::back_inserter(floors), std::not_fn(&Hit::cap));
    above_faces_up = faces_up;
    solids += crossings(true) - crossings(false);
    first = end;
  }
  return floors;
}

}  // namespace strew::model
