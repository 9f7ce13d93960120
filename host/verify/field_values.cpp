#include "host/verify/field_values.hpp"

#include <numbers>

#include "host/model/heightmap.hpp"
#include "host/verify/noise.hpp"
#include "host/verify/pixels.hpp"
#include "host/verify/poses.hpp"
#include "host/verify/standing.hpp"

namespace strew::verify {
namespace {

using model::FieldSource;
using model::kUnlimited;

constexpr double kAngleToleranceInDegrees = 1e-3;

/// A share of a value: several times the rounding of a float32.
constexpr double kFloatRounding = 1e-6;

/// A floor with a smaller gradient may be taken for level.
constexpr double kNearlyLevel = 1e-6;

constexpr Interval kNoValue{kUnlimited, -kUnlimited};

Interval joined(Interval a, Interval b) { return {std::min(a.min, b.min), std::max(a.max, b.max)}; }
Interval only(double value) { return {value, value}; }
Interval give_or_take(double value, double give) { return {value - give, value + give}; }
Interval cut_to(Interval values, double min, double max) {
  return {std::clamp(values.min, min, max), std::clamp(values.max, min, max)};
}

/// What a source may give, before `range`, `ramp` and `times`.
struct Sample {
  Interval values = kNoValue;
  bool may_have_none = false;

  /// NaN stands for no value.
  void add(double value, double give = 0) {
    may_have_none = may_have_none || std::isnan(value);
    if (!std::isnan(value)) values = joined(values, give_or_take(value, give));
  }
};

Interval multiplied(Interval a, Interval b) {
  const auto [min, max] = std::minmax({a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max});
  return cut_to({min, max}, -kUnlimited, kUnlimited);
}

Interval folded(FieldSource source, Interval a, Interval b) {
  if (source == FieldSource::kProduct) return multiplied(a, b);
  if (source == FieldSource::kMin) return {std::min(a.min, b.min), std::min(a.max, b.max)};
  if (source == FieldSource::kMax) return {std::max(a.min, b.min), std::max(a.max, b.max)};
  const auto rounding = [](double x, double y) { return kFloatRounding * std::min(std::abs(x), std::abs(y)); };
  return {a.min + b.min - rounding(a.min, b.min), a.max + b.max + rounding(a.max, b.max)};
}

double ramp_at(std::span<const Point> ramp, double value) {
  const auto after = std::ranges::lower_bound(ramp, value, {}, &Point::x);
  if (after == ramp.end()) return ramp.back().y;
  if (after == ramp.begin()) return after->y;
  const Point before = *(after - 1);
  return std::lerp(before.y, after->y, (value - before.x) / (after->x - before.x));
}

Interval through_ramp(std::span<const Point> ramp, Interval values) {
  Interval ramped = joined(only(ramp_at(ramp, values.min)), only(ramp_at(ramp, values.max)));
  for (auto knot = std::ranges::lower_bound(ramp, values.min, {}, &Point::x);
       knot != ramp.end() && knot->x <= values.max; ++knot)
    ramped = joined(ramped, only(knot->y));
  return ramped;
}

Interval result_of(const model::Field& field, const Sample& sample) {
  Interval values = sample.values;
  if (values.min > values.max) return only(field.fallback);
  if (field.has_range()) {
    const auto [from, to] = field.range;
    values = through_ramp(
        from < to ? std::array{Point{from, 0}, Point{to, 1}} : std::array{Point{to, 1}, Point{from, 0}}, values);
  }
  if (!field.ramp.empty()) values = through_ramp(field.ramp, values);
  values = multiplied(values, only(field.times));
  return sample.may_have_none ? joined(values, only(field.fallback)) : values;
}

double pixel_value(const model::Raster& raster, double column, double row) {
  return static_cast<double>(pixel_at(raster, static_cast<std::uint32_t>(std::clamp(column, 0.0, raster.columns - 1.0)),
                                      static_cast<std::uint32_t>(std::clamp(row, 0.0, raster.rows - 1.0))));
}

/// Bilinear between the middles of the four pixels about the point. NaN if any of them has no data.
double bilinear_value(const model::Raster& raster, Point pixel) {
  const Point first{std::floor(pixel.x - 0.5), std::floor(pixel.y - 0.5)};
  const Point share = pixel - first - Point{0.5, 0.5};
  const auto along = [&](double row) {
    const double left = pixel_value(raster, first.x, row);
    return left + share.x * (pixel_value(raster, first.x + 1, row) - left);
  };
  const double upper = along(first.y);
  return upper + share.y * (along(first.y + 1) - upper);
}

/// The distance from a point to a plan, in the plan's own coordinates. 0 inside.
double distance_to_plan(const model::Plan& plan, Point point) {
  if (plan.corners.empty()) {
    if (plan.form != model::Form::kSemicircle || point.y >= 0) return std::max(length(point) - plan.radius, 0.0);
    return length(Point{std::max(std::abs(point.x) - plan.radius, 0.0), point.y});
  }
  double nearest = kUnlimited;
  bool inside = true;
  model::for_each_side(plan.corners, [&](Point from, Point to) {
    nearest = std::min(nearest, length(nearest_to_origin(from - point, to - point)));
    inside = inside && cross(to - from, point - from) >= 0;
  });
  return inside ? 0 : nearest;
}

double distance_to_upright(const World& world, const Placed& object, Point point) {
  const Point offset = point - object.footprint.at;
  if (object.footprint.plan == nullptr || world.is_free(object)) return length(offset);
  const auto scale = static_cast<double>(object.row->scale);
  const Point way = model::direction_at(yaw_in(world, object));
  return scale * distance_to_plan(*object.footprint.plan, Point{dot(way, offset), cross(way, offset)} * (1 / scale));
}

class FieldReader {
 public:
  FieldReader(const World& world, Point at, const std::optional<Hit>& floor)
      : world_(&world), at_(at), floor_(floor), micrometre_(1000 * world.nanometre) {}

  Interval values_of(model::FieldId id) const {
    if (id == model::kNoField) return only(1);
    const model::Field& field = world_->scene->fields[static_cast<std::size_t>(id)];
    return result_of(field, sample_of(field, world_->fields[static_cast<std::size_t>(id)]));
  }

 private:
  Sample sample_of(const model::Field& field, const IndexedField& indexed) const {
    switch (field.source) {
      case FieldSource::kConstant:
        return {only(field.constant)};
      case FieldSource::kRaster:
        return raster(field);
      case FieldSource::kNoise:
        return {cut_to(give_or_take(noise_at(field, world_->seed(), at_), noise_tolerance(field, at_)), 0, 1)};
      case FieldSource::kAltitude:
        return {floor_ ? altitude(*floor_) : Interval{-kUnlimited, kUnlimited}};
      case FieldSource::kSlope:
        return {floor_ ? slope(floor_->gradient) : Interval{0, 90}};
      case FieldSource::kAspect:
        return floor_ ? aspect(floor_->gradient) : Sample{{0, 360}, true};
      case FieldSource::kDistance:
        return {field.target == model::Target::kLayer ? distance_to_layer(field) : distance_to_region(field)};
      case FieldSource::kEdge:
        return {distance_to_edges(indexed.outline, field.reach())};
      case FieldSource::kAttribute:
        return attribute(field, indexed);
      case FieldSource::kProduct:
      case FieldSource::kSum:
      case FieldSource::kMin:
      case FieldSource::kMax:
        break;
    }
    Interval values = field.parts.empty() ? kNoValue : values_of(field.parts[0]);
    for (std::size_t i = 1; i < field.parts.size(); ++i)
      values = folded(field.source, values, values_of(field.parts[i]));
    return {values};
  }

  Sample raster(const model::Field& field) const {
    const model::Raster& raster = field.raster;
    if (raster.empty() || !is_mapped(raster, at_)) return {};
    const Point middle = raster.map.pixel_of(at_);
    const auto [per_x, per_y] = pixel_steps(raster, at_);
    const double give = model::kOnEdge + micrometre_ * (length(per_x) + length(per_y));
    Sample sample;
    for (const Point way : {Point{-1, -1}, Point{1, -1}, Point{-1, 1}, Point{1, 1}}) {
      const Point pixel = middle + way * give;
      const bool covered = pixel.x >= 0 && pixel.y >= 0 && pixel.x <= raster.columns && pixel.y <= raster.rows;
      const double nearest = covered ? pixel_value(raster, pixel.x, pixel.y) : std::nan("");
      const double smooth = field.smooth && covered ? bilinear_value(raster, pixel) : nearest;
      const bool is_between = !std::isnan(smooth) && smooth != nearest;
      sample.add(is_between ? smooth : nearest, is_between ? kFloatRounding * std::abs(smooth) : 0);
    }
    return sample;
  }

  Interval altitude(const Hit& floor) const {
    return give_or_take(floor.z, 1e-7 * std::abs(floor.z) + (floor.z == 0 ? 0 : 10 * micrometre_));
  }

  static Interval slope(Point gradient) {
    if (gradient == Point{}) return only(0);
    return cut_to(give_or_take(std::atan(length(gradient)) * 180 / std::numbers::pi, kAngleToleranceInDegrees), 0, 90);
  }

  static Sample aspect(Point gradient) {
    if (gradient == Point{}) return {};
    if (length(gradient) < kNearlyLevel) return {{0, 360}, true};
    const double bearing = std::fmod(std::atan2(-gradient.x, -gradient.y) * 180 / std::numbers::pi + 360, 360);
    const Interval values = give_or_take(bearing, kAngleToleranceInDegrees + 1e-7 / length(gradient));
    return {values.min < 0 || values.max > 360 ? Interval{0, 360} : values};
  }

  /// The kernels measure in floats, on differences that are as large as `size`.
  Interval measured(double distance, double size, double slack) const {
    return cut_to(give_or_take(distance, micrometre_ + slack + 1e-5 * size), 0, kUnlimited);
  }

  /// Beyond `reach`, every distance gives the same result.
  Interval distance_to_edges(const IndexedRegion& region, double reach) const {
    const double distance = region.distance_to_edges(at_, beyond(reach) + region.slack());
    return measured(distance, distance, region.slack());
  }

  double beyond(double reach) const { return reach * 1.0001 + world_->skin; }

  Interval distance_to_region(const model::Field& field) const {
    const IndexedRegion& region =
        (field.target == model::Target::kZone ? world_->zones : world_->obstacles)[field.index];
    if (region.closer_than({.at = at_}, -micrometre_ - region.slack())) return only(0);
    return distance_to_edges(region, field.reach());
  }

  Interval distance_to_layer(const model::Field& field) const {
    const PlacedLayer& layer = world_->layers[field.index];
    double nearest = beyond(field.reach());
    const double widest = world_->layer_rules[field.index].is_free ? 0 : layer.reach;
    layer.index.visit_nearest(at_, nearest + widest, [&](std::size_t i) {
      nearest = std::min(nearest, distance_to_upright(*world_, layer.objects[i], at_));
      return nearest > 0 ? nearest + widest : -1;
    });
    const double reach = world_->extents[field.index].reach;
    Interval values = nearest > 0 || is_on_rim(layer) ? measured(nearest, nearest + reach, 0) : only(0);
    if (const std::optional<Window>& window = world_->reading.window;
        window && world_->may_lie_outside(field.index, at_, nearest + reach)) {
      const double inside =
          std::min({at_.x - window->xmin, at_.y - window->ymin, window->xmax - at_.x, window->ymax - at_.y});
      values.min = std::min(values.min, measured(inside - reach, nearest + reach, 0).min);
    }
    return values;
  }

  /// True unless one of the layer's footprints holds the point with room to spare.
  bool is_on_rim(const PlacedLayer& layer) const {
    return !layer.index.any_near({at_, 0}, [&](std::size_t i) {
      const double give = micrometre_ + 1e-4 * layer.objects[i].footprint.reach;
      return std::ranges::all_of(std::array{Point{-1, -1}, Point{1, -1}, Point{-1, 1}, Point{1, 1}}, [&](Point way) {
        return distance_to_upright(*world_, layer.objects[i], at_ + way * give) == 0;
      });
    });
  }

  Sample attribute(const model::Field& field, const IndexedField& indexed) const {
    std::vector<std::size_t> near;
    indexed.feature_index.any({at_, at_}, [&](std::size_t i) {
      near.push_back(i);
      return false;
    });
    std::ranges::sort(near, std::greater());
    Sample sample;
    for (const std::size_t i : near) {
      const IndexedRegion& region = indexed.features[i];
      if (!region.closer_than({.at = at_}, micrometre_ + region.slack())) continue;
      sample.add(field.features[i].value);
      if (region.closer_than({.at = at_}, -micrometre_ - region.slack())) return sample;
    }
    sample.may_have_none = true;
    return sample;
  }

  const World* world_;
  Point at_;
  std::optional<Hit> floor_;
  double micrometre_;
};

}  // namespace

Interval values_on(const World& world, const Placed& object, const std::optional<Hit>& floor, model::FieldId id) {
  return FieldReader(world, object.footprint.at, object.on_unknown_top ? std::nullopt : floor).values_of(id);
}

Interval values_about(const World& world, const Placed& object, model::FieldId id) {
  const std::optional<Hit> own = floor_of(world, object);
  Interval values = values_on(world, object, own, id);
  for (const Hit& floor : floors_about(world, object)) values = joined(values, values_on(world, object, floor, id));
  return values;
}

std::vector<model::FieldId> fields_of(const model::Layer& layer) {
  std::vector<model::FieldId> ids = layer.placing_fields();
  for (const model::Attribute& attribute : layer.attributes) ids.push_back(attribute.field);
  return ids;
}

}  // namespace strew::verify
