#include "host/model/field.hpp"

#include <algorithm>
#include <cmath>

namespace strew::model {
namespace {

using Span = Range<double>;

constexpr Span kNoValues{kUnlimited, -kUnlimited};

Span hull(Span span, double value) { return {std::min(span.min, value), std::max(span.max, value)}; }

double limited(double value) { return std::clamp(value, -kUnlimited, kUnlimited); }

/// A product with an unlimited end stays unlimited, unless the other is 0.
double product_of(double a, double b) {
  const bool unlimited = std::max(std::abs(a), std::abs(b)) >= kUnlimited && a != 0 && b != 0;
  return unlimited ? std::copysign(kUnlimited, a * b) : limited(a * b);
}

Span combined(FieldSource source, Span a, Span b) {
  if (source == FieldSource::kSum) return {limited(a.min + b.min), limited(a.max + b.max)};
  if (source == FieldSource::kMin) return {std::min(a.min, b.min), std::min(a.max, b.max)};
  if (source == FieldSource::kMax) return {std::max(a.min, b.min), std::max(a.max, b.max)};
  const auto [min, max] = std::minmax(
      {product_of(a.min, b.min), product_of(a.min, b.max), product_of(a.max, b.min), product_of(a.max, b.max)});
  return {min, max};
}

Span bounds_of_source(std::span<const Field> fields, const Field& field, Gaps gaps) {
  if (field.source == FieldSource::kConstant) return {field.constant, field.constant};
  if (field.source == FieldSource::kRaster) return field.values;
  if (field.source == FieldSource::kNoise) return {0, 1};
  if (field.source == FieldSource::kAltitude) return {-kUnlimited, kUnlimited};
  if (field.source == FieldSource::kSlope) return {0, 90};
  if (field.source == FieldSource::kAspect) return {0, 360};
  if (field.is_distance()) return {0, kUnlimited};
  Span span = kNoValues;
  for (const Feature& feature : field.features) span = std::isnan(feature.value) ? span : hull(span, feature.value);
  for (std::size_t i = 0; i < field.parts.size(); ++i) {
    const Span own = bounds_of(fields, field.parts[i], gaps);
    span = i == 0 ? own : combined(field.source, span, own);
  }
  return span;
}

double on_ramp(const std::vector<Point>& ramp, double value) {
  const auto after = std::ranges::upper_bound(ramp, value, {}, &Point::x);
  if (after == ramp.begin() || after == ramp.end()) return after == ramp.begin() ? ramp.front().y : ramp.back().y;
  const Point before = *(after - 1);
  return before.y + (after->y - before.y) * ((value - before.x) / (after->x - before.x));
}

Span shaped(const Field& field, Span span) {
  if (field.has_range()) {
    const auto mapped = [&](double value) {
      return std::clamp((value - field.range.min) / (field.range.max - field.range.min), 0.0, 1.0);
    };
    span = hull(hull(kNoValues, mapped(span.min)), mapped(span.max));
  }
  if (!field.ramp.empty()) {
    Span ramped = hull(hull(kNoValues, on_ramp(field.ramp, span.min)), on_ramp(field.ramp, span.max));
    for (const Point knot : field.ramp)
      ramped = knot.x >= span.min && knot.x <= span.max ? hull(ramped, knot.y) : ramped;
    span = ramped;
  }
  return combined(FieldSource::kProduct, span, {field.times, field.times});
}

}  // namespace

double Field::reach() const {
  if (has_range()) return std::max({range.min, range.max, 0.0});
  return ramp.empty() ? 0 : std::max(ramp.back().x, 0.0);
}

Range<double> bounds_of(std::span<const Field> fields, FieldId id, Gaps gaps) {
  if (id == kNoField) return {1, 1};
  const Field& field = fields[static_cast<std::size_t>(id)];
  const Span source = bounds_of_source(fields, field, gaps);
  if (source.min > source.max) return {field.fallback, field.fallback};
  const bool may_have_gaps = field.source == FieldSource::kRaster || field.source == FieldSource::kAspect ||
                             field.source == FieldSource::kAttribute;
  const Span span = shaped(field, source);
  return may_have_gaps && (gaps == Gaps::kIncluded || field.fallback != 0) ? hull(span, field.fallback) : span;
}

}  // namespace strew::model
