// Sample draws that show how much of a layer's ground is legal. No placement depends on them.
#pragma once

#include "host/compile/scene_plan.hpp"
#include "kernels/backend/device_store.hpp"

namespace strew::compile {

constexpr std::uint32_t kSampleTrials = 4096;

struct GroundSample {
  double legal_share = 0;                          // The share of trials that pass the static constraints.
  double unexcluded_share = 0;                     // The share that pass, among trials that fit the zone.
  rules::Reason commonest = rules::Reason::kZone;  // The rule past the zone that most trials broke.
  float usual_lean = 0;                            // One legal trial in a hundred leans more.
};

/// The layer's proximities that name no earlier layer.
std::vector<rules::Proximity> fixed_proximities(const LayerBasis& basis);

/// Tests `trials` candidates against the static constraints, drawn evenly over the layer's zones or its part of them.
/// `store` holds those of the layer's arrays that are on a device.
GroundSample sample_ground(const rules::Layer& layer, std::uint32_t trials, DeviceStore* store = nullptr);

/// Samples a layer of cells in the box, whatever the seed, and by the rules that name no earlier layer.
GroundSample sample_fixed_ground(const ScenePlan& plan, std::size_t index, const Box& box);

}  // namespace strew::compile
