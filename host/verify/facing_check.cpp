#include "host/verify/facing_check.hpp"

#include <fmt/format.h>

#include "host/verify/poses.hpp"
#include "host/verify/standing.hpp"

namespace strew::verify {

bool has_yaw(const World& world, const Placed& object, double yaw, double give) {
  return std::abs(std::remainder(yaw_in(world, object) - yaw, 360)) <= give + yaw_doubt(world, object);
}

bool yaw_fits(const World& world, const Placed& object, double from, double give) {
  const model::Species& species = world.species_of(*object.row);
  give += yaw_doubt(world, object);
  if (species.yaw_step > 0) give += 1e-7 * 360 / species.yaw_step;  // Each step is rounded to 2^-32 of a turn.
  const double turned = yaw_in(world, object) - from - species.yaw.min + give;
  const double past_min = std::fmod(std::fmod(turned, 360) + 360, 360);
  return past_min <= species.yaw.max - species.yaw.min + 2 * give &&
         (species.yaw_step == 0 || std::fmod(past_min, species.yaw_step) <= 2 * give);
}

double degrees_of(Point way) { return std::atan2(way.y, way.x) * 180 / std::numbers::pi; }

bool faces(const World& world, const Placed& object, Point target) {
  const Point way = target - object.footprint.at;
  return length(way) < world.skin || yaw_fits(world, object, degrees_of(way), kYawTolerance + 1e-5 / length(way));
}

bool faces_its_region(const World& world, const Placed& object) {
  const IndexedRequest& indexed = world.requests[object.row->layer];
  const Point at = object.footprint.at;
  if (indexed.faced.empty()) return faces(world, object, at + Point{1, 0});
  double nearest = model::kUnlimited;
  double faced = model::kUnlimited;
  indexed.faced_index.visit_nearest(at, nearest, [&](std::size_t i) {
    const model::Capsule& part = indexed.faced[i];
    const Point way = nearest_to_origin(part.from - at, part.to - at);
    const double distance = length(way) - part.radius;
    nearest = std::min(nearest, distance);
    if (distance < faced && faces(world, object, at + way)) faced = distance;
    return std::max(nearest, 0.0) + world.skin;
  });
  return faced <= nearest + world.skin;
}

std::optional<std::size_t> layer_faced(const model::Layer& layer) {
  const bool faces_nearest = layer.face.to == model::FaceTo::kLayer &&
                             layer.request_as<model::SeatsRequest>() == nullptr &&
                             std::ranges::count(layer.parents(), layer.face.layer) == 0;
  return faces_nearest ? std::optional(layer.face.layer) : std::nullopt;
}

FacingCheck::FacingCheck(const World& world, const Placed& object, std::size_t layer)
    : row_(*object.row), stance_(object.stance), layer_(layer), feet_(object.heights) {
  // A floating object looks from the level of its floor.
  if (const std::optional<Hit> floor = world.is_free(object) ? floor_of(world, object) : std::nullopt)
    feet_ = level_of(world, object, *floor);
  feet_.low = feet_.high = feet_.ground;
}

std::optional<FacingCheck> FacingCheck::of(const World& world, const Placed& object) {
  const model::Layer& layer = world.layer_of(object);
  const std::optional<std::size_t> target = layer_faced(layer);
  const std::uint64_t id = object.row->id;
  const bool listed = world.reading.foreign ? !layer.points().empty()
                                            : id < layer.points().size() && !std::isnan(layer.points()[id].yaw);
  const bool level_is_unknown = layer.floats && object.on_unknown_top;
  return target && world.reading.has_yaw && !listed && !level_is_unknown
             ? std::optional(FacingCheck(world, object, *target))
             : std::nullopt;
}

bool FacingCheck::reaches(const Window& part, double skin) const {
  const Point at{row_.x, row_.y};
  return length(Point{std::clamp(at.x, part.xmin, part.xmax), std::clamp(at.y, part.ymin, part.ymax)} - at) <=
         nearest_ + skin;
}

void FacingCheck::search_in(const World& world) {
  const Point at{row_.x, row_.y};
  const PlacedLayer& layer = world.layers[layer_];
  layer.index.visit_nearest(at, nearest_ + world.skin, [&](std::size_t i) {
    const Placed& other = layer.objects[i];
    const double distance = length(other.footprint.at - at);
    if (world.same_level(feet_, other.heights, Doubt::kNo)) nearest_ = std::min(nearest_, distance);
    if (distance < faced_ && distance <= nearest_ + world.skin && world.same_level(feet_, other.heights, Doubt::kYes) &&
        faces(world, turned(), other.footprint.at))
      faced_ = distance;
    return nearest_ + world.skin;
  });
}

void FacingCheck::judge(const World& world, Findings& findings) const {
  const Point at{row_.x, row_.y};
  if (faced_ < model::kUnlimited && faced_ <= nearest_ + world.skin) return;
  if (nearest_ == model::kUnlimited && faces(world, turned(), at + Point{1, 0})) return;
  if (world.may_lie_outside(layer_, at, nearest_ + world.skin)) {
    findings.waive(Waiver::kFace);
    return;
  }
  world.report(findings, "pose", row_,
               [&] { return fmt::format("has yaw {:g}, outside its layer's range", yaw_in(world, turned())); });
}

}  // namespace strew::verify
