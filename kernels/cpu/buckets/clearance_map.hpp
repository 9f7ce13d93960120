// The clearance map: a conservative distance field of the placed footprints, for overfull layers.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "kernels/rules/pose.hpp"

namespace strew::cpu {

/// An upper bound, for each pixel, on the distance to the nearest placed footprint. In an overfull layer nearly every
/// draw lands on something, and a look-up or two shows that for a footprint of any form.
class ClearanceMap {
 public:
  /// Null where the draws still to come would not repay painting the objects.
  static std::unique_ptr<ClearanceMap> if_worthwhile(const rules::Layer& layer, double draws);

  ClearanceMap(const rules::Layer& layer, const rules::Box& bounds, double pixel);

  void add(const rules::Body& body);

  /// Moves to the front, in order, the candidates that the map cannot show to conflict, and returns them.
  std::span<rules::DrawnCandidate> filter(std::span<rules::DrawnCandidate> candidates,
                                          const rules::PairConstraint& widest) const;

 private:
  /// Clearances are kept in these parts of a pixel, up to `kUnknown`.
  static constexpr float kLevelsPerPixel = 4;
  static constexpr std::int16_t kUnknown = 32767;

  static constexpr int kFacingBits = 9;

  struct Disc {
    rules::Vec<float> centre;
    float radius = 0;
  };

  /// Shapes that lie inside a footprint. A round one has no corners.
  struct Inscribed {
    std::vector<rules::Vec<float>> corners;
    std::vector<Disc> discs;  // The disc likeliest to land on something comes first.
  };

  static Inscribed inscribe(const rules::Footprints& footprints, std::uint32_t index);

  static rules::Vec<float> turned(rules::Vec<float> point, rules::Vec<float> axis) {
    return {axis.x * point.x - axis.y * point.y, axis.y * point.x + axis.x * point.y};
  }

  rules::Vec<float> in_pixels(rules::Position at) const {
    return rules::to_units<float>(at - origin_) * pixels_per_unit_;
  }

  /// True only if something placed is within `reach` of `at`, both in pixels. The outermost pixels are never painted.
  bool surely_within(rules::Vec<float> at, float reach) const {
    const auto inside = [](float value, float size) {
      return static_cast<int>(
          std::clamp<std::int64_t>(static_cast<std::int64_t>(value), 0, static_cast<std::int64_t>(size) - 1));
    };
    const std::int16_t level = levels_[index_of(inside(at.x, size_.x), inside(at.y, size_.y))];
    return static_cast<float>(level) < std::min(reach * kLevelsPerPixel, float{kUnknown});
  }

  std::size_t index_of(int column, int row) const {
    return static_cast<std::size_t>(row) * columns_ + static_cast<std::size_t>(column);
  }

  rules::Footprints footprints_;
  bool of_pivots_;  // The map is of pivots and not footprints, because spacing between pivots rejects the most.
  rules::Position origin_;
  float pixels_per_unit_;
  float furthest_;  // In pixels: no test asks about more clearance than this.
  rules::Vec<float> size_;
  std::size_t columns_;
  std::vector<std::int16_t> levels_;
  std::vector<Inscribed> inscribed_;  // By footprint.
  std::size_t max_discs_ = 0;
  std::vector<rules::Vec<float>> facings_;
};

}  // namespace strew::cpu
