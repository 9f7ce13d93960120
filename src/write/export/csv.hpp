#pragma once

#include <span>

#include "src/write/export/formats.hpp"

namespace strew::exports {

/// The texts of seating.csv, and of unseated.csv.
std::string seating_csv(const model::Scene& scene, std::span<const GuestSeat> seating, bool seated, bool batch);

}  // namespace strew::exports
