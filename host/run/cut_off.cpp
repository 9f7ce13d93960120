#include "host/run/cut_off.hpp"

#include "host/compile/reach/reach_map.hpp"
#include "host/run/retries.hpp"

namespace strew {
namespace {

/// The furthest that a point of the box is inside an edge.
float room_in(const Box& box, const rules::Blocker& edge) {
  double room = 0;
  for (const rules::Position corner : {box.low, box.high, {box.low.x, box.high.y}, {box.high.x, box.low.y}})
    room = std::max(room, edge.distance_inside(rules::to_units<double>(corner)));
  return static_cast<float>(room);
}

void add_cut_off(const rules::ReachRule& rule, const Box& within, std::vector<CutOff>& pieces) {
  const auto point_of = [](rules::Position at) {
    return model::Point{rules::to_units<double>(at).x, rules::to_units<double>(at).y};
  };
  for (const rules::ReachMap& map : rule.maps) {
    compile::for_each_leaf(map, within, [&](const rules::ReachSquare& leaf, const Box& box) {
      const Box shown = overlap(box, within);
      for (const rules::ReachFloor& floor : std::span(map.floors.data + leaf.first, leaf.floors)) {
        const bool has_edge = floor.edge != rules::ReachFloor::kNoEdge;
        const rules::Stroke edge = has_edge ? map.blockers.items[floor.edge].stroke : rules::Stroke();
        const bool is_open = (has_edge ? room_in(shown, map.blockers.items[floor.edge]) : floor.clearance) >
                             std::max(rule.min_radius, 1.01F * floor.radius);
        if (!is_open || floor.radius >= rule.max_radius) continue;
        pieces.push_back({{point_of(shown.low), point_of(shown.high)},
                          static_cast<double>(floor.z),
                          {{edge.from.x, edge.from.y}, {edge.to.x, edge.to.y}}});
      }
      return false;
    });
  }
}

}  // namespace

std::vector<CutOff> cut_off_ground(const model::Scene& scene, std::uint64_t seed, const compile::ScenePlan* plan) {
  const auto walks = [](const model::Layer& layer) { return layer.ground_constraints.reach.applies; };
  if (std::ranges::none_of(scene.layers, walks)) return {};
  std::optional<compile::ScenePlan> own;
  if (plan == nullptr) plan = &own.emplace(scene, true);
  Options options;
  options.seed = seed;
  options.backend = Backend::kCpu;
  Placer placer(Backend::kCpu, 0, {});
  world::Solver solver(*plan, placer, seed, retry_that_stands(scene, options), {});
  std::vector<CutOff> pieces;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    if (!walks(scene.layers[i])) continue;
    const compile::LayerPlan planned = solver.plan_reach(i);
    add_cut_off(planned.rules.ground_constraints.reach, plan->localities()[i].bounds, pieces);
  }
  return pieces;
}

}  // namespace strew
