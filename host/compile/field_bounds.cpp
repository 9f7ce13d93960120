#include "host/compile/field_bounds.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "host/compile/sheets.hpp"

namespace strew::compile {
namespace {

using rules::FieldOp;
using rules::kInfinity;

constexpr double kMaxPixelsBounded = 256;

/// Holds the values that there are, and says whether some point has none.
struct Interval {
  ValueRange values{-kInfinity, kInfinity, true};
  bool is_local = false;  // A smaller box may have a narrower one.
};

Interval of_distance(const rules::Layer& layer, const FieldOp& op, const Box& box) {
  // A seed or a part of the world changes the objects of earlier layers.
  if (layer.fields.targets[op.first].region.strokes.items.empty()) return {{0, op.a}};
  const double reach = 1.001 * static_cast<double>(reach_of(box));
  FieldOp wider = op;
  wider.a += reach;
  const double at_middle = rules::source_value(layer.fields, layer.footprints, wider, middle_of(box), {});
  const bool is_deep_inside =
      at_middle == 0 && op.kind == FieldOp::Kind::kDistance &&
      !rules::on_edge(layer.fields.targets[op.first].region, rules::to_units<double>(middle_of(box)), reach);
  if (is_deep_inside) return {{0, 0}};
  if (at_middle >= wider.a) return {{op.a, op.a}};
  return {{std::max(at_middle - reach, 0.0), std::min(at_middle + reach, op.a)}, true};
}

Interval of_attribute(const rules::Layer& layer, const FieldOp& op, const Box& box) {
  const rules::Region& features = layer.fields.targets[op.first].region;
  if (rules::on_edge(features, rules::to_units<double>(middle_of(box)), 1.001 * static_cast<double>(reach_of(box))))
    return {.is_local = true};
  const double value = rules::source_value(layer.fields, layer.footprints, op, middle_of(box), {});
  return {std::isnan(value) ? ValueRange{kInfinity, -kInfinity, true} : ValueRange{value, value}};
}

Interval of_pixels(const rules::Raster& raster, const Box& box, double more) {
  return {values_in(raster, box, more, kMaxPixelsBounded).value_or(Interval().values), true};
}

/// A draw with no floor is refused before its mask is read.
Interval of_altitude(const rules::Layer& layer, const Box& box) {
  const std::uint32_t sheet = layer.ground_constraints.choice.sheet;
  if (sheet == rules::FloorChoice::kSeveral || !layer.site_choices.empty()) return {};
  const rules::Surface& surface = layer.ground.surfaces[sheet];
  Interval heights{{kInfinity, -kInfinity}, true};
  if (surface.kind == rules::Kind::kHeightmap) heights = of_pixels(surface.heights, box, 1);
  for (int i = 0; surface.kind == rules::Kind::kPlane && i < 4; ++i) {
    const double z = rules::plane_at(surface, {i % 2 == 0 ? box.low.x : box.high.x, i < 2 ? box.low.y : box.high.y}).z;
    heights.values = {std::min(heights.values.min, z), std::max(heights.values.max, z)};
  }
  heights.values = {heights.values.min - layer.ground.skin, heights.values.max + layer.ground.skin,
                    heights.values.has_gaps};
  return heights;
}

Interval of_source(const rules::Layer& layer, const FieldOp& op, const Box& box) {
  switch (op.kind) {
    case FieldOp::Kind::kConstant:
      return {{op.a, op.a}};
    case FieldOp::Kind::kRaster:
    case FieldOp::Kind::kSmoothRaster:
      return of_pixels(layer.fields.rasters[op.first], box, op.kind == FieldOp::Kind::kRaster ? 0 : 1);
    case FieldOp::Kind::kNoise:
      return {{0, 1}};
    case FieldOp::Kind::kAltitude:
      return of_altitude(layer, box);
    case FieldOp::Kind::kDistance:
    case FieldOp::Kind::kEdge:
      return of_distance(layer, op, box);
    case FieldOp::Kind::kAttribute:
      return of_attribute(layer, op, box);
    default:
      return {};
  }
}

/// The least and greatest of some results. One that is no number, as 0 times infinity is, could be anything.
ValueRange hull_of(std::initializer_list<double> results, bool has_gaps) {
  if (std::ranges::any_of(results, [](double result) { return std::isnan(result); }))
    return {-kInfinity, kInfinity, has_gaps};
  return {std::min(results), std::max(results), has_gaps};
}

/// Each step but a ramp is monotonic, and a ramp is between its knots.
ValueRange after_step(const rules::Fields& fields, const FieldOp& op, ValueRange values) {
  if (op.kind == FieldOp::Kind::kDefault)
    return values.has_gaps ? ValueRange{std::min(values.min, op.a), std::max(values.max, op.a)} : values;
  if (values.min > values.max) return values;
  ValueRange after =
      hull_of({rules::reshaped(fields, op, values.min), rules::reshaped(fields, op, values.max)}, values.has_gaps);
  for (std::uint32_t i = 0; op.kind == FieldOp::Kind::kRamp && i < op.count; ++i) {
    const rules::Vec<double> knot = fields.knots[op.first + i];
    if (knot.x > values.min && knot.x < values.max) after = hull_of({after.min, after.max, knot.y}, values.has_gaps);
  }
  return after;
}

Interval of_field(const rules::Layer& layer, rules::Field field, const Box& box) {
  std::array<Interval, rules::kFieldStack> below;
  std::size_t depth = 0;
  Interval top{{1, 1}};
  for (const FieldOp& op : std::span(layer.fields.ops.data + field.first, field.end - field.first)) {
    if (op.is_source()) {
      below.at(depth++) = std::exchange(top, of_source(layer, op, box));
    } else if (op.is_binary()) {
      const Interval other = below.at(--depth);
      const auto with = [&](double a, double b) { return rules::combined(op.kind, a, b); };
      const ValueRange a = other.values;
      const ValueRange b = top.values;
      top = {hull_of({with(a.min, b.min), with(a.min, b.max), with(a.max, b.min), with(a.max, b.max)}, false),
             top.is_local || other.is_local};
    } else {
      top.values = after_step(layer.fields, op, top.values);
    }
  }
  return top;
}

}  // namespace

MaskBounds mask_bounds(const rules::Layer& layer, const Box& box) {
  const rules::Mask& mask = layer.ground_constraints.mask;
  MaskBounds bounds{mask.gain, mask.gain};
  for (const rules::Field factor : mask.factors) {
    if (bounds.max == 0) break;
    const auto [values, is_local] = of_field(layer, factor, box);
    bounds.min *= std::clamp(values.min, 0.0, 1.0);
    bounds.max *= std::clamp(values.max, 0.0, 1.0);
    bounds.may_narrow =
        bounds.may_narrow || (is_local && values.min < values.max && (values.min <= 0 || values.max >= 1));
  }
  return bounds;
}

}  // namespace strew::compile
