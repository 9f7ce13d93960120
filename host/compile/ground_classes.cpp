#include "host/compile/ground_classes.hpp"

#include <algorithm>
#include <numbers>

#include "kernels/geometry/raster_bounds.hpp"
#include "kernels/rules/floors.hpp"
#include "kernels/rules/overhead.hpp"

namespace strew::compile {
namespace {

using rules::CellClass;
using rules::FloorClass;
using rules::Reason;

/// The most to read for a square that can still be cut, so that each face and pixel is read only a few times on the way
/// down.
constexpr double kFacesOfALargeSquare = 48;
constexpr double kPixelsOfALargeSquare = 160;

/// Reading a face takes as long as reading so many pixels.
constexpr double kPixelsPerFace = 8;

/// A square whose leans differ by less is not cut for their sake.
constexpr float kLeanTolerance = 0.08F;

/// Far more than the rules' own slack.
constexpr double kLeeway = 1.002;

bool any_nogo_pixel(const rules::Raster& classes, const Box& box) {
  if (classes.flags.empty()) return false;
  const std::optional<PixelCover> cover = pixels_over(classes, box);
  return cover && rules::any_flagged(classes, held_pixels_of(classes, *cover), rules::kNogoPixel,
                                     [](auto, auto) { return true; });
}

bool only_nogo_pixels(const rules::Raster& classes, const Box& box) {
  if (classes.flags.empty()) return false;
  const std::optional<PixelCover> cover = pixels_over(classes, box);
  if (!cover || !cover->whole) return false;
  const rules::PixelRange range = held_pixels_of(classes, *cover);
  for (std::size_t row = range.first.y; row < range.end.y; ++row) {
    const std::span<const std::uint8_t> line(classes.flags.data + row * classes.held.x, range.end.x);
    if (!std::ranges::all_of(line.subspan(range.first.x), [](auto flags) { return (flags & rules::kNogoPixel) != 0; }))
      return false;
  }
  return pixel_count(range) > 0;
}

bool has_one_sheet(const rules::Layer& layer) {
  return layer.ground_constraints.choice.sheet != rules::FloorChoice::kSeveral;
}

}  // namespace

GroundClassifier::GroundClassifier(const rules::Layer& layer, float radius, double smallest_effort)
    : layer_(&layer),
      radius_(radius),
      smallest_effort_(smallest_effort),
      has_limits_(!keeps_limits(Sheet())),
      finder_(layer) {}

/// Library trigonometry will do, since cell classes change no result.
float GroundClassifier::lean_at(double steepness) const {
  const rules::Grounding& grounding = layer_->ground_constraints.grounding;
  const double tilt = grounding.tilt.x;
  if (grounding.align == 0) return static_cast<float>(std::min(tilt * kLeeway, 1.0));
  const double lean =
      grounding.align == 1 && tilt == 0 && steepness < 1e6
          ? steepness / std::sqrt(1 + steepness * steepness)
          : std::sin(std::min(grounding.align * std::atan(steepness) + std::asin(tilt), std::numbers::pi / 2));
  return static_cast<float>(std::min(lean * kLeeway, 1.0));
}

void GroundClassifier::find_sheets(const Box& box, bool smallest, bool measure, std::vector<Sheet>& sheets) {
  const double effort = smallest ? smallest_effort_ : 0;
  finder_.find(box, std::max(kFacesOfALargeSquare, effort),
               measure ? std::max(kPixelsOfALargeSquare, kPixelsPerFace * effort) : 0, sheets);
}

/// True if each level number picks the same sheet at every point.
bool GroundClassifier::stack_is_constant(std::span<const Sheet> sheets) const {
  if (has_one_sheet(*layer_))
    return std::ranges::any_of(sheets, [](const Sheet& sheet) { return sheet.ranked && sheet.whole; });
  const Sheet* below = nullptr;
  for (const Sheet& sheet : sheets) {
    // A face that the layer does not take can still hide one that it does.
    if (!sheet.ranked && layer_->ground.surfaces[sheet.surface].kind != rules::Kind::kMesh) continue;
    if (!sheet.whole || (below != nullptr && !(sheet.low > below->high + 2 * layer_->ground.skin))) return false;
    below = &sheet;
  }
  return true;
}

/// True if `chosen_` goes by level number.
bool GroundClassifier::choose_sheets(const Box& square) {
  const rules::FloorChoice& choice = layer_->ground_constraints.choice;
  const bool constant = stack_is_constant(under_);
  chosen_.clear();
  if (!constant || has_one_sheet(*layer_) || choice.pick == rules::Pick::kParents) {
    for (const Sheet& sheet : under_) {
      if (sheet.ranked) chosen_.push_back(&sheet);
    }
    if (!constant || has_one_sheet(*layer_)) return constant;
    // A child takes the only floor that there is, if no height could make it refuse that.
    return under_.size() == 1 && chosen_.size() == 1 && layer_->ground.level_gap == rules::kInfinity &&
           !layer_->ground.surfaces[chosen_[0]->surface].is_deck();
  }
  for (std::uint32_t number = 0; number < choice.levels(); ++number) {
    const rules::Floor floor = rules::choose_floor(layer_->ground, choice, sample_point_of(square), {.number = number});
    const auto found = std::ranges::find_if(under_, [&](const Sheet& sheet) {
      return floor.found && sheet.surface == floor.surface && floor.slant.z <= sheet.high + layer_->ground.skin;
    });
    chosen_.push_back(found == under_.end() ? nullptr : &*found);
  }
  return true;
}

bool GroundClassifier::keeps_limits(const Sheet& sheet) const {
  const rules::FloorLimits& limits = layer_->ground_constraints.limits;
  return sheet.min_steepness >= limits.min_steepness && sheet.max_steepness <= limits.max_steepness &&
         sheet.low >= limits.min_altitude && sheet.high <= limits.max_altitude;
}

bool GroundClassifier::breaks_limits(const Sheet& sheet, const Box& square) const {
  const rules::FloorLimits& limits = layer_->ground_constraints.limits;
  return sheet.max_steepness < limits.min_steepness || sheet.min_steepness > limits.max_steepness ||
         sheet.high < limits.min_altitude || sheet.low > limits.max_altitude || sheet.all_nogo ||
         (layer_->extremes.pivots_inside && !layer_->touching.exact &&
          only_nogo_pixels(layer_->ground.surfaces[sheet.surface].classes, square));
}

/// The sheet of `around_` that holds this sheet of `under_`, or null.
const Sheet* GroundClassifier::wider(const Sheet& sheet) const {
  const auto found = std::ranges::find_if(
      around_, [&](const Sheet& other) { return other.surface == sheet.surface && sheet.low <= other.high; });
  return found == around_.end() ? nullptr : &*found;
}

/// True if a footprint on the sheet meets no edge, no-go part, ceiling or wall, and neither hangs nor sinks too far.
bool GroundClassifier::is_plain(const Sheet& sheet, const Box& around, double radius, float lean) const {
  const Sheet* own = wider(sheet);
  if (own == nullptr || !own->whole || own->some_nogo) return false;
  const rules::Surface& surface = layer_->ground.surfaces[own->surface];
  if (surface.kind == rules::Kind::kMesh &&
      own->max_steepness * kLeeway > rules::wall_steepness_for(sheet.min_steepness)) {
    return false;
  }
  if (any_nogo_pixel(surface.classes, around) ||
      rules::on_edge(surface.rims, rules::to_units<double>(middle_of(around)), static_cast<double>(reach_of(around)))) {
    return false;
  }
  // The room that a body needs is between two planes that run on from under its pivot. A lower sheet must also be
  // further from them than the body's own is, or it would make a ceiling of that.
  const rules::Grounding& grounding = layer_->ground_constraints.grounding;
  if (grounding.is_uneven() && surface.kind == rules::Kind::kMesh) return false;
  const double tilt = grounding.tilt.x > 0 ? static_cast<double>(lean / rules::rise_of(rules::Vec<float>{lean, 0})) : 0;
  const double stray = 2 * radius * (own->max_steepness + tilt) + grounding.depth + 2 * layer_->ground.skin;
  const double off_ground = grounding.by_pivot ? rules::kInfinity : 2 * stray;
  if (off_ground > std::min(grounding.max_gap, grounding.max_sink)) return false;
  const auto own_height = static_cast<double>(layer_->extremes.height / rules::rise_of(rules::Vec<float>{lean, 0}));
  const double room = std::max(layer_->ground_constraints.headroom, own_height) * kLeeway;
  return std::ranges::all_of(around_, [&](const Sheet& other) {
    return &other == own ||
           (!other.some_nogo && (other.low > own->high + room + stray || other.high < own->low - 2 * stray));
  });
}

/// `FloorClass::even` for a chosen sheet, or with null, for whichever sheet a single level number may pick.
bool GroundClassifier::is_even(const Sheet* sheet) const {
  const auto within = static_cast<double>(layer_->levels.same_within);
  const double reach = 2 * kLeeway * static_cast<double>(layer_->hash.largest_radius);
  const Sheet* own = sheet != nullptr && stack_is_constant(around_) ? wider(*sheet) : nullptr;
  if (has_one_sheet(*layer_) &&
      layer_->ground.surfaces[layer_->ground_constraints.choice.sheet].heights.flags.empty()) {
    // It has no gap between any two of its points, even where it ends.
    const auto found = std::ranges::find_if(around_, &Sheet::ranked);
    own = found == around_.end() ? nullptr : &*found;
  }
  if (own != nullptr) return std::min(own->high - own->low, own->max_steepness * reach) <= within;
  double low = rules::kInfinity;
  double high = -rules::kInfinity;
  for (const Sheet& other : around_) {
    low = other.ranked ? std::min(low, other.low) : low;
    high = other.ranked ? std::max(high, other.high) : high;
  }
  return high - low <= within;
}

/// True if smaller squares would tell no more about the floors.
bool GroundClassifier::fill_floors(bool constant, double radius, std::span<FloorClass> floors) const {
  const auto error = static_cast<double>(layer_->levels.error);
  bool known = true;
  for (std::size_t i = 0; i < floors.size(); ++i) {
    const Sheet* sheet = constant ? chosen_[i] : nullptr;
    floors[i] = {.even = !layer_->pair_constraint.stacked || is_even(sheet)};
    if (constant && sheet == nullptr) {
      floors[i] = {.presence = FloorClass::Presence::kAbsent, .even = true};
    } else if (constant && (sheet->high - sheet->low <= error || !layer_->pair_constraint.stacked)) {
      const Sheet* own = wider(*sheet);
      const bool is_level = own != nullptr && own->whole && 4 * radius * own->max_steepness <= error;
      const rules::Grounding& grounding = layer_->ground_constraints.grounding;
      const bool may_sink = grounding.embed && (!is_level || grounding.by_pivot || grounding.is_uneven());
      floors[i].height = rules::rough_height((sheet->low + sheet->high) / 2, layer_->levels.error, may_sink);
      floors[i].surface = static_cast<std::uint16_t>(sheet->surface);
      floors[i].presence = FloorClass::Presence::kPresent;
    }
    known = known && floors[i].even && (floors[i].presence != FloorClass::Presence::kUnknown || floors.size() == 1);
  }
  return known;
}

GroundClass GroundClassifier::classify(const Box& square, bool smallest, std::uint16_t tests,
                                       std::span<FloorClass> floors) {
  const rules::Layer& layer = *layer_;
  const bool alone = layer.ground.surfaces.size == 1 && floors.empty();
  find_sheets(square, smallest, !alone || has_limits_ || layer.ground_constraints.grounding.align > 0, under_);
  const bool constant = choose_sheets(square);
  GroundClass cell_class{.tests = tests};
  bool any = false;
  bool all = constant && chosen_.size() == 1;  // Where there are several level numbers, a draw needs its own floor.
  bool broken = true;
  bool kept = true;
  float min_lean = 1;
  for (const Sheet* sheet : chosen_) {
    all = all && sheet != nullptr;
    if (sheet == nullptr) continue;
    any = true;
    cell_class.lean = std::max(cell_class.lean, lean_at(sheet->max_steepness));
    if (wants_leans(layer)) min_lean = std::min(min_lean, lean_at(sheet->min_steepness));
    broken = broken && breaks_limits(*sheet, square);
    kept = kept && keeps_limits(*sheet);
  }
  if (!any) {
    std::ranges::fill(floors, FloorClass{.presence = FloorClass::Presence::kAbsent, .even = true});
    return {.broken = Reason::kNoGround, .settled = true};
  }
  if (all) cell_class.tests &= ~CellClass::kTestFloor;
  if (kept) cell_class.tests &= ~CellClass::kTestLimits;
  if (broken) cell_class.broken = Reason::kAltitude;

  const double radius = static_cast<double>(radius_ + cell_class.lean * layer.extremes.axis) * kLeeway;
  const double pair_reach = floors.empty() ? 0 : 2 * static_cast<double>(layer.hash.largest_radius);
  const Box around =
      grown(square, ticks_over(std::max(radius + static_cast<double>(layer.static_constraints.margin), pair_reach)));
  const bool limited = std::min(layer.ground_constraints.grounding.max_gap,
                                layer.ground_constraints.grounding.max_sink) < rules::kInfinity;
  const bool may_be_plain = constant && !broken && (tests & CellClass::kTestGround) != 0;
  if (may_be_plain || !floors.empty()) find_sheets(around, smallest, !alone || limited, around_);
  if (may_be_plain && std::ranges::all_of(chosen_, [&](const Sheet* sheet) {
        return sheet == nullptr || is_plain(*sheet, around, radius, cell_class.lean);
      })) {
    cell_class.tests &= ~CellClass::kTestGround;
  }
  const bool floors_known = fill_floors(constant, radius, floors);
  const bool floor_settled =
      (constant && cell_class.lean - min_lean < kLeanTolerance) || (broken && (constant || layer.slots.redraws == 0));
  // Under such limits, smaller squares are seldom any plainer.
  const auto open = static_cast<std::uint16_t>(CellClass::kTestLimits | (limited ? 0 : CellClass::kTestGround));
  cell_class.settled = floors_known && floor_settled && (broken || (cell_class.tests & open) == 0);
  return cell_class;
}

}  // namespace strew::compile
