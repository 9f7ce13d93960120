#pragma once

#include "host/model/scene.hpp"
#include "kernels/rules/seats.hpp"

namespace strew::compile {

rules::TableSeats seats_of(const model::Asset& table);

/// By footprint, for the bare point and each asset.
std::vector<rules::TableSeats> seats_by_footprint(const model::Scene& scene);

/// True if the last chair is next to the first.
inline bool chairs_close_the_ring(const model::Asset& table) {
  return table.seats.style == model::SeatStyle::kRound || table.seats.style == model::SeatStyle::kRect;
}

}  // namespace strew::compile
