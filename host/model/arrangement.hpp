// The scene model's seats, listed points, facing and guests.
#pragma once

#include <cstdint>
#include <limits>

#include "host/model/ground.hpp"

namespace strew::model {

/// The most seats on one edge of a table.
constexpr int kMaxSeats = 100000;

enum class SeatStyle : std::uint8_t { kNone, kRound, kRect, kSemi, kMainTable };

struct Seats {
  SeatStyle style = SeatStyle::kNone;
  double pitch = 0;
  double depth = 0;
  std::int64_t count = -1;  // Negative: as many as the pitch allows.
};

/// A row of `at`. NaN and -1 leave a value to the layer.
struct ListedPoint {
  Point at;
  double yaw = std::numeric_limits<double>::quiet_NaN();
  double scale = std::numeric_limits<double>::quiet_NaN();
  std::int32_t asset = -1;
  std::int32_t floor = -1;  // An index into the request's `floors`.
};

/// Columns of a user's file that strew only passes on.
struct Extras {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
  std::int32_t name_column = -1;

  /// Null if the row has none.
  const std::string* name_of(std::uint64_t row) const {
    const auto column = static_cast<std::size_t>(name_column);
    return row < rows.size() && column < rows[row].size() && !rows[row][column].empty() ? &rows[row][column] : nullptr;
  }
};

enum class FaceTo : std::uint8_t { kNothing, kPoint, kLayer, kObstacle, kZone };

struct Facing {
  FaceTo to = FaceTo::kNothing;
  Point point;
  std::size_t layer = 0;  // The index of the layer, obstacle or zone.
};

struct TableName {
  std::size_t layer = 0;
  std::uint64_t id = 0;

  auto operator<=>(const TableName&) const = default;
};

struct Guest {
  std::string name;      // The guest's `id` in the file.
  std::uint64_t id = 0;  // The id of the guest's row or refusal.
  std::int32_t group = -1;
  std::int32_t link = -1;
  std::vector<std::uint32_t> avoids;
  bool pinned = false;
  TableName pin;
  std::int32_t seat = -1;   // Of the pinned table, from 0. -1: any.
  std::int32_t asset = -1;  // -1: one of the layer's.
};

}  // namespace strew::model
