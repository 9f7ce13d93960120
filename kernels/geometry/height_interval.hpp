// Height intervals, and the test of whether two things are on the same level.
#pragma once

#include "kernels/core/portable.hpp"

namespace strew::rules {

/// The heights that something takes up, and what it stands on.
struct HeightInterval {
  double ground = 0;
  double low = -kInfinity;
  double high = kInfinity;
  bool on_deck = false;  // The floor is a deck: a level plane, or the top of an object.
};

/// True if the intervals overlap. A thing shares no height with what it rests on. A thing with no height of its own
/// shares the height that it is at.
STREW_HOST_DEVICE bool share_height(const HeightInterval& a, const HeightInterval& b) {
  return (a.high > b.low || a.low >= b.low) && (b.high > a.low || b.low >= a.low);
}

STREW_HOST_DEVICE bool floors_are_one_level(const HeightInterval& a, const HeightInterval& b, double level_gap) {
  return a.on_deck && b.on_deck ? a.ground == b.ground : std::fabs(a.ground - b.ground) <= level_gap;
}

STREW_HOST_DEVICE bool same_level(const HeightInterval& a, const HeightInterval& b, double level_gap) {
  return share_height(a, b) || floors_are_one_level(a, b, level_gap);
}

}  // namespace strew::rules
