#pragma once

#include "host/compile/earlier_layers.hpp"
#include "host/compile/packing.hpp"
#include "host/compile/parties.hpp"

namespace strew::compile {

/// A layer as flat arrays, ready for any back end once any packing has had its Metropolis sweeps.
struct LayerPlan {
  std::shared_ptr<const LayerBasis> basis;
  Arena arena;
  rules::Layer rules;
  Packing packing;
  IdLayout ids;
  double zone_area = 0;                  // The part of the basis's `zone_area` that this plan's slots draw from.
  std::shared_ptr<DeviceStore> store{};  // Holds those of the layer's arrays that the host cannot read. May be null.
  double squared_radii = 0;              // Of the parents: roughly the sum of the squares of their outer radii.
  std::uint64_t drawn_seed = 0;          // `seed_of_retry`.
  std::optional<Parties> parties{};
};

/// The basis with a seed, what the layer faces and its reach maps: no slots, and no other rule about an earlier layer.
LayerPlan plan_rules(const ScenePlan& scene_plan, std::size_t index, std::uint64_t seed, const EarlierLayers& earlier);

/// Gives the device the plan's arrays that outlast it, so that they go up only once.
void keep_lasting_arrays(DeviceStore& store, const LayerPlan& plan);

/// Sets what follows from the other rules, once the layer's proximities are there.
void settle_rules(rules::Layer& layer, bool packed = false);

/// A plan like `plan_layer`'s, without what only an engine needs, and before any packing.
LayerPlan plan_slots(const ScenePlan& scene_plan, std::size_t index, std::uint64_t seed, const EarlierLayers& earlier,
                     const Box& homes);

/// Compiles a layer against the layers placed before it. A local layer gets only the slots whose homes are in the box.
LayerPlan plan_layer(const ScenePlan& scene_plan, std::size_t index, std::uint64_t seed, const EarlierLayers& earlier,
                     const Box& homes = rules::everywhere());

}  // namespace strew::compile
