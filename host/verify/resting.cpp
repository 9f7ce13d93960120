#include "host/verify/resting.hpp"

#include "host/model/solids.hpp"
#include "host/verify/seams.hpp"

namespace strew::verify {
namespace {

/// True if the floor's mesh, or a floor joined to it, has a face under the centre of mass, near enough to the base or
/// to the floor's plane.
bool has_floor_under_centre(const World& world, const Placed& object, const Body& body, const Hit& floor) {
  const Point3 own = body.frame.to_world(body.shape->centre_of_mass());
  const Point3 axis = axis_of(world, object);
  const Point3 under = own - axis * (dot(own - pivot_of(object), axis) - object.footprint.z.min * body.frame.scale);
  const double plane = floor.at(under.plan() - object.footprint.at);
  const double give = world.step + world.skin + model::kMaxFallOfSupport * object.footprint.reach;
  const JoinedFloors joined(world, object, floor);
  bool found = false;
  // A crack is not nothing.
  for (const Point way : {Point{0, 0}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
    for (std::size_t i = 0; i < world.surfaces.size(); ++i) {
      if (i != floor.surface && !joined.has(i)) continue;
      world.surfaces[i].for_each_hit(under.plan() + way * (world.skin / 5), [&](const Hit& hit) {
        found = found || (hit.z >= std::min(under.z, plane) - give && hit.z <= std::max(under.z, plane) + give);
      });
    }
    if (found) break;
  }
  return found;
}

}  // namespace

Fault resting_fault(const World& world, const Placed& object, const Hit& floor) {
  if (object.stance == nullptr) return {};
  const Body body = body_in(world, object);
  const double bottom = -body.shape->extent_along(body.frame.unturned(axis_of(world, object) * -1));
  if (std::abs(bottom - object.stance->z.min) * body.frame.scale > cut_allowed(world, object))
    return {"pose", "has a resting pose whose base is not the lowest of its mesh"};
  const model::Species& species = world.species_of(*object.row);
  if (species.embed) return {};
  if (length(floor.gradient) > object.stance->max_steepness * 1.001 + 2e-3)
    return {name_of(Reason::kSlope), "is on a slope on which it would tip over"};
  const bool is_bedded = species.sink.max > 0;
  if (object.support == nullptr && world.scene->surfaces[floor.surface].kind == model::SurfaceKind::kMesh &&
      !is_bedded && !has_floor_under_centre(world, object, body, floor))
    return {name_of(Reason::kGrounding), "has no floor under its centre of mass"};
  return {};
}

}  // namespace strew::verify
