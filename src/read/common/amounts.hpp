// Numbers that may also be written as a density, such as 600/ha.
#pragma once

#include "src/keys/types.hpp"
#include "src/read/common/reading.hpp"

namespace strew::scene {

/// A density comes out for each square unit of the scene's. Nothing if the text is neither.
std::optional<double> parse_amount(std::string_view text, const Reading& reading);

/// Throws InputError if the value is neither, or is beyond `limits`.
double read_amount(const Value& value, const keys::Number& limits, const Reading& reading);

}  // namespace strew::scene
