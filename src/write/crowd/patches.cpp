#include "src/write/crowd/patches.hpp"

#include <set>

#include "host/model/bounds_index.hpp"

namespace strew::crowd {
namespace {

constexpr double kSkin = model::kSkinInMetres;

/// The part of a convex face that is between two heights over a plane, seen from above.
Ring part_between(const model::Triangle& corners, const Plane& plane, Interval heights) {
  const auto rise = [&](Point3 corner) { return corner.z - plane.at(corner.plan()); };
  Ring part;
  for (std::size_t i = 0; i < 3; ++i) {
    const Point3 from = corners.at(i);
    const Point3 to = corners.at((i + 1) % 3);
    Interval shares{0, 1};
    if (!narrow(shares, rise(from), rise(to), heights)) continue;
    for (const double share : {shares.min, shares.max}) part.push_back(Segment{from.plan(), to.plan()}.at(share));
  }
  return part;
}

class PatchMaker {
 public:
  PatchMaker(const model::Scene& scene, const Scenery& scenery, Gait gait)
      : scene_(&scene), scenery_(&scenery), gait_(gait), patch_of_(scenery.facets.size(), kNone) {
    std::vector<model::Bounds> bounds;
    bounds.reserve(scenery.facets.size());
    for (const Facet& facet : scenery.facets) bounds.push_back(bounds_of(facet.plan()));
    facets_ = model::BoundsIndex(bounds);
    bounds.clear();
    for (const Prism& prism : scenery.prisms) bounds.push_back(bounds_of(prism.plan[0]));
    prisms_ = model::BoundsIndex(bounds);
    bounds.clear();
    for (const model::Rim& wall : scenery.nav_walls)
      bounds.push_back(Segment{wall.from.plan(), wall.to.plan()}.bounds());
    nav_walls_ = model::BoundsIndex(bounds);
  }

  /// The floors by patch, each with its largest first, since that has the surest plane.
  std::vector<std::vector<std::size_t>> group_floors() {
    const std::vector<Facet>& facets = scenery_->facets;
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < facets.size(); ++i) {
      if (facets[i].is_floor) order.push_back(i);
    }
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return model::normal_of(facets[i].corners).z; });
    std::vector<std::vector<std::size_t>> groups;
    for (const std::size_t first : order) {
      if (patch_of_[first] != kNone) continue;
      patch_of_[first] = groups.size();
      std::vector<std::size_t>& group = groups.emplace_back(1, first);
      const Plane plane = plane_of(facets[first]);
      for (std::size_t next = 0; next < group.size(); ++next) {
        facets_.any(about(facets[group[next]]), [&](std::size_t other) {
          if (patch_of_[other] != kNone || !joins(facets[other], facets[first], plane)) return false;
          patch_of_[other] = patch_of_[first];
          group.push_back(other);
          return false;
        });
      }
    }
    return groups;
  }

  Patch patch_of(const std::vector<std::size_t>& floors, const scene::PolygonTools& tools) const {
    const Facet& first = scenery_->facets[floors[0]];
    Patch patch{plane_of(first), first.surface, first.part, {}, {}};
    for (const std::size_t floor : floors) patch.plan.push_back({scenery_->facets[floor].plan()});
    std::vector<Polygon> cutters;
    add_prisms(floors, patch, tools, cutters);
    add_nav_walls(floors, patch.plane, cutters);
    add_facets(floors, patch.plane, false, tools, cutters);
    for (const Polygon& cutter : cutters) {
      model::for_each_side(cutter, [&](Point from, Point to) { patch.fences.push_back({from, to}); });
    }
    add_facets(floors, patch.plane, true, tools, cutters);  // A floor above may be a step, so it is no fence.
    if (floors.size() > 1 || !cutters.empty()) patch.plan = tools.subtract(patch.plan, cutters, kGrid, kSmoothing);
    return patch;
  }

 private:
  static Plane plane_of(const Facet& facet) {
    const model::Hit hit = model::plane_at(facet.corners, {});
    return {hit.gradient, hit.z};
  }

  static model::Bounds about(const Facet& facet) { return bounds_of(facet.plan()).grown(model::kStepInMetres); }

  bool is_of_nav_mesh(const Facet& facet) const {
    return facet.surface != kNone && scene_->surfaces[facet.surface].kind == model::SurfaceKind::kNavMesh;
  }

  bool joins(const Facet& facet, const Facet& first, const Plane& plane) const {
    const bool is_alike = (facet.surface == first.surface && facet.part == first.part) ||
                          (!is_of_nav_mesh(facet) && !is_of_nav_mesh(first));
    return facet.is_floor && is_alike && std::ranges::all_of(facet.corners, [&](Point3 corner) {
             return std::abs(corner.z - plane.at(corner.plan())) <= kSkin;
           });
  }

  /// The items of an index that are near one of the floors, and that `meets(floor, item)` accepts.
  template <typename Meets>
  std::set<std::size_t> near(const std::vector<std::size_t>& floors, const model::BoundsIndex& index,
                             Meets meets) const {
    std::set<std::size_t> found;
    for (const std::size_t floor : floors) {
      index.any(about(scenery_->facets[floor]), [&](std::size_t item) {
        if (!found.contains(item) && meets(scenery_->facets[floor], item)) found.insert(item);
        return false;
      });
    }
    return found;
  }

  void add_prisms(const std::vector<std::size_t>& floors, const Patch& patch, const scene::PolygonTools& tools,
                  std::vector<Polygon>& cutters) const {
    for (const std::size_t i : near(floors, prisms_, [](const Facet&, std::size_t) { return true; })) {
      const Prism& prism = scenery_->prisms[i];
      // A floor at these heights is neither over the prism nor far enough under it.
      const Interval heights{prism.z.min - gait_.height + kSkin, prism.z.max - gait_.step - kSkin};
      const Ring box = bounds_of(prism.plan[0]).grown(kWallWidth).ring();
      Ring part;
      model::for_each_side(box, [&](Point from, Point to) {
        Interval shares{0, 1};
        if (!narrow(shares, patch.plane.at(from), patch.plane.at(to), heights)) return;
        for (const double share : {shares.min, shares.max}) part.push_back(Segment{from, to}.at(share));
      });
      if (prism.terrain == patch.surface ||
          std::ranges::all_of(box, [&](Point at) { return std::ranges::count(part, at) == 2; })) {
        cutters.push_back(prism.plan);
      } else if (const Ring hull = tools.convex_hull(part); !hull.empty()) {
        std::ranges::move(tools.intersect({prism.plan}, {{hull}}), std::back_inserter(cutters));
      }
    }
  }

  void add_nav_walls(const std::vector<std::size_t>& floors, const Plane& plane, std::vector<Polygon>& cutters) const {
    const auto is_on = [&](Point3 end) { return std::abs(end.z - plane.at(end.plan())) <= model::kStepInMetres; };
    const auto stands_on = [&](const Facet& floor, std::size_t i) {
      const model::Rim& wall = scenery_->nav_walls[i];
      return is_of_nav_mesh(floor) && wall.from.plan() != wall.to.plan() && is_on(wall.from) && is_on(wall.to);
    };
    for (const std::size_t i : near(floors, nav_walls_, stands_on)) {
      const model::Rim& wall = scenery_->nav_walls[i];
      cutters.push_back({Segment{wall.from.plan(), wall.to.plan()}.strip(kWallWidth)});
    }
  }

  /// Adds other floors where they are too low to walk under, or else walls and ceilings above the height of a step.
  void add_facets(const std::vector<std::size_t>& floors, const Plane& plane, bool of_floors,
                  const scene::PolygonTools& tools, std::vector<Polygon>& cutters) const {
    constexpr double kRounding = 1e-6;
    const Interval heights{of_floors ? kRounding : gait_.step + kSkin, gait_.height - kSkin};
    const auto is_in_the_way = [&](const Facet& floor, std::size_t i) {
      const Facet& facet = scenery_->facets[i];
      // A nav mesh says for itself where people can walk.
      if (facet.is_floor != of_floors || patch_of_[i] == patch_of_[floors[0]] ||
          (is_of_nav_mesh(floor) && facet.surface == floor.surface))
        return false;
      return heights.min < heights.max && !part_between(facet.corners, plane, heights).empty() &&
             (!of_floors || overlap(facet.plan(), floor.plan(), kGrid));
    };
    for (const std::size_t i : near(floors, facets_, is_in_the_way)) {
      Ring points = part_between(scenery_->facets[i].corners, plane, heights);
      if (!of_floors) {
        for (const Point point : Ring(points))
          std::ranges::copy(model::bounds_about(point, kWallWidth / 2).ring(), std::back_inserter(points));
      }
      if (Ring hull = tools.convex_hull(points); !hull.empty()) cutters.push_back({std::move(hull)});
    }
  }

  const model::Scene* scene_;
  const Scenery* scenery_;
  Gait gait_;
  std::vector<std::size_t> patch_of_;  // By facet.
  model::BoundsIndex facets_;
  model::BoundsIndex prisms_;
  model::BoundsIndex nav_walls_;
};

}  // namespace

std::vector<Patch> patches_of(const model::Scene& scene, const Scenery& scenery, Gait gait,
                              const scene::PolygonTools& tools) {
  PatchMaker maker(scene, scenery, gait);
  std::vector<Patch> patches;
  for (const std::vector<std::size_t>& floors : maker.group_floors()) patches.push_back(maker.patch_of(floors, tools));
  return patches;
}

}  // namespace strew::crowd
