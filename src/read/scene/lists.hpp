// The lists that a layer may name: its points, and its guests.
#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// `at`: pairs, a CSV file or a map of points. Assets that only the list names are added to the mix.
model::ListedRequest read_listed_points(const Value& at, const Reading& reading, std::vector<model::Weight>& mix);

/// The positions of `at`, without its other columns.
model::Ring listed_positions(const Value& at, const Reading& reading);

/// `occupants`. `table_layers` are those of `on_seats_of`. Assets that only the list names are added to the mix.
model::GuestList read_guests(const Value& occupants, const Reading& reading, std::span<const std::size_t> table_layers,
                             std::vector<model::Weight>& mix);

}  // namespace strew::scene
