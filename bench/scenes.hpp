// The benchmark scenes, at any size. The tests run them too.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

namespace strew::bench {

enum class Work : std::uint8_t { kFill, kCount, kBoxes, kMixed };

constexpr std::array<const char*, 4> kWorkNames{"fill", "count", "boxes", "mixed"};

constexpr double kCarLength = 4.5;
constexpr double kCarWidth = 1.8;
constexpr double kPersonRadius = 0.25;
constexpr double kPersonSpacing = 0.8;
constexpr double kRoadWidth = 8;

/// A square with `objects` in it; about so many for a fill.
struct Workload {
  Work work = Work::kFill;
  std::uint64_t objects = 0;

  double side() const {
    constexpr std::array kSideForAMillion{1255.0, 1600.0, 4811.0, 1800.0};
    return std::round(kSideForAMillion.at(static_cast<std::size_t>(work)) *
                      std::sqrt(static_cast<double>(objects) / 1e6));
  }

  std::uint64_t cars() const { return work == Work::kBoxes ? objects : work == Work::kMixed ? objects / 20 : 0; }

  /// The share of the square that so many placed objects take. Discs count as wide as their spacing.
  double cover(std::uint64_t placed) const {
    const double spacing = work == Work::kMixed ? kPersonSpacing : 1;
    const double discs = static_cast<double>(placed - std::min(placed, cars())) * std::atan(1.0) * spacing * spacing;
    return (discs + static_cast<double>(std::min(placed, cars())) * kCarLength * kCarWidth) / (side() * side());
  }

  std::string yaml() const {
    const std::string head = fmt::format(
        "seed: 1\nzones: {{square: {{rect: [0, 0, {0}, {0}]}}}}\n"
        "assets: {{car: {{size: [{1}, {2}]}}, person: {{radius: {3}}}}}\n",
        side(), kCarLength, kCarWidth, kPersonRadius);
    const std::string car_layer =
        fmt::format("- {{name: cars, zone: square, contain: pivot, assets: car, count: {}}}\n", cars());
    if (work == Work::kFill) return head + "layers: [{name: points, zone: square, fill: true, spacing: 1}]";
    if (work == Work::kCount)
      return head + fmt::format("layers: [{{name: points, zone: square, count: {}, spacing: 1}}]", objects);
    if (work == Work::kBoxes) return head + "layers:\n" + car_layer;
    return head + fmt::format(
                      "obstacles: {{road: {{line: [[-9, -9], [{0}, {0}]], width: {1}}}}}\nlayers:\n{2}"
                      "- {{name: crowd, zone: square, contain: pivot, assets: person, count: {3}, spacing: {4}}}",
                      side() + 9, kRoadWidth, car_layer, objects - cars(), kPersonSpacing);
  }
};

}  // namespace strew::bench
