#include "host/compile/fine_hints.hpp"

#include <algorithm>

namespace strew::compile {
namespace {

/// A square with more items about it is taken to have no clear part.
constexpr std::uint32_t kMostItemsMarked = 32;

/// Gathers the parts of one square that are within some distance of items. All `add` functions return true once there
/// is no use in adding more.
class PartMarks {
 public:
  PartMarks(const Square& square, float side, float distance)
      : middle_(square.centre.at),
        step_(side / kAcross),
        reach_(square.reach),
        distance_(distance * ScreenClassifier::kLeeway + square.reach / kAcross) {}

  std::uint64_t marked() const { return items_ > kMostItemsMarked ? kAll : marked_; }

  /// In ticks from the middle: no item further away marks a part.
  std::int64_t search() const { return rules::ticks_beyond(reach_ + distance_); }

  bool add_disc(rules::Position at, float radius) {
    const rules::Vec<float> centre = rules::to_units<float>(at - middle_);
    const float reach = radius * ScreenClassifier::kLeeway + distance_;
    if (dot(centre, centre) > (reach + reach_) * (reach + reach_)) return false;
    return add_rows([&](float y) {
      const float room = reach * reach - (y - centre.y) * (y - centre.y);
      return room < 0 ? 0 : columns_between(centre.x - std::sqrt(room), centre.x + std::sqrt(room));
    });
  }

  /// Takes it for the band about its line, within its bounds.
  bool add_stroke(const rules::Stroke& stroke) {
    const rules::Vec<double> middle = rules::to_units<double>(middle_);
    const double reach =
        stroke.radius * static_cast<double>(ScreenClassifier::kLeeway) + static_cast<double>(distance_);
    const double furthest = reach + static_cast<double>(reach_);
    if (stroke.is_beyond(middle, furthest) || rules::squared_distance_to_axis(stroke, middle) > furthest * furthest)
      return false;
    const rules::Vec<double> from = stroke.from - middle;
    const rules::Vec<double> to = stroke.to - middle;
    const rules::Vec<double> along = to - from;
    const bool is_level = !(std::abs(along.y) > 1e-6 * std::abs(along.x));
    const double run = is_level ? 0 : along.x / along.y;
    const double half_width = is_level ? rules::kInfinity : reach * std::sqrt(1 + run * run);
    return add_rows([&](double y) {
      if (y < std::min(from.y, to.y) - reach || y > std::max(from.y, to.y) + reach) return 0U;
      const double x = from.x + (y - from.y) * run;
      return columns_between(static_cast<float>(std::max(x - half_width, std::min(from.x, to.x) - reach)),
                             static_cast<float>(std::min(x + half_width, std::max(from.x, to.x) + reach)));
    });
  }

  /// The parts whose middles it holds. Any other part that it meets is near one of its region's strokes.
  bool add_piece(const rules::Trapezoid& piece) {
    const rules::Vec<double> middle = rules::to_units<double>(middle_);
    return add_rows([&](double y) {
      if (middle.y + y < piece.bottom || middle.y + y >= piece.top) return 0U;
      const double up = (middle.y + y - piece.bottom) / (piece.top - piece.bottom);
      return columns_between(
          static_cast<float>(std::lerp(piece.bottom_left, piece.top_left, up) - middle.x) - step_ / 2,
          static_cast<float>(std::lerp(piece.bottom_right, piece.top_right, up) - middle.x) + step_ / 2);
    });
  }

  /// Of the strokes and pieces whose owners `counts` accepts.
  template <typename Counts>
  void add_region(const rules::Region& region, Counts counts) {
    const auto stroke = [&](const rules::Stroke& one) { return counts(one.owner) && add_stroke(one); };
    const auto piece = [&](const rules::Trapezoid& one) { return counts(one.owner) && add_piece(one); };
    if (!rules::any_stroke(region, middle_, search(), stroke))
      rules::any_piece(region, middle_, rules::ticks_beyond(reach_), piece);
  }

 private:
  static constexpr std::uint32_t kAcross = rules::HintGrid::kPartsAcross;
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};

  /// The bits of the columns whose middles lie between two offsets from the square's.
  std::uint32_t columns_between(float left, float right) const {
    const auto columns_before = [&](float x) {
      return static_cast<std::uint32_t>(std::clamp(x / step_ + (kAcross + 1) / 2.0F, 0.0F, float{kAcross}));
    };
    return (~0U << columns_before(left)) & ~(~0U << columns_before(right));
  }

  /// `columns_at` takes the offset of a row's middle.
  template <typename ColumnsAt>
  bool add_rows(ColumnsAt columns_at) {
    for (std::uint32_t row = 0; row < kAcross; ++row)
      marked_ |= std::uint64_t{columns_at((static_cast<float>(row) - (kAcross - 1) / 2.0F) * step_)} << (row * kAcross);
    return ++items_ > kMostItemsMarked || marked_ == kAll;
  }

  rules::Position middle_;
  float step_;
  float reach_;
  float distance_;  // From an item to the middle of a part that it marks.
  std::uint64_t marked_ = 0;
  std::uint32_t items_ = 0;
};

bool context_is_kept_far_from_landmarks(const rules::Layer& layer) {
  const rules::ContextRule& rule = layer.footing.context;
  return (rule.require | rule.avoid) != 0 && (rule.require & ~rules::kOpenField) == 0 &&
         (rule.avoid & (rules::kOpenField | rules::kElevated)) == 0 &&
         std::ranges::all_of(layer.ground.surfaces,
                             [](const rules::Surface& one) { return one.classes.flags.empty(); });
}

}  // namespace

FineClassifier::FineClassifier(const rules::Layer& layer, float side) : layer_(&layer), side_(side) {
  std::uint16_t within = 0;  // Late rules share a bit.
  for (std::uint32_t i = 0; i < layer.screen.proximities.size; ++i)
    (layer.screen.proximities[i].reason == rules::Reason::kWithin ? within : looks_) |= rules::Hint::look_at(i);
  looks_ &= static_cast<std::uint16_t>(~within);
  if (context_is_kept_far_from_landmarks(layer)) looks_ |= rules::Hint::kLookAtContext;
}

std::uint64_t FineClassifier::near_target(const rules::Proximity& rule, const Square& square) const {
  PartMarks marks(square, side_,
                  std::max(rule.distance, 0.0F) + (rule.from_pivot ? 0 : square.radius) + rule.region.slack +
                      std::abs(rule.tolerance.excess));
  if (rule.bodies.items.empty()) {
    marks.add_region(rule.region, [](std::uint32_t /*owner*/) { return true; });
  } else {
    rules::any_item(rule.bodies, square.centre.at, marks.search(), [&](const rules::Body& other) {
      return marks.add_disc(other.at, rule.from_pivot ? 0 : rules::outer_radius(layer_->footprints, other));
    });
  }
  return marks.marked();
}

std::uint64_t FineClassifier::near_landmark(const Square& square) const {
  const rules::ContextRule& rule = layer_->footing.context;
  const rules::Region& landmarks = layer_->ground.landmarks;
  PartMarks marks(square, side_, static_cast<float>(rule.radius) + landmarks.slack);
  marks.add_region(landmarks, [&](std::uint32_t owner) {
    return (landmarks.owners[owner].tags & (rule.require | rule.avoid)) != 0;
  });
  return marks.marked();
}

}  // namespace strew::compile
