// Heights, and the levels that they sort things into.
#pragma once

#include "kernels/core/portable.hpp"

namespace strew::rules {

/// The heights that something takes up, and what it stands on.
struct HeightInterval {
  double ground = 0;
  double low = -kInfinity;
  double high = kInfinity;
  bool on_deck = false;  // A level plane, or the top of an object.
};

/// To rest on something is to share no height with it. Things with no height of their own share the one they are at.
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
