#include "kernels/zone_squares.hpp"

#include <algorithm>
#include <map>

namespace strew {
namespace {

using rules::Box;
using rules::Position;

std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// Roundings need none: a zone accepts no pivot within a few ticks of its outline.
std::int64_t pad_of(const rules::Zone& zone) { return zone.bulge > 0 ? rules::ticks_beyond(zone.bulge) : 0; }

/// The extent in x of the piece between two heights, given in ticks.
std::pair<std::int64_t, std::int64_t> span_between(const rules::Trapezoid& piece, std::int64_t low, std::int64_t high) {
  const auto along = [&](std::int64_t y, double at_bottom, double at_top) {
    const double up = (static_cast<double>(y) / rules::kTicksPerUnit - piece.bottom) / (piece.top - piece.bottom);
    return static_cast<std::int64_t>((at_bottom + std::clamp(up, 0.0, 1.0) * (at_top - at_bottom)) *
                                     rules::kTicksPerUnit);
  };
  return {std::min(along(low, piece.bottom_left, piece.top_left), along(high, piece.bottom_left, piece.top_left)),
          std::max(along(low, piece.bottom_right, piece.top_right), along(high, piece.bottom_right, piece.top_right))};
}

}  // namespace

std::optional<Box> zone_bounds(const rules::Screen& screen) {
  std::optional<Box> bounds;
  for (const rules::Zone& zone : screen.zones) {
    if (zone.outline.interior.nodes.empty()) continue;
    const Box& root = zone.outline.interior.nodes[0].box;
    const std::int64_t pad = pad_of(zone);
    const Box padded{root.low - Position{pad, pad}, root.high + Position{pad, pad}};
    bounds = rules::merged(bounds.value_or(padded), padded);
  }
  return bounds;
}

std::optional<std::vector<ZoneSquare>> zone_squares(const rules::Screen& screen, Position origin, std::int64_t side,
                                                    std::size_t limit) {
  std::map<std::pair<std::int64_t, std::int64_t>, Box> reached;
  for (const rules::Zone& zone : screen.zones) {
    const std::int64_t pad = pad_of(zone);
    for (const rules::Trapezoid& piece : zone.outline.interior.items) {
      const std::int64_t bottom = static_cast<std::int64_t>(piece.bottom * rules::kTicksPerUnit) - pad;
      const std::int64_t top = static_cast<std::int64_t>(piece.top * rules::kTicksPerUnit) + pad;
      for (std::int64_t row = floor_divide(bottom - origin.y, side); origin.y + row * side <= top; ++row) {
        const std::int64_t low = std::max(bottom, origin.y + row * side);
        const std::int64_t high = std::min(top, origin.y + (row + 1) * side - 1);
        const auto [left, right] = span_between(piece, low - pad, high + pad);
        for (std::int64_t column = floor_divide(left - pad - origin.x, side); origin.x + column * side <= right + pad;
             ++column) {
          const Box part{{std::max(left - pad, origin.x + column * side), low},
                         {std::min(right + pad, origin.x + (column + 1) * side - 1), high}};
          Box& box = reached.try_emplace({row, column}, part).first->second;
          box = rules::merged(box, part);
          if (reached.size() > limit) return std::nullopt;
        }
      }
    }
  }
  std::vector<ZoneSquare> squares;
  squares.reserve(reached.size());
  for (const auto& [index, box] : reached) squares.push_back({{index.second, index.first}, box});
  return squares;
}

}  // namespace strew
