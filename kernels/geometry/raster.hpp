// Rasters: where their pixels lie, and which pixels a footprint meets.
#pragma once

#include "kernels/geometry/separation.hpp"

namespace strew::rules {

/// The map from the scene to a raster's columns and rows, counted from its corner: a polynomial in x and y, of degree 1
/// unless the raster is in another coordinate system. Pixels are therefore never resampled.
struct PixelMap {
  Vec<double> origin;
  double scale = 1;         // Offsets from the origin are multiplied by this first.
  std::uint32_t order = 0;  // The degree plus one.
  Span<Vec<double>> terms;  // The coefficient of x^i y^j is at j * order + i.
};

/// A `PixelMap` linearised about one point.
struct Chart {
  Vec<double> pixel;
  Vec<double> per_x;  // Columns and rows for each unit along x.
  Vec<double> per_y;

  STREW_HOST_DEVICE Vec<double> column_gradient() const { return {per_x.x, per_y.x}; }
  STREW_HOST_DEVICE Vec<double> row_gradient() const { return {per_x.y, per_y.y}; }

  /// From a step in pixels to one in the scene.
  STREW_HOST_DEVICE Vec<double> step_of(Vec<double> pixels) const {
    return Vec<double>{cross(pixels, per_y), cross(per_x, pixels)} * (1 / cross(per_x, per_y));
  }
};

/// Evaluates the map and its derivatives by Horner's rule. `at` is in the map's own coordinates.
STREW_HOST_DEVICE Chart polynomial_at(const PixelMap& map, Vec<double> at) {
  Chart chart;
  for (std::uint32_t j = map.order; j-- > 0;) {
    Vec<double> value;
    Vec<double> slope;
    for (std::uint32_t i = map.order; i-- > 0;) {
      slope = slope * at.x + value;
      value = value * at.x + map.terms[j * map.order + i];
    }
    chart = {chart.pixel * at.y + value, chart.per_x * at.y + slope, chart.per_y * at.y + chart.pixel};
  }
  return chart;
}

STREW_INLINE Chart chart_at(const PixelMap& map, Vec<double> point) {
  const Vec<double> at = (point - map.origin) * map.scale;
  const Vec<double>* terms = map.terms.data;
  Chart chart;
  if (map.order == 2) {  // The usual map: the same steps, less those that only add zeros.
    assert(map.terms.size >= 4);
    chart.per_y = terms[3] * at.x + terms[2];
    chart.per_x = terms[3] * at.y + terms[1];
    chart.pixel = chart.per_y * at.y + (terms[1] * at.x + terms[0]);
  } else {
    chart = polynomial_at(map, at);
  }
  return {chart.pixel, chart.per_x * map.scale, chart.per_y * map.scale};
}

/// Flags are also kept for square blocks of 8, 64 and 512 pixels, so that a search skips plain ground.
constexpr int kFlagBlockBits = 3;
constexpr int kFlagLevels = 3;

struct Raster {
  PixelMap map;
  Box bounds;  // The map is valid only within this box.
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  Vec<std::uint32_t> first;        // The first column and row that the arrays hold.
  Vec<std::uint32_t> held;         // The columns and rows that the arrays hold: all that any draw comes near.
  Span<float> values;              // Row by row. NaN: no data.
  Span<std::uint8_t> flags;        // Row by row. Empty if no pixel has a flag.
  Span<std::uint8_t> block_flags;  // The flags of the blocks, the smallest blocks first.

  STREW_HOST_DEVICE bool covers(Vec<double> pixel) const {
    constexpr double kRounding = 1e-9;
    return pixel.x >= -kRounding && pixel.y >= -kRounding && pixel.x <= columns + kRounding &&
           pixel.y <= rows + kRounding;
  }

  /// How many blocks of this level there are across and down. The blocks of level 0 are the pixels.
  STREW_HOST_DEVICE Vec<std::uint32_t> blocks(int level) const {
    return {((held.x - 1) >> (kFlagBlockBits * level)) + 1, ((held.y - 1) >> (kFlagBlockBits * level)) + 1};
  }

  STREW_HOST_DEVICE const std::uint8_t* flags_at(int level) const {
    const std::uint8_t* start = level == 0 ? flags.data : block_flags.data;
    for (int below = 1; below < level; ++below) start += std::size_t{blocks(below).x} * blocks(below).y;
    return start;
  }

  /// The pixel at a column and row, which are clamped to the held pixels.
  STREW_HOST_DEVICE const float& pixel(std::int64_t column, std::int64_t row) const {
    assert(values.size == std::uint64_t{held.x} * held.y);
    return values.data[clamped<std::int64_t>(row - first.y, 0, held.y - 1) * held.x +
                       clamped<std::int64_t>(column - first.x, 0, held.x - 1)];
  }
  STREW_HOST_DEVICE double value(std::int64_t column, std::int64_t row) const {
    return static_cast<double>(pixel(column, row));
  }
};

/// Rounds down a pixel coordinate that is no less than -2.
STREW_HOST_DEVICE std::int64_t pixel_index(double coordinate) { return static_cast<std::int64_t>(coordinate + 2) - 2; }

/// The value of the pixel under the point.
STREW_INLINE double nearest_value(const Raster& raster, Position at, double outside = 0) {
  if (raster.values.empty() || !holds(raster.bounds, at)) return outside;
  const Vec<double> pixel = chart_at(raster.map, to_units<double>(at)).pixel;
  return raster.covers(pixel) ? raster.value(pixel_index(pixel.x), pixel_index(pixel.y)) : outside;
}

/// A rectangle in pixel coordinates.
struct PixelBox {
  Vec<double> low;
  Vec<double> high;
};

/// A box that holds everything within `gap` of a shape whose origin is the chart's point.
STREW_INLINE PixelBox pixels_about(const Chart& chart, const Convex<double>& shape, double gap) {
  const Vec<double> column = chart.column_gradient();
  const Vec<double> row = chart.row_gradient();
  const Vec<double> band = Vec<double>{length(column), length(row)} * (shape.margin + gap);
  return {chart.pixel - (Vec<double>{shape.support(-column), shape.support(-row)} + band),
          chart.pixel + (Vec<double>{shape.support(column), shape.support(row)} + band)};
}

/// Columns and rows of a raster's arrays, from `first` to before `end`.
struct PixelRange {
  Vec<std::uint32_t> first;
  Vec<std::uint32_t> end;
};

/// The held pixels that meet a box whose coordinates count from the first held pixel.
STREW_HOST_DEVICE PixelRange held_pixels_in(const Raster& raster, const PixelBox& box) {
  const auto index = [](double coordinate, std::uint32_t count) {
    return static_cast<std::uint32_t>(clamped<double>(coordinate, 0, count));
  };
  return {{index(box.low.x, raster.held.x), index(box.low.y, raster.held.y)},
          {index(box.high.x + 1, raster.held.x), index(box.high.y + 1, raster.held.y)}};
}

/// True if `accepts(corner, side)` holds for a pixel with the flag, and for each of the blocks that it is in.
template <int kLevel = kFlagLevels, typename Accepts>
STREW_HOST_DEVICE bool any_flagged(const Raster& raster, const PixelRange& range, std::uint8_t flag,
                                   const Accepts& accepts) {
  constexpr int kBits = kFlagBlockBits * kLevel;
  if (range.first.x >= range.end.x || range.first.y >= range.end.y) return false;
  assert(range.end.x <= raster.held.x && range.end.y <= raster.held.y);
  const std::uint8_t* flags = raster.flags_at(kLevel);
  const std::size_t across = raster.blocks(kLevel).x;
  for (std::uint32_t row = range.first.y >> kBits; row <= (range.end.y - 1) >> kBits; ++row) {
    for (std::uint32_t column = range.first.x >> kBits; column <= (range.end.x - 1) >> kBits; ++column) {
      const Vec<std::uint32_t> corner{column << kBits, row << kBits};
      if ((flags[row * across + column] & flag) == 0 || !accepts(corner, 1U << kBits)) continue;
      if constexpr (kLevel == 0) {
        return true;
      } else {
        const PixelRange part{{max(range.first.x, corner.x), max(range.first.y, corner.y)},
                              {min(range.end.x, corner.x + (1U << kBits)), min(range.end.y, corner.y + (1U << kBits))}};
        if (any_flagged<kLevel - 1>(raster, part, flag, accepts)) return true;
      }
    }
  }
  return false;
}

/// True if a pixel with the flag, grown by `spread` pixels all round, is within `gap` of the shape.
STREW_OUT_OF_LINE bool flag_near(const Raster& raster, const Chart& chart, const Convex<double>& shape, double gap,
                                 std::uint8_t flag, double spread) {
  if (raster.flags.empty()) return false;
  const Chart in_held{chart.pixel - convert<double>(raster.first), chart.per_x, chart.per_y};
  const PixelBox box = pixels_about(in_held, shape, max(gap, 0.0));
  const PixelRange range =
      held_pixels_in(raster, {box.low - Vec<double>{spread, spread}, box.high + Vec<double>{spread, spread}});
  const Array<Vec<float>, 4> corners{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
  const double handedness = cross(chart.per_x, chart.per_y) < 0 ? -1 : 1;
  Convex<double> square{.corners = {&corners[0], 4},
                        .origin = {},
                        .x_axis = chart.step_of({0.5 + spread, 0}),
                        .y_axis = chart.step_of({0, (0.5 + spread) * handedness})};
  const double pixel_reach = length(square.x_axis) + length(square.y_axis);
  const double furthest = pixel_reach + shape.margin + gap;
  double radius = 0;
  for (std::uint32_t i = 0; i < shape.corners.size; ++i) radius = max(radius, length(shape.corner(i) - shape.origin));
  if (shape.half_disc) radius += static_cast<double>(shape.corners[1].x) * length(shape.y_axis);  // For the arc.
  const double block_reach = 1.001 * (radius + shape.margin + max(gap, 0.0));
  return any_flagged(raster, range, flag, [&](Vec<std::uint32_t> corner, std::uint32_t side) {
    square.origin =
        chart.step_of(convert<double>(raster.first + corner) + Vec<double>{0.5 * side, 0.5 * side} - chart.pixel);
    const Vec<double> offset = square.origin - shape.origin;
    if (side > 1) return length(offset) <= block_reach + side * pixel_reach;
    return (shape.corners.size > 1 || dot(offset, offset) <= furthest * furthest) && !apart(shape, square, gap);
  });
}

}  // namespace strew::rules
