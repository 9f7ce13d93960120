#include "host/verify/floors.hpp"

namespace strew::verify {
namespace {

using model::LevelPick;

/// A listed point may name its own surface.
std::optional<model::Floors> own_floors(const World& world, const Placed& object) {
  const model::Layer& layer = world.layer_of(object);
  if (world.reading.foreign || object.row->id >= layer.points().size() || layer.points()[object.row->id].floor < 0)
    return std::nullopt;
  const model::Floors& floors = layer.ground_constraints.floors;
  return model::Floors{{layer.point_floors()[static_cast<std::size_t>(layer.points()[object.row->id].floor)]},
                       floors.pick,
                       floors.numbers,
                       {}};
}

void keep_hinted(const World& world, const model::Floors& floors, std::vector<Hit>& hits) {
  const auto place_in_hint = [&](const Hit& hit) {
    const model::Surface& surface = world.scene->surfaces[hit.surface];
    if (surface.kind != model::SurfaceKind::kNavMesh) return std::ssize(floors.groups);
    return std::ranges::find(floors.groups, surface.parts[hit.part].group) - floors.groups.begin();
  };
  if (floors.groups.empty() || hits.empty()) return;
  std::ptrdiff_t last = place_in_hint(std::ranges::min(hits, {}, place_in_hint));
  if (last == std::ssize(floors.groups) && !floors.other_groups) last = -1;
  const bool takes_one = floors.pick == LevelPick::kHighest || floors.pick == LevelPick::kLowest;
  if (!takes_one && last >= 0) last = std::max(last, std::ssize(floors.groups) - 1);
  std::erase_if(hits, [&](const Hit& hit) { return place_in_hint(hit) > last; });
}

/// Which listed point or parent another tool's row stands for is unknown, so its height has to say where it is.
bool height_tells(const World& world, const Placed& object) {
  return world.reading.foreign && !std::isnan(object.row->z);
}

}  // namespace

void keep_levels(const World& world, const Placed& object, const model::Floors& floors, std::vector<Hit>& hits) {
  // On top of its parent, a child that names no level takes the highest.
  const bool follows_parent = floors.pick == LevelPick::kParents && !world.layer_of(object).stands_on_parents();
  if (hits.empty() || floors.pick == LevelPick::kAll ||
      (follows_parent && (height_tells(world, object) || object.is_orphan)))
    return;

  std::ranges::sort(hits, {}, &Hit::z);
  const bool by_parent = follows_parent && object.parent != nullptr;
  const double wanted = by_parent                           ? object.parent->heights.ground
                        : floors.pick == LevelPick::kLowest ? hits.front().z
                                                            : hits.back().z;
  const auto off = [&](const Hit& hit) { return std::abs(hit.z - wanted); };
  const double min_off = off(std::ranges::min(hits, {}, off));
  std::uint32_t number = 0;
  double level = -model::kUnlimited;
  std::erase_if(hits, [&](const Hit& hit) {
    if (floors.pick != LevelPick::kNumbered) return off(hit) > min_off + 2 * world.skin;
    if (hit.z > level + world.skin) {
      level = hit.z;
      ++number;
    }
    return !std::ranges::binary_search(floors.numbers, number);
  });
}

std::vector<Hit> allowed_floors(const World& world, const Placed& object, Point point) {
  const std::optional<model::Floors> own = own_floors(world, object);
  const model::Floors& floors = own ? *own : world.layer_of(object).ground_constraints.floors;
  const bool any_floor = height_tells(world, object) && !world.layer_of(object).point_floors().empty();
  std::vector<Hit> hits;
  for (const IndexedSurface& surface : world.surfaces) {
    for (const Hit& hit : surface.floors(point, world.reading.early_mesh_rules)) {
      if (any_floor || floors.includes(hit.surface, surface.model().parts[hit.part])) hits.push_back(hit);
    }
  }
  if (any_floor) return hits;
  keep_hinted(world, floors, hits);
  keep_levels(world, object, floors, hits);
  return hits;
}

}  // namespace strew::verify
