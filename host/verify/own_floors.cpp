#include "host/verify/own_floors.hpp"

#include "host/model/solids.hpp"
#include "host/verify/clearance_query.hpp"
#include "host/verify/floors.hpp"

namespace strew::verify {
namespace {

/// True if `test` accepts a face of the body that may meet the box. Both are in the world.
template <typename Test>
bool any_face_in(const Body& body, const Box& box, Test test) {
  return body.shape->any_face(
      Frame().seen_from(body.frame).bounds_of(box),
      [&](std::size_t /*i*/, const Triangle& local) { return test(body.frame.to_world(local)); });
}

bool is_steep(double steepness) { return steepness > model::kMaxSupportSteepness * 1.002; }

/// The part of a convex polygon that is no further than `half` from the origin along either axis.
std::vector<Point> cut_to_square(std::vector<Point> polygon, double half) {
  for (const Point way : {Point{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
    std::vector<Point> kept;
    model::for_each_side(polygon, [&](Point a, Point b) {
      const double room = half - dot(a, way);
      if (room >= 0) kept.push_back(a);
      if ((room >= 0) != (half >= dot(b, way))) kept.push_back(a + (b - a) * (room / dot(b - a, way)));
    });
    polygon = std::move(kept);
  }
  return polygon;
}

/// True if the centre of mass is over the hull of the corners at which the body lies on its support.
bool is_over_its_contacts(const World& world, const Placed& object, const Body& body, const Body& support) {
  const Point3 centre = body.frame.to_world(body.shape->centre_of_mass());
  const Point3 down = body.frame.unturned(axis_of(world, object) * -1);
  const double near = world.skin + rounding_of(object) + rounding_of(*object.support);
  std::vector<Point> contacts;
  for (const Point3 vertex : body.shape->corners_beyond(down, -object.footprint.z.min - 2 * near / body.frame.scale)) {
    const Point3 corner = body.frame.to_world(vertex);
    if (support.shape->has_face_within(support.frame.to_local(corner), near / support.frame.scale))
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
  hits = floors_among(std::move(hits), world.skin, false);
  keep_levels(world, object, world.layer_of(object).ground_constraints.floors, hits);
  std::erase_if(hits, [](const Hit& hit) { return is_steep(length(hit.gradient)); });
  return hits;
}

bool own_floors_bear(const World& world, const Placed& object, const Hit& floor, const Footprint& footprint,
                     double margin) {
  if (footprint.plan == nullptr && (margin <= 0 || world.layer_of(object).contain_pivot)) return true;
  const Footprint base = footprint.section(footprint.z.min);
  const double reach = 1.03 * (base.reach + std::max(margin, 0.0)) + world.skin;
  Hit lowest = floor;
  lowest.z -= world.step + world.skin + model::kMaxFallOfSupport * reach;
  const double swing = 2 * reach * length(floor.gradient);
  // A face that rises beside the object bears it too, but not one that is over it.
  const Hit highest{std::max(object.heights.high, floor.z) + std::abs(static_cast<double>(object.row->clearance)) +
                    (footprint.is_tilted() ? reach : 0) + swing + world.step + world.skin};
  const Box near{{base.at.x - reach, base.at.y - reach, lowest.z - swing},
                 {base.at.x + reach, base.at.y + reach, highest.z}};
  std::vector<Point> corners;
  any_face_in(body_in(world, *object.support), near, [&](const Triangle& face) {
    std::ranges::copy(cut_to_square(between(face, base.at, lowest, highest), reach), std::back_inserter(corners));
    return false;
  });
  std::ranges::sort(corners);
  corners.erase(std::ranges::unique(corners).begin(), corners.end());
  std::vector<Point> about(corners.size());
  for (int degrees = 0; degrees < 360; degrees += 15) {
    const Point way = model::direction_at(degrees);
    const Point edge = base.furthest(way) + way * margin;
    std::ranges::transform(corners, about.begin(), [&](Point corner) { return corner - edge; });
    if (!closer_than({}, about, cut_allowed(world, object, object.support))) return false;
  }
  return true;
}

bool settles(const World& world, const Placed& object) {
  const model::Layer& layer = world.layer_of(object);
  return is_on_own_floors(world, object) && !layer.floats && !layer.ground_constraints.by_pivot &&
         !world.species_of(*object.row).embed;
}

double max_settling(const World& world, const Placed& object) {
  const Footprint& footprint = object.footprint;
  const double height = (footprint.z.max - footprint.z.min) * static_cast<double>(object.row->scale);
  return std::max(std::min(footprint.reach, height / 2), world.skin);
}

double rise_to_touch(const World& world, const Placed& object) {
  const Body body = body_in(world, object);
  const Body support = body_in(world, *object.support);
  const auto cuts = [&](double rise) { return bodies_cut(body.raised(rise), support, world.skin / 20); };
  model::Range<double> rise{-max_settling(world, object), 0};
  if (cuts(0)) rise = {0, max_settling(world, object)};
  while (rise.max - rise.min > std::max(world.skin / 20, 1e-9 * max_settling(world, object))) {
    const double middle = (rise.min + rise.max) / 2;
    (cuts(middle) ? rise.min : rise.max) = middle;
  }
  return rise.max;
}

Fault contact_fault(const World& world, const Placed& object, const Hit& floor) {
  if (!settles(world, object)) return {};
  const model::Layer& layer = world.layer_of(object);
  // Another tool's row may not say how it leans.
  if (world.reading.foreign && !world.reading.gives_rotation(layer) && world.species_of(*object.row).lean.max > 0)
    return {};
  const double give = cut_allowed(world, object, object.support);
  const model::Range<double> sink = world.species_of(*object.row).sink;
  const Body unsunk = body_in(world, object).raised(sink.min);
  const Body support = body_in(world, *object.support);
  // A row does not say how much of its depth is its `sink`, so a range of that may explain any cut.
  if (bodies_cut(unsunk, support, give))
    return sink.min < sink.max ? Fault{} : Fault{name_of(Reason::kCollision), "cuts the mesh of what it stands on"};
  if (!faces_closer_than(unsunk.raised(-world.skin / 2), support, world.skin / 2 + give / 10 + (sink.max - sink.min)))
    return {name_of(Reason::kGrounding), "does not touch what it stands on"};
  const auto is_rising_wall = [&](const Triangle& face) {
    const Point3 normal = normal_of(face);
    return is_steep(length(normal.plan()) / std::abs(normal.z)) && Box::of(face).high.z > floor.z + world.skin;
  };
  // The margin is kept as the object would stand on its floor's plane, if that is lower.
  const double rise = std::max(static_cast<double>(object.row->clearance) + sink.min, 0.0);
  if (layer.margin > give && !layer.contain_pivot && sink.min == sink.max &&
      faces_closer_than(unsunk.raised(-rise), support, layer.margin - give, is_rising_wall))
    return {name_of(Reason::kZone), "is within the margin of a wall of what it stands on"};
  if (layer.rests && object.stance != nullptr && sink.max == 0 && !is_over_its_contacts(world, object, unsunk, support))
    return {name_of(Reason::kGrounding), "has its centre of mass beyond where it touches what it stands on"};
  return {};
}

Fault kin_fault(const World& world, const Placed& object) {
  if (object.support == nullptr || !world.layer_of(object).collides) return {};
  const bool floats = world.layer_of(object).floats;
  const Body body = body_in(world, object);
  for (const Placed* kin = floats ? object.support : object.support->parent; kin != nullptr; kin = kin->parent) {
    if ((floats || has_own_shape(world, *kin)) && world.layer_of(*kin).collides &&
        bodies_cut(body, body_in(world, *kin), cut_allowed(world, object, kin)))
      return {name_of(Reason::kCollision), "cuts the mesh of one of its ancestors"};
  }
  return {};
}

}  // namespace strew::verify
