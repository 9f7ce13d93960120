// Attributes: the further columns of a layer's rows.
#pragma once

#include "kernels/rules/pose.hpp"

namespace strew::rules {

/// The i-th attribute of the slot `index`, which its final draw `draw` placed at `at`.
STREW_HOST_DEVICE float attribute_of(const Layer& layer, std::uint32_t i, Position at, std::uint32_t index,
                                     std::uint32_t draw) {
  const Attribute& attribute = layer.attributes[i];
  const Slot slot = any_slot_at(layer.slots, index);
  if (attribute.field.empty()) {
    const Words words = random_words(layer.slots.key ^ attribute.name_hash, Stream::kAttribute, slot.id, 0);
    return static_cast<float>(attribute.range.drawn_by(words.a));
  }
  const Floor floor = floor_for(layer, slot, site_of(layer.slots, slot, attempt_of(draw)), at, draw);
  return static_cast<float>(value_of(layer.fields, layer.footprints, attribute.field, at, floor));
}

}  // namespace strew::rules
