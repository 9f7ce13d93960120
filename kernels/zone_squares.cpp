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

/// What the pieces so far reach of each square, within a part of the world.
class ReachedSquares {
 public:
  ReachedSquares(Position origin, std::int64_t side, const Box& part, std::size_t limit)
      : origin_(origin), side_(side), part_(part), limit_(limit) {}

  /// False once there are more squares than the limit.
  bool add(const rules::Trapezoid& piece, std::int64_t pad) {
    const std::int64_t bottom =
        std::max(static_cast<std::int64_t>(piece.bottom * rules::kTicksPerUnit) - pad, part_.low.y);
    const std::int64_t top = std::min(static_cast<std::int64_t>(piece.top * rules::kTicksPerUnit) + pad, part_.high.y);
    for (std::int64_t row = floor_divide(bottom - origin_.y, side_); bottom <= top && origin_.y + row * side_ <= top;
         ++row) {
      const std::int64_t low = std::max(bottom, origin_.y + row * side_);
      const std::int64_t high = std::min(top, origin_.y + (row + 1) * side_ - 1);
      const auto [from, to] = span_between(piece, low - pad, high + pad);
      const std::int64_t left = std::max(from - pad, part_.low.x);
      const std::int64_t right = std::min(to + pad, part_.high.x);
      for (std::int64_t column = floor_divide(left - origin_.x, side_);
           left <= right && origin_.x + column * side_ <= right; ++column) {
        const Box met{{std::max(left, origin_.x + column * side_), low},
                      {std::min(right, origin_.x + (column + 1) * side_ - 1), high}};
        if (latest_ == nullptr || latest_->first != Key(row, column))
          latest_ = &*reached_.try_emplace({row, column}, met).first;
        latest_->second = rules::merged(latest_->second, met);
        if (reached_.size() > limit_) return false;
      }
    }
    return true;
  }

  /// True only if nothing in the box could add to them.
  bool has_all_of(const Box& box) const {
    const Box most = overlap(box, part_);
    if (is_empty(most)) return true;
    const auto known =
        reached_.find({floor_divide(most.low.y - origin_.y, side_), floor_divide(most.low.x - origin_.x, side_)});
    return known != reached_.end() && covers(known->second, most);
  }

  std::vector<ZoneSquare> list() const {
    std::vector<ZoneSquare> squares;
    squares.reserve(reached_.size());
    for (const auto& [index, box] : reached_) squares.push_back({{index.second, index.first}, box});
    return squares;
  }

 private:
  using Key = std::pair<std::int64_t, std::int64_t>;  // The row and the column.

  Position origin_;
  std::int64_t side_;
  Box part_;
  std::size_t limit_;
  std::map<Key, Box> reached_;
  std::pair<const Key, Box>* latest_ = nullptr;  // Pieces come along a curve, so most meet the same square as the last.
};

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
  const Box& part = screen.part;
  if (is_empty(part)) return std::vector<ZoneSquare>();
  ReachedSquares reached(origin, side, part, limit);
  for (const rules::Zone& zone : screen.zones) {
    const std::int64_t pad = pad_of(zone);
    const auto overflows = [&](const rules::Trapezoid& piece) { return !reached.add(piece, pad); };
    const auto stretch_overflows = [&](const rules::Stretch& stretch) {
      return !reached.has_all_of(grown(stretch.box, pad)) &&
             any_trapezoid(zone.outline.packed, stretch, -kAnyHeight, kAnyHeight, overflows);
    };
    const std::int64_t reach = std::max(part.high.x - part.low.x, part.high.y - part.low.y) + 2 * pad + 2;
    if (rules::any_item(zone.outline.interior, middle_of(part), reach, overflows) ||
        rules::any_item(zone.outline.packed.interior, middle_of(part), reach, stretch_overflows))
      return std::nullopt;
  }
  return reached.list();
}

}  // namespace strew
