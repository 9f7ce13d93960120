#include "host/compile/cell_classes.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "host/compile/field_bounds.hpp"
#include "host/compile/fine_classes.hpp"
#include "host/compile/ground_classes.hpp"
#include "host/compile/reach/reach_plan.hpp"
#include "host/compile/static_classes.hpp"
#include "kernels/backend/draw_boxes.hpp"
#include "kernels/backend/zone_squares.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::compile {
namespace {

using rules::CellClass;
using rules::FloorClass;
using rules::Reason;

/// One task works through a quadtree this many levels deep.
constexpr int kTaskLevels = 6;

constexpr std::uint16_t kGroundBits = GroundClass().tests;

/// The faces or pixels that are worth reading to spare one slot its exact tests.
constexpr double kEffortPerSlot = 12;

/// What a square hands down to its quarters.
struct Knowledge {
  std::uint16_t tests = CellClass::kTestAll;
  std::uint16_t open = CellClass::kTestAll;  // The tests that a smaller square might spare.
  Reason sure = Reason::kNone;
  float lean = 0;
  bool on_bad_ground = false;

  void note(Known known, std::uint16_t bit, Reason reason) {
    if (known == Known::kKept) tests &= static_cast<std::uint16_t>(~bit);
    if (known != Known::kNothing) open &= static_cast<std::uint16_t>(~bit);
    if (known == Known::kBroken) sure = sure == Reason::kNone ? reason : std::min(sure, reason);
  }
};

struct Canvas {
  rules::CellClassGrid grid;
  std::vector<CellClass> cell_classes;
  std::vector<FloorClass> floors;
  std::vector<std::uint8_t> leans;
  std::vector<std::uint32_t> first_clear;
  std::vector<std::uint64_t> clear;
  double effort = 0;      // The faces or pixels that are worth reading for one square.
  bool own_zones = true;  // Each pivot lies in the zone that it has to keep to, if it lies in any.
  bool classifies_ground = false;
  std::uint16_t deferred_tests = 0;
};

/// Classifies one quadtree of squares, from the largest down. Each task has its own classifier.
class CellClassifier {
 public:
  CellClassifier(const rules::Layer& layer, const StaticClassifier& static_classifier, const FineClassifier& fine,
                 Canvas& canvas)
      : layer_(&layer),
        static_classifier_(&static_classifier),
        fine_(&fine),
        canvas_(&canvas),
        ground_(layer, canvas.grid.largest_radius, canvas.effort),
        floors_(canvas.floors.empty() ? 0 : canvas.grid.levels) {}

  Knowledge at_first() const {
    const rules::GroundConstraints& ground_constraints = layer_->ground_constraints;
    Knowledge known{.lean = ground_constraints.matters ? ground_.max_lean() : 0};
    if (!ground_constraints.matters) known.note(Known::kKept, kGroundBits, {});
    if (!canvas_->classifies_ground) known.open &= ~kGroundBits;
    known.open &= static_cast<std::uint16_t>(~canvas_->deferred_tests);
    if (ground_constraints.mask.empty())
      known.note(needs_every_draw() ? Known::kNothing : Known::kKept, CellClass::kTestMask, {});
    if (ground_constraints.mask.empty()) known.open &= ~CellClass::kTestMask;
    if (ground_constraints.in_sight) known.open &= ~CellClass::kTestContext;
    if (!has_context() && !ground_constraints.reach.applies && !ground_constraints.in_sight)
      known.note(Known::kKept, CellClass::kTestContext, {});
    return known;
  }

  /// Paints the 2^level by 2^level squares from this column and row, judging only the tests that `known` leaves open.
  void paint(std::uint32_t column, std::uint32_t row, int level, Knowledge known) {
    const rules::CellClassGrid& grid = canvas_->grid;
    if (column >= grid.columns || row >= grid.rows) return;
    Square square = rules::square_from(grid, column, row, level);
    const Box box = rules::box_about(square.centre.at, (std::int64_t{1} << (grid.shift + level - 1)) + 1);
    if ((known.open & CellClass::kTestZone) != 0 && static_classifier_->is_outside_zones(square)) {
      fill(canvas_->cell_classes, column, row, level, std::array{CellClass{CellClass::breaks(Reason::kZone)}});
      return;
    }
    if ((known.open & kGroundBits) != 0 && refine_ground(box, level == 0, known) && !floors_.empty())
      fill(canvas_->floors, column, row, level, floors_);
    if ((known.open & CellClass::kTestMask) != 0) refine_mask(box, known);
    square.radius = grid.largest_radius + known.lean * layer_->extremes.axis;
    const std::uint16_t by_parts = level == 0 ? grid.refined_tests : 0;
    const NearParts near = refine_static(square, box, by_parts, known);
    if (known.sure == Reason::kNone) keep_parts(row * grid.columns + column, known.tests & by_parts, near);
    if (level > 0 && (known.open & (known.sure == Reason::kNone ? CellClass::kTestAll : kGroundBits)) != 0) {
      const std::uint32_t step = 1U << (level - 1);
      for (std::uint32_t i = 0; i < 4; ++i) paint(column + i % 2 * step, row + i / 2 * step, level - 1, known);
      return;
    }
    if (!canvas_->leans.empty())
      fill(canvas_->leans, column, row, level, std::array{static_cast<std::uint8_t>(std::ceil(255 * known.lean))});
    if (!known.on_bad_ground) max_lean_ = std::max(max_lean_, known.lean);
    fill(canvas_->cell_classes, column, row, level,
         std::array{CellClass{static_cast<std::uint16_t>(known.tests | CellClass::breaks(known.sure))}});
  }

  /// Appends this task's masks to the grid's. Only one task may call this at a time.
  void hand_in_parts() const {
    for (const auto& [square, first] : cut_squares_)
      canvas_->first_clear[square] = static_cast<std::uint32_t>(canvas_->clear.size() + first);
    canvas_->clear.insert(canvas_->clear.end(), clear_.begin(), clear_.end());
  }

  float max_lean() const { return max_lean_; }
  bool all_even() const { return all_even_; }

 private:
  /// By the number of a test's bit: the parts of a square where its rule may be broken.
  using NearParts = std::array<std::uint64_t, CellClass::kTestBits>;

  bool has_context() const {
    return (layer_->ground_constraints.context.require | layer_->ground_constraints.context.avoid) != 0;
  }

  void keep_parts(std::uint32_t square, std::uint32_t tests, const NearParts& near) {
    if (tests != 0) cut_squares_.emplace_back(square, clear_.size());
    for (; tests != 0; tests &= tests - 1) clear_.push_back(~near[static_cast<std::size_t>(std::countr_zero(tests))]);
  }

  /// Each square has as many items as `values`.
  template <typename Item, typename Values>
  void fill(std::vector<Item>& items, std::uint32_t column, std::uint32_t row, int level, const Values& values) const {
    const rules::CellClassGrid& grid = canvas_->grid;
    const std::uint32_t width = std::min(1U << level, grid.columns - column);
    for (std::size_t y = row; y < std::min(row + (1U << level), grid.rows); ++y) {
      Item* next = &items[(y * grid.columns + column) * values.size()];
      for (std::uint32_t x = 0; x < width; ++x) next = std::ranges::copy(values, next).out;
    }
  }

  /// True if smaller squares will tell no more about the ground.
  bool refine_ground(const Box& box, bool smallest, Knowledge& known) {
    const GroundClass cell_class = ground_.classify(box, smallest, known.tests, floors_);
    known.tests &= static_cast<std::uint16_t>(cell_class.tests | ~kGroundBits);
    known.lean = std::min(known.lean, cell_class.lean);
    if (cell_class.broken != Reason::kNone) {
      known.note(Known::kBroken, 0, cell_class.broken);
      known.on_bad_ground = true;
    }
    if (!cell_class.settled && !smallest) return false;
    known.open &= ~kGroundBits;
    all_even_ = all_even_ && std::ranges::all_of(floors_, &FloorClass::even);
    return true;
  }

  /// True if a draw may be turned away even where the mask is 1. The disc engines look for a candidate's `veto` only
  /// where some test is left.
  bool needs_every_draw() const {
    const auto may_veto = [](const rules::Species& one) {
      return one.has_limits || !one.weight_by.empty() || !one.scale_by.empty() || !one.spacing_by.empty();
    };
    return layer_->slots.strata.applies ||
           (layer_->slots.request == rules::Request::kFill &&
            (layer_->posing.rests || std::ranges::any_of(layer_->mix.species, may_veto)));
  }

  void refine_mask(const Box& box, Knowledge& known) const {
    const MaskBounds bounds = mask_bounds(*layer_, box);
    const bool is_kept = bounds.min >= 1 && !needs_every_draw();
    known.note(is_kept           ? Known::kKept
               : bounds.max <= 0 ? Known::kBroken
                                 : Known::kNothing,
               CellClass::kTestMask, Reason::kMask);
    if (!bounds.may_narrow) known.open &= ~CellClass::kTestMask;
  }

  /// The rules of `by_parts` are judged for each part of the square.
  NearParts refine_static(const Square& square, const Box& box, std::uint16_t by_parts, Knowledge& known) const {
    NearParts near{};
    const auto judge = [&](std::uint16_t test, auto parts_near, auto judge_whole) {
      if ((by_parts & test) == 0) return judge_whole();
      const std::uint64_t own = parts_near();
      near[static_cast<std::size_t>(std::countr_zero(test))] |= own;
      return rules::judge_by_parts(own, judge_whole);
    };
    if (known.sure != Reason::kNone) return near;
    const auto is_deep = [&] { return static_classifier_->is_deep_in_zone(square) ? Known::kKept : Known::kNothing; };
    if ((known.open & CellClass::kTestZone) != 0 &&
        judge(
            CellClass::kTestZone, [&] { return fine_->near_zone_edge(static_classifier_->outlines(), square); },
            is_deep) == Known::kKept) {
      known.open &= ~CellClass::kTestZone;
      if (canvas_->own_zones) known.tests &= ~CellClass::kTestZone;
    }
    if ((known.open & CellClass::kTestContext) != 0) {
      const Known context = !has_context() ? Known::kKept
                                           : judge(
                                                 CellClass::kTestContext, [&] { return fine_->near_landmark(square); },
                                                 [&] { return static_classifier_->judge_context(square); });
      // The two rules share a bit.
      const Known reach = judge_reach(layer_->ground_constraints.reach, box);
      if (context == Known::kBroken || reach == Known::kKept) {
        known.note(context, CellClass::kTestContext, Reason::kContext);
      } else {
        known.note(reach, CellClass::kTestContext, Reason::kUnreachable);
      }
    }
    if (known.sure != Reason::kNone) return near;
    // Late rules share a bit, which stays unless all of them are kept.
    constexpr std::uint16_t kProximityBits = CellClass::kTestAll & ~((1U << CellClass::kFirstProximityBit) - 1);
    const rules::Span<rules::Proximity> proximities = layer_->static_constraints.proximities;
    std::uint16_t unknown = canvas_->deferred_tests;
    for (std::uint32_t i = 0; i < proximities.size; ++i) {
      if ((known.open & CellClass::proximity_test(i)) == 0) continue;
      const Known rule = judge(
          CellClass::proximity_test(i),
          [&] {
            return rules::parts_near(layer_->footprints, proximities[i], square, rules::square_side(canvas_->grid));
          },
          [&] { return static_classifier_->judge(proximities[i], square); });
      if (rule == Known::kNothing) unknown |= CellClass::proximity_test(i);
      if (rule != Known::kBroken) continue;
      known.sure = proximities[i].reason;
      break;
    }
    known.note(Known::kKept, kProximityBits & static_cast<std::uint16_t>(~unknown), {});
    return near;
  }

  const rules::Layer* layer_;
  const StaticClassifier* static_classifier_;
  const FineClassifier* fine_;
  Canvas* canvas_;
  GroundClassifier ground_;
  std::vector<FloorClass> floors_;  // The floor classes of the square at hand.
  std::vector<std::uint64_t> clear_;
  std::vector<std::pair<std::uint32_t, std::size_t>> cut_squares_;  // Each with its first mask in `clear_`.
  float max_lean_ = 0;
  bool all_even_ = true;
};

/// Holds every legal pivot. A listed point may lie on its zone's outline.
Box bounds_of_draws(const rules::Layer& layer) {
  const Box zones = zone_bounds(layer.static_constraints).value_or(kNoBox);
  if (draws_from_zone(layer.slots)) return zones;
  const Box all = bounds_of_draw_boxes(layer);
  return layer.static_constraints.zones.empty() || layer.touching.exact ? all : overlap(all, zones);
}

double slots_asked_for(const rules::Slots& slots) {
  return slots.count * (slots.is_ranked() ? slots.ranks.max_rank * 0x1p-32 : 1);
}

/// Plain ground needs few squares, and few stay in cache.
double squares_wanted(const rules::Layer& layer, const rules::Region& outlines, bool has_parts) {
  double features =
      outlines.strokes.items.size + 8.0 * outlines.packed.sides.items.size + layer.ground.landmarks.strokes.items.size;
  for (const rules::Proximity& rule : layer.static_constraints.proximities)
    features += rule.region.strokes.items.size + rule.bodies.items.size;
  for (const rules::Proximity& target : layer.fields.targets) features += target.region.strokes.items.size;
  for (const rules::Surface& surface : layer.ground.surfaces)
    features += surface.rims.strokes.items.size + surface.zone.outline.strokes.items.size;
  // The slope of a heightmap changes from each pixel to the next.
  constexpr double kSquaresPerPixel = 4;
  const rules::GroundConstraints& ground_constraints = layer.ground_constraints;
  const bool slope_matters = wants_leans(layer) || ground_constraints.limits.min_steepness > 0 ||
                             ground_constraints.limits.max_steepness < rules::kInfinity;
  for (const rules::Surface& surface : slope_matters ? layer.ground.surfaces : rules::Span<rules::Surface>())
    features += kSquaresPerPixel * surface.heights.values.size / 256;
  const double levels = layer.ground_constraints.choice.levels();
  // The parts of squares tell nothing of floors.
  const bool one_sheet = ground_constraints.choice.sheet != rules::FloorChoice::kSeveral;
  const double slots_per_square = has_parts && one_sheet ? 8 : 2;
  return std::clamp(std::min(slots_asked_for(layer.slots) / (slots_per_square * levels), 131072 + 256 * features),
                    256.0, (1 << 24) / levels);
}

rules::CellClassGrid grid_over(const rules::Layer& layer, const Box& bounds, double max_squares) {
  const rules::Position extent = bounds.high - bounds.low;
  rules::CellClassGrid grid{
      .cell_classes = {}, .floors = {}, .leans = {}, .first_clear = {}, .clear = {}, .origin = bounds.low, .shift = 8};
  const auto squares_along = [&](std::int64_t ticks) { return static_cast<double>((ticks >> grid.shift) + 1); };
  // The leeway of a square's reach has to cover what listed points may undercut.
  const std::int64_t min_side = layer.touching.exact ? rules::ticks_beyond(4096 * std::abs(layer.touching.excess)) : 0;
  while (squares_along(extent.x) * squares_along(extent.y) > max_squares || (min_side >> grid.shift) > 0) ++grid.shift;
  grid.columns = static_cast<std::uint32_t>(squares_along(extent.x));
  grid.rows = static_cast<std::uint32_t>(squares_along(extent.y));
  grid.levels = layer.ground_constraints.choice.levels();
  return grid;
}

}  // namespace

CellClasses classify_cells(Arena& arena, const rules::Layer& layer, const LayerBasis& basis, float largest_radius,
                           const CellClassOptions& options) {
  const rules::Region& outlines = basis.outlines;
  CellClasses result{.grid = {}, .max_lean = layer.ground_constraints.max_lean};
  // What stands on an object has that for its ground, and a free body has none.
  if (layer.slots.count < 64 || !layer.slots.supports.empty() || layer.pair_constraint.is_free ||
      layer.static_constraints.pinned)
    return result;
  const Box bounds = bounds_of_draws(layer);
  if (is_empty(bounds)) return result;
  const bool own_zones = layer.static_constraints.zones.size <= 1 || (draws_from_zone(layer.slots) && !options.packed);
  const std::uint16_t refined_tests = tests_for_parts(layer, own_zones);
  Canvas canvas{.grid = grid_over(layer, bounds, squares_wanted(layer, outlines, refined_tests != 0)),
                .cell_classes = {},
                .floors = {},
                .leans = {},
                .first_clear = {},
                .clear = {}};
  rules::CellClassGrid& grid = canvas.grid;
  grid.largest_radius = largest_radius;
  canvas.cell_classes.resize(std::size_t{grid.columns} * grid.rows);
  canvas.effort = kEffortPerSlot * slots_asked_for(layer.slots) / static_cast<double>(canvas.cell_classes.size());
  canvas.own_zones = own_zones;
  canvas.classifies_ground = basis.classifies_ground;
  const bool has_floors =
      layer.ground_constraints.matters && basis.classifies_ground && (layer.pair_constraint.stacked || grid.levels > 1);
  if (has_floors) canvas.floors.resize(canvas.cell_classes.size() * grid.levels);
  if (wants_leans(layer)) canvas.leans.resize(canvas.cell_classes.size(), 255);

  const StaticClassifier static_classifier(layer, outlines);
  const FineClassifier fine(layer, rules::square_side(grid));
  canvas.deferred_tests = options.deferred_tests;
  grid.refined_tests = refined_tests & static_cast<std::uint16_t>(~options.deferred_tests);
  result.deferred_by_parts = refined_tests & options.deferred_tests;
  if (grid.refined_tests != 0) canvas.first_clear.resize(canvas.cell_classes.size(), rules::kNoSquare);
  float max_lean = 0;
  result.one_level = has_floors && grid.levels == 1;
  std::mutex result_mutex;
  const std::size_t tasks_across = chunk_count(grid.columns, 1U << kTaskLevels);
  parallel_for(tasks_across * chunk_count(grid.rows, 1U << kTaskLevels), [&](std::size_t task) {
    CellClassifier painter(layer, static_classifier, fine, canvas);
    painter.paint(static_cast<std::uint32_t>(task % tasks_across) << kTaskLevels,
                  static_cast<std::uint32_t>(task / tasks_across) << kTaskLevels, kTaskLevels, painter.at_first());
    const std::scoped_lock lock(result_mutex);
    painter.hand_in_parts();
    max_lean = std::max(max_lean, painter.max_lean());
    result.one_level = result.one_level && painter.all_even();
  });
  grid.cell_classes = arena.keep(std::move(canvas.cell_classes));
  if (has_floors && !result.one_level) grid.floors = arena.keep(std::move(canvas.floors));
  grid.leans = arena.keep(std::move(canvas.leans));
  grid.first_clear = arena.keep(std::move(canvas.first_clear));
  grid.clear = arena.keep(std::move(canvas.clear));
  result.grid = grid;
  result.max_lean = std::min(result.max_lean, max_lean);
  return result;
}

}  // namespace strew::compile
