#pragma once

#include <cstdint>
#include <string>

namespace strew::test {

/// A scene that mixes every kind of shape, footprint, request and rule, with about `objects` in each layer. The text
/// depends on nothing but the arguments.
std::string random_scene(std::uint32_t seed, int objects);

}  // namespace strew::test
