#include "host/compile/residence.hpp"

#include <algorithm>

namespace strew::compile {

rules::Bvh<rules::Body> fetched(DeviceStore* store, const rules::Bvh<rules::Body>& bvh) {
  rules::Bvh<rules::Body> copy{fetched(store, bvh.nodes), fetched(store, bvh.items), bvh.entrances};
  copy.entrances.squares = fetched(store, bvh.entrances.squares);
  return copy;
}

void fetch_arrays(DeviceStore* store, rules::Slots& slots) {
  slots.anchors = fetched(store, slots.anchors);
  slots.anchor_of = fetched(store, slots.anchor_of);
  slots.supports = fetched(store, slots.supports);
  slots.facing.bodies = fetched(store, slots.facing.bodies);
}

void fetch_arrays(DeviceStore* store, Arena& arena, rules::Layer& layer) {
  if (!reads_device(store, layer)) return;
  fetch_arrays(store, layer.slots);
  rules::StaticConstraints& constraints = layer.static_constraints;
  for (rules::Span<rules::Proximity>* list : {&constraints.proximities, &layer.fields.targets}) {
    std::vector<rules::Proximity> copies(list->begin(), list->end());
    for (rules::Proximity& rule : copies) rule.bodies = fetched(store, rule.bodies);
    *list = arena.keep(std::move(copies));
  }
  constraints.parents = fetched(store, constraints.parents);
  constraints.grid.cell_classes = fetched(store, constraints.grid.cell_classes);
  constraints.grid.first_clear = fetched(store, constraints.grid.first_clear);
  constraints.grid.clear = fetched(store, constraints.grid.clear);
}

bool fields_read_device(const DeviceStore& store, const rules::Layer& layer) {
  return std::ranges::any_of(layer.fields.targets, [&](const rules::Proximity& target) {
    return store.is_resident(target.bodies.items.data);
  });
}

bool reads_device(const DeviceStore* store, const rules::Layer& layer) {
  // Cell classes are resident only beside resident bodies.
  return store != nullptr &&
         (tests_on_device(store, layer) != 0 || fields_read_device(*store, layer) ||
          store->is_resident(layer.slots.anchors.data) || store->is_resident(layer.slots.facing.bodies.items.data) ||
          store->is_resident(layer.static_constraints.parents.data));
}

std::uint16_t tests_on_device(const DeviceStore* store, const rules::Layer& layer) {
  std::uint16_t tests = 0;
  const rules::Span<rules::Proximity> proximities = layer.static_constraints.proximities;
  for (std::uint32_t i = 0; store != nullptr && i < proximities.size; ++i) {
    if (store->is_resident(proximities[i].bodies.items.data)) tests |= rules::CellClass::proximity_test(i);
  }
  return tests;
}

}  // namespace strew::compile
