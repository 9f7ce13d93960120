// The lists that a layer may name: its points, and its guests.
#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// `at`: pairs, a CSV file or a map of points. The layer has its assets.
void read_listed_points(const Value& at, const Reading& reading, model::Layer& layer);

/// Only where they are.
model::Ring listed_positions(const Value& at, const Reading& reading);

/// `occupants`. The layer has its parents.
void read_guests(const Value& file, const Reading& reading, model::Layer& layer);

}  // namespace strew::scene
