#include "host/verify/standing.hpp"

#include <numbers>

#include "host/degrees.hpp"
#include "host/verify/floors.hpp"
#include "host/verify/room.hpp"

namespace strew::verify {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

struct Fault {
  const char* rule = nullptr;
  const char* what = nullptr;
};

Point3 axis_of(const World& world, const Row& row) { return attitude_of(*world.scene, row).turn({0, 0, 1}); }

/// The plane through the object's section at one of its asset's heights, about the pivot.
Hit plane_of(const World& world, const Placed& object, double height) {
  const Point3 axis = axis_of(world, *object.row);
  return {object.row->z + height * static_cast<double>(object.row->scale) / axis.z, axis.plan() * (-1 / axis.z)};
}

/// The height of the floor at the pivot, by the row itself.
double stated_ground(const World& world, const Placed& object) {
  return plane_of(world, object, object.footprint.z.least).z - static_cast<double>(object.row->clearance);
}

Point3 axis_asked_for(const model::Footing& footing, Point gradient) {
  const double tilt = footing.align * std::atan(length(gradient));
  const Point lean = tilt == 0 ? Point{} : gradient * (-std::sin(tilt) / length(gradient));
  return {lean.x, lean.y, std::cos(tilt)};
}

/// Of the base plane, before any sinking.
double clearance_asked_for(const World& world, const Placed& object, Point gradient) {
  const model::Footing& footing = world.layer_of(object).footing;
  return footing.by_pivot
             ? object.footprint.z.least * static_cast<double>(object.row->scale) / axis_asked_for(footing, gradient).z
             : 0;
}

std::size_t record_of(const World& world, const Hit& floor) {
  return static_cast<std::size_t>(std::ranges::find_if(world.records,
                                                       [&](const model::SurfaceRecord& record) {
                                                         return record.surface == floor.surface &&
                                                                (record.part == floor.part ||
                                                                 world.scene->surfaces[floor.surface].kind !=
                                                                     model::SurfaceKind::kNavMesh);
                                                       }) -
                                  world.records.begin());
}

std::vector<Hit> floors_for(const World& world, const Placed& object, Point nudge) {
  if (object.support == nullptr && !object.on_unknown_top)
    return allowed_floors(world, object, object.footprint.at + nudge);
  // Only the row itself tells of a top that is outside the window.
  const Placed& teller = object.on_unknown_top ? object : *object.support;
  Hit top = plane_of(world, teller, object.on_unknown_top ? teller.footprint.z.least : teller.footprint.z.most);
  top.z = object.on_unknown_top ? top.z - static_cast<double>(object.row->clearance)
                                : top.at(object.footprint.at - teller.footprint.at);
  const model::SurfaceRecord& record = world.records[static_cast<std::size_t>(teller.row->surface)];
  top.surface = record.surface;
  top.part = record.part;
  return {top};
}

class Standing {
 public:
  Standing(const World& world, const Placed& object, const Hit& floor)
      : room_{&world, &object, floor},
        layer_(&world.layer_of(object)),
        base_(plane_of(world, object, object.footprint.z.least)),
        unsunk_(floor.z + clearance_asked_for(world, object, floor.gradient)) {
    // A float32 rotation moves the base's far parts, and more so the steeper it is.
    const double size =
        object.footprint.reach + std::abs(object.footprint.z.least) * static_cast<double>(object.row->scale) +
        (object.support != nullptr
             ? object.support->footprint.reach + object.support->heights.high - object.support->heights.low
             : 0);
    const double steepness = 1 + dot(floor.gradient, floor.gradient);
    tolerance_ = world.tolerance(object) +
                 (1e-6 * (size + std::abs(unsunk_ - floor.z)) + 3e-7 * length(floor.gradient)) * steepness +
                 1e-14 * std::abs(floor.z);
    if (world.reading.foreign && world.scene->surfaces[floor.surface].kind != model::SurfaceKind::kPlane)
      tolerance_ += world.skin;
  }

  Fault first_fault() const {
    const Footprint& footprint = room_.object->footprint;
    if (const Fault fault = pose_fault(); fault.rule != nullptr) return fault;
    if (!room_.bears(layer_->contain_pivot ? footprint.pivot() : footprint, layer_->margin))
      return {room_.object->support != nullptr ? "zone" : "no_ground",
              "is over the edge of what it stands on, or within the margin"};
    if (room_.meets_nogo()) return {"nogo", "is on ground that `nogo` names"};
    if (const Fault fault = floor_fault(); fault.rule != nullptr) return fault;
    if (const Fault fault = gap_fault(); fault.rule != nullptr) return fault;
    if (layer_->footing.max_sink < model::kUnlimited &&
        room_.highest_rise(base_) > layer_->footing.max_sink + tolerance_ + room_.world->skin / 100) {
      return {"grounding", "has ground rising into its base by more than `max_sink`"};
    }
    return overhead_fault();
  }

 private:
  Fault pose_fault() const {
    const World& world = *room_.world;
    const Row& row = *room_.object->row;
    const Point3 asked = axis_asked_for(layer_->footing, room_.floor.gradient);
    if (length(axis_of(world, row).plan() - asked.plan()) > 3e-6) return {"pose", "is not tilted as `align` asks"};
    const auto clearance = static_cast<double>(row.clearance);
    if (std::abs(base_.z - room_.floor.z - clearance) > tolerance_ + 2e-7 * std::abs(clearance) ||
        base_.z > unsunk_ + tolerance_ || (!layer_->footing.embed && base_.z < unsunk_ - tolerance_) ||
        static_cast<std::size_t>(row.surface) != record_of(world, room_.floor)) {
      return {"grounding", "does not stand on the ground as its layer asks, or as its row says"};
    }
    return {};
  }

  Fault floor_fault() const {
    const model::Footing& footing = layer_->footing;
    const double slope = std::atan(length(room_.floor.gradient)) / kDegree;
    if (slope < footing.slope.least - 1e-4 || slope > footing.slope.most + 1e-4)
      return {"slope", "is on a slope outside its layer's range"};
    if (room_.floor.z < footing.altitude.least - tolerance_ || room_.floor.z > footing.altitude.most + tolerance_)
      return {"altitude", "is at an altitude outside its layer's range"};
    const bool masked =
        !footing.mask.empty() && !any_pixel(footing.mask, room_.object->footprint.pivot(), room_.world->skin / 1000, 0,
                                            [](float value) { return value > 0; });
    return masked ? Fault{"mask", "is where its mask is 0"} : Fault{};
  }

  Fault gap_fault() const {
    const model::Footing& footing = layer_->footing;
    const bool limited = footing.max_gap < model::kUnlimited;
    if (!limited && !footing.embed) return {};
    const bool on_mesh =
        room_.world->scene->surfaces[room_.floor.surface].has_faces() && room_.object->support == nullptr;
    const double give = tolerance_ + (on_mesh ? room_.world->skin : 0);
    const double sunk = unsunk_ - base_.z;
    const double gap = room_.deepest_gap(base_, sunk, limited && on_mesh);
    if (limited && (gap + sunk > footing.max_gap + give || !room_.bears(room_.object->footprint, 0)))
      return {"grounding", "hangs over the ground by more than `max_gap`"};
    if (footing.embed && gap > give) return {"grounding", "is not sunk enough for `embed`"};
    // Between the soundings, terrain may dip by about as much as the footprint is wide. A mesh may have any ledge.
    const bool on_terrain = room_.world->scene->surfaces[room_.floor.surface].kind == model::SurfaceKind::kHeightmap;
    const double unseen =
        on_terrain ? 2 * room_.world->skin + (0.1 + length(room_.floor.gradient)) * room_.object->footprint.reach : 0;
    if (footing.embed && !on_mesh && sunk > give && gap < -give - unseen - sunk * (on_terrain ? 1 : 0))
      return {"grounding", "is sunk further than `embed` needs"};
    return {};
  }

  Fault overhead_fault() const {
    const World& world = *room_.world;
    if (world.surfaces.size() == 1 && !world.surfaces[0].model().has_faces() && room_.object->support == nullptr)
      return {};
    const model::Range<double> z = room_.object->footprint.z;
    const double own = plane_of(world, *room_.object, z.most).z - std::min(base_.z, room_.floor.z);
    const auto top_at = [&](double height) { return Hit{room_.floor.z + height - tolerance_, base_.gradient}; };
    const double headroom = layer_->footing.headroom < 0 ? own : layer_->footing.headroom;
    // What `grounding: pivot` buries is in nothing's way.
    const Hit base{base_.z + std::max(room_.floor.z - unsunk_, 0.0) + tolerance_, base_.gradient};
    const Hit real_top{plane_of(world, *room_.object, z.most).z - tolerance_, base_.gradient};
    if (!world.reading.early_mesh_rules && room_.is_entered(base, real_top, Barrier::kUnderside))
      return {"grounding", "comes out of the underside of its ground"};
    if (headroom > world.skin && room_.is_entered(base, top_at(headroom), Barrier::kCeiling))
      return {"headroom", "has too little room under a surface"};
    if (room_.is_entered(base, top_at(std::max(own, 2 * world.skin)), Barrier::kWall))
      return {"obstacle", "is in a wall of a mesh"};
    return {};
  }

  Room room_;
  const model::Layer* layer_;
  Hit base_;
  double unsunk_;  // Where the base plane would be at the pivot without `embed`.
  double tolerance_;
};

}  // namespace

std::optional<Hit> floor_of(const World& world, const Placed& object) {
  std::vector<Hit> floors = floors_for(world, object, {});
  if (floors.empty()) return std::nullopt;
  if (std::isnan(object.row->z)) return std::ranges::max(floors, {}, &Hit::z);
  const double stated = stated_ground(world, object);
  // Another tool's row says nothing of how far it is sunk, so it may be nearer to a floor below than to its own.
  const bool sunk = world.reading.foreign && world.layer_of(object).footing.embed;
  return std::ranges::min(floors, {}, [&](const Hit& floor) {
    return std::pair(sunk && floor.z < stated - world.skin, std::abs(floor.z - stated));
  });
}

void complete(const World& world, const Placed& object, Row& row) {
  const std::optional<Hit> floor = floor_of(world, object);
  const model::Footing& footing = world.layer_of(object).footing;
  const Point3 axis = axis_asked_for(footing, floor ? floor->gradient : Point{});
  const double cosine = std::sqrt((1 + axis.z) / 2);
  const Point3 rotate = row.asset < 0 ? Point3{} : world.scene->assets[static_cast<std::size_t>(row.asset)].rotate;
  set_rotation(row, model::Quaternion{-axis.y / (2 * cosine), axis.x / (2 * cosine), 0, cosine} *
                        attitude_of(*world.scene, row) * model::Quaternion::of_angles(rotate));
  Placed turned = object;
  turned.footprint = Footprint::of(*world.scene, row);
  const double bottom = turned.footprint.z.least;
  if (std::isnan(row.z)) {
    row.z = 0;
    if (floor)
      row.z = floor->z + clearance_asked_for(world, turned, floor->gradient) - plane_of(world, turned, bottom).z;
    if (floor && footing.embed)
      row.z -= std::max(Room{&world, &turned, *floor}.deepest_gap(plane_of(world, turned, bottom), 0, false), 0.0);
  }
  if (!floor) return;
  row.surface = static_cast<std::int32_t>(record_of(world, *floor));
  row.clearance = static_cast<float>(plane_of(world, turned, bottom).z - floor->z);
}

Heights heights_on(const World& world, const Placed& object, const std::optional<Hit>& floor) {
  const Footprint& footprint = object.footprint;
  const Hit base = plane_of(world, object, footprint.z.least);
  const Hit top = plane_of(world, object, footprint.z.most);
  Heights heights{
      floor ? floor->z : base.z, base.at(footprint.section(footprint.z.least).furthest(base.gradient * -1)),
      top.at(footprint.section(footprint.z.most).furthest(top.gradient)),
      object.support != nullptr || object.on_unknown_top || (floor && world.scene->surfaces[floor->surface].is_deck())};
  if (!footprint.is_tilted() && object.row->clearance == 0) heights.low = heights.ground;
  return heights;
}

void check_standing(const World& world, const Placed& object, Findings& findings) {
  if (object.on_unknown_top) return;
  Fault fault{"no_ground", "has no ground of its layer's under it"};
  double nearest = model::kUnlimited;
  const double stated = stated_ground(world, object);
  // On a crease, a seam or a corner, any side will do.
  constexpr double kNudge = 1.7e-7;
  for (int side = 0; side <= 12; ++side) {
    const Point nudge = side == 0 ? Point{} : model::direction_at(30 * side + 11) * kNudge;
    for (const Hit& floor : floors_for(world, object, nudge)) {
      const Fault found = Standing(world, object, floor).first_fault();
      if (found.rule == nullptr) return;
      if (std::abs(floor.z - stated) + world.skin >= nearest) continue;
      nearest = std::abs(floor.z - stated);
      fault = found;
    }
  }
  world.report(findings, fault.rule, *object.row, [&] { return fault.what; });
}

}  // namespace strew::verify
