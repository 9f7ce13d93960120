#include "host/verify/distances.hpp"

#include <fmt/format.h>

#include "host/verify/families.hpp"
#include "host/verify/field_values.hpp"
#include "host/verify/separation.hpp"

namespace strew::verify {
namespace {

using model::Measure;

class Distances {
 public:
  Distances(const World& world, const Placed& object, Findings& findings)
      : world_(&world),
        object_(&object),
        layer_(&world.layer_of(object)),
        findings_(&findings),
        tolerance_(world.tolerance(object)) {}

  void check_zone() const {
    const Footprint contained = layer_->contain_pivot ? object_->footprint.pivot() : object_->footprint;
    const std::span<const std::size_t> areas = areas_of(*object_);
    if (!areas.empty() && std::ranges::none_of(areas, [&](std::size_t area) {
          return world_->areas[area].holds(contained, layer_->margin,
                                           world_->tolerance(*object_, world_->scene->areas[area].outline.slack));
        })) {
      report(Reason::kZone,
             [&] { return layer_->margin > 0 ? "is not in its zone by the margin" : "is not in its zone"; });
    }
    if (too_close(world_->excluded[object_->row->layer], object_->footprint, 0))
      report(Reason::kExcluded, [] { return "enters `exclude`"; });
  }

  void check_obstacles() const {
    const Heights& own = object_->heights;
    world_->any_obstacle(object_->footprint.at, object_->footprint.reach, [&](std::size_t i) {
      const model::Obstacle& obstacle = world_->scene->obstacles[i];
      if (!obstacle.solid || !too_close(world_->obstacles[i], object_->footprint, obstacle.pad)) return false;
      if (is_in_space(obstacle) ? too_close_in_space(i, obstacle.pad, {0, Measure::kFootprint})
                                : world_->is_free(*object_) ||
                                      world_->share_height(own, {0, obstacle.z.min, obstacle.z.max}, Doubt::kNo)) {
        if (clears_by_true_shape(*world_, *object_, i)) return false;
        report(Reason::kObstacle, [&] { return fmt::format("is in '{}' or its pad", obstacle.name); });
      } else if (layer_->ground_constraints.headroom > 0 && obstacle.z.min > own.high + world_->skin &&
                 obstacle.z.min < own.ground + layer_->ground_constraints.headroom - tolerance_) {
        report(Reason::kHeadroom, [&] { return fmt::format("has too little room under '{}'", obstacle.name); });
      }
      return false;
    });
  }

  /// `limits` is the layer or the species.
  template <typename Limits>
  void check_relations(const Limits& limits) const {
    for (const model::Relation& relation : limits.within) {
      if (is_within(relation)) continue;
      if (may_be_met_outside(relation)) {
        findings_->waive(Waiver::kWithin);
        continue;
      }
      report(Reason::kWithin, [&] {
        return fmt::format("is further than {:g} from '{}'", relation.by.distance, world_->scene->name_of(relation));
      });
    }
    for (const model::Relation& relation : limits.keep_away) {
      if (keeps_away(relation)) continue;
      report(Reason::kKeepAway, [&] {
        return fmt::format("is closer than {:g} to '{}'", relation.by.distance, world_->scene->name_of(relation));
      });
    }
  }

  void check_collisions() const {
    const std::size_t own = object_->row->layer;
    const double gap = world_->scene->gap;
    const auto collides = [&](const Placed& other) {
      return closer_than(*world_, *object_, other, {gap - tolerance_, Measure::kFootprint}, Doubt::kNo) &&
             !may_overlap(*world_, *object_, other) && !clears_by_true_shape(*world_, *object_, other, gap);
    };
    for (std::size_t i = 0; i <= own && layer_->collides; ++i) {
      const model::Layer& others = world_->scene->layers[i];
      // Points never collide with each other, so they keep no gap.
      if (!others.collides ||
          (gap > 0 && !world_->scene->has_footprints(*layer_) && !world_->scene->has_footprints(others)))
        continue;
      const Placed* other = search(i, {gap - tolerance_, Measure::kFootprint}, Doubt::kNo, collides).found;
      if (other == nullptr) continue;
      report(Reason::kCollision, [&] {
        return (gap > 0 ? fmt::format("is closer than the `gap` of {:g} to ", gap) : "overlaps ") +
               world_->label(*other->row);
      });
    }
  }

  /// A pair keeps the mean of its two spacings, which is no more than the wider. So the object with the wider spacing
  /// answers for the pair, or of two alike the later, and no search goes further than its own object's spacing.
  void check_spacing() const {
    if (object_->spacing <= 0) return;
    const Measure measure = layer_->spacing.measure;
    const auto is_too_close = [&](const Placed& other) {
      if (std::pair(other.spacing, &other) >= std::pair(object_->spacing, object_)) return false;
      model::Distance by{(object_->spacing + other.spacing) / 2, measure};
      if (!undercuts(other, by)) return false;
      if (!layer_->species.empty())
        by.distance = std::min(by.distance, (least_spacing(*object_) + least_spacing(other)) / 2);
      return undercuts(other, by) && (measure == Measure::kCenter ||
                                      !clears_by_true_shape(*world_, *object_, other, kept_from(other, by.distance)));
    };
    const Among among = layer_->species.empty() ? Among::kEarlier : Among::kAll;
    const Placed* other =
        search(object_->row->layer, {object_->spacing - tolerance_, measure}, Doubt::kNo, is_too_close, among).found;
    if (other == nullptr) return;
    report(Reason::kSpacing, [&] {
      return fmt::format("is closer than {:g} to {}", (object_->spacing + other->spacing) / 2,
                         world_->label(*other->row));
    });
  }

 private:
  template <typename What>
  void report(Reason reason, What what) const {
    world_->report(*findings_, name_of(reason), *object_->row, what);
  }

  bool too_close(const IndexedRegion& region, const Footprint& footprint, double distance) const {
    return region.closer_than(footprint, distance - world_->tolerance(*object_, region.slack()));
  }

  bool is_in_space(const model::Obstacle& obstacle) const {
    return obstacle.has_heights() && world_->is_free(*object_);
  }

  /// The obstacle that a relation names, if the distance to that is in three dimensions.
  bool is_in_space(const model::Relation& relation) const {
    return relation.target == model::Target::kObstacle && is_in_space(world_->scene->obstacles[relation.index]);
  }

  bool too_close_in_space(std::size_t obstacle, double pad, model::Distance by) const {
    by.distance -= world_->tolerance(*object_, world_->obstacles[obstacle].slack());
    return closer_than(*world_, *object_, obstacle, pad, by, Doubt::kNo);
  }

  /// Under a fixed count for each zone or feature, the ids go zone by zone, so each row and its children have one zone
  /// to be in.
  std::span<const std::size_t> areas_of(const Placed& object) const {
    const model::Layer& layer = world_->layer_of(object);
    if (layer.inherits_zone() && object.parent != nullptr) return areas_of(*object.parent);
    const std::optional<std::size_t> area = world_->reading.foreign ? std::nullopt : layer.area_of_slot(object.row->id);
    return area ? std::span(layer.areas).subspan(*area, 1) : std::span(layer.areas);
  }

  /// The share by which a pair may undercut a distance. A share above the layer's own limit counts for nothing.
  double share_of(const Placed& object) const {
    return std::clamp(static_cast<double>(object.row->relaxed), 0.0, world_->layer_of(object).relax * (1 + 1e-7));
  }

  struct Search {
    const Placed* found = nullptr;
    bool gave_up = false;
  };

  /// Which objects of its own layer an object's search meets, by their order in the rows.
  enum class Among : std::uint8_t { kEarlier, kAll };

  /// Searches for an object of the layer that `is_near` accepts, on this one's level unless either is free. It must
  /// accept none that is further off than `max`.
  template <typename IsNear>
  Search search(std::size_t layer, model::Distance max, Doubt doubt, IsNear is_near,
                Among among = Among::kEarlier) const {
    const bool by_footprint = max.measure == Measure::kFootprint;
    BoundsIndex::Near near{object_->footprint.at, max.distance + (by_footprint ? object_->footprint.reach : 0),
                           by_footprint};
    if (layer == object_->row->layer && among == Among::kEarlier)
      near.end = static_cast<std::size_t>(object_ - world_->layers[layer].objects.data());
    std::uint64_t met = 0;
    bool gave_up = false;
    const bool in_space = world_->layer_rules[layer].is_free;
    const bool by_level = !in_space && !world_->is_free(*object_);
    const auto accepts = [&](const Placed& other) {
      gave_up = findings_->tires_of(++met);
      return gave_up || ((!by_level || world_->same_level(object_->heights, other.heights, doubt)) && is_near(other));
    };
    if (!by_level && doubt == Doubt::kYes) near.distance += world_->skin;
    const Placed* found =
        in_space ? world_->find(layer,
                                bounds_in_space(*world_, *object_, max.measure)
                                    .grown(std::max(max.distance, 0.0) + (doubt == Doubt::kYes ? world_->skin : 0)),
                                near.end, accepts)
                 : world_->find(layer, near, accepts);
    return {gave_up ? nullptr : found, gave_up};
  }

  double least_spacing(const Placed& object) const {
    const model::Species& species = world_->species_of(*object.row);
    return species.spacing * std::max(values_about(*world_, object, species.spacing_by).min, 0.0);
  }

  double kept_from(const Placed& other, double distance) const {
    return distance * (1 - std::max(share_of(*object_), share_of(other)));
  }

  bool undercuts(const Placed& other, model::Distance by) const {
    return closer_than(*world_, *object_, other, {kept_from(other, by.distance) - tolerance_, by.measure}, Doubt::kNo);
  }

  const Placed* find_too_close(std::size_t layer, model::Distance by) const {
    const auto is_too_close = [&](const Placed& other) { return undercuts(other, by); };
    return search(layer, {by.distance - tolerance_, by.measure}, Doubt::kNo, is_too_close).found;
  }

  /// The relation's zone or obstacle. Null for an obstacle on another level.
  const IndexedRegion* region_of(const model::Relation& relation, Doubt doubt) const {
    if (relation.target == model::Target::kZone) return &world_->zones[relation.index];
    const model::Obstacle& obstacle = world_->scene->obstacles[relation.index];
    const bool counts =
        !obstacle.has_heights() || world_->same_level(object_->heights, world_->heights_of(obstacle.z), doubt);
    return counts ? &world_->obstacles[relation.index] : nullptr;
  }

  bool is_within(const model::Relation& relation) const {
    const Footprint own = measured(object_->footprint, relation.by.measure);
    if (is_in_space(relation)) {
      const double give = world_->tolerance(*object_, world_->obstacles[relation.index].slack());
      return closer_than(*world_, *object_, relation.index, 0, {relation.by.distance + give, relation.by.measure},
                         Doubt::kYes);
    }
    if (relation.target != model::Target::kLayer) {
      const IndexedRegion* region = region_of(relation, Doubt::kYes);
      return region != nullptr &&
             region->closer_than(own, relation.by.distance + world_->tolerance(*object_, region->slack()));
    }
    const model::Distance max{relation.by.distance + tolerance_, relation.by.measure};
    const Search near = search(relation.index, max, Doubt::kYes, [&](const Placed& other) {
      return closer_than(*world_, *object_, other, max, Doubt::kYes);
    });
    return near.found != nullptr || near.gave_up;
  }

  bool may_be_met_outside(const model::Relation& relation) const {
    if (relation.target != model::Target::kLayer) return false;
    const double reaches =
        relation.by.measure == Measure::kCenter ? 0 : object_->footprint.reach + world_->extents[relation.index].reach;
    return world_->may_lie_outside(relation.index, object_->footprint.at, relation.by.distance + reaches + tolerance_);
  }

  bool keeps_away(const model::Relation& relation) const {
    if (relation.by.distance == 0) return true;
    if (relation.target == model::Target::kLayer) return find_too_close(relation.index, relation.by) == nullptr;
    if (is_in_space(relation))
      return !too_close_in_space(relation.index, 0,
                                 {relation.by.distance * (1 - share_of(*object_)), relation.by.measure});
    const IndexedRegion* region = region_of(relation, Doubt::kNo);
    return region == nullptr || !too_close(*region, measured(object_->footprint, relation.by.measure),
                                           relation.by.distance * (1 - share_of(*object_)));
  }

  const World* world_;
  const Placed* object_;
  const model::Layer* layer_;
  Findings* findings_;
  double tolerance_;
};

}  // namespace

void check_distances(const World& world, const Placed& object, Findings& findings) {
  if (world.layer_of(object).pinned) return;
  const Distances distances(world, object, findings);
  distances.check_zone();
  distances.check_obstacles();
  distances.check_relations(world.layer_of(object));
  distances.check_relations(world.species_of(*object.row));
  distances.check_collisions();
  distances.check_spacing();
}

}  // namespace strew::verify
