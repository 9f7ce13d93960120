#include "host/compile/reach/reach_plan.hpp"

#include <fmt/format.h>

#include <utility>

#include "host/compile/bvh_builder.hpp"
#include "host/compile/ground_constraints.hpp"
#include "host/compile/reach/ground_blockers.hpp"
#include "host/compile/regions.hpp"
#include "host/compile/residence.hpp"
#include "host/model/degrees.hpp"
#include "host/model/footprint.hpp"
#include "host/model/units.hpp"
#include "host/model/walking.hpp"

namespace strew::compile {
namespace {

/// Where a layer's assets have more heights than this, some walk as if they were as tall as the next.
constexpr std::size_t kMaxReachMaps = 8;

/// Ascending.
std::vector<double> walking_heights(const model::Scene& scene, const model::Layer& layer) {
  std::vector<double> all;
  all.reserve(layer.assets.size());
  for (const model::Weight& used : layer.assets) all.push_back(walking_height(scene, layer, &scene.assets[used.asset]));
  if (all.empty()) all.push_back(walking_height(scene, layer, nullptr));
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  // Heights that are within a few percent share a map, and so do the nearest of too many.
  while (all.size() > 1) {
    std::size_t nearest = 0;
    for (std::size_t i = 1; i + 1 < all.size(); ++i) {
      if (all[i] / all[i + 1] > all[nearest] / all[nearest + 1]) nearest = i;
    }
    if (all.size() <= kMaxReachMaps && all[nearest] < 0.98 * all[nearest + 1]) break;
    all.erase(all.begin() + static_cast<std::ptrdiff_t>(nearest));
  }
  return all;
}

void add_box(model::Bounds& bounds, const Box& box) {
  for (const rules::Position at : {box.low, box.high}) {
    const rules::Vec<double> corner = rules::to_units<double>(at);
    if (std::max(std::abs(corner.x), std::abs(corner.y)) < 2 * rules::kLargestCoordinate)
      bounds.add(model::Point{corner.x, corner.y});
  }
}

/// Holds all that a path can pass by.
model::Bounds domain_of(const ScenePlan& plan, std::size_t index, double radius) {
  const model::Scene& scene = plan.scene();
  model::Bounds bounds;
  add_box(bounds, plan.localities()[index].bounds);
  for (const std::size_t i : layers_on_the_way(scene, index))
    add_box(bounds, grown(plan.localities()[i].bounds, plan.localities()[i].outer));
  if (!plan.solid_obstacles().strokes.nodes.empty()) add_box(bounds, plan.solid_obstacles().strokes.nodes[0].box);
  bounds.add(scene.layers[index].ground_constraints.reach.region);
  for (const model::Surface& surface : scene.surfaces) {
    bounds.add(surface.extent.outline);
    bounds.add(surface.classes.outline);
  }
  if (bounds.empty()) bounds.add(model::Point{});
  return bounds.grown(8 * radius);
}

auto key_of(const rules::Body& body) {
  return std::tie(body.at.x, body.at.y, body.ground, body.footprint, body.scale, body.low, body.high, body.facing.x,
                  body.facing.y);
}

/// In an order that no back end changes. No rule can tell which way a round one faces.
void add_bodies(const ScenePlan& plan, const EarlierLayers& earlier, std::size_t layer, std::vector<rules::Body>& all) {
  Arena arena;
  for (rules::Body body : fetched(earlier.store().get(), earlier.named(layer, arena).items)) {
    if (plan.footprints().list[body.footprint].form == rules::Form::kRound) body.facing = {1, 0};
    all.push_back(body);
  }
  std::ranges::sort(all, {}, key_of);
}

/// It blocks the floors on which a walker would meet these heights.
rules::Blocker blocker_of(const rules::Stroke& stroke, model::Range<double> heights, const rules::Gait& gait) {
  return {stroke, heights.min - gait.height + gait.skin, heights.max - gait.step - gait.skin};
}

template <typename Visit>
void for_each_stroke_of(const rules::Footprints& footprints, const rules::Body& body, Visit visit) {
  const rules::Convex<double> shape = rules::upright_shape(footprints, body, rules::to_units<double>(body.at));
  std::vector<rules::Vec<double>> corners;
  for (std::uint32_t i = 0; !shape.half_disc && i < shape.corners.size; ++i) corners.push_back(shape.corner(i));
  constexpr int kChords = 16;
  for (int i = 0; shape.half_disc && i <= kChords; ++i) {
    const model::Point out = model::direction_at(180.0 * i / kChords) * static_cast<double>(shape.corners[1].x);
    corners.push_back(shape.origin + shape.x_axis * out.x + shape.y_axis * out.y);
  }
  for (std::size_t i = 0; i < corners.size(); ++i) visit({corners[i], corners[(i + 1) % corners.size()], shape.margin});
}

Box box_of_blocker(const rules::Blocker& blocker) { return stroke_box(blocker.stroke); }

}  // namespace

ReachPlan::ReachPlan(const ScenePlan& plan, std::size_t index, const rules::Layer& compiled)
    : plan_(&plan), index_(index), layer_(&plan.scene().layers[index]) {
  const model::Reach& asked = layer_->ground_constraints.reach;
  on_any_floor_.footprints = compiled.footprints;
  on_any_floor_.ground = compiled.ground;
  on_any_floor_.ground_constraints.choice = any_floor(arena_, compiled.ground);
  const double skin = compiled.ground.skin;
  const double steepness = limits_of({0, asked.slope}, {}).max_steepness * (1 + 1e-6) + 1e-9;
  for (const double height : walking_heights(plan.scene(), *layer_))
    gaits_.push_back(
        {std::max(asked.step, model::kStepInMetres / model::kSkinInMetres * skin), steepness, height, skin});
  list_walkers(compiled.footprints);
  domain_ = domain_of(plan, index, static_cast<double>(rule_.max_radius));
  ground_ = std::make_unique<const WalkableGround>(plan.scene(), on_any_floor_.ground, gaits_[0]);
  for (const rules::Gait& gait : gaits_) {
    Tracing tracing{ground_.get(), gait, static_cast<double>(rule_.min_radius), layer_};
    of_ground_.push_back(blockers_of_ground(tracing, domain_));
  }
}

void ReachPlan::list_walkers(const rules::Footprints& footprints) {
  const model::Scene& scene = plan_->scene();
  std::vector<rules::Walker> by_asset(scene.assets.size() + 1);
  rules::Walker widest{.middle = {}, .map = static_cast<std::uint32_t>(gaits_.size() - 1)};
  float narrowest = layer_->assets.empty() ? 0 : std::numeric_limits<float>::max();
  for (const model::Weight& used : layer_->assets) {
    const model::Asset& asset = scene.assets[used.asset];
    const auto gait =
        std::ranges::lower_bound(gaits_, walking_height(scene, *layer_, &asset), {}, &rules::Gait::height);
    const rules::Walker& walker = by_asset[used.asset + 1] = {rules::convert<float>(vec_of(model::middle_of(asset))),
                                                              static_cast<float>(model::narrowest_width(asset) / 2),
                                                              static_cast<std::uint32_t>(gait - gaits_.begin())};
    widest.radius = std::max(widest.radius, walker.radius);
    narrowest = std::min(narrowest, walker.radius);
    rule_.max_offset = std::max(rule_.max_offset, length(walker.middle) * static_cast<float>(layer_->max_scale()));
  }
  std::vector<rules::Walker> walkers(footprints.list.size, widest);  // An envelope walks as the largest asset does.
  for (std::uint32_t i = 0; i < walkers.size(); ++i) {
    const std::uint16_t own = rules::asset_footprint_of(footprints, static_cast<std::uint16_t>(i));
    if (own < by_asset.size()) walkers[i] = by_asset[own];
  }
  const auto radius_of = [&](double own) {
    const double given = layer_->ground_constraints.reach.width / 2;
    const auto [min, max] = model::kWalkingWidthsInMetres;
    const double metre = 1 / model::metres_per_unit(scene.units);
    return static_cast<float>(std::clamp(given > 0 ? given : own, min * metre / 2, max * metre / 2));
  };
  double min_scale = layer_->scale.min;
  for (const model::ListedPoint& point : layer_->points()) min_scale = std::fmin(min_scale, point.scale);
  rule_.applies = true;
  rule_.min_radius = radius_of(static_cast<double>(narrowest) * min_scale);
  rule_.max_radius = radius_of(static_cast<double>(widest.radius) * layer_->max_scale());
  rule_.walkers = arena_.keep(std::move(walkers));
}

ReachTarget ReachPlan::target_among(Arena& arena, std::span<const rules::Body> bodies) const {
  using Level = ReachTarget::Level;
  const model::Reach& asked = layer_->ground_constraints.reach;
  RegionBuilder builder;
  for (const rules::Body& body : bodies) {
    builder.owned_by({{.ground = body.ground}});
    for_each_stroke_of(plan_->footprints(), body, [&](const rules::Stroke& side) {
      builder.add(model::Capsule{{side.from.x, side.from.y}, {side.to.x, side.to.y}, side.radius});
    });
  }
  if (asked.layer >= 0) return {builder.build(arena), Level::kGround};
  // One has arrived at a solid obstacle when one is at its pad.
  const std::vector<model::Obstacle>& obstacles = plan_->scene().obstacles;
  const auto named = std::ranges::find(obstacles, asked.region, &model::Obstacle::region);
  const double pad = named != obstacles.end() && named->solid ? named->pad : 0;
  const rules::Owner owner{{.low = asked.z.min, .high = asked.z.max}};
  for (const model::Polygon& polygon : asked.region.polygons) builder.owned_by(owner).add({{polygon}, {}}, pad);
  for (const model::Capsule& capsule : asked.region.capsules) builder.owned_by(owner).add(capsule, pad);
  return {builder.build(arena), asked.z.max < model::kUnlimited ? Level::kHeights : Level::kLowest};
}

std::vector<rules::Blocker> ReachPlan::all_blockers(std::size_t map, std::span<const rules::Body> scenery) const {
  constexpr model::Range<double> kAllHeights{-rules::kInfinity, rules::kInfinity};
  const rules::Gait& gait = gaits_[map];
  std::vector<rules::Blocker> blockers = of_ground_[map];
  const rules::Region& obstacles = plan_->solid_obstacles();
  for (const rules::Stroke& stroke : obstacles.strokes.items) {
    const rules::HeightInterval own =
        obstacles.owners.empty() ? rules::HeightInterval() : obstacles.owners[stroke.owner].interval;
    blockers.push_back(blocker_of(stroke, {own.low, own.high}, gait));
  }
  for (const rules::Body& body : scenery) {
    const rules::Footprint& footprint = plan_->footprints().list[body.footprint];
    const double height = (footprint.top - footprint.bottom) * static_cast<double>(body.scale);
    if (height > 0 && height <= gait.step && !plan_->ground().heights_matter) continue;
    // What has no height is taken to be as tall as a walker.
    const rules::HeightInterval own = body.interval();
    const model::Range<double> heights{own.low, height > 0 ? own.high : own.low + gait.height};
    for_each_stroke_of(plan_->footprints(), body, [&](const rules::Stroke& side) {
      blockers.push_back(blocker_of(side, plan_->ground().heights_matter ? heights : kAllHeights, gait));
    });
  }
  return blockers;
}

void ReachPlan::make(Maps& made) const {
  const model::Reach& asked = layer_->ground_constraints.reach;
  Arena passing;
  const ReachTarget target = target_among(passing, made.targets);
  std::vector<rules::ReachMap> maps;
  bool has_floor = false;
  for (std::size_t i = 0; i < gaits_.size(); ++i) {
    const ReachProblem problem{.ground = ground_.get(),
                               .on_any_floor = &on_any_floor_,
                               .gait = gaits_[i],
                               .radii = {static_cast<double>(rule_.min_radius), static_cast<double>(rule_.max_radius)},
                               .blockers = build_bvh(made.arena, all_blockers(i, made.scenery), box_of_blocker),
                               .obstacles = plan_->solid_obstacles(),
                               .target = target};
    const MappedReach mapped = map_reach(made.arena, problem, domain_, *layer_);
    maps.push_back(mapped.map);
    has_floor = has_floor || mapped.target_has_floor;
  }
  made.maps = made.arena.keep(std::move(maps));
  const model::Layer* named = asked.layer < 0 ? nullptr : &plan_->scene().layers[static_cast<std::size_t>(asked.layer)];
  // Where chance places the target, one seed's bad luck is no error in the scene.
  if (has_floor || (named != nullptr && !model::stands_at_given_points(*named))) return;
  throw InputError(
      layer_->where,
      fmt::format("the target of `reach` in layer '{}' lies on no floor that one can stand on{}", layer_->name,
                  named != nullptr && made.targets.empty()
                      ? fmt::format(": every point of layer '{}' was refused", named->name)
                      : ""));
}

rules::Span<rules::ReachMap> ReachPlan::maps(const EarlierLayers& earlier, Arena& arena) const {
  Maps wanted;
  for (const std::size_t i : layers_on_the_way(plan_->scene(), index_)) {
    if (!earlier.is_lasting(i)) return {};
    add_bodies(*plan_, earlier, i,
               std::cmp_equal(i, layer_->ground_constraints.reach.layer) ? wanted.targets : wanted.scenery);
  }
  std::unique_lock lock(mutex_);
  std::shared_ptr<const Maps> found = last_;
  if (!found || !std::ranges::equal(found->targets, wanted.targets, {}, key_of, key_of) ||
      !std::ranges::equal(found->scenery, wanted.scenery, {}, key_of, key_of)) {
    lock.unlock();  // While it waits for a parallel loop, this thread may be given another seed's work.
    make(wanted);
    lock.lock();
    last_ = found = std::make_shared<const Maps>(std::move(wanted));
  }
  arena.share(found->arena);
  return found->maps;
}

std::size_t ReachPlan::bytes() const {
  const std::scoped_lock lock(mutex_);
  return arena_.bytes() + (last_ ? last_->arena.bytes() : 0);
}

rules::Known judge_reach(const rules::ReachRule& rule, const Box& box) {
  bool kept = true;
  bool broken = !rule.maps.empty();
  for (const rules::ReachMap& map : rule.maps) {
    for_each_leaf(map, rule.max_offset > 0 ? grown(box, ticks_over(static_cast<double>(rule.max_offset))) : box,
                  [&](const rules::ReachSquare& leaf, const Box& /*own*/) {
                    const std::span floors(map.floors.data + leaf.first, leaf.floors);
                    kept = kept && leaf.is_lone && std::min(floors[0].radius, floors[0].clearance) >= rule.max_radius;
                    broken = broken && std::ranges::count(floors, 0.0F, &rules::ReachFloor::radius) == leaf.floors;
                    return !kept && !broken;
                  });
  }
  return kept ? rules::Known::kKept : broken ? rules::Known::kBroken : rules::Known::kNothing;
}

}  // namespace strew::compile
