#include "kernels/backend/zone_squares.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "kernels/geometry/boxes.hpp"

namespace strew {
namespace {

using rules::Position;

constexpr double kAnyHeight = std::numeric_limits<double>::infinity();

/// How far a zone's round parts reach beyond its outline, in ticks. Rounding needs no padding: a zone accepts no pivot
/// within a few ticks of its outline.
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

/// Calls `visit(row, box)` for what the piece reaches of each row of squares, within the part. Stops and returns false
/// once `visit` does.
template <typename Visit>
bool all_rows_of(const rules::Trapezoid& piece, std::int64_t pad, const Box& part, std::int64_t origin,
                 std::int64_t side, Visit visit) {
  const std::int64_t bottom =
      std::max(static_cast<std::int64_t>(piece.bottom * rules::kTicksPerUnit) - pad, part.low.y);
  const std::int64_t top = std::min(static_cast<std::int64_t>(piece.top * rules::kTicksPerUnit) + pad, part.high.y);
  for (std::int64_t row = floor_divide(bottom - origin, side); bottom <= top && origin + row * side <= top; ++row) {
    const std::int64_t low = std::max(bottom, origin + row * side);
    const std::int64_t high = std::min(top, origin + (row + 1) * side - 1);
    const auto [from, to] = span_between(piece, low - pad, high + pad);
    const Box met{{std::max(from - pad, part.low.x), low}, {std::min(to + pad, part.high.x), high}};
    if (!is_empty(met) && !visit(row, met)) return false;
  }
  return true;
}

/// A search radius, from the middle of the part, that finds every piece that can reach the part.
std::int64_t reach_over(const Box& part, std::int64_t pad) {
  return std::max(part.high.x - part.low.x, part.high.y - part.low.y) + 2 * pad + 2;
}

/// What the pieces so far reach of each square, within a part of the world.
class ReachedSquares {
 public:
  ReachedSquares(Position origin, std::int64_t side, const Box& part, std::size_t limit)
      : origin_(origin), side_(side), part_(part), limit_(limit) {}

  /// False once there are more squares than the limit.
  bool add(const rules::Trapezoid& piece, std::int64_t pad) {
    return all_rows_of(piece, pad, part_, origin_.y, side_, [&](std::int64_t row, const Box& strip) {
      for (std::int64_t column = floor_divide(strip.low.x - origin_.x, side_);
           origin_.x + column * side_ <= strip.high.x; ++column) {
        const Box met{{std::max(strip.low.x, origin_.x + column * side_), strip.low.y},
                      {std::min(strip.high.x, origin_.x + (column + 1) * side_ - 1), strip.high.y}};
        if (latest_ == nullptr || latest_->first != Key(row, column))
          latest_ = &*reached_.try_emplace({row, column}, met).first;
        latest_->second = rules::merged(latest_->second, met);
        if (reached_.size() > limit_) return false;
      }
      return true;
    });
  }

  /// True only if no piece in the box could add to the squares.
  bool has_all_of(const Box& box) const {
    const Box part_met = overlap(box, part_);
    if (is_empty(part_met)) return true;
    const auto known = reached_.find(
        {floor_divide(part_met.low.y - origin_.y, side_), floor_divide(part_met.low.x - origin_.x, side_)});
    return known != reached_.end() && covers(known->second, part_met);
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
  for (const rules::Share& share : rules::footprints_of(layer))
    radius = std::max(radius, layer.footprints.list[share.footprint].outer * layer.slots.max_scale);
  return radius;
}

bool is_viable(const rules::CellClassGrid& grid, const Box& box, float radius) {
  if (grid.cell_classes.empty()) return true;
  const rules::Position size = rules::Position{grid.columns, grid.rows} * (std::int64_t{1} << grid.shift);
  const Box within = overlap(box, {grid.origin, grid.origin + size - rules::Position{1, 1}});
  return !is_empty(within) && any_square(grid, within, [&](rules::Position corner) {
    return rules::cell_class_for(grid, corner, radius).sure_reason() == rules::Reason::kNone;
  });
}

std::optional<Box> zone_bounds(const rules::StaticConstraints& static_constraints) {
  std::optional<Box> bounds;
  for (const rules::Zone& zone : static_constraints.zones) {
    const rules::Region& outline = zone.outline;
    const auto nodes = outline.packed.corners.empty() ? outline.interior.nodes : outline.packed.interior.nodes;
    if (nodes.empty()) continue;
    const Box& root = nodes[0].box;
    const std::int64_t pad = pad_of(zone);
    const Box padded{root.low - Position{pad, pad}, root.high + Position{pad, pad}};
    bounds = rules::merged(bounds.value_or(padded), padded);
  }
  const Box part = overlap(bounds.value_or(kNoBox), static_constraints.part);
  return is_empty(part) ? std::nullopt : std::optional(part);
}

std::optional<std::vector<ZoneSquare>> zone_squares(const rules::StaticConstraints& static_constraints, Position origin,
                                                    std::int64_t side, std::size_t limit) {
  const Box& part = static_constraints.part;
  if (is_empty(part)) return std::vector<ZoneSquare>();
  ReachedSquares reached(origin, side, part, limit);
  for (const rules::Zone& zone : static_constraints.zones) {
    const std::int64_t pad = pad_of(zone);
    const auto overflows = [&](const rules::Trapezoid& piece) { return !reached.add(piece, pad); };
    const auto stretch_overflows = [&](const rules::Stretch& stretch) {
      return !reached.has_all_of(grown(stretch.box, pad)) &&
             any_trapezoid(zone.outline.packed, stretch, -kAnyHeight, kAnyHeight, overflows);
    };
    const std::int64_t reach = reach_over(part, pad);
    if (rules::any_item(zone.outline.interior, middle_of(part), reach, overflows) ||
        rules::any_item(zone.outline.packed.interior, middle_of(part), reach, stretch_overflows))
      return std::nullopt;
  }
  return reached.list();
}

std::vector<ZoneRun> zone_runs(const rules::StaticConstraints& static_constraints, std::int64_t side) {
  std::vector<ZoneRun> runs;
  const auto join = [&] {
    std::ranges::sort(runs, {}, [](const ZoneRun& run) { return std::pair(run.row, run.first); });
    std::size_t count = 0;
    for (const ZoneRun& run : runs) {
      if (count > 0 && runs[count - 1].row == run.row && run.first <= runs[count - 1].last + 1) {
        runs[count - 1].last = std::max(runs[count - 1].last, run.last);
      } else {
        runs[count++] = run;
      }
    }
    runs.resize(count);
  };
  std::size_t room = 1 << 16;
  const auto add = [&](std::int64_t row, const Box& strip) {
    runs.push_back({row, floor_divide(strip.low.x, side), floor_divide(strip.high.x, side)});
    if (runs.size() < room) return true;
    join();
    room = std::max(room, 2 * runs.size());
    return true;
  };
  const Box& part = static_constraints.part;
  for (const rules::Zone& zone : is_empty(part) ? rules::Span<rules::Zone>() : static_constraints.zones) {
    const std::int64_t pad = pad_of(zone);
    rules::any_piece(zone.outline, middle_of(part), reach_over(part, pad),
                     [&](const rules::Trapezoid& piece) { return !all_rows_of(piece, pad, part, 0, side, add); });
  }
  join();
  return runs;
}

}  // namespace strew
