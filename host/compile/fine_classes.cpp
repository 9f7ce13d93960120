#include "host/compile/fine_classes.hpp"

#include <algorithm>

namespace strew::compile {
namespace {

/// A square with more items about it is taken to have no clear part.
constexpr std::uint32_t kMaxItemsMarked = 64;

/// Gathers the parts of one square that are within some distance of items. All `add` functions return true once there
/// is no use in adding more.
class PartMarks {
 public:
  PartMarks(const Square& square, float side, float distance)
      : middle_(square.centre.at),
        step_(side / kAcross),
        reach_(square.reach),
        distance_(distance * StaticClassifier::kLeeway + square.reach / kAcross) {}

  std::uint64_t marked() const { return items_ > kMaxItemsMarked ? kAll : marked_; }

  std::uint64_t surely_marked() const { return marked_; }

  /// In ticks from the middle: no item further away marks a part.
  std::int64_t search() const { return rules::ticks_beyond(reach_ + distance_); }

  bool add_disc(rules::Position at, float radius) {
    const rules::Vec<float> centre = rules::to_units<float>(at - middle_);
    const float reach = radius * StaticClassifier::kLeeway + distance_;
    if (dot(centre, centre) > (reach + reach_) * (reach + reach_)) return false;
    return add_rows(centre.y - reach, centre.y + reach, [&](float y) {
      const float half = std::sqrt(std::abs(reach * reach - (y - centre.y) * (y - centre.y)));
      return std::pair(centre.x - half, centre.x + half);
    });
  }

  /// Takes the stroke for the band about its line, within its bounds.
  bool add_stroke(const rules::Stroke& stroke) {
    const rules::Vec<double> middle = rules::to_units<double>(middle_);
    const double reach = stroke.radius * double{StaticClassifier::kLeeway} + double{distance_};
    if (stroke.is_beyond(middle, double{distance_ + reach_} + 0.002 * stroke.radius)) return false;
    const rules::Vec<double> from = stroke.from - middle;
    const rules::Vec<double> to = stroke.to - middle;
    const rules::Vec<double> along = to - from;
    const bool is_level = !(std::abs(along.y) > 1e-6 * std::abs(along.x));
    const double run = is_level ? 0 : along.x / along.y;
    const double half_width = is_level ? rules::kInfinity : reach * std::sqrt(1 + run * run);
    const double left = std::min(from.x, to.x) - reach;
    const double right = std::max(from.x, to.x) + reach;
    return add_rows(std::min(from.y, to.y) - reach, std::max(from.y, to.y) + reach, [&](double y) {
      const double x = from.x + (y - from.y) * run;
      return std::pair(std::max(x - half_width, left), std::min(x + half_width, right));
    });
  }

  /// Marks the parts whose middles the piece holds, or misses by under half a part. Of a part that is near none of its
  /// region's strokes, the mark tells whether the part is inside.
  bool add_piece(const rules::Trapezoid& piece) {
    const rules::Vec<double> middle = rules::to_units<double>(middle_);
    const double bottom = piece.bottom - middle.y;
    const double per_height = 1 / (piece.top - piece.bottom);
    const double spare = double{step_} / 2;
    return add_rows(bottom, piece.top - middle.y, [&](double y) {
      const double up = (y - bottom) * per_height;
      return std::pair(piece.bottom_left + up * (piece.top_left - piece.bottom_left) - middle.x - spare,
                       piece.bottom_right + up * (piece.top_right - piece.bottom_right) - middle.x + spare);
    });
  }

  /// `add_strokes` and `add_interior` take the items whose owners `counts` accepts.
  template <typename Counts = rules::Everything>
  bool add_strokes(const rules::Region& region, Counts counts = {}) {
    return rules::any_stroke(region, middle_, search(),
                             [&](const rules::Stroke& one) { return counts(one.owner) && add_stroke(one); });
  }
  template <typename Counts = rules::Everything>
  bool add_interior(const rules::Region& region, Counts counts = {}) {
    return rules::any_piece(region, middle_, rules::ticks_beyond(reach_),
                            [&](const rules::Trapezoid& one) { return counts(one.owner) && add_piece(one); });
  }

 private:
  static constexpr std::uint32_t kAcross = rules::CellClassGrid::kPartsAcross;
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};

  /// How many columns, or rows, have their middles no further on than this offset from the square's.
  template <typename T>
  std::uint32_t parts_up_to(T offset) const {
    const T parts = rules::clamped<T>(offset * per_step_ + T{kAcross + 1} / 2, 0, kAcross);
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(parts));
  }

  /// Marks the rows between two offsets. `span_at` gives the offsets between which a row is marked, for that row's
  /// offset.
  template <typename T, typename SpanAt>
  bool add_rows(T bottom, T top, SpanAt span_at) {
    std::uint64_t own = 0;
    for (std::uint32_t row = parts_up_to(bottom), end = parts_up_to(top); row < end; ++row) {
      const auto [left, right] = span_at((static_cast<T>(row) - T{kAcross - 1} / 2) * step_);
      own |= std::uint64_t{(~0U << parts_up_to(left)) & ~(~0U << parts_up_to(right))} << (row * kAcross);
    }
    marked_ |= own;
    return ++items_ > kMaxItemsMarked || marked_ == kAll;
  }

  rules::Position middle_;
  float step_;
  float per_step_ = 1 / step_;
  float reach_;
  float distance_;  // From an item to the middle of a part that it marks.
  std::uint64_t marked_ = 0;
  std::uint32_t items_ = 0;
};

bool context_is_kept_far_from_landmarks(const rules::Layer& layer) {
  const rules::ContextRule& rule = layer.ground_constraints.context;
  return (rule.require | rule.avoid) != 0 && (rule.require & ~rules::kOpenField) == 0 &&
         (rule.avoid & (rules::kOpenField | rules::kElevated)) == 0 &&
         std::ranges::all_of(layer.ground.surfaces,
                             [](const rules::Surface& one) { return one.classes.flags.empty(); });
}

}  // namespace

std::uint16_t tests_for_parts(const rules::Layer& layer, bool own_zones) {
  std::uint16_t tests = 0;
  std::uint16_t within = 0;  // Late rules share a bit.
  for (std::uint32_t i = 0; i < layer.static_constraints.proximities.size; ++i)
    (layer.static_constraints.proximities[i].reason == rules::Reason::kWithin ? within : tests) |=
        rules::CellClass::proximity_test(i);
  tests &= static_cast<std::uint16_t>(~within);
  // A zone of few sides is as quickly tested in full.
  const auto has_many_sides = [](const rules::Zone& zone) { return !zone.outline.strokes.entrances.squares.empty(); };
  if (own_zones && std::ranges::any_of(layer.static_constraints.zones, has_many_sides))
    tests |= rules::CellClass::kTestZone;
  if (context_is_kept_far_from_landmarks(layer)) tests |= rules::CellClass::kTestContext;
  return tests;
}

std::uint64_t FineClassifier::near_target(const rules::Proximity& rule, const Square& square) const {
  PartMarks marks(square, side_,
                  std::max(rule.distance, 0.0F) + (rule.from_pivot ? 0 : square.radius) + rule.region.slack +
                      std::abs(rule.tolerance.excess));
  if (rule.bodies.items.empty()) {
    if (!marks.add_strokes(rule.region)) marks.add_interior(rule.region);
  } else {
    rules::any_item(rule.bodies, square.centre.at, marks.search(), [&](const rules::Body& other) {
      return marks.add_disc(other.at, rule.from_pivot ? 0 : rules::outer_radius(layer_->footprints, other));
    });
  }
  return marks.marked();
}

std::uint64_t FineClassifier::near_landmark(const Square& square) const {
  const rules::ContextRule& rule = layer_->ground_constraints.context;
  const rules::Region& landmarks = layer_->ground.landmarks;
  PartMarks marks(square, side_, static_cast<float>(rule.radius) + landmarks.slack);
  const auto matters = [&](std::uint32_t owner) {
    return (landmarks.owners[owner].tags & (rule.require | rule.avoid)) != 0;
  };
  if (!marks.add_strokes(landmarks, matters)) marks.add_interior(landmarks, matters);
  return marks.marked();
}

std::uint64_t FineClassifier::near_zone_edge(const rules::Region& outlines, const Square& square) const {
  const rules::StaticConstraints& static_constraints = layer_->static_constraints;
  PartMarks edge(square, side_,
                 static_constraints.margin + (static_constraints.pivot_only ? 0 : square.radius) + outlines.slack +
                     std::abs(static_constraints.tolerance.excess));
  if (edge.add_strokes(outlines)) return edge.marked();
  PartMarks inside(square, side_, 0);
  inside.add_interior(outlines);
  return edge.marked() | ~inside.surely_marked();
}

}  // namespace strew::compile
