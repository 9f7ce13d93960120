#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

struct SeatPlace {
  std::int64_t index = 0;  // Anticlockwise.
  std::int64_t count = 0;  // At its table.
  bool ring = false;       // The last is next to the first.
  double yaw = 0;          // Towards the table.
};

/// The seat of the table that is at the point, if there is one.
std::optional<SeatPlace> seat_at(const World& world, const Placed& table, Point point);

/// Checks that the layer's guests keep their links, avoids, pins and assets.
void check_guests(const World& world, std::size_t layer, Findings& findings);

}  // namespace strew::verify
