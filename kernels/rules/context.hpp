// The context rule: the tags that say what is about a point, such as `near_road` or `elevated`.
#pragma once

#include "kernels/rules/ground_constraints.hpp"

namespace strew::rules {

/// Sets of tags. `surely` and `maybe` differ only where the snapping of a reprojected landmark leaves doubt.
struct Tags {
  std::uint8_t surely = 0;
  std::uint8_t maybe = 0;
};

/// The ground about a point is averaged over this many rings of equal area, with four points on each.
constexpr std::uint32_t kElevationRings = 16;

/// True if a heightmap is so nearly a plane about the point that it cannot be elevated there.
STREW_HOST_DEVICE bool too_even_to_be_elevated(const Raster& heights, Vec<double> point, const ContextRule& rule) {
  const Chart chart = chart_at(heights.map, point);
  const Vec<double> reach = Vec<double>{std::fabs(chart.per_x.x) + std::fabs(chart.per_y.x),
                                        std::fabs(chart.per_x.y) + std::fabs(chart.per_y.y)} *
                            (1.001 * rule.radius);
  const Vec<double> low = chart.pixel - reach;
  const Vec<double> high = chart.pixel + reach;
  if (max(reach.x, reach.y) > 2 || !heights.covers(low) || !heights.covers(high)) return false;
  Vec<double> min_slope{kInfinity, kInfinity};
  Vec<double> max_slope = -min_slope;
  const Box cells{{pixel_index(low.x - 0.5), pixel_index(low.y - 0.5)},
                  {pixel_index(high.x - 0.5), pixel_index(high.y - 0.5)}};
  for (std::int64_t row = cells.low.y; row <= cells.high.y; ++row) {
    for (std::int64_t column = cells.low.x; column <= cells.high.x; ++column) {
      const HeightCell cell = HeightCell::of(heights, column, row);
      if (cell.is_void()) return false;
      const Vec<double> first{cell.across, cell.down};
      min_slope = {min(min_slope.x, first.x + min(cell.twist, 0.0)), min(min_slope.y, first.y + min(cell.twist, 0.0))};
      max_slope = {max(max_slope.x, first.x + max(cell.twist, 0.0)), max(max_slope.y, first.y + max(cell.twist, 0.0))};
    }
  }
  // Opposite points average to no more than half the range of slopes times their distance below the middle.
  return dot(max_slope - min_slope, reach) / 2 < rule.elevation;
}

/// Prefetches the rings' pixels. On a fine heightmap each point would otherwise wait for memory in turn.
STREW_HOST_DEVICE void fetch_rings(const Raster& heights, Vec<double> point,
                                   const Array<Vec<double>, kElevationRings>& offsets) {
  constexpr std::uint32_t kCachedPixels = 1 << 19;
  if (heights.values.size <= kCachedPixels || !holds(heights.bounds, to_ticks(point))) return;
  const Chart chart = chart_at(heights.map, point);
  for (Vec<double> offset : offsets.items) {
    for (int quarter = 0; quarter < 4; ++quarter, offset = left_of(offset))
      fetch_cell(heights, chart.pixel + chart.per_x * offset.x + chart.per_y * offset.y);
  }
}

/// True if the floor is more than `rule.elevation` above the mean ground about it. Each point of the rings takes the
/// ground of the floor's own surface, or failing that any other's, nearest to the floor's plane.
STREW_HOST_DEVICE bool is_elevated(const Ground& ground, const Floor& floor, Vec<double> point,
                                   const ContextRule& rule) {
  const Surface& own = ground.surfaces[floor.surface];
  if (!floor.on_top && own.kind == Kind::kPlane && !own.bounded) return false;
  if (!floor.on_top && own.kind == Kind::kHeightmap && too_even_to_be_elevated(own.heights, point, rule)) return false;
  Array<Vec<double>, kElevationRings> offsets;
  for (std::uint32_t ring = 0; ring < kElevationRings; ++ring) {
    constexpr Angle kGoldenQuarter = 0x278DDE6E;
    offsets[ring] =
        direction<double>(ring * kGoldenQuarter) * (rule.radius * std::sqrt((ring + 0.5) / kElevationRings));
  }
  if (own.kind == Kind::kHeightmap) fetch_rings(own.heights, point, offsets);
  double depth = 0;
  double found = 0;
  for (std::uint32_t ring = 0; ring < kElevationRings; ++ring) {
    Vec<double> offset = offsets[ring];
    for (int quarter = 0; quarter < 4; ++quarter, offset = left_of(offset)) {
      const double expected = floor.slant.at(offset);
      double z = height_nearest(ground, floor.surface, point + offset, expected);
      const bool look_further = z == kInfinity;
      for (std::uint32_t i = 0; look_further && i < ground.surfaces.size; ++i) {
        const double other = height_nearest(ground, i, point + offset, expected);
        if (std::fabs(other - expected) < std::fabs(z - expected)) z = other;
      }
      if (z == kInfinity) continue;
      depth += floor.slant.z - z;
      ++found;
    }
  }
  return depth > rule.elevation * found;
}

/// The tags, among those `wanted`, of a body's pivot.
STREW_OUT_OF_LINE Tags tags_of(const Footprints& footprints, const Ground& ground, const Body& body, const Floor& floor,
                               const ContextRule& rule, std::uint8_t wanted) {
  const Vec<double> point = to_units<double>(body.at);
  const Region& landmarks = ground.landmarks;
  const auto slack = static_cast<double>(landmarks.slack);
  const HeightInterval interval = body.interval();
  std::uint32_t surely = 0;
  std::uint32_t maybe = 0;
  const auto news_of = [&](std::uint32_t index) {
    const Owner& owner = landmarks.owners[index];
    const std::uint32_t news = owner.tags & wanted & ~surely;
    return news != 0 && same_level(owner.interval, interval, ground.level_gap) ? news : 0U;
  };
  any_item(landmarks.strokes, body.at, ticks_beyond(static_cast<float>(rule.radius + slack)),
           [&](const Stroke& stroke) {
             if (stroke.is_beyond(point, 1.001 * (rule.radius + slack))) return false;
             if (const std::uint32_t news = news_of(stroke.owner); news != 0) {
               const double beyond = std::sqrt(squared_distance_to_axis(stroke, point)) - stroke.radius - rule.radius;
               surely |= beyond <= -slack ? news : 0;
               maybe |= beyond <= slack ? news : 0;
             }
             return surely == (wanted & kLandmarkTags);
           });
  in_interior(landmarks, point, [&](const Trapezoid& piece) {
    surely |= news_of(piece.owner);
    return false;
  });

  const Raster& classes = ground.surfaces[floor.surface].classes;
  if (!classes.flags.empty() && holds(classes.bounds, body.at)) {
    const Chart chart = chart_at(classes.map, point);
    const Convex<double> pivot = upright_shape<double>(footprints, {});
    if (flag_near(classes, chart, pivot, rule.radius, kRoadPixel, 0)) surely |= kNearRoad | kOpenField;
    if (flag_near(classes, chart, pivot, rule.radius, kWaterPixel, 0)) surely |= kNearWater;
  }
  if ((wanted & kElevated) != 0 && is_elevated(ground, floor, point, rule)) surely |= kElevated;
  maybe |= surely;
  const auto with_open_field = [&](std::uint32_t near, std::uint32_t other) {
    return static_cast<std::uint8_t>(((near & ~std::uint32_t{kOpenField}) | (~other & kOpenField)) & wanted);
  };
  return {with_open_field(surely, maybe), with_open_field(maybe, surely)};
}

STREW_HOST_DEVICE bool suits(const ContextRule& rule, Tags tags) {
  return (rule.require & ~tags.surely) == 0 && (rule.avoid & tags.maybe) == 0;
}

}  // namespace strew::rules
