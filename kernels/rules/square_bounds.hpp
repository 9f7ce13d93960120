// What holds for every draw in a square of ground, or in each of its 8 x 8 parts. Cell classes are made of these
// bounds.
#pragma once

#include <numbers>

#include "kernels/rules/layer.hpp"
#include "kernels/rules/proximity.hpp"

namespace strew::rules {

enum class Known : std::uint8_t { kNothing, kKept, kBroken };

/// Far more than the rules' own slack, so that a cell class never differs from the rule that it stands for.
constexpr float kSquareLeeway = 1.002F;

/// Every pivot of a square is within `reach` of `centre`, and every footprint within `radius` of its pivot.
struct Square {
  Body centre;
  float reach = 0;
  float radius = 0;
};

/// The 2^level by 2^level squares of the grid from this column and row, as one. Its `radius` is left at 0.
STREW_HOST_DEVICE Square square_from(const CellClassGrid& grid, std::uint32_t column, std::uint32_t row, int level) {
  const std::int64_t half = std::int64_t{1} << (grid.shift + level - 1);
  const Position middle = grid.origin + Position{column, row} * (std::int64_t{1} << grid.shift) + Position{half, half};
  return {{.at = middle}, std::numbers::sqrt2_v<float> * kSquareLeeway * to_units<float>({half + 1, 0}).x};
}

/// The width of the grid's squares, in units.
STREW_HOST_DEVICE float square_side(const CellClassGrid& grid) {
  return to_units<float>({std::int64_t{1} << grid.shift, 0}).x;
}

/// A square with more items about it is taken to have no clear part.
constexpr std::uint32_t kMaxItemsMarked = 64;

/// Gathers the parts of one square that are within some distance of items. All `add` functions return true once there
/// is no use in adding more.
class PartMarks {
 public:
  STREW_HOST_DEVICE PartMarks(const Square& square, float side, float distance)
      : middle_(square.centre.at),
        step_(side / kAcross),
        reach_(square.reach),
        distance_(distance * kSquareLeeway + square.reach / kAcross) {}

  STREW_HOST_DEVICE std::uint64_t marked() const { return items_ > kMaxItemsMarked ? kAll : marked_; }

  STREW_HOST_DEVICE std::uint64_t surely_marked() const { return marked_; }

  /// In ticks from the middle: no item further away marks a part.
  STREW_HOST_DEVICE std::int64_t search() const { return ticks_beyond(reach_ + distance_); }

  STREW_HOST_DEVICE bool add_disc(Position at, float radius) {
    const Vec<float> centre = to_units<float>(at - middle_);
    const float reach = radius * kSquareLeeway + distance_;
    if (dot(centre, centre) > (reach + reach_) * (reach + reach_)) return false;
    return add_rows(centre.y - reach, centre.y + reach, [&](float y) {
      const float half = std::sqrt(std::fabs(reach * reach - (y - centre.y) * (y - centre.y)));
      return Vec<float>{centre.x - half, centre.x + half};
    });
  }

  /// Takes the stroke for the band about its line, within its bounds.
  STREW_HOST_DEVICE bool add_stroke(const Stroke& stroke) {
    const Vec<double> middle = to_units<double>(middle_);
    const double reach = stroke.radius * double{kSquareLeeway} + double{distance_};
    if (stroke.is_beyond(middle, double{distance_ + reach_} + 0.002 * stroke.radius)) return false;
    const Vec<double> from = stroke.from - middle;
    const Vec<double> to = stroke.to - middle;
    const Vec<double> along = to - from;
    const bool is_level = !(std::fabs(along.y) > 1e-6 * std::fabs(along.x));
    const double run = is_level ? 0 : along.x / along.y;
    const double half_width = is_level ? kInfinity : reach * std::sqrt(1 + run * run);
    const double left = min(from.x, to.x) - reach;
    const double right = max(from.x, to.x) + reach;
    return add_rows(min(from.y, to.y) - reach, max(from.y, to.y) + reach, [&](double y) {
      const double x = from.x + (y - from.y) * run;
      return Vec<double>{max(x - half_width, left), min(x + half_width, right)};
    });
  }

  /// Marks the parts whose middles the piece holds, or misses by under half a part. Of a part that is near none of its
  /// region's strokes, the mark tells whether the part is inside.
  STREW_HOST_DEVICE bool add_piece(const Trapezoid& piece) {
    const Vec<double> middle = to_units<double>(middle_);
    const double bottom = piece.bottom - middle.y;
    const double per_height = 1 / (piece.top - piece.bottom);
    const double spare = double{step_} / 2;
    return add_rows(bottom, piece.top - middle.y, [&](double y) {
      const double up = (y - bottom) * per_height;
      return Vec<double>{piece.bottom_left + up * (piece.top_left - piece.bottom_left) - middle.x - spare,
                         piece.bottom_right + up * (piece.top_right - piece.bottom_right) - middle.x + spare};
    });
  }

  /// `add_strokes` and `add_interior` take the items whose owners `counts` accepts.
  template <typename Counts = Everything>
  STREW_HOST_DEVICE bool add_strokes(const Region& region, Counts counts = {}) {
    return any_stroke(region, middle_, search(),
                      [&](const Stroke& one) { return counts(one.owner) && add_stroke(one); });
  }
  template <typename Counts = Everything>
  STREW_HOST_DEVICE bool add_interior(const Region& region, Counts counts = {}) {
    return any_piece(region, middle_, ticks_beyond(reach_),
                     [&](const Trapezoid& one) { return counts(one.owner) && add_piece(one); });
  }

 private:
  static constexpr std::uint32_t kAcross = CellClassGrid::kPartsAcross;
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};

  /// How many columns, or rows, have their middles no further on than this offset from the square's.
  template <typename T>
  STREW_HOST_DEVICE std::uint32_t parts_up_to(T offset) const {
    const T parts = clamped<T>(offset * per_step_ + T{kAcross + 1} / 2, 0, kAcross);
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(parts));
  }

  /// Marks the rows between two offsets. `span_at` gives the offsets between which a row is marked, for that row's
  /// offset.
  template <typename T, typename SpanAt>
  STREW_HOST_DEVICE bool add_rows(T bottom, T top, SpanAt span_at) {
    std::uint64_t own = 0;
    for (std::uint32_t row = parts_up_to(bottom), end = parts_up_to(top); row < end; ++row) {
      const auto [left, right] = span_at((static_cast<T>(row) - T{kAcross - 1} / 2) * step_);
      own |= std::uint64_t{(~0U << parts_up_to(left)) & ~(~0U << parts_up_to(right))} << (row * kAcross);
    }
    marked_ |= own;
    return ++items_ > kMaxItemsMarked || marked_ == kAll;
  }

  Position middle_;
  float step_;
  float per_step_ = 1 / step_;
  float reach_;
  float distance_;  // From an item to the middle of a part that it marks.
  std::uint64_t marked_ = 0;
  std::uint32_t items_ = 0;
};

/// The parts of a square of this side where a footprint may come within the rule's distance of its target.
STREW_HOST_DEVICE std::uint64_t parts_near(const Footprints& footprints, const Proximity& rule, const Square& square,
                                           float side) {
  PartMarks marks(square, side,
                  max(rule.distance, 0.0F) + (rule.from_pivot ? 0 : square.radius) + rule.region.slack +
                      std::fabs(rule.tolerance.excess));
  if (rule.bodies.items.empty()) {
    if (!marks.add_strokes(rule.region)) marks.add_interior(rule.region);
  } else {
    any_item(rule.bodies, square.centre.at, marks.search(), [&](const Body& other) {
      return marks.add_disc(other.at, rule.from_pivot ? 0 : outer_radius(footprints, other));
    });
  }
  return marks.marked();
}

/// True if whatever is near one of the layer's objects in plan is on its level.
STREW_HOST_DEVICE bool meets_every_level(const Layer& layer) {
  if (!layer.ground_constraints.heights_matter) return true;
  if (layer.in_space) return false;
  bool has_decks = false;
  for (const Surface& surface : layer.ground.surfaces) has_decks = has_decks || surface.is_deck();
  return layer.ground.level_gap == kInfinity && !has_decks;
}

STREW_HOST_DEVICE bool is_surely_far(const Layer& layer, const Proximity& rule, const Square& square) {
  const float distance = (square.reach + rule.distance + (rule.from_pivot ? 0 : square.radius)) * kSquareLeeway;
  return !target_near(layer.footprints, rule, square.centre, distance, {InDoubt::kNear}, Everything());
}

/// `on_every_level` is the layer's `meets_every_level`.
STREW_HOST_DEVICE bool is_surely_near(const Layer& layer, const Proximity& rule, const Square& square,
                                      bool on_every_level) {
  const bool spares_kin = rule.reason == Reason::kCollision && !layer.static_constraints.parents.empty();
  const bool all_count = rule.bodies.items.empty() ? rule.region.owners.empty() : on_every_level && !spares_kin;
  // `within` goes by a leaning body's section at half height, which need not hold the pivot.
  const bool pivots_inside =
      layer.extremes.pivots_inside && (rule.reason != Reason::kWithin || layer.ground_constraints.max_lean == 0);
  if (!all_count || (!rule.from_pivot && !pivots_inside)) return false;
  const float least = rule.reason == Reason::kKeepAway ? rule.distance * (1 - layer.relax) : rule.distance;
  const float slack = 4 * kSlack * square.radius + rule.region.slack;
  const float distance = least / kSquareLeeway - square.reach * kSquareLeeway - slack;
  if (!rule.bodies.items.empty())
    return earlier_bodies_near(layer.footprints, rule, square.centre, distance, {InDoubt::kFar}, Everything());
  return strokes_near(layer.footprints, rule.region, square.centre, distance, {InDoubt::kFar}) ||
         (in_interior(rule.region, to_units<double>(square.centre.at)) &&
          !strokes_near(layer.footprints, rule.region, square.centre, square.reach + slack, {InDoubt::kNear}));
}

STREW_HOST_DEVICE Known judge_proximity(const Layer& layer, const Proximity& rule, const Square& square,
                                        bool on_every_level) {
  const bool must_be_near = rule.reason == Reason::kWithin;
  if (is_surely_far(layer, rule, square)) return must_be_near ? Known::kBroken : Known::kKept;
  if (!rule.by_true_shapes && is_surely_near(layer, rule, square, on_every_level))
    return must_be_near ? Known::kKept : Known::kBroken;
  return Known::kNothing;
}

/// What the parts where a rule may be broken tell of their square. Only a rule that reaches every part can be broken
/// all over it.
template <typename JudgeWhole>
STREW_HOST_DEVICE Known judge_by_parts(std::uint64_t near, JudgeWhole judge_whole) {
  return near == 0 ? Known::kKept : ~near == 0 ? judge_whole() : Known::kNothing;
}

}  // namespace strew::rules
