#include "host/compile/seats.hpp"

#include <numbers>

namespace strew::compile {
namespace {

using model::SeatStyle;

/// An edge of exactly three pitches seats three, however its unit or its scale rounds them.
std::int64_t fitting(double length, double pitch) {
  return static_cast<std::int64_t>(std::min(length / pitch * (1 + 2e-7), double{model::kMaxSeats}));
}

std::vector<Chair> on_arc(const model::Asset& table, double scale) {
  const bool whole = table.seats.style == SeatStyle::kRound;
  const double degrees = whole ? 360 : 180;
  const std::int64_t count =
      table.seats.count >= 0
          ? table.seats.count
          : fitting(degrees / 180 * std::numbers::pi * table.table.radius * scale, table.seats.pitch);
  const double radius = table.table.radius + table.seats.depth / 2;
  std::vector<Chair> chairs;
  for (std::int64_t i = 0; i < count; ++i) {
    const double angle = degrees * (static_cast<double>(i) + (whole ? 0 : 0.5)) / static_cast<double>(count);
    const model::Point way = model::direction_at(angle);
    chairs.push_back({{radius * way.x, radius * way.y}, angle + 180});
  }
  return chairs;
}

/// Sides go anticlockwise from -y. With a `count`, each seat goes to the side where it has most room.
std::array<std::int64_t, 4> seats_by_side(const std::array<double, 4>& lengths, const model::Seats& seats) {
  std::array<std::int64_t, 4> counts{};
  if (seats.count < 0)
    std::ranges::transform(lengths, counts.begin(), [&](double length) { return fitting(length, seats.pitch); });
  for (std::int64_t i = 0; i < seats.count; ++i) {
    ++counts.at(std::ranges::max({0U, 2U, 1U, 3U}, {}, [&](std::size_t side) {
      return lengths.at(side) / static_cast<double>(counts.at(side) + 1);
    }));
  }
  return counts;
}

std::vector<Chair> on_sides(const model::Asset& table, double scale) {
  const model::Point half{std::abs(table.table.corners[0].x), std::abs(table.table.corners[0].y)};
  const double others = table.seats.style == SeatStyle::kRect ? 2 * scale : 0;
  const auto counts =
      seats_by_side({others * half.x, others * half.y, 2 * scale * half.x, others * half.y}, table.seats);
  std::vector<Chair> chairs;
  for (std::size_t side = 0; side < 4; ++side) {
    const double yaw = 90.0 * static_cast<double>(side + 1);
    const model::Point in = model::direction_at(yaw);
    const double out = (side % 2 == 0 ? half.y : half.x) + table.seats.depth / 2;
    for (std::int64_t i = 0; i < counts.at(side); ++i) {
      const double along = (side % 2 == 0 ? half.x : half.y) *
                           (static_cast<double>(2 * i + 1) / static_cast<double>(counts.at(side)) - 1);
      chairs.push_back({{in.y * along - in.x * out, -in.x * along - in.y * out}, yaw});
    }
  }
  return chairs;
}

}  // namespace

std::vector<Chair> chairs_of(const model::Asset& table, double scale) {
  const SeatStyle style = table.seats.style;
  if (style == SeatStyle::kNone) return {};
  return style == SeatStyle::kRound || style == SeatStyle::kSemi ? on_arc(table, scale) : on_sides(table, scale);
}

}  // namespace strew::compile
