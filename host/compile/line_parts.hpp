// The parts of a line on which something holds.
#pragma once

#include <algorithm>
#include <vector>

#include "host/model/ground.hpp"
#include "host/model/point3.hpp"

namespace strew::compile {

/// Shares of the way along a line.
using LinePart = model::Range<double>;

inline model::Point3 point_along(const model::Rim& line, double share) {
  return share == 0 ? line.from : share == 1 ? line.to : line.from + (line.to - line.from) * share;
}

inline model::Rim part_of(const model::Rim& line, LinePart part) {
  return {point_along(line, part.min), point_along(line, part.max)};
}

/// In order, with those that are no more than `gap` apart made one.
inline std::vector<LinePart> joined(std::vector<LinePart> parts, double gap) {
  std::ranges::sort(parts, {}, &LinePart::min);
  std::vector<LinePart> all;
  for (const LinePart part : parts) {
    if (all.empty() || part.min - all.back().max > gap) all.push_back(part);
    all.back().max = std::max(all.back().max, part.max);
  }
  return all;
}

/// The parts of `whole` that are longer than `shortest`, and in none of `taken`.
inline std::vector<LinePart> left_over(LinePart whole, std::vector<LinePart> taken, double shortest) {
  taken.push_back({whole.max, whole.max});
  std::ranges::sort(taken, {}, &LinePart::min);
  std::vector<LinePart> left;
  double reached = whole.min;
  for (const LinePart part : taken) {
    const double end = std::min(part.min, whole.max);
    if (end - reached > shortest) left.push_back({reached, end});
    reached = std::max(reached, part.max);
  }
  return left;
}

/// The last share from `inside` towards `outside` at which `holds` is known to be true, by bisection.
template <typename Holds>
double last_share_where(double inside, double outside, Holds holds) {
  constexpr int kHalvings = 8;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (inside + outside) / 2;
    (holds(middle) ? inside : outside) = middle;
  }
  return inside;
}

}  // namespace strew::compile
