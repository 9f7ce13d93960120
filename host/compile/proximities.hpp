#pragma once

#include "host/compile/arena.hpp"
#include "host/model/scene.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::compile {

/// How a layer's tests of this distance deal with rounding. Points that the user placed may undercut it a little.
rules::Tolerance tolerance_for(const model::Scene& scene, const model::Layer& layer, double distance,
                               rules::InDoubt doubt = rules::InDoubt::kNear);

/// Every solid obstacle, grown by its pad. Or only those that have a true shape, or only those that have none.
rules::Region compile_solid_obstacles(Arena& arena, const model::Scene& scene, std::optional<bool> with_shapes = {});

/// The rule that the layer's objects do not collide with these.
inline rules::Proximity collision_with(const model::Scene& scene, const rules::Layer& layer,
                                       const rules::Bvh<rules::Body>& bodies) {
  return {rules::Reason::kCollision, false, static_cast<float>(scene.gap), {}, bodies, layer.colliding};
}

/// A rule, and the earlier layer whose bodies it still lacks, if it names one.
struct OpenProximity {
  rules::Proximity rule;
  std::optional<std::size_t> layer{};
};

/// The rules of a layer's `within` and `keep_away`, or of one of its species'.
std::vector<OpenProximity> compile_relations(Arena& arena, const model::Scene& scene, const model::Layer& layer,
                                             std::span<const model::Relation> within,
                                             std::span<const model::Relation> keep_away);

/// The layer's proximities in order of reason, without the collisions.
std::vector<OpenProximity> compile_proximities(Arena& arena, const model::Scene& scene, const model::Layer& layer,
                                               const rules::Region& solid_obstacles);

}  // namespace strew::compile
