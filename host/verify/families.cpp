#include "host/verify/families.hpp"

#include <map>
#include <set>

#include "host/verify/poses.hpp"
#include "host/verify/requests.hpp"
#include "host/verify/seats.hpp"

namespace strew::verify {
namespace {

/// A parent that suits the child. Among several, as on stacked floors, the nearest in height.
const Placed* likely_parent(const World& world, std::size_t layer, const Placed& child) {
  const bool on_top = world.layer_of(child).stands_on_parents();
  const auto apart = [&](const Placed& parent) {
    if (on_top && has_own_shape(world, parent))
      return std::max({child.row->z - parent.heights.high, parent.heights.low - child.row->z, 0.0});
    return std::abs(child.row->z - (on_top ? parent.heights.high : parent.heights.ground));
  };
  const Placed* best = nullptr;
  const double reach = world.layer_of(child).ring().value_or(model::Range<double>{}).max;
  world.find(layer, {child.footprint.at, reach + world.skin}, [&](const Placed& parent) {
    if ((best == nullptr || apart(parent) < apart(*best)) && suits_parent(world, child, parent)) best = &parent;
    return best != nullptr && (std::isnan(child.row->z) || apart(*best) < world.skin);
  });
  return best;
}

const Placed* named_parent(const World& world, std::size_t layer, const Placed& child) {
  const std::vector<Placed>& objects = world.layers[layer].objects;
  const auto id = static_cast<std::uint64_t>(child.row->parent);
  const auto found = std::ranges::lower_bound(objects, id, {}, [](const Placed& object) { return +object.row->id; });
  return found != objects.end() && found->row->id == id ? &*found : nullptr;
}

/// A row of that id which is far off counts as none, since a patch of the rows would not hold it.
bool may_be_outside(const World& world, std::size_t layer, const Placed& child) {
  const double tether = world.extents[child.row->layer].tether;
  if (child.row->parent < 0 || !world.may_lie_outside(layer, child.footprint.at, tether)) return false;
  const Placed* named = named_parent(world, layer, child);
  return named == nullptr || length(named->footprint.at - child.footprint.at) > tether;
}

bool stands_on_tops(const model::Scene& scene, const model::Layer& layer) {
  return layer.stands_on_parents() || (layer.ground_constraints.floors.pick == model::LevelPick::kParents &&
                                       std::ranges::any_of(layer.parents(), [&](std::size_t parent) {
                                         return stands_on_tops(scene, scene.layers[parent]);
                                       }));
}

bool descends_from(const model::Scene& scene, std::size_t layer, std::size_t ancestor) {
  return std::ranges::any_of(scene.layers[layer].parents(), [&](std::size_t parent) {
    return parent == ancestor || descends_from(scene, parent, ancestor);
  });
}

}  // namespace

void find_family(const World& world, Placed& object) {
  const model::Layer& layer = world.layer_of(object);
  for (const std::size_t index : layer.parents()) {
    if (object.parent != nullptr) break;
    const Placed* parent =
        world.reading.foreign ? likely_parent(world, index, object) : named_parent(world, index, object);
    if (parent != nullptr && suits_parent(world, object, *parent)) object.parent = parent;
  }
  object.is_orphan = object.parent == nullptr && std::ranges::any_of(layer.parents(), [&](std::size_t index) {
                       return may_be_outside(world, index, object);
                     });
  object.on_unknown_top = object.is_orphan && stands_on_tops(*world.scene, layer);
  if (layer.stands_on_parents()) {
    object.support = object.parent;
  } else if (object.parent != nullptr && layer.ground_constraints.floors.pick == model::LevelPick::kParents) {
    object.support = object.parent->support;
    object.on_unknown_top = object.parent->on_unknown_top;
  }
}

bool may_overlap(const World& world, const Placed& object, const Placed& other) {
  const bool seated = world.layer_of(object).request_as<model::SeatsRequest>() != nullptr;
  if (!seated && object.support == nullptr && !object.on_unknown_top) return false;
  const Placed* kin = seated ? object.parent : object.support;
  while (kin != nullptr && kin != &other) kin = kin->parent;
  if (kin != nullptr) return true;
  // Beyond a parent that is outside the window, any object of an ancestor's layer may be that ancestor.
  const Placed* eldest = &object;
  while (eldest->parent != nullptr) eldest = eldest->parent;
  return eldest->is_orphan && std::ranges::any_of(world.layer_of(*eldest).parents(), [&](std::size_t parent) {
           return descends_from(*world.scene, parent, other.row->layer);
         });
}

void check_families(const World& world, std::size_t layer, Findings& findings) {
  const model::Layer& asked = world.scene->layers[layer];
  if (!asked.has_parents() || world.reading.foreign) return;
  const std::uint64_t parents = std::max<std::uint64_t>(world.placed_in(asked.parents()[0]), 1);
  const model::Children request = asked.children() != nullptr ? *asked.children() : model::Children{};
  const std::uint64_t max = request.each       ? request.each->max
                            : request.is_total ? (request.count.max + parents - 1) / parents
                                               : request.count.max;
  const bool seated = asked.request_as<model::SeatsRequest>() != nullptr;
  std::map<std::int64_t, std::uint64_t> children;
  std::set<std::pair<const Placed*, std::int64_t>> seats;
  for (const Placed& object : world.layers[layer].objects) {
    if (object.parent == nullptr && (seated || !object.is_orphan)) continue;
    const auto seat = seated ? seat_at(world, *object.parent, object.footprint.at) : std::nullopt;
    if (seat ? !seats.emplace(object.parent, seat->index).second : ++children[+object.row->parent] > max)
      world.report(findings, "parent", *object.row, [] { return "is one too many for its parent or its seat"; });
  }
  check_guests(world, layer, findings);
}

}  // namespace strew::verify
