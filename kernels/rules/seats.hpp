// Where the seats of a table are.
#pragma once

#include "kernels/core/degrees.hpp"
#include "kernels/rules/sites.hpp"

namespace strew::rules {

/// A table's seats, at scale 1.
struct TableSeats {
  enum class Along : std::uint8_t { kNothing, kCircle, kHalfCircle, kFourSides, kOneSide };

  Along along = Along::kNothing;
  double pitch = 0;  // Measured on the scaled edge.
  double depth = 0;
  std::int64_t count = -1;  // Negative: as many as the pitch allows, up to `max_count` on each edge.
  double max_count = 0;
  double radius = 0;  // Of a round table.
  Vec<double> half;   // Of a rectangular table.

  STREW_HOST_DEVICE bool on_arc() const { return along == Along::kCircle || along == Along::kHalfCircle; }
  STREW_HOST_DEVICE double arc_degrees() const { return along == Along::kCircle ? 360 : 180; }

  /// An edge of exactly three pitches seats three, however its unit or its scale rounds them.
  STREW_HOST_DEVICE std::uint32_t fitting(double length) const {
    return static_cast<std::uint32_t>(min(length / pitch * (1 + 2e-7), max_count));
  }
};

/// In the table's own coordinates, at scale 1.
struct Chair {
  Vec<double> at;
  double yaw = 0;  // Degrees, towards the table.
};

/// Sides go anticlockwise from -y. With a `count`, each seat goes to the side where it has most room.
STREW_HOST_DEVICE Array<std::uint32_t, 4> seats_by_side(const TableSeats& table, double scale) {
  const double others = table.along == TableSeats::Along::kFourSides ? 2 * scale : 0;
  const Array<double, 4> lengths{
      {others * table.half.x, others * table.half.y, 2 * scale * table.half.x, others * table.half.y}};
  Array<std::uint32_t, 4> counts{};
  for (std::uint32_t side = 0; side < 4 && table.count < 0; ++side) counts[side] = table.fitting(lengths[side]);
  const auto room = [&](std::uint32_t side) { return lengths[side] / (counts[side] + 1); };
  const auto roomier = [&](std::uint32_t first, std::uint32_t second) {
    return room(first) < room(second) ? second : first;
  };
  for (std::int64_t i = 0; i < table.count; ++i) ++counts[roomier(roomier(0, 2), roomier(1, 3))];
  return counts;
}

STREW_HOST_DEVICE std::uint32_t chair_count(const TableSeats& table, double scale) {
  if (table.along == TableSeats::Along::kNothing) return 0;
  if (table.count >= 0) return static_cast<std::uint32_t>(table.count);
  if (table.on_arc()) return table.fitting(table.arc_degrees() / 180 * std::numbers::pi * table.radius * scale);
  const Array<std::uint32_t, 4> counts = seats_by_side(table, scale);
  return counts[0] + counts[1] + counts[2] + counts[3];
}

/// Calls `visit(chair)` for each chair, anticlockwise round the table.
template <typename Visit>
STREW_HOST_DEVICE void for_each_chair(const TableSeats& table, double scale, Visit visit) {
  if (table.along == TableSeats::Along::kNothing) return;
  if (table.on_arc()) {
    const std::uint32_t count = chair_count(table, scale);
    for (std::uint32_t i = 0; i < count; ++i) {
      const double angle = table.arc_degrees() * (i + (table.along == TableSeats::Along::kCircle ? 0 : 0.5)) / count;
      visit(Chair{direction_at<Vec<double>>(angle) * (table.radius + table.depth / 2), angle + 180});
    }
    return;
  }
  const Array<std::uint32_t, 4> counts = seats_by_side(table, scale);
  for (std::uint32_t side = 0; side < 4; ++side) {
    const double yaw = 90.0 * (side + 1);
    const auto in = direction_at<Vec<double>>(yaw);
    const double out = (side % 2 == 0 ? table.half.y : table.half.x) + table.depth / 2;
    for (std::uint32_t i = 0; i < counts[side]; ++i) {
      const double along = (side % 2 == 0 ? table.half.x : table.half.y) * ((2.0 * i + 1) / counts[side] - 1);
      visit(Chair{{in.y * along - in.x * out, -in.x * along - in.y * out}, yaw});
    }
  }
}

/// Writes a site for each seat of a placed table, which is the layer's anchor number `anchor`.
STREW_HOST_DEVICE void lay_seats(const TableSeats& seats, const Anchor& table, Angle yaw, std::uint32_t anchor,
                                 Site* sites) {
  const auto scale = static_cast<double>(table.body.scale);
  const Vec<double> x_axis = direction_at<Vec<double>>(yaw / kAnglesPerTurn * 360) * scale;
  std::uint64_t id = table.first_id;
  for_each_chair(seats, scale, [&](const Chair& chair) {
    *sites++ = {.at = to_units<double>(table.body.at) + (x_axis * chair.at.x + left_of(x_axis) * chair.at.y),
                .id = id++,
                .yaw = yaw + nearest_angle(chair.yaw),
                .anchor = anchor,
                .given = Site::kAt | Site::kYaw};
  });
}

}  // namespace strew::rules
