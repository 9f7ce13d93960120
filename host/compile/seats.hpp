#pragma once

#include "host/model/scene.hpp"

namespace strew::compile {

/// In the table's own coordinates, at scale 1.
struct Chair {
  model::Point at;
  double yaw = 0;  // Degrees, towards the table.
};

/// Anticlockwise round the table. Pitch is measured on the scaled edge.
std::vector<Chair> chairs_of(const model::Asset& table, double scale);

/// True if the last chair is next to the first.
inline bool chairs_close_the_ring(const model::Asset& table) {
  return table.seats.style == model::SeatStyle::kRound || table.seats.style == model::SeatStyle::kRect;
}

}  // namespace strew::compile
