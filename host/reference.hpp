#pragma once

#include "host/resolver.hpp"

namespace strew {

/// The rule itself, as a plain sequential loop. Every other back end is a faster way to get its result.
Outcome place_by_reference(const rules::Layer& layer, const RoundListener& on_round);

}  // namespace strew
