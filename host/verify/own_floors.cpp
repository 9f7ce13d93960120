#include "host/verify/own_floors.hpp"

#include "host/model/solids.hpp"
#include "host/verify/clearance_query.hpp"
#include "host/verify/floors.hpp"

namespace strew::verify {
namespace {

double cut_allowed(const World& world, const Placed& one, const Placed& other) {
  return cut_allowed(world, one) + rounding_of(other);
}

/// True if `test` accepts a face of the body that may meet the box. Both are in the world.
template <typename Test>
bool any_face_in(const Body& body, const Box& box, Test test) {
  return body.shape->any_face(
      Frame().seen_from(body.frame).bounds_of(box),
      [&](std::size_t /*i*/, const Triangle& local) { return test(body.frame.to_world(local)); });
}

/// True if a wall of the support, between the object's base and top, is within the margin of its footprint.
bool is_near_a_wall(const World& world, const Placed& object, double margin) {
  const Footprint& footprint = object.footprint;
  Hit base = plane_of(world, object, footprint.z.min);
  base.z +=
      world.species_of(*object.row).sink.max + std::max(-static_cast<double>(object.row->clearance), 0.0) + world.step;
  const Hit top = plane_of(world, object, footprint.z.max);
  return any_face_in(body_in(world, *object.support), prism_in(world, object).bounds().grown(margin),
                     [&](const Triangle& face) {
                       return is_wall(face) && closer_than(footprint, between(face, footprint.at, base, top), margin);
                     });
}

/// True if the centre of mass is over the hull of the corners at which the body lies on its support.
bool is_over_its_contacts(const World& world, const Placed& object, const Body& body, const Body& support) {
  const Hit base = plane_of(world, object, object.footprint.z.min);
  const Point3 centre = body.frame.to_world(body.shape->centre_of_mass());
  const double near = world.skin + rounding_of(object) + rounding_of(*object.support);
  std::vector<Point> contacts;
  for (const Point3 vertex : body.shape->mesh().vertices) {
    const Point3 corner = body.frame.to_world(vertex);
    if (corner.z - base.at(corner.plan() - object.footprint.at) < 2 * near &&
        support.shape->has_face_within(support.frame.to_local(corner), near / support.frame.scale))
      contacts.push_back(corner.plan() - centre.plan());
  }
  return closer_than({}, contacts, near + 0.01 * object.footprint.reach);
}

}  // namespace

std::vector<Hit> floors_of_support(const World& world, const Placed& object, Point point) {
  const Body support = body_in(world, *object.support);
  const model::SurfaceRecord& record = world.records[static_cast<std::size_t>(object.support->row->surface)];
  const Point3 from = support.frame.to_local({point.x, point.y, support.frame.at.z});
  const Point3 up = support.frame.unturned({0, 0, 1});
  std::vector<Hit> hits;
  support.shape->index().any_where(
      [&](const Box& box) { return box.grown(world.skin / 100).meets_ray(from, up, -model::kUnlimited); },
      [&](std::size_t i) {
        if (std::optional<Hit> hit =
                hit_on_face(support.frame.to_world(support.shape->triangle(i)), support.shape->face(i), point)) {
          hit->surface = record.surface;
          hit->part = record.part;
          hit->cap = support.shape->is_cap(i);
          hits.push_back(*hit);
        }
        return false;
      });
  const auto is_steep = [](const Hit& hit) { return length(hit.gradient) > model::kMaxSupportSteepness * 1.002; };
  hits = floors_among(std::move(hits), world.skin, false);
  std::erase_if(hits, is_steep);
  keep_levels(world, object, world.layer_of(object).ground_constraints.floors, hits);
  return hits;
}

bool own_floors_bear(const World& world, const Placed& object, const Hit& floor, const Footprint& footprint,
                     double margin) {
  if (footprint.plan == nullptr) return true;
  const Footprint base = footprint.section(footprint.z.min);
  const double reach = 1.03 * (base.reach + std::max(margin, 0.0)) + world.skin;
  Hit lowest = floor;
  lowest.z -= world.step + world.skin + model::kMaxFallOfSupport * reach;
  // The hull of the faces holds the footprint if in each direction some face goes as far.
  std::vector<std::pair<Point, double>> unmet;
  for (int degrees = 0; degrees < 360; degrees += 10) {
    const Point way = model::direction_at(degrees + yaw_in(world, object));
    unmet.emplace_back(way, dot(way, base.furthest(way)) + margin - cut_allowed(world, object, *object.support));
  }
  const double lowest_z = lowest.z - 2 * reach * length(floor.gradient);
  const Body support = body_in(world, *object.support);
  const Box near{{base.at.x - reach, base.at.y - reach, lowest_z},
                 {base.at.x + reach, base.at.y + reach, std::max(support.bounds().high.z, lowest_z)}};
  return any_face_in(support, near, [&](const Triangle& face) {
    const std::vector<Point> part = between(face, base.at, lowest, {near.high.z + world.skin});
    if (!closer_than({}, part, reach)) return false;
    for (const Point corner : part)
      std::erase_if(unmet, [&](const std::pair<Point, double>& one) { return dot(one.first, corner) >= one.second; });
    return unmet.empty();
  });
}

bool settles(const World& world, const Placed& object) {
  const model::Layer& layer = world.layer_of(object);
  return is_on_own_floors(world, object) && !layer.floats && !layer.ground_constraints.by_pivot &&
         !world.species_of(*object.row).embed;
}

double max_settling(const Placed& object) {
  const Footprint& footprint = object.footprint;
  return std::min(footprint.reach, (footprint.z.max - footprint.z.min) * static_cast<double>(object.row->scale) / 2);
}

double rise_to_touch(const World& world, const Placed& object) {
  const Body body = body_in(world, object);
  const Body support = body_in(world, *object.support);
  const auto cuts = [&](double rise) { return bodies_cut(body.raised(rise), support, world.skin / 20); };
  model::Range<double> rise{-max_settling(object), 0};
  if (cuts(0)) rise = {0, max_settling(object)};
  while (rise.max - rise.min > std::max(world.skin / 20, 1e-9 * max_settling(object))) {
    const double middle = (rise.min + rise.max) / 2;
    (cuts(middle) ? rise.min : rise.max) = middle;
  }
  return rise.max;
}

Fault contact_fault(const World& world, const Placed& object) {
  const model::Layer& layer = world.layer_of(object);
  const double give = cut_allowed(world, object, *object.support);
  if (layer.margin > give && !layer.contain_pivot && is_near_a_wall(world, object, layer.margin - give))
    return {name_of(Reason::kZone), "is within the margin of a wall of what it stands on"};
  if (!settles(world, object)) return {};
  const model::Range<double> sink = world.species_of(*object.row).sink;
  const Body unsunk = body_in(world, object).raised(sink.min);
  const Body support = body_in(world, *object.support);
  // A row does not say how much of its depth is its `sink`, so a range of that may explain any cut.
  if (sink.min < sink.max && bodies_cut(unsunk, support, give)) return {};
  if (bodies_cut(unsunk, support, give)) return {name_of(Reason::kCollision), "cuts the mesh of what it stands on"};
  if (!faces_closer_than(unsunk.raised(-world.skin / 2), support, world.skin / 2 + give / 10))
    return {name_of(Reason::kGrounding), "does not touch what it stands on"};
  if (layer.rests && object.stance != nullptr && sink.max == 0 && !is_over_its_contacts(world, object, unsunk, support))
    return {name_of(Reason::kGrounding), "has its centre of mass beyond where it touches what it stands on"};
  return {};
}

Fault kin_fault(const World& world, const Placed& object) {
  if (object.support == nullptr) return {};
  const bool floats = world.layer_of(object).floats;
  const Body body = body_in(world, object);
  for (const Placed* kin = floats ? object.support : object.support->parent; kin != nullptr; kin = kin->parent) {
    if ((floats || has_own_shape(world, *kin)) &&
        bodies_cut(body, body_in(world, *kin), cut_allowed(world, object, *kin)))
      return {name_of(Reason::kCollision), "cuts the mesh of one of its ancestors"};
  }
  return {};
}

}  // namespace strew::verify
