// The sources of fields, and the stack machine. The host compiles this file once, and each CUDA file includes it.
#include "kernels/rules/field.hpp"

#include "kernels/geometry/angle.hpp"
#include "kernels/geometry/nearest.hpp"

namespace strew::rules {
namespace {

STREW_HOST_DEVICE double degrees_of(Vec<double> way) { return angle_of(way) * (360 / kAnglesPerTurn); }

/// Bilinear between the pixels' centres. Beside a pixel with no data, the nearest pixel's value stands.
STREW_HOST_DEVICE double smooth_value(const Raster& raster, Position at) {
  const double nearest = nearest_value(raster, at, kNotANumber);
  if (std::isnan(nearest)) return nearest;
  const Vec<double> from_centres = chart_at(raster.map, to_units<double>(at)).pixel - Vec<double>{0.5, 0.5};
  const Position index{pixel_index(from_centres.x), pixel_index(from_centres.y)};
  const HeightCell cell = HeightCell::of(raster, index.x, index.y);
  return cell.is_void() ? nearest : cell.bilinear(from_centres - convert<double>(index)).z;
}

STREW_HOST_DEVICE double noise_value(const Fields& fields, const FieldOp& op, Position at) {
  NoiseSum sum;
  STREW_ROLLED
  for (std::uint32_t i = 0; i < op.count; ++i)
    add_octave(fields.octaves[op.first + i], fields.seed, to_units<double>(at), sum);
  return static_cast<double>(evened(sum));
}

/// The compass bearing downhill. The angle from north towards east is that of the way with its axes swapped.
STREW_HOST_DEVICE double aspect_of(Vec<double> gradient) {
  return dot(gradient, gradient) == 0 ? kNotANumber : degrees_of({-gradient.y, -gradient.x});
}

STREW_HOST_DEVICE double distance_to_target(const Footprints& footprints, const Proximity& target, Position at,
                                            double reach) {
  if (!target.bodies.items.empty()) return distance_to_bodies(footprints, target.bodies, at, reach);
  if (in_interior(target.region, to_units<double>(at))) return 0;
  return distance_to_strokes(target.region.strokes, at, reach, [](double beyond) { return max(beyond, 0.0); });
}

STREW_HOST_DEVICE double attribute_at(const Fields& fields, const FieldOp& op, Position at) {
  const Region& region = fields.targets[op.first].region;
  const Vec<double> point = to_units<double>(at);
  std::uint32_t end = 0;  // One more than the last owner that holds the point.
  in_interior(region, point, [&](const Trapezoid& piece) {
    end = max(end, piece.owner + 1);
    return false;
  });
  if (op.a > 0) {  // Some feature has a line with a width, or a disc.
    on_edge(region, point, 0, [&](const Stroke& stroke) {
      end = stroke.radius > 0 ? max(end, stroke.owner + 1) : end;
      return false;
    });
  }
  return end == 0 ? kNotANumber : fields.numbers[op.count + end - 1];
}

}  // namespace

STREW_ENTRY_POINT double source_value(const Fields& fields, const Footprints& footprints, const FieldOp& op,
                                      Position at, const Floor& floor) {
  using Op = FieldOp::Kind;
  if (op.reads_floor() && !floor.found) return kNotANumber;
  switch (op.kind) {
    case Op::kRaster:
      return nearest_value(fields.rasters[op.first], at, kNotANumber);
    case Op::kSmoothRaster:
      return smooth_value(fields.rasters[op.first], at);
    case Op::kNoise:
      return noise_value(fields, op, at);
    case Op::kAltitude:
      return altitude_of(floor);
    case Op::kSlope:
      return degrees_of({1, length(floor.slant.gradient)});
    case Op::kAspect:
      return aspect_of(floor.slant.gradient);
    case Op::kDistance:
      return distance_to_target(footprints, fields.targets[op.first], at, op.a);
    case Op::kEdge:
      return distance_to_strokes(fields.targets[op.first].region.strokes, at, op.a,
                                 [](double beyond) { return std::fabs(beyond); });
    case Op::kAttribute:
      return attribute_at(fields, op, at);
    default:
      return op.a;
  }
}

STREW_ENTRY_POINT double value_of(const Fields& fields, const Footprints& footprints, Field field, Position at,
                                  const Floor& floor) {
  Array<double, kFieldStack> below;
  std::uint32_t depth = 0;
  double top = 1;
  STREW_ROLLED
  for (std::uint32_t i = field.first; i < field.end; ++i) {
    const FieldOp& op = fields.ops[i];
    if (op.is_source()) {
      below[depth++] = top;
      top = op.kind == FieldOp::Kind::kConstant ? op.a : source_value(fields, footprints, op, at, floor);
    } else {
      top = op.is_binary() ? combined(op.kind, below[--depth], top) : reshaped(fields, op, top);
    }
  }
  return top;
}

STREW_ENTRY_POINT double chance_of(const Fields& fields, const Footprints& footprints, const Mask& mask, Position at,
                                   const Floor& floor, double threshold) {
  double chance = mask.gain;
  STREW_ROLLED
  for (std::uint32_t i = 0; i < mask.factors.size && chance > threshold; ++i)
    chance *= value_of(fields, footprints, mask.factors[i], at, floor);
  return chance;
}

}  // namespace strew::rules
