#include "host/verify/placements.hpp"

#include <fmt/core.h>

#include <cmath>

#include "host/units.hpp"
#include "host/verify/ground.hpp"
#include "kernels/parallel.hpp"

namespace strew::verify {
namespace {

using model::Measure;

struct Placed {
  Footprint footprint;
  const Row* row = nullptr;
};

struct PlacedLayer {
  std::vector<Placed> objects;
  BoundsIndex index;
};

Footprint measured(const Footprint& footprint, Measure measure) {
  return measure == Measure::kCenter ? footprint.pivot() : footprint;
}

class Checker {
 public:
  Checker(const model::Scene& scene, const Reading& reading)
      : scene_(&scene),
        reading_(reading),
        tolerance_((reading.foreign ? 1e-6 : 1e-9) / model::metres_per_unit(scene.units)),
        layers_(scene.layers.size()) {
    for (const model::Obstacle& obstacle : scene.obstacles) obstacles_.emplace_back(obstacle.region);
    for (const model::Zone& zone : scene.zones) zones_.emplace_back(zone.region);
    for (const model::Area& area : scene.areas) areas_.emplace_back(area);
    for (const model::Layer& layer : scene.layers) excluded_.emplace_back(layer.exclude);
  }

  void check(std::span<const Row> rows, Findings& findings) {
    for (const Row& row : rows) {
      if (is_readable(row, findings)) layers_[row.layer].objects.push_back({Footprint::of(*scene_, row), &row});
    }
    for (PlacedLayer& layer : layers_) {
      std::vector<model::Bounds> bounds;
      bounds.reserve(layer.objects.size());
      for (const Placed& object : layer.objects)
        bounds.push_back(bounds_about(object.footprint.at, object.footprint.reach));
      layer.index = BoundsIndex(bounds);

      constexpr std::size_t kChunk = 4096;
      std::vector<Findings> parts(chunk_count(layer.objects.size(), kChunk));
      parallel_chunks(layer.objects.size(), kChunk, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
          check_pose(*layer.objects[i].row, parts[begin / kChunk]);
          check_ground(layer.objects[i], parts[begin / kChunk]);
          check_relations(layer.objects[i], parts[begin / kChunk]);
          check_crowding(layer.objects[i], parts[begin / kChunk]);
        }
      });
      for (const Findings& part : parts) findings.add(part);
    }
  }

 private:
  std::string label(const Row& row) const {
    const std::string layer = row.layer < layers_.size() ? scene_->layers[row.layer].name : "?";
    return fmt::format("{} {} {} at ({:.9g}, {:.9g})", layer, reading_.foreign ? "line" : "id", +row.id, +row.x,
                       +row.y);
  }

  /// `what()` follows the row's label.
  template <typename What>
  void report(Findings& findings, const char* rule, const Row& row, What what) const {
    findings.add(rule, [&] { return label(row) + " " + what(); });
  }

  bool is_readable(const Row& row, Findings& findings) const {
    const float rotation = row.qx * row.qx + row.qy * row.qy + row.qz * row.qz + row.qw * row.qw;
    const bool sound = row.layer < layers_.size() && row.asset >= -1 && row.asset < std::ssize(scene_->assets) &&
                       std::isfinite(row.x + row.y + row.z) && std::isfinite(row.scale) && row.scale > 0 &&
                       std::abs(rotation - 1) < 1e-5F && row.qx == 0 && row.qy == 0;
    if (!sound)
      report(findings, "pose", row, [] { return "has an unknown layer or asset, or is not an upright pose"; });
    return sound;
  }

  void check_pose(const Row& row, Findings& findings) const {
    const model::Layer& layer = scene_->layers[row.layer];
    const bool listed = row.asset < 0 ? layer.assets.empty() || reading_.foreign
                                      : std::ranges::count(layer.assets, static_cast<std::size_t>(row.asset),
                                                           &model::Weight::asset) > 0;
    if (!listed) report(findings, "asset", row, [] { return "has an asset that its layer does not list"; });

    const auto scale = static_cast<double>(row.scale);
    if (reading_.has_scale && (scale < layer.scale.least * (1 - 1e-6) || scale > layer.scale.most * (1 + 1e-6))) {
      report(findings, "pose", row, [&] { return fmt::format("has scale {:g}, outside its layer's range", scale); });
    }
    constexpr double kYawTolerance = 1e-4;  // Degrees: ten times a float32 quaternion's rounding.
    const double past_least = std::fmod(std::fmod(yaw_of(row) - layer.yaw.least + kYawTolerance, 360) + 360, 360);
    if (reading_.has_yaw && past_least > layer.yaw.most - layer.yaw.least + 2 * kYawTolerance) {
      report(findings, "pose", row,
             [&] { return fmt::format("has yaw {:g}, outside its layer's range", yaw_of(row)); });
    }
    const double bottom = row.asset < 0 ? 0 : scene_->assets[static_cast<std::size_t>(row.asset)].z.least * scale;
    if (std::abs(row.z + bottom) > tolerance_ + 1e-6 * std::abs(bottom) || row.clearance != 0 || row.surface != 0) {
      report(findings, "grounding", row, [] { return "does not stand on the ground"; });
    }
    const bool attempt_fits = reading_.foreign || (row.attempt < (layer.relax > 0 ? 2 : 1) * layer.attempts &&
                                                   (row.relaxed == 0 || row.attempt >= layer.attempts));
    const auto relaxed = static_cast<double>(row.relaxed);
    if (!attempt_fits || !(relaxed >= 0) || relaxed > layer.relax * (reading_.foreign ? 1 + 1e-7 : 1)) {
      report(findings, "relax", row, [] { return "has an attempt or a relaxed share that its layer does not allow"; });
    }
  }

  /// Snapping may have moved a region towards another tool's rows. strew's own keep clear of that too.
  double tolerance_for(double slack) const { return tolerance_ + (reading_.foreign ? slack : 0); }

  bool too_close(const IndexedRegion& region, const Footprint& footprint, double distance) const {
    return region.closer_than(footprint, distance - tolerance_for(region.slack()));
  }

  /// Under `per_zone` with a fixed count, the ids go zone by zone, so each row has one zone to be in.
  std::span<const std::size_t> areas_of(const Row& row) const {
    const model::Layer& layer = scene_->layers[row.layer];
    const std::uint64_t each = layer.count.most;
    const bool known = !reading_.foreign && layer.count.least == each && row.id < each * layer.areas.size();
    return known ? std::span(layer.areas).subspan(row.id / each, 1) : std::span(layer.areas);
  }

  void check_ground(const Placed& object, Findings& findings) const {
    const Row& row = *object.row;
    const model::Layer& layer = scene_->layers[row.layer];
    const Footprint contained = layer.contain_pivot ? object.footprint.pivot() : object.footprint;
    if (std::ranges::none_of(areas_of(row), [&](std::size_t area) {
          return areas_[area].holds(contained, layer.margin, tolerance_for(scene_->areas[area].outline.slack));
        })) {
      report(findings, "zone", row,
             [&] { return layer.margin > 0 ? "is not in its zone by the margin" : "is not in its zone"; });
    }
    if (too_close(excluded_[row.layer], object.footprint, 0))
      report(findings, "excluded", row, [] { return "enters `exclude`"; });
    for (std::size_t i = 0; i < obstacles_.size(); ++i) {
      const model::Obstacle& obstacle = scene_->obstacles[i];
      if (obstacle.solid && too_close(obstacles_[i], object.footprint, obstacle.pad)) {
        report(findings, "obstacle", row, [&] { return fmt::format("is in '{}' or its pad", obstacle.name); });
      }
    }
  }

  /// The share by which a pair may undercut a distance. A share above the layer's own limit counts for nothing.
  double share_of(const Row& row) const {
    return std::clamp(static_cast<double>(row.relaxed), 0.0, scene_->layers[row.layer].relax * (1 + 1e-7));
  }

  /// An object of the layer, earlier in the rows, that `is_near` accepts among those within `reach` of the footprint.
  template <typename IsNear>
  const Placed* find_near(std::size_t layer, const Placed& object, double reach, IsNear is_near) const {
    const Placed* found = nullptr;
    layers_[layer].index.any(bounds_about(object.footprint.at, object.footprint.reach + reach + tolerance_),
                             [&](std::size_t i) {
                               const Placed& other = layers_[layer].objects[i];
                               if ((layer != object.row->layer || &other < &object) && is_near(other)) found = &other;
                               return found != nullptr;
                             });
    return found;
  }

  const Placed* find_too_close(std::size_t layer, const Placed& object, model::Distance by) const {
    return find_near(layer, object, by.distance, [&](const Placed& other) {
      const double kept = by.distance * (1 - std::max(share_of(*object.row), share_of(*other.row)));
      return closer_than(measured(object.footprint, by.measure), measured(other.footprint, by.measure),
                         kept - tolerance_);
    });
  }

  const IndexedRegion& region_of(const model::Relation& relation) const {
    return relation.target == model::Target::kObstacle ? obstacles_[relation.index] : zones_[relation.index];
  }

  bool is_within(const Placed& object, const model::Relation& relation) const {
    const Footprint own = measured(object.footprint, relation.by.measure);
    if (relation.target != model::Target::kLayer) {
      return region_of(relation).closer_than(own, relation.by.distance + tolerance_for(region_of(relation).slack()));
    }
    return nullptr != find_near(relation.index, object, relation.by.distance, [&](const Placed& other) {
             return closer_than(own, measured(other.footprint, relation.by.measure), relation.by.distance + tolerance_);
           });
  }

  bool keeps_away(const Placed& object, const model::Relation& relation) const {
    if (relation.by.distance == 0) return true;
    if (relation.target == model::Target::kLayer) return find_too_close(relation.index, object, relation.by) == nullptr;
    return !too_close(region_of(relation), measured(object.footprint, relation.by.measure),
                      relation.by.distance * (1 - share_of(*object.row)));
  }

  void check_relations(const Placed& object, Findings& findings) const {
    const model::Layer& layer = scene_->layers[object.row->layer];
    for (const model::Relation& relation : layer.within) {
      if (is_within(object, relation)) continue;
      report(findings, "within", *object.row, [&] {
        return fmt::format("is further than {:g} from '{}'", relation.by.distance, scene_->name_of(relation));
      });
    }
    for (const model::Relation& relation : layer.keep_away) {
      if (keeps_away(object, relation)) continue;
      report(findings, "keep_away", *object.row, [&] {
        return fmt::format("is closer than {:g} to '{}'", relation.by.distance, scene_->name_of(relation));
      });
    }
  }

  void check_crowding(const Placed& object, Findings& findings) const {
    const Row& row = *object.row;
    const model::Layer& layer = scene_->layers[row.layer];
    for (std::size_t i = 0; i <= row.layer && layer.collides; ++i) {
      if (!scene_->layers[i].collides) continue;
      if (const Placed* other = find_too_close(i, object, {0, Measure::kFootprint})) {
        report(findings, "collision", row, [&] { return "overlaps " + label(*other->row); });
      }
    }
    if (const Placed* other = layer.spacing.distance > 0 ? find_too_close(row.layer, object, layer.spacing) : nullptr) {
      report(findings, "spacing", row,
             [&] { return fmt::format("is closer than {:g} to {}", layer.spacing.distance, label(*other->row)); });
    }
  }

  const model::Scene* scene_;
  Reading reading_;
  double tolerance_;
  std::vector<IndexedRegion> obstacles_;
  std::vector<IndexedRegion> zones_;
  std::vector<IndexedRegion> excluded_;
  std::vector<IndexedArea> areas_;
  std::vector<PlacedLayer> layers_;
};

}  // namespace

void check_placements(const model::Scene& scene, std::span<const Row> rows, const Reading& reading,
                      Findings& findings) {
  findings.verdict().checked += rows.size();
  Checker(scene, reading).check(rows, findings);
}

}  // namespace strew::verify
