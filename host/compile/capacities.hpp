// The most slots and objects that any seed can give each layer of a scene.
#pragma once

#include <map>

#include "host/compile/layer_plan.hpp"

namespace strew::compile {

struct Capacity {
  std::uint64_t slots = 0;
  std::uint64_t objects = 0;
  std::uint64_t parents = 0;
  bool numbers_fit = true;                         // No seed gives the layer ids that need more than 63 bits.
  std::map<std::int32_t, std::uint64_t> by_asset;  // The most objects of each asset, or of -1 for bare points.
};

/// True if neither the seed nor an earlier layer changes where the layer's slots are, or how many.
bool has_fixed_slots(const model::Layer& layer);

/// By layer. The list ends before the first layer that can have more than `limit` slots.
std::vector<Capacity> capacities_of(const ScenePlan& plan, std::uint64_t limit);

}  // namespace strew::compile
