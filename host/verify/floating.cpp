#include "host/verify/floating.hpp"

#include "host/verify/own_floors.hpp"
#include "host/verify/surface_cuts.hpp"

namespace strew::verify {

double lifted_height(const World& world, const Placed& object) {
  return world.layer_of(object).ground_constraints.by_pivot ? object.row->z : body_in(world, object).lowest();
}

Fault floating_fault(const World& world, const Placed& object, const Hit& floor) {
  const model::Layer& layer = world.layer_of(object);
  if (const Fault fault = layer.tumbles ? Fault{} : tilt_fault(world, object, floor); !fault.rule.empty()) return fault;
  const double lift = lifted_height(world, object) - floor.z;
  const double give = cut_allowed(world, object) + 1e-6 * std::abs(lift) + (world.reading.foreign ? world.skin : 0);
  if (lift < layer.lift.min - give || lift > layer.lift.max + give ||
      std::abs(lift - static_cast<double>(object.row->clearance)) > give ||
      static_cast<std::size_t>(object.row->surface) != record_of(world, floor))
    return {name_of(Reason::kGrounding), "is not as high over its floor as `lift` asks, or as its row says"};
  if (layer.pinned) return {};
  Fault fault = terrain_fault(world, object, std::atan(length(floor.gradient)) / kDegree, floor.z, give);
  if (fault.rule.empty()) fault = cut_fault(world, object, std::nullopt, std::nullopt);
  return fault.rule.empty() ? kin_fault(world, object) : fault;
}

}  // namespace strew::verify
