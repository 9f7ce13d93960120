#include "host/verify/profile.hpp"

#include "host/model/units.hpp"
#include "host/verify/transect.hpp"

namespace strew::verify {
namespace {

/// Where a face crosses the section. Each end is a distance from the pivot, and a height.
struct Cut {
  Point near;
  Point far;
  bool up = true;
  bool is_bridge = false;

  double height_at(double distance) const {
    return std::lerp(near.y, far.y, std::clamp((distance - near.x) / (far.x - near.x), 0.0, 1.0));
  }
};

/// The mesh's cuts through a vertical section, without the undersides of solids, which are never ground.
std::vector<Cut> section_of(const IndexedSurface& mesh, Point pivot, Point offset) {
  const Point way = offset * (1 / length(offset));
  model::Bounds bounds;
  bounds.add(model::Capsule{pivot, pivot + offset});
  std::vector<Cut> cuts;
  mesh.any_face(bounds, [&](const Triangle& triangle, const model::Face& face) {
    const std::array ends = cut_by_plane(pivot, way, triangle).value_or(std::array<Point, 2>{});
    const Point3 normal = normal_of(triangle);
    if (ends[0].x < ends[1].x && !is_edge_on(normal) && !face.is_underside_of_solid(normal.z > 0))
      cuts.push_back({ends[0], ends[1], face.faces_up(normal.z > 0), (face.flags & model::Face::kBridge) != 0});
    return false;
  });
  return cuts;
}

}  // namespace

double ground_in_profile(const World& world, const Hit& floor, Point pivot, Point offset, Doubt doubt) {
  const double total = length(offset);
  if (total < world.skin / 100) return floor.z;
  const IndexedSurface& mesh = world.surfaces[floor.surface];
  const std::vector<Cut> cuts = section_of(mesh, pivot, offset);
  std::vector<double> stops{total};
  for (const Cut& cut : cuts) stops.insert(stops.end(), {std::min(cut.near.x, total), std::min(cut.far.x, total)});
  std::ranges::sort(stops);
  stops.erase(std::ranges::unique(stops).begin(), stops.end());

  const bool generous = doubt == Doubt::kYes;
  const double joined = world.skin * (generous ? 2 : 0.5);
  const double crack = world.skin * (generous ? 0.2 : 0.01);
  const double step = mesh.model().step(world.scene->level_gap, model::metres_per_unit(world.scene->units));
  double at = 0;
  double height = floor.z;
  double reached = floor.z;
  bool may_face_down = false;
  for (const double stop : stops) {
    if (stop < at + crack && stop < total) continue;
    const auto highest_of = [&](bool up, double below, double above) {
      double found = -model::kUnlimited;
      for (const Cut& cut : cuts) {
        const bool spans = cut.up == up && cut.near.x <= at + crack && cut.far.x >= stop - crack && cut.far.x > at;
        if (spans && cut.height_at(at) >= height - below && cut.height_at(at) <= height + above)
          found = std::max(found, cut.height_at(stop));
      }
      return found;
    };
    const auto goes_on = [&](bool up, double within) { return highest_of(up, within, within) > -model::kUnlimited; };
    // A bridge over a crack runs on under the floor beyond, so a ledge may be anywhere along it.
    const bool at_ledge = std::ranges::none_of(cuts, [&](const Cut& cut) {
      return !cut.is_bridge && cut.near.x <= at + crack && cut.far.x > at + crack &&
             std::abs(cut.height_at(at) - height) <= world.skin / 100;
    });
    const double climb = joined + (generous && at_ledge ? step : 0);
    // A face that points down is ground only where no other carries the ground on.
    const bool takes_down = may_face_down || !goes_on(true, world.skin * (generous ? 0.5 : 2));
    const double down = takes_down ? highest_of(false, model::kUnlimited, climb) : -model::kUnlimited;
    reached = std::max(down, highest_of(true, model::kUnlimited, climb));
    may_face_down = generous && down > reached - joined;
    if (reached > -model::kUnlimited) height = reached;
    at = stop;
  }
  return reached;
}

}  // namespace strew::verify
