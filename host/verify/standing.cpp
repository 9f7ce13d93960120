#include "host/verify/standing.hpp"

#include <numbers>

#include "host/model/degrees.hpp"
#include "host/verify/clearance_query.hpp"
#include "host/verify/field_values.hpp"
#include "host/verify/floors.hpp"

namespace strew::verify {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

/// On a crease, a seam or a corner, any side will do: side 0 is the pivot itself, and the others lie all about it.
constexpr int kSides = 13;

Point nudge_to(int side) { return side == 0 ? Point{} : model::direction_at(30 * side + 11) * 1.7e-7; }

struct Fault {
  std::string_view rule;  // Empty: no fault.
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
  return plane_of(world, object, object.footprint.z.min).z - static_cast<double>(object.row->clearance);
}

Point3 axis_asked_for(const model::Species& species, Point gradient) {
  const double tilt = species.align * std::atan(length(gradient));
  const Point lean = tilt == 0 ? Point{} : gradient * (-std::sin(tilt) / length(gradient));
  return {lean.x, lean.y, std::cos(tilt)};
}

/// The clearance of the base plane, before any sinking.
double clearance_asked_for(const World& world, const Placed& object, Point gradient) {
  if (!world.layer_of(object).ground_constraints.by_pivot) return 0;
  const model::Species& species = world.species_of(*object.row);
  const Point3 axis = species.lean.max > 0 ? axis_of(world, *object.row) : axis_asked_for(species, gradient);
  return object.footprint.z.min * static_cast<double>(object.row->scale) / axis.z;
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
  Hit top = plane_of(world, teller, object.on_unknown_top ? teller.footprint.z.min : teller.footprint.z.max);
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
      : clearance_{&world, &object, floor},
        layer_(&world.layer_of(object)),
        species_(&world.species_of(*object.row)),
        base_(plane_of(world, object, object.footprint.z.min)),
        unsunk_(floor.z + clearance_asked_for(world, object, floor.gradient)) {
    // A float32 rotation moves the base's far parts, and more so the steeper it is.
    const double size =
        object.footprint.reach + std::abs(object.footprint.z.min) * static_cast<double>(object.row->scale) +
        (object.support != nullptr
             ? object.support->footprint.reach + object.support->heights.high - object.support->heights.low
             : 0);
    const double steepness = 1 + std::max(dot(floor.gradient, floor.gradient), dot(base_.gradient, base_.gradient));
    tolerance_ = world.tolerance(object) +
                 (1e-6 * (size + std::abs(unsunk_ - floor.z)) + 3e-7 * length(floor.gradient)) * steepness +
                 1e-14 * std::abs(floor.z);
    if (world.reading.foreign && world.scene->surfaces[floor.surface].kind != model::SurfaceKind::kPlane)
      tolerance_ += world.skin;
    // Another tool's row does not say how it leans.
    if (world.reading.foreign) tolerance_ += 2 * size * std::tan(species_->lean.max * kDegree) * steepness;
  }

  Fault first_fault() const {
    const Footprint& footprint = clearance_.object->footprint;
    if (const Fault fault = pose_fault(); !fault.rule.empty()) return fault;
    if (layer_->pinned) return embedding_fault();
    if (!clearance_.bears(layer_->contain_pivot ? footprint.pivot() : footprint, layer_->margin))
      return {clearance_.object->support != nullptr ? name_of(Reason::kZone) : name_of(Reason::kNoGround),
              "is over the edge of what it stands on, or within the margin"};
    if (clearance_.meets_nogo()) return {name_of(Reason::kNogo), "is on ground that `nogo` names"};
    if (const Fault fault = floor_fault(layer_->ground_constraints); !fault.rule.empty()) return fault;
    if (const Fault fault = floor_fault(*species_); !fault.rule.empty()) return fault;
    if (hangs()) return {name_of(Reason::kGrounding), "hangs over the ground by more than `max_gap`"};
    if (const Fault fault = embedding_fault(); !fault.rule.empty()) return fault;
    if (layer_->ground_constraints.max_sink < model::kUnlimited &&
        clearance_.highest_rise(base_) >
            layer_->ground_constraints.max_sink + tolerance_ + clearance_.world->skin / 100) {
      return {name_of(Reason::kGrounding), "has ground rising into its base by more than `max_sink`"};
    }
    return overhead_fault();
  }

 private:
  double sunk() const { return unsunk_ - base_.z; }

  bool is_on_mesh() const {
    return clearance_.world->scene->surfaces[clearance_.floor.surface].has_faces() &&
           clearance_.object->support == nullptr;
  }

  double gap_tolerance() const { return tolerance_ + (is_on_mesh() ? clearance_.world->skin : 0); }

  bool has_its_tilt() const {
    const Point3 axis = axis_of(*clearance_.world, *clearance_.object->row);
    const Point3 asked = axis_asked_for(*species_, clearance_.floor.gradient);
    const Point aside = axis.plan() - asked.plan();
    if (species_->lean.max == 0 || clearance_.world->reading.foreign) return length(aside) <= 3e-6;
    const double lean = 2 * std::asin(std::min(std::hypot(aside.x, aside.y, axis.z - asked.z) / 2, 1.0)) / kDegree;
    return lean >= species_->lean.min - 1e-3 && lean <= species_->lean.max + 1e-3;
  }

  Fault pose_fault() const {
    const World& world = *clearance_.world;
    const Row& row = *clearance_.object->row;
    if (!has_its_tilt())
      return {"pose", species_->lean.max > 0 ? "does not lean as `lean` asks" : "is not tilted as `align` asks"};
    const auto clearance = static_cast<double>(row.clearance);
    if (std::abs(base_.z - clearance_.floor.z - clearance) > tolerance_ + 2e-7 * std::abs(clearance) ||
        sunk() < species_->sink.min - tolerance_ || (!species_->embed && sunk() > species_->sink.max + tolerance_) ||
        static_cast<std::size_t>(row.surface) != record_of(world, clearance_.floor)) {
      return {name_of(Reason::kGrounding), "does not stand on the ground as its layer asks, or as its row says"};
    }
    return {};
  }

  /// `limits` is the layer's ground constraints or the species.
  template <typename Limits>
  Fault floor_fault(const Limits& limits) const {
    const double slope = std::atan(length(clearance_.floor.gradient)) / kDegree;
    if (slope < limits.slope.min - 1e-4 || slope > limits.slope.max + 1e-4)
      return {name_of(Reason::kSlope), "is on a slope outside its layer's range"};
    if (clearance_.floor.z < limits.altitude.min - tolerance_ || clearance_.floor.z > limits.altitude.max + tolerance_)
      return {name_of(Reason::kAltitude), "is at an altitude outside its layer's range"};
    return {};
  }

  bool hangs() const {
    const double max_gap = layer_->ground_constraints.max_gap;
    const double closed = species_->embed ? sunk() : 0;  // `max_gap` holds before `embed`.
    return max_gap < model::kUnlimited &&
           (clearance_.deepest_gap(base_, sunk(), is_on_mesh()) + closed > max_gap + gap_tolerance() ||
            !clearance_.bears(clearance_.object->footprint, 0));
  }

  /// `embed` closes the gap under the base, and `sink` then lowers the base further.
  Fault embedding_fault() const {
    if (!species_->embed) return {};
    const double give = gap_tolerance();
    const auto [least_sink, most_sink] = species_->sink;
    const double gap = clearance_.deepest_gap({base_.z + least_sink, base_.gradient}, sunk() - least_sink, false);
    if (gap > give) return {name_of(Reason::kGrounding), "is not sunk enough for `embed`"};
    // Between the sample points, terrain may dip by about as much as the footprint is wide. A mesh may have any ledge.
    const bool on_terrain =
        clearance_.world->scene->surfaces[clearance_.floor.surface].kind == model::SurfaceKind::kHeightmap;
    const double embedded = sunk() - most_sink;
    const double unseen = on_terrain
                              ? 2 * clearance_.world->skin + embedded +
                                    (0.1 + length(clearance_.floor.gradient)) * clearance_.object->footprint.reach
                              : 0;
    if (!is_on_mesh() && embedded > give && gap + (most_sink - least_sink) < -give - unseen)
      return {name_of(Reason::kGrounding), "is sunk further than `embed` needs"};
    return {};
  }

  Fault overhead_fault() const {
    const World& world = *clearance_.world;
    if (world.surfaces.size() == 1 && !world.surfaces[0].model().has_faces() && clearance_.object->support == nullptr)
      return {};
    const model::Range<double> z = clearance_.object->footprint.z;
    const double own = plane_of(world, *clearance_.object, z.max).z - std::min(base_.z, clearance_.floor.z);
    const auto top_at = [&](double height) { return Hit{clearance_.floor.z + height - tolerance_, base_.gradient}; };
    const double headroom = layer_->ground_constraints.headroom < 0 ? own : layer_->ground_constraints.headroom;
    // What `grounding: pivot` buries is in nothing's way.
    const Hit base{base_.z + std::max(clearance_.floor.z - unsunk_, 0.0) + tolerance_, base_.gradient};
    const Hit real_top{plane_of(world, *clearance_.object, z.max).z - tolerance_, base_.gradient};
    if (!world.reading.early_mesh_rules && clearance_.is_entered(base, real_top, Barrier::kUnderside))
      return {name_of(Reason::kGrounding), "comes out of the underside of its ground"};
    if (headroom > world.skin && clearance_.is_entered(base, top_at(headroom), Barrier::kCeiling))
      return {name_of(Reason::kHeadroom), "has too little room under a surface"};
    if (clearance_.is_entered(base, top_at(std::max(own, 2 * world.skin)), Barrier::kWall))
      return {name_of(Reason::kObstacle), "is in a wall of a mesh"};
    return {};
  }

  ClearanceQuery clearance_;
  const model::Layer* layer_;
  const model::Species* species_;
  Hit base_;
  double unsunk_;  // Where the base plane would be at the pivot without `embed` and `sink`.
  double tolerance_;
};

}  // namespace

std::optional<Hit> floor_of(const World& world, const Placed& object) {
  std::vector<Hit> floors = floors_for(world, object, {});
  if (floors.empty()) return std::nullopt;
  if (std::isnan(object.row->z)) return std::ranges::max(floors, {}, &Hit::z);
  const double stated = stated_ground(world, object);
  // Another tool's row says nothing of how far it is sunk, so it may be nearer to a floor below than to its own.
  const bool sunk = world.reading.foreign && world.layer_of(object).ground_constraints.embed;
  return std::ranges::min(floors, {}, [&](const Hit& floor) {
    return std::pair(sunk && floor.z < stated - world.skin, std::abs(floor.z - stated));
  });
}

std::vector<Hit> floors_about(const World& world, const Placed& object) {
  std::vector<Hit> floors;
  const double stated = stated_ground(world, object);
  for (int side = 0; side < kSides; ++side) {
    std::ranges::copy_if(floors_for(world, object, nudge_to(side)), std::back_inserter(floors), [&](const Hit& floor) {
      return world.reading.foreign || std::abs(floor.z - stated) <= 2 * world.skin;
    });
  }
  return floors;
}

void complete(const World& world, const Placed& object, Row& row) {
  const std::optional<Hit> floor = floor_of(world, object);
  const model::Species& species = world.species_of(row);
  if (!world.reading.has_scale && !world.layer_of(object).species.empty()) {
    const Interval by = values_on(world, object, floor, species.scale_by);
    const double scale = std::min(std::max(1.0, species.scale.min * by.min), species.scale.max * by.max);
    row.scale = static_cast<float>(std::clamp(scale, model::kMinScale, 1 / model::kMinScale));
  }
  const Point3 axis = axis_asked_for(species, floor ? floor->gradient : Point{});
  const double cosine = std::sqrt((1 + axis.z) / 2);
  const Point3 rotate = row.asset < 0 ? Point3{} : world.scene->assets[static_cast<std::size_t>(row.asset)].rotate;
  set_rotation(row, model::Quaternion{-axis.y / (2 * cosine), axis.x / (2 * cosine), 0, cosine} *
                        attitude_of(*world.scene, row) * model::Quaternion::of_angles(rotate));
  Placed turned = object;
  turned.footprint = Footprint::of(*world.scene, row);
  const double bottom = turned.footprint.z.min;
  if (std::isnan(row.z)) {
    row.z = 0;
    if (floor)
      row.z = floor->z + clearance_asked_for(world, turned, floor->gradient) - plane_of(world, turned, bottom).z;
    if (floor && species.embed)
      row.z -=
          std::max(ClearanceQuery{&world, &turned, *floor}.deepest_gap(plane_of(world, turned, bottom), 0, false), 0.0);
    row.z -= species.sink.min;
  }
  if (!floor) return;
  row.surface = static_cast<std::int32_t>(record_of(world, *floor));
  row.clearance = static_cast<float>(plane_of(world, turned, bottom).z - floor->z);
}

Heights heights_on(const World& world, const Placed& object, const std::optional<Hit>& floor) {
  const Footprint& footprint = object.footprint;
  const Hit base = plane_of(world, object, footprint.z.min);
  const Hit top = plane_of(world, object, footprint.z.max);
  Heights heights{
      floor ? floor->z : base.z, base.at(footprint.section(footprint.z.min).furthest(base.gradient * -1)),
      top.at(footprint.section(footprint.z.max).furthest(top.gradient)),
      object.support != nullptr || object.on_unknown_top || (floor && world.scene->surfaces[floor->surface].is_deck())};
  if (!footprint.is_tilted() && object.row->clearance == 0) heights.low = heights.ground;
  return heights;
}

void check_standing(const World& world, const Placed& object, Findings& findings) {
  if (object.on_unknown_top) return;
  Fault fault{name_of(Reason::kNoGround), "has no ground of its layer's under it"};
  double nearest = model::kUnlimited;
  const double stated = stated_ground(world, object);
  for (int side = 0; side < kSides; ++side) {
    for (const Hit& floor : floors_for(world, object, nudge_to(side))) {
      const Fault found = Standing(world, object, floor).first_fault();
      if (found.rule.empty()) return;
      if (std::abs(floor.z - stated) + world.skin >= nearest) continue;
      nearest = std::abs(floor.z - stated);
      fault = found;
    }
  }
  world.report(findings, fault.rule, *object.row, [&] { return fault.what; });
}

}  // namespace strew::verify
