// Which of a solved part's placements and refusals go out: those of its tile, and of the run's window.
#pragma once

#include "kernels/rules/families.hpp"
#include "kernels/rules/row.hpp"

namespace strew::rules {

struct Selection {
  Box tile = everywhere();  // Holds the pivot of each selected object's first ancestor.
  bool has_window = false;
  Vec<double> window_low;  // The window holds its low edges and not its high ones.
  Vec<double> window_high;
  Vec<double> middle;  // What had nowhere to go counts as here, in the middle of its layer.
};

STREW_HOST_DEVICE bool is_selected(const Slots& slots, const Selection& selection, std::uint32_t index,
                                   std::uint32_t attempt, Position at) {
  if (!holds(selection.tile, slots.anchors.empty() ? at : root_of(slots, any_slot_at(slots, index), at))) return false;
  if (!selection.has_window) return true;
  Vec<double> pivot = written_pivot(slots, index, attempt, at);
  if (pivot.x > kNowhere / 2) pivot = selection.middle;
  return pivot.x >= selection.window_low.x && pivot.y >= selection.window_low.y && pivot.x < selection.window_high.x &&
         pivot.y < selection.window_high.y;
}

/// A refusal goes by its slot's first draw.
STREW_HOST_DEVICE bool refusal_is_selected(const Layer& layer, const Selection& selection, std::uint32_t index) {
  return is_selected(layer.slots, selection, index, 0, draw_candidate(layer, index, 0).candidate.at);
}

}  // namespace strew::rules
