#include "host/compile/seats.hpp"

#include <cmath>

namespace strew::compile {

rules::TableSeats seats_of(const model::Asset& table) {
  using Along = rules::TableSeats::Along;
  constexpr std::array kByStyle{Along::kNothing, Along::kCircle, Along::kFourSides, Along::kHalfCircle,
                                Along::kOneSide};
  const model::Seats& seats = table.seats;
  const model::Point corner = table.table.corners.empty() ? model::Point() : table.table.corners[0];
  return {.along = kByStyle.at(static_cast<std::size_t>(seats.style)),
          .pitch = seats.pitch,
          .depth = seats.depth,
          .count = seats.count,
          .max_count = model::kMaxSeats,
          .radius = table.table.radius,
          .half = {std::abs(corner.x), std::abs(corner.y)}};
}

std::vector<rules::TableSeats> seats_by_footprint(const model::Scene& scene) {
  std::vector<rules::TableSeats> seats(1);
  for (const model::Asset& asset : scene.assets) seats.push_back(seats_of(asset));
  return seats;
}

}  // namespace strew::compile
