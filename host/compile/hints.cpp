#include "host/compile/hints.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <numbers>

#include "host/compile/fine_hints.hpp"
#include "host/compile/ground_hints.hpp"
#include "host/compile/screen_hints.hpp"
#include "kernels/draw_boxes.hpp"
#include "kernels/parallel.hpp"
#include "kernels/raster_bounds.hpp"
#include "kernels/zone_squares.hpp"

namespace strew::compile {
namespace {

using rules::FloorHint;
using rules::Hint;
using rules::Reason;

/// One task works through a quadtree this many levels deep.
constexpr int kTaskLevels = 6;

constexpr std::uint16_t kGroundBits = GroundHint().looks;

/// The faces or pixels that are worth reading to spare one slot its exact tests.
constexpr double kEffortPerSlot = 12;
constexpr double kMostMaskPixels = 256;

/// What a square hands down to its quarters.
struct Knowledge {
  std::uint16_t looks = Hint::kLookAtAll;
  std::uint16_t open = Hint::kLookAtAll;  // The looks that a smaller square might spare.
  Reason sure = Reason::kNone;
  float lean = 0;
  bool on_bad_ground = false;

  void note(Known known, std::uint16_t bit, Reason reason) {
    if (known == Known::kKept) looks &= static_cast<std::uint16_t>(~bit);
    if (known != Known::kNothing) open &= static_cast<std::uint16_t>(~bit);
    if (known == Known::kBroken) sure = sure == Reason::kNone ? reason : std::min(sure, reason);
  }
};

struct Canvas {
  rules::HintGrid grid;
  std::vector<Hint> hints;
  std::vector<FloorHint> floors;
  std::vector<std::uint8_t> leans;
  std::vector<std::uint32_t> first_clear;
  std::vector<std::uint64_t> clear;
  double effort = 0;      // For one square.
  bool own_zones = true;  // Each pivot lies in the zone that it has to keep to, if it lies in any.
};

/// One task's.
class HintPainter {
 public:
  HintPainter(const rules::Layer& layer, const ScreenClassifier& screen, const FineClassifier& fine, Canvas& canvas)
      : layer_(&layer),
        screen_(&screen),
        fine_(&fine),
        canvas_(&canvas),
        ground_(layer, canvas.grid.largest_radius, canvas.effort),
        floors_(canvas.floors.empty() ? 0 : canvas.grid.levels) {}

  Knowledge at_first() const {
    const rules::Footing& footing = layer_->footing;
    Knowledge known{.lean = footing.matters ? ground_.most_lean() : 0};
    if (!footing.matters) known.note(Known::kKept, kGroundBits, {});
    if (!layer_->site_choices.empty()) known.open &= ~kGroundBits;
    if (footing.mask.values.empty()) known.note(Known::kKept, Hint::kLookAtMask, {});
    if ((footing.context.require | footing.context.avoid) == 0) known.note(Known::kKept, Hint::kLookAtContext, {});
    return known;
  }

  /// Paints the 2^level by 2^level squares from this one, looking only at what `known` leaves open.
  void paint(std::uint32_t column, std::uint32_t row, int level, Knowledge known) {
    const rules::HintGrid& grid = canvas_->grid;
    if (column >= grid.columns || row >= grid.rows) return;
    const std::int64_t half = std::int64_t{1} << (grid.shift + level - 1);
    const rules::Position middle =
        grid.origin + rules::Position{column, row} * (std::int64_t{1} << grid.shift) + rules::Position{half, half};
    const Box box = rules::box_about(middle, half + 1);
    Square square{{.at = middle},
                  std::numbers::sqrt2_v<float> * ScreenClassifier::kLeeway * rules::to_units<float>({half + 1, 0}).x};
    if ((known.open & Hint::kLookAtZone) != 0 && screen_->is_outside_zones(square)) {
      fill(canvas_->hints, column, row, level, std::array{Hint{Hint::breaks(Reason::kZone)}});
      return;
    }
    if ((known.open & kGroundBits) != 0 && refine_ground(box, level == 0, known) && !floors_.empty())
      fill(canvas_->floors, column, row, level, floors_);
    if ((known.open & Hint::kLookAtMask) != 0) refine_mask(box, known);
    square.radius = grid.largest_radius + known.lean * layer_->extremes.axis;
    const std::uint16_t by_parts = level == 0 ? grid.clear_looks : 0;
    const NearParts near = refine_screen(square, by_parts, known);
    if (known.sure == Reason::kNone) keep_parts(row * grid.columns + column, known.looks & by_parts, near);
    if (level > 0 && (known.open & (known.sure == Reason::kNone ? Hint::kLookAtAll : kGroundBits)) != 0) {
      const std::uint32_t step = 1U << (level - 1);
      for (std::uint32_t i = 0; i < 4; ++i) paint(column + i % 2 * step, row + i / 2 * step, level - 1, known);
      return;
    }
    if (!canvas_->leans.empty())
      fill(canvas_->leans, column, row, level, std::array{static_cast<std::uint8_t>(std::ceil(255 * known.lean))});
    if (!known.on_bad_ground) most_lean_ = std::max(most_lean_, known.lean);
    fill(canvas_->hints, column, row, level,
         std::array{Hint{static_cast<std::uint16_t>(known.looks | Hint::breaks(known.sure))}});
  }

  /// One task at a time.
  void hand_in_parts() const {
    for (const auto& [square, first] : cut_squares_)
      canvas_->first_clear[square] = static_cast<std::uint32_t>(canvas_->clear.size() + first);
    canvas_->clear.insert(canvas_->clear.end(), clear_.begin(), clear_.end());
  }

  float most_lean() const { return most_lean_; }
  bool all_even() const { return all_even_; }

 private:
  /// By the number of a look's bit: the parts of a square where its rule may be broken.
  using NearParts = std::array<std::uint64_t, Hint::kLookBits>;

  void keep_parts(std::uint32_t square, std::uint32_t looks, const NearParts& near) {
    if (looks != 0) cut_squares_.emplace_back(square, clear_.size());
    for (; looks != 0; looks &= looks - 1) clear_.push_back(~near[static_cast<std::size_t>(std::countr_zero(looks))]);
  }

  /// Each square has as many items as `values`.
  template <typename Item, typename Values>
  void fill(std::vector<Item>& items, std::uint32_t column, std::uint32_t row, int level, const Values& values) const {
    const rules::HintGrid& grid = canvas_->grid;
    const std::uint32_t width = std::min(1U << level, grid.columns - column);
    for (std::size_t y = row; y < std::min(row + (1U << level), grid.rows); ++y) {
      Item* next = &items[(y * grid.columns + column) * values.size()];
      for (std::uint32_t x = 0; x < width; ++x) next = std::ranges::copy(values, next).out;
    }
  }

  /// True if that is all that will be known of the ground.
  bool refine_ground(const Box& box, bool smallest, Knowledge& known) {
    const GroundHint hint = ground_.classify(box, smallest, known.looks, floors_);
    known.looks &= static_cast<std::uint16_t>(hint.looks | ~kGroundBits);
    known.lean = std::min(known.lean, hint.lean);
    if (hint.broken != Reason::kNone) {
      known.note(Known::kBroken, 0, hint.broken);
      known.on_bad_ground = true;
    }
    if (!hint.settled && !smallest) return false;
    known.open &= ~kGroundBits;
    all_even_ = all_even_ && std::ranges::all_of(floors_, &FloorHint::even);
    return true;
  }

  void refine_mask(const Box& box, Knowledge& known) const {
    const std::optional<ValueRange> values = mask_values_in(layer_->footing.mask, box, kMostMaskPixels);
    if (!values) return;
    known.note(values->least >= 1  ? Known::kKept
               : values->most <= 0 ? Known::kBroken
                                   : Known::kNothing,
               Hint::kLookAtMask, Reason::kMask);
    if (values->least > 0 && values->most < 1) known.open &= ~Hint::kLookAtMask;
  }

  /// The rules of `by_parts` are judged for each part of the square.
  NearParts refine_screen(const Square& square, std::uint16_t by_parts, Knowledge& known) const {
    NearParts near{};
    // Only a rule that reaches every part can be broken all over the square.
    const auto judge = [&](std::uint16_t look, auto parts_near, auto judge_whole) {
      if ((by_parts & look) == 0) return judge_whole();
      const std::uint64_t own = parts_near();
      near[static_cast<std::size_t>(std::countr_zero(look))] |= own;
      return own == 0 ? Known::kKept : ~own == 0 ? judge_whole() : Known::kNothing;
    };
    if (known.sure != Reason::kNone) return near;
    const auto is_deep = [&] { return screen_->is_deep_in_zone(square) ? Known::kKept : Known::kNothing; };
    if ((known.open & Hint::kLookAtZone) != 0 &&
        judge(
            Hint::kLookAtZone, [&] { return fine_->near_zone_edge(screen_->outlines(), square); }, is_deep) ==
            Known::kKept) {
      known.open &= ~Hint::kLookAtZone;
      if (canvas_->own_zones) known.looks &= ~Hint::kLookAtZone;
    }
    if ((known.open & Hint::kLookAtContext) != 0) {
      const Known rule = judge(
          Hint::kLookAtContext, [&] { return fine_->near_landmark(square); },
          [&] { return screen_->judge_context(square); });
      known.note(rule, Hint::kLookAtContext, Reason::kContext);
    }
    if (known.sure != Reason::kNone) return near;
    // Late rules share a bit, which stays unless all of them are kept.
    constexpr std::uint16_t kProximityBits = Hint::kLookAtAll & ~((1U << Hint::kFirstProximityBit) - 1);
    const rules::Span<rules::Proximity> proximities = layer_->screen.proximities;
    std::uint16_t unknown = 0;
    for (std::uint32_t i = 0; i < proximities.size; ++i) {
      if ((known.open & Hint::look_at(i)) == 0) continue;
      const Known rule = judge(
          Hint::look_at(i), [&] { return fine_->near_target(proximities[i], square); },
          [&] { return screen_->judge(proximities[i], square); });
      if (rule == Known::kNothing) unknown |= Hint::look_at(i);
      if (rule != Known::kBroken) continue;
      known.sure = proximities[i].reason;
      break;
    }
    known.note(Known::kKept, kProximityBits & static_cast<std::uint16_t>(~unknown), {});
    return near;
  }

  const rules::Layer* layer_;
  const ScreenClassifier* screen_;
  const FineClassifier* fine_;
  Canvas* canvas_;
  GroundClassifier ground_;
  std::vector<FloorHint> floors_;  // Of the square at hand.
  std::vector<std::uint64_t> clear_;
  std::vector<std::pair<std::uint32_t, std::size_t>> cut_squares_;  // Each with its first mask in `clear_`.
  float most_lean_ = 0;
  bool all_even_ = true;
};

/// Holds every legal pivot. A listed one may lie on its zone's outline.
Box bounds_of_draws(const rules::Layer& layer) {
  const Box zones = zone_bounds(layer.screen).value_or(kNoBox);
  if (draws_from_zone(layer.slots)) return zones;
  Box all = kNoBox;
  for_each_draw_box(layer, [&](const Box& box, std::uint32_t /*anchor*/) { all = rules::merged(all, box); });
  return layer.screen.zones.empty() || layer.touching.exact ? all : overlap(all, zones);
}

/// Plain ground needs few squares, and few stay in cache.
double squares_wanted(const rules::Layer& layer, const rules::Region& outlines, bool has_parts) {
  double features =
      outlines.strokes.items.size + 8.0 * outlines.packed.sides.items.size + layer.ground.landmarks.strokes.items.size;
  for (const rules::Proximity& rule : layer.screen.proximities)
    features += rule.region.strokes.items.size + rule.bodies.items.size;
  for (const rules::Surface& surface : layer.ground.surfaces)
    features += surface.rims.strokes.items.size + surface.zone.outline.strokes.items.size;
  // The slope of a heightmap changes from each pixel to the next.
  constexpr double kSquaresPerPixel = 4;
  const rules::Footing& footing = layer.footing;
  const bool slope_matters =
      wants_leans(layer) || footing.least_steepness > 0 || footing.most_steepness < rules::kInfinity;
  for (const rules::Surface& surface : slope_matters ? layer.ground.surfaces : rules::Span<rules::Surface>())
    features += kSquaresPerPixel * surface.heights.values.size / 256;
  const double levels = layer.footing.choice.levels();
  // The parts of squares tell nothing of floors.
  const bool one_sheet = footing.choice.sheet != rules::FloorChoice::kSeveral;
  const double slots_per_square = has_parts && one_sheet ? 8 : 2;
  return std::clamp(std::min(layer.slots.count / (slots_per_square * levels), 131072 + 256 * features), 256.0,
                    (1 << 24) / levels);
}

rules::HintGrid grid_over(const rules::Layer& layer, const Box& bounds, double most_squares) {
  const rules::Position extent = bounds.high - bounds.low;
  rules::HintGrid grid{
      .hints = {}, .floors = {}, .leans = {}, .first_clear = {}, .clear = {}, .origin = bounds.low, .shift = 8};
  const auto squares_along = [&](std::int64_t ticks) { return static_cast<double>((ticks >> grid.shift) + 1); };
  // The leeway of a square's reach has to cover what listed points may undercut.
  const std::int64_t least_side =
      layer.touching.exact ? rules::ticks_beyond(4096 * std::abs(layer.touching.excess)) : 0;
  while (squares_along(extent.x) * squares_along(extent.y) > most_squares || (least_side >> grid.shift) > 0)
    ++grid.shift;
  grid.columns = static_cast<std::uint32_t>(squares_along(extent.x));
  grid.rows = static_cast<std::uint32_t>(squares_along(extent.y));
  grid.levels = layer.footing.choice.levels();
  return grid;
}

}  // namespace

Hints compile_hints(Arena& arena, const rules::Layer& layer, const rules::Region& outlines, float largest_radius,
                    bool packed) {
  Hints result{.grid = {}, .most_lean = layer.footing.most_lean};
  // What stands on an object has that for its ground.
  if (layer.slots.count < 64 || !layer.slots.supports.empty()) return result;
  const Box bounds = bounds_of_draws(layer);
  if (is_empty(bounds)) return result;
  const bool own_zones = layer.screen.zones.size <= 1 || (draws_from_zone(layer.slots) && !packed);
  const std::uint16_t clear_looks = looks_for_parts(layer, own_zones);
  Canvas canvas{.grid = grid_over(layer, bounds, squares_wanted(layer, outlines, clear_looks != 0)),
                .hints = {},
                .floors = {},
                .leans = {},
                .first_clear = {},
                .clear = {}};
  rules::HintGrid& grid = canvas.grid;
  grid.largest_radius = largest_radius;
  canvas.hints.resize(std::size_t{grid.columns} * grid.rows);
  canvas.effort = kEffortPerSlot * layer.slots.count / static_cast<double>(canvas.hints.size());
  canvas.own_zones = own_zones;
  const bool has_floors =
      layer.footing.matters && layer.site_choices.empty() && (layer.crowding.stacked || grid.levels > 1);
  if (has_floors) canvas.floors.resize(canvas.hints.size() * grid.levels);
  if (wants_leans(layer)) canvas.leans.resize(canvas.hints.size(), 255);

  const ScreenClassifier screen(layer, outlines);
  const FineClassifier fine(layer, rules::to_units<float>({std::int64_t{1} << grid.shift, 0}).x);
  grid.clear_looks = clear_looks;
  if (grid.clear_looks != 0) canvas.first_clear.resize(canvas.hints.size(), rules::kNoSquare);
  float most_lean = 0;
  result.one_level = has_floors && grid.levels == 1;
  std::mutex result_mutex;
  const std::size_t tasks_across = chunk_count(grid.columns, 1U << kTaskLevels);
  parallel_for(tasks_across * chunk_count(grid.rows, 1U << kTaskLevels), [&](std::size_t task) {
    HintPainter painter(layer, screen, fine, canvas);
    painter.paint(static_cast<std::uint32_t>(task % tasks_across) << kTaskLevels,
                  static_cast<std::uint32_t>(task / tasks_across) << kTaskLevels, kTaskLevels, painter.at_first());
    const std::scoped_lock lock(result_mutex);
    painter.hand_in_parts();
    most_lean = std::max(most_lean, painter.most_lean());
    result.one_level = result.one_level && painter.all_even();
  });
  grid.hints = arena.keep(std::move(canvas.hints));
  if (has_floors && !result.one_level) grid.floors = arena.keep(std::move(canvas.floors));
  grid.leans = arena.keep(std::move(canvas.leans));
  grid.first_clear = arena.keep(std::move(canvas.first_clear));
  grid.clear = arena.keep(std::move(canvas.clear));
  result.grid = grid;
  result.most_lean = std::min(result.most_lean, most_lean);
  return result;
}

}  // namespace strew::compile
