#include "host/verify/standing.hpp"

#include "host/model/degrees.hpp"
#include "host/verify/clearance_query.hpp"
#include "host/verify/field_values.hpp"
#include "host/verify/floating.hpp"
#include "host/verify/floors.hpp"
#include "host/verify/on_faces.hpp"
#include "host/verify/own_floors.hpp"
#include "host/verify/resting.hpp"
#include "host/verify/surface_cuts.hpp"

namespace strew::verify {
namespace {

/// On a crease, a seam or a corner, any side will do: side 0 is the pivot itself, and the others lie all about it.
constexpr int kSides = 13;

Point nudge_to(int side) { return side == 0 ? Point{} : model::direction_at(30 * side + 11) * 1.7e-7; }

/// The height of the floor at the pivot, by the row itself.
double stated_ground(const World& world, const Placed& object) {
  const double base =
      world.layer_of(object).floats ? lifted_height(world, object) : plane_of(world, object, object.footprint.z.min).z;
  return base - static_cast<double>(object.row->clearance);
}

bool is_on_faces(const World& world, const Placed& object) {
  return world.is_free(object) && !world.layer_of(object).floats;
}

/// The clearance of the base plane, before any sinking.
double clearance_asked_for(const World& world, const Placed& object, Point gradient) {
  if (!world.layer_of(object).ground_constraints.by_pivot) return 0;
  const model::Species& species = world.species_of(*object.row);
  const Point3 axis = species.lean.max > 0 ? axis_of(world, object) : axis_asked_for(species, gradient);
  return object.footprint.z.min * static_cast<double>(object.row->scale) / axis.z;
}

std::vector<Hit> floors_for(const World& world, const Placed& object, Point nudge) {
  if (is_on_faces(world, object)) return nudge == Point{} ? faces_as_floors(world, object) : std::vector<Hit>();
  if (object.support == nullptr && !object.on_unknown_top)
    return allowed_floors(world, object, object.footprint.at + nudge);
  if (object.on_unknown_top && world.is_free(object)) return {};
  if (is_on_own_floors(world, object)) {
    // A support's float32 rotation moves the edges of its floors.
    nudge = nudge * (2 + rounding_of(*object.support) / 1.7e-7);
    std::vector<Hit> floors = floors_of_support(world, object, object.footprint.at + nudge);
    for (Hit& floor : floors) floor.z = floor.at(nudge * -1);
    return floors;
  }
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
        unsunk_(floor.z + clearance_asked_for(world, object, floor.gradient)),
        settling_(settles(world, object) ? max_settling(world, object) : 0) {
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
    if (is_on_own_floors(world, object)) tolerance_ += world.reading.foreign ? world.skin : world.skin / 20;
    // Another tool's row does not say how it leans.
    if (world.reading.foreign) tolerance_ += 2 * size * std::tan(species_->lean.max * kDegree) * steepness;
  }

  Fault first_fault() const {
    const World& world = *clearance_.world;
    const Placed& object = *clearance_.object;
    const Footprint& footprint = object.footprint;
    if (const Fault fault = pose_fault(); !fault.rule.empty()) return fault;
    if (layer_->pinned) return embedding_fault();
    if (!clearance_.bears(layer_->contain_pivot ? footprint.pivot() : footprint, layer_->margin) ||
        (layer_->rests && layer_->contain_pivot && !clearance_.bears(footprint, 0)))
      return {clearance_.object->support != nullptr ? name_of(Reason::kZone) : name_of(Reason::kNoGround),
              "is over the edge of what it stands on, or within the margin"};
    if (clearance_.meets_nogo()) return {name_of(Reason::kNogo), "is on ground that `nogo` names"};
    const double slope = std::atan(length(clearance_.floor.gradient)) / kDegree;
    if (const Fault fault = terrain_fault(world, object, slope, clearance_.floor.z, tolerance_); !fault.rule.empty())
      return fault;
    if (const Fault fault = resting_fault(world, object, clearance_.floor); !fault.rule.empty()) return fault;
    if (hangs()) return {name_of(Reason::kGrounding), "hangs over the ground by more than `max_gap`"};
    if (const Fault fault = embedding_fault(); !fault.rule.empty()) return fault;
    if (layer_->ground_constraints.max_sink < model::kUnlimited &&
        clearance_.highest_rise(base_) - (settling_ > 0 ? std::max(sunk() - species_->sink.min, 0.0) : 0) >
            layer_->ground_constraints.max_sink + tolerance_ + clearance_.world->skin / 100) {
      return {name_of(Reason::kGrounding), "has ground rising into its base by more than `max_sink`"};
    }
    Fault fault = overhead_fault();
    if (fault.rule.empty()) fault = contact_fault(world, object, clearance_.floor);
    return fault.rule.empty() && world.layer_rules[object.row->layer].is_posed ? kin_fault(world, object) : fault;
  }

 private:
  double sunk() const { return unsunk_ - base_.z; }

  bool is_on_mesh() const {
    return clearance_.world->scene->surfaces[clearance_.floor.surface].has_faces() &&
           clearance_.object->support == nullptr;
  }

  bool is_at_seam() const { return !clearance_.joined.empty(); }

  double gap_tolerance() const { return tolerance_ + (is_on_mesh() || is_at_seam() ? clearance_.world->skin : 0); }

  Fault pose_fault() const {
    const World& world = *clearance_.world;
    const Row& row = *clearance_.object->row;
    if (const Fault fault = tilt_fault(world, *clearance_.object, clearance_.floor); !fault.rule.empty()) return fault;
    const auto clearance = static_cast<double>(row.clearance);
    if (std::abs(base_.z - clearance_.floor.z - clearance) > tolerance_ + 2e-7 * std::abs(clearance) ||
        sunk() < species_->sink.min - settling_ - tolerance_ ||
        (!species_->embed && sunk() > species_->sink.max + settling_ + tolerance_) ||
        static_cast<std::size_t>(row.surface) != record_of(world, clearance_.floor)) {
      return {name_of(Reason::kGrounding), "does not stand on the ground as its layer asks, or as its row says"};
    }
    return {};
  }

  bool hangs() const {
    const double max_gap = layer_->ground_constraints.max_gap;
    // `max_gap` holds before `embed`, and before a child is raised to touch its parent.
    const double closed = species_->embed ? sunk() : std::clamp(sunk(), -settling_, 0.0);
    return max_gap < model::kUnlimited &&
           (clearance_.deepest_gap(base_, sunk(), is_on_mesh()) + closed > max_gap + gap_tolerance() ||
            !clearance_.bears(clearance_.object->footprint, 0));
  }

  /// `embed` closes the gap under the base, and `sink` then lowers the base further.
  Fault embedding_fault() const {
    if (!species_->embed) return {};
    const double give = gap_tolerance() + (is_at_seam() ? 1.5 * clearance_.world->step : 0);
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
    if (!is_on_mesh() && !is_at_seam() && embedded > give && gap + (most_sink - least_sink) < -give - unseen)
      return {name_of(Reason::kGrounding), "is sunk further than `embed` needs"};
    return {};
  }

  std::optional<Foothold> foothold() const {
    if (clearance_.object->support != nullptr) return std::nullopt;
    const Hit& floor = clearance_.floor;
    const Point at = clearance_.object->footprint.at;
    const Point3 normal{-floor.gradient.x, -floor.gradient.y, 1};
    return Foothold{floor.surface, {at.x, at.y, floor.z}, normal * (1 / length(normal)), &clearance_.joined};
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
    const bool by_true_shape = layer_->true_shapes;
    if (!by_true_shape && !world.reading.early_mesh_rules && clearance_.is_entered(base, real_top, Barrier::kUnderside))
      return {name_of(Reason::kGrounding), "comes out of the underside of its ground"};
    if ((!by_true_shape || layer_->ground_constraints.headroom >= 0) && headroom > world.skin &&
        clearance_.is_entered(base, top_at(headroom), Barrier::kCeiling))
      return {name_of(Reason::kHeadroom), "has too little room under a surface"};
    if (by_true_shape) return cut_fault(world, *clearance_.object, foothold(), clearance_.floor);
    if (clearance_.is_entered(base, top_at(std::max(own, 2 * world.skin)), Barrier::kWall))
      return {name_of(Reason::kObstacle), "is in a wall of a mesh"};
    return {};
  }

  ClearanceQuery clearance_;
  const model::Layer* layer_;
  const model::Species* species_;
  Hit base_;
  double unsunk_;    // Where the base plane would be at the pivot without `embed` and `sink`.
  double settling_;  // How far it may have been moved to touch its parent.
  double tolerance_;
};

}  // namespace

std::optional<Hit> floor_of(const World& world, const Placed& object) {
  std::vector<Hit> floors = floors_for(world, object, {});
  if (floors.empty()) return std::nullopt;
  if (floors.size() == 1 || is_on_faces(world, object)) return floors[0];
  if (std::isnan(object.row->z)) return std::ranges::max(floors, {}, &Hit::z);
  const model::Layer& layer = world.layer_of(object);
  // Another tool's row does not say how high it floats either.
  const double stated = world.reading.foreign && layer.floats
                            ? lifted_height(world, object) - (layer.lift.min + layer.lift.max) / 2
                            : stated_ground(world, object);
  // Another tool's row says nothing of how far it is sunk, so it may be nearer to a floor below than to its own.
  const bool sunk = world.reading.foreign && world.layer_of(object).ground_constraints.embed;
  return std::ranges::min(floors, {}, [&](const Hit& floor) {
    return std::pair(sunk && floor.z < stated - world.skin, std::abs(floor.z - stated));
  });
}

std::vector<Hit> floors_about(const World& world, const Placed& object) {
  if (is_on_faces(world, object)) return faces_as_floors(world, object);
  std::vector<Hit> floors;
  const double stated = stated_ground(world, object);
  for (int side = 0; side < kSides; ++side) {
    std::ranges::copy_if(floors_for(world, object, nudge_to(side)), std::back_inserter(floors), [&](const Hit& floor) {
      return world.reading.foreign || std::abs(floor.z - stated) <= 2 * world.skin;
    });
  }
  return floors;
}

const model::Stance* stance_on_floor(const World& world, const Placed& object) {
  Placed lying = object;
  const model::Stance* best = stance_of(*world.scene, *object.row);
  std::pair<bool, double> least{true, model::kUnlimited};  // Whether its tilt is wrong, and how far off its height is.
  for (int side = 0; side < kSides && least.first && best != nullptr && !object.on_unknown_top; ++side) {
    for (const Hit& floor : floors_for(world, object, nudge_to(side))) {
      lying.stance =
          stance_of(*world.scene, *object.row, axis_asked_for(world.species_of(*object.row), floor.gradient));
      lying.footprint.z = lying.stance->z;
      const double off = std::isnan(object.row->z) ? -floor.z : std::abs(stated_ground(world, lying) - floor.z);
      const std::pair miss{!tilt_fault(world, lying, floor).rule.empty(), off};
      if (miss >= least || axis_of(world, lying).z <= 0) continue;
      least = miss;
      best = lying.stance;
    }
  }
  return best;
}

void complete(const World& world, const Placed& object, Row& row) {
  if (is_on_faces(world, object)) complete_on_faces(world, object, row);
  const std::optional<Hit> floor = floor_of(world, object);
  const model::Layer& layer = world.layer_of(object);
  const model::Species& species = world.species_of(row);
  if (!world.reading.has_scale && !layer.species.empty()) {
    const Interval by = values_on(world, object, floor, species.scale_by);
    const double scale = std::min(std::max(1.0, species.scale.min * by.min), species.scale.max * by.max);
    row.scale = static_cast<float>(std::clamp(scale, model::kMinScale, 1 / model::kMinScale));
  }
  if (is_on_faces(world, object)) return;
  if (!world.reading.gives_rotation(layer))
    set_attitude(*world.scene, row,
                 tilt_to(axis_asked_for(species, floor ? floor->gradient : Point{})) * attitude_in(world, object));
  Placed turned = object;
  turned.footprint = Footprint::of(*world.scene, row, object.stance);
  const double bottom = turned.footprint.z.min;
  const auto base_height = [&] {
    return layer.floats ? lifted_height(world, turned) : plane_of(world, turned, bottom).z;
  };
  if (std::isnan(row.z)) {
    row.z = 0;
    if (floor)
      row.z = floor->z + (layer.floats ? layer.lift.min : clearance_asked_for(world, turned, floor->gradient)) -
              base_height();
    if (floor && species.embed)
      row.z -=
          std::max(ClearanceQuery{&world, &turned, *floor}.deepest_gap(plane_of(world, turned, bottom), 0, false), 0.0);
    if (floor && settles(world, turned)) row.z += rise_to_touch(world, turned);
    row.z -= species.sink.min;
  }
  if (!floor) return;
  row.surface = static_cast<std::int32_t>(record_of(world, *floor));
  row.clearance = static_cast<float>(base_height() - floor->z);
}

Heights level_of(const World& world, const Placed& object, const Hit& floor) {
  return {floor.z, floor.z, floor.z,
          object.support != nullptr || object.on_unknown_top || world.scene->surfaces[floor.surface].is_deck(),
          is_on_own_floors(world, object) ? object.support->row->asset : -1};
}

Heights heights_on(const World& world, const Placed& object, const std::optional<Hit>& floor) {
  if (world.is_free(object)) return {object.row->z, object.row->z, object.row->z, false};
  const Footprint& footprint = object.footprint;
  const Hit base = plane_of(world, object, footprint.z.min);
  const Hit top = plane_of(world, object, footprint.z.max);
  Heights heights = floor ? level_of(world, object, *floor)
                          : Heights{.ground = base.z, .on_deck = object.support != nullptr || object.on_unknown_top};
  heights.low = base.at(footprint.section(footprint.z.min).furthest(base.gradient * -1));
  heights.high = top.at(footprint.section(footprint.z.max).furthest(top.gradient));
  if (!footprint.is_tilted() && object.row->clearance == 0) heights.low = heights.ground;
  return heights;
}

void check_standing(const World& world, const Placed& object, Findings& findings) {
  if (object.on_unknown_top) return;
  if (is_on_faces(world, object)) {
    if (const Fault fault = faces_fault(world, object); !fault.rule.empty())
      world.report(findings, fault.rule, *object.row, [&] { return fault.what; });
    return;
  }
  Fault fault{name_of(Reason::kNoGround), "has no ground of its layer's under it"};
  double nearest = model::kUnlimited;
  const double stated = stated_ground(world, object);
  for (int side = 0; side < kSides; ++side) {
    for (const Hit& floor : floors_for(world, object, nudge_to(side))) {
      const Fault found =
          world.is_free(object) ? floating_fault(world, object, floor) : Standing(world, object, floor).first_fault();
      if (found.rule.empty()) return;
      if (std::abs(floor.z - stated) + world.skin >= nearest) continue;
      nearest = std::abs(floor.z - stated);
      fault = found;
    }
  }
  world.report(findings, fault.rule, *object.row, [&] { return fault.what; });
}

}  // namespace strew::verify
