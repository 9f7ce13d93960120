#include "kernels/geometry/raster_bounds.hpp"

#include <algorithm>

namespace strew {
namespace {

using Vec = rules::Vec<double>;

/// In pixels, and far more than the rounding of a chart.
constexpr double kRounding = 1e-4;

/// The map of another coordinate system is so smooth that it bends less than this many times as much anywhere in a box
/// as it does at the corners and the middles of the sides.
constexpr double kBendAllowance = 4;

bool is_affine(const rules::PixelMap& map) {
  return map.order < 2 || (map.order == 2 && dot(map.terms[3], map.terms[3]) == 0);
}

}  // namespace

std::optional<PixelCover> pixels_over(const rules::Raster& raster, const Box& box) {
  const Box held = overlap(box, raster.bounds);
  if (is_empty(held)) return std::nullopt;
  const Vec middle = rules::to_units<double>(middle_of(held));
  const Vec half = rules::to_units<double>(held.high - held.low + rules::Position{2, 2}) * 0.5;
  PixelCover cover{.box = {}, .chart = rules::chart_at(raster.map, middle)};
  const rules::Chart& chart = cover.chart;
  double bend = 0;
  for (int i = 0; i < 9 && !is_affine(raster.map); ++i) {
    const int row = i / 3;
    const Vec step{half.x * (i % 3 - 1), half.y * (row - 1)};
    const rules::Chart there = rules::chart_at(raster.map, middle + step);
    bend = std::max(bend, length(there.pixel - (chart.pixel + chart.per_x * step.x + chart.per_y * step.y)));
    cover.distortion = std::max(
        cover.distortion, kBendAllowance * (length(there.per_x - chart.per_x) + length(there.per_y - chart.per_y)));
  }
  const double pad = kRounding + kBendAllowance * bend;
  const Vec reach{std::abs(chart.per_x.x) * half.x + std::abs(chart.per_y.x) * half.y + pad,
                  std::abs(chart.per_x.y) * half.x + std::abs(chart.per_y.y) * half.y + pad};
  const Vec low = chart.pixel - reach;
  const Vec high = chart.pixel + reach;
  const Vec size{static_cast<double>(raster.columns), static_cast<double>(raster.rows)};
  if (high.x < 0 || high.y < 0 || low.x > size.x || low.y > size.y) return std::nullopt;
  cover.whole = covers(raster.bounds, box) && raster.covers(low) && raster.covers(high);
  cover.box = {{std::max(low.x, 0.0), std::max(low.y, 0.0)}, {std::min(high.x, size.x), std::min(high.y, size.y)}};
  return cover;
}

rules::PixelRange held_pixels_of(const rules::Raster& raster, const PixelCover& cover, double more) {
  const Vec first = rules::convert<double>(raster.first);
  return rules::held_pixels_in(raster,
                               {cover.box.low - first - Vec{more, more}, cover.box.high - first + Vec{more, more}});
}

std::optional<ValueRange> values_in(const rules::Raster& raster, const Box& box, double more, double max_pixels) {
  const std::optional<PixelCover> cover = pixels_over(raster, box);
  ValueRange values{rules::kInfinity, -rules::kInfinity, !cover || !cover->whole};
  if (!cover) return values;
  const rules::PixelRange range = held_pixels_of(raster, *cover, more);
  if (pixel_count(range) == 0 || pixel_count(range) > max_pixels) return std::nullopt;
  for (std::size_t row = range.first.y; row < range.end.y; ++row) {
    for (std::size_t column = range.first.x; column < range.end.x; ++column) {
      const auto value = static_cast<double>(raster.values.data[row * raster.held.x + column]);
      values = {std::min(values.min, value), std::max(values.max, value), values.has_gaps || std::isnan(value)};
    }
  }
  return values;
}

}  // namespace strew
