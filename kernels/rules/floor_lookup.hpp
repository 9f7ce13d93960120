// Finding the floor under a draw, by the cheapest way that can tell it.
#pragma once

#include "kernels/rules/floors.hpp"
#include "kernels/rules/pose.hpp"

namespace strew::rules {

STREW_HOST_DEVICE Floor floor_on_top(const Footprints& footprints, const Anchor& parent, Position at) {
  const Vec<double> lean = convert<double>(parent.body.lean);
  const double rise = rise_of(lean);
  const Slant top{parent.z + footprints.list[parent.body.footprint].top * static_cast<double>(parent.body.scale) / rise,
                  lean * (-1 / rise)};
  return {{top.at(to_units<double>(at - parent.body.at)), top.gradient}, parent.part, parent.surface, true, true, true};
}

/// The floor under a draw. Where only the stack of floors over the point can tell, it is what `search(choice, wish,
/// floor class)` returns.
template <typename Search>
STREW_INLINE Floor look_up_floor(const Layer& layer, const Slot& slot, const Site* site, Position at,
                                 std::uint32_t draw, Search search) {
  const Slots& slots = layer.slots;
  if (const Anchor* support = support_of(slots, slot)) return floor_on_top(layer.footprints, *support, at);
  const FloorChoice& choice =
      site != nullptr && site->choice > 0 ? layer.site_choices[site->choice - 1U] : layer.ground_constraints.choice;
  if (choice.sheet != FloorChoice::kSeveral) return floor_of_sheet(layer.ground, choice.sheet, at);
  FloorWish wish;
  if (slot.anchor != kNoAnchor) wish.parent = slots.anchors[slot.anchor].body.interval();
  if (slots.in_cells()) {
    wish.number = level_of_cell_slot(slots, slot.id);
  } else if (site != nullptr && site->has(Site::kLevel)) {
    wish.number = site->level;
  } else if (choice.numbers.size > 1) {
    const std::uint32_t word = random_words(slots.key, Stream::kLevel, slot.id, draw).a;
    wish.any = site != nullptr || !slots.tracks.stations.empty();
    wish.number = wish.any ? word : level_from(choice, word);
  }
  const FloorClass known = wish.any ? FloorClass{} : floor_class_at(layer.static_constraints.grid, at, wish.number);
  if (known.presence == FloorClass::Presence::kAbsent) return {};
  if (known.presence == FloorClass::Presence::kPresent && layer.ground.surfaces[known.surface].kind != Kind::kMesh)
    return floor_of_sheet(layer.ground, known.surface, at, true);
  return search(choice, wish, known);
}

}  // namespace strew::rules
