#include "host/model/round_parts.hpp"

#include <bit>
#include <cassert>
#include <cmath>
#include <numbers>

#include "kernels/geometry/angle.hpp"

namespace strew::model {
namespace {

/// In metres: how far a round part may reach beyond its outline, unless that would take over `kMaxSides`.
constexpr double kBulge = 0.004;
constexpr std::uint32_t kMaxSides = 1024;

/// The i-th of `kMaxSides` steps through half a turn.
rules::Vec<double> way_at(std::uint32_t i) {
  static const std::vector<rules::Vec<double>> kWays = [] {
    std::vector<rules::Vec<double>> ways;
    for (std::uint64_t step = 0; step <= kMaxSides; ++step)
      ways.push_back(rules::direction<double>(static_cast<rules::Angle>((step << 31) / kMaxSides)));
    return ways;
  }();
  return kWays[i];
}

}  // namespace

std::uint32_t sides_for(const Capsule& capsule, double metres_per_unit) {
  const double needed = std::numbers::pi * std::sqrt(capsule.radius * metres_per_unit / (8 * kBulge));
  const double min = capsule.from == capsule.to ? 64 : 8;
  return std::bit_ceil(static_cast<std::uint32_t>(std::clamp(std::ceil(needed), min, double{kMaxSides})));
}

Ring inscribed(const Capsule& capsule, std::uint32_t sides) {
  assert(std::has_single_bit(sides) && sides <= kMaxSides);
  const Point along{capsule.to.x - capsule.from.x, capsule.to.y - capsule.from.y};
  const double length = std::sqrt(along.x * along.x + along.y * along.y);
  const Point right = length > 0 ? Point{along.y / length, -along.x / length} : Point{1, 0};
  Ring ring;
  ring.reserve(std::size_t{2} * (length > 0 ? sides + 1 : sides));
  const auto add_half_circle = [&](Point centre, Point start, std::uint32_t left_out_at_each_end) {
    for (std::uint32_t i = left_out_at_each_end; i <= sides - left_out_at_each_end; ++i) {
      const rules::Vec<double> turn = way_at(i * (kMaxSides / sides)) * capsule.radius;
      ring.push_back(
          {centre.x + (start.x * turn.x - start.y * turn.y), centre.y + (start.y * turn.x + start.x * turn.y)});
    }
  };
  add_half_circle(capsule.to, right, 0);
  add_half_circle(capsule.from, {-right.x, -right.y}, length > 0 ? 0 : 1);
  return ring;
}

Point corner_in_circle(const Capsule& circle, std::uint32_t sides, std::uint32_t corner) {
  const bool below = corner > sides;
  const rules::Vec<double> turn =
      way_at((below ? corner - sides : corner) * (kMaxSides / sides)) * (below ? -circle.radius : circle.radius);
  return {circle.from.x + turn.x, circle.from.y + turn.y};
}

}  // namespace strew::model
