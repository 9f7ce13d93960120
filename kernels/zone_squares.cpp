#include "kernels/zone_squares.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "kernels/boxes.hpp"

namespace strew {
namespace {

using rules::Position;

constexpr double kAnyHeight = std::numeric_limits<double>::infinity();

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

float largest_outer_radius(const rules::Layer& layer) {
  float radius = 0;
  for (const rules::Share& share : layer.slots.shares)
    radius = std::max(radius, layer.footprints.list[share.footprint].outer * layer.slots.most_scale);
  return radius;
}

bool is_hopeful(const rules::HintGrid& grid, const Box& box, float radius) {
  if (grid.hints.empty()) return true;
  const std::int64_t side = std::int64_t{1} << grid.shift;
  const Box squares = overlap(squares_of({box.low - grid.origin, box.high - grid.origin}, side),
                              {{0, 0}, {grid.columns - 1, grid.rows - 1}});
  for (std::int64_t row = squares.low.y; row <= squares.high.y; ++row) {
    for (std::int64_t column = squares.low.x; column <= squares.high.x; ++column) {
      const rules::Hint hint = rules::hint_for(grid, grid.origin + rules::Position{column, row} * side, radius);
      if (hint.sure_reason() == rules::Reason::kNone) return true;
    }
  }
  return false;
}

std::optional<Box> zone_bounds(const rules::Screen& screen) {
  std::optional<Box> bounds;
  for (const rules::Zone& zone : screen.zones) {
    const rules::Region& outline = zone.outline;
    const auto nodes = outline.packed.corners.empty() ? outline.interior.nodes : outline.packed.interior.nodes;
    if (nodes.empty()) continue;
    const Box& root = nodes[0].box;
    const std::int64_t pad = pad_of(zone);
    const Box padded{root.low - Position{pad, pad}, root.high + Position{pad, pad}};
    bounds = rules::merged(bounds.value_or(padded), padded);
  }
  const Box part = overlap(bounds.value_or(kNoBox), screen.part);
  return is_empty(part) ? std::nullopt : std::optional(part);
}

std::optional<std::vector<ZoneSquare>> zone_squares(const rules::Screen& screen, Position origin, std::int64_t side,
                                                    std::size_t limit) {
  std::map<std::pair<std::int64_t, std::int64_t>, Box> reached;
  auto latest = reached.end();  // Pieces come in order along a curve, so most meet the same square as the last.
  const Box& part = screen.part;
  for (const rules::Zone& zone : screen.zones) {
    const std::int64_t pad = pad_of(zone);
    const auto overflows = [&](const rules::Trapezoid& piece) {
      const std::int64_t bottom =
          std::max(static_cast<std::int64_t>(piece.bottom * rules::kTicksPerUnit) - pad, part.low.y);
      const std::int64_t top = std::min(static_cast<std::int64_t>(piece.top * rules::kTicksPerUnit) + pad, part.high.y);
      for (std::int64_t row = floor_divide(bottom - origin.y, side); bottom <= top && origin.y + row * side <= top;
           ++row) {
        const std::int64_t low = std::max(bottom, origin.y + row * side);
        const std::int64_t high = std::min(top, origin.y + (row + 1) * side - 1);
        const auto [from, to] = span_between(piece, low - pad, high + pad);
        const std::int64_t left = std::max(from - pad, part.low.x);
        const std::int64_t right = std::min(to + pad, part.high.x);
        for (std::int64_t column = floor_divide(left - origin.x, side);
             left <= right && origin.x + column * side <= right; ++column) {
          const Box met{{std::max(left, origin.x + column * side), low},
                        {std::min(right, origin.x + (column + 1) * side - 1), high}};
          if (latest == reached.end() || latest->first != std::pair(row, column))
            latest = reached.try_emplace({row, column}, met).first;
          latest->second = rules::merged(latest->second, met);
          if (reached.size() > limit) return true;
        }
      }
      return false;
    };
    const std::int64_t reach = std::max(part.high.x - part.low.x, part.high.y - part.low.y) + 2 * pad + 2;
    const auto stretch_overflows = [&](const rules::Stretch& stretch) {
      const Box most = overlap(grown(stretch.box, pad), part);
      if (is_empty(most)) return false;
      const auto known =
          reached.find({floor_divide(most.low.y - origin.y, side), floor_divide(most.low.x - origin.x, side)});
      if (known != reached.end() && covers(known->second, most)) return false;
      return any_trapezoid(zone.outline.packed, stretch, -kAnyHeight, kAnyHeight, overflows);
    };
    if (is_empty(part)) break;
    if (rules::any_item(zone.outline.interior, middle_of(part), reach, overflows) ||
        rules::any_item(zone.outline.packed.interior, middle_of(part), reach, stretch_overflows))
      return std::nullopt;
  }
  std::vector<ZoneSquare> squares;
  squares.reserve(reached.size());
  for (const auto& [index, box] : reached) squares.push_back({{index.second, index.first}, box});
  return squares;
}

}  // namespace strew
