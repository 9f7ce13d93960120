// Each person's goal. Menge's own choice would stop the program at a goal that is full or out of somebody's reach.
#pragma once

#include "src/write/menge/network.hpp"

namespace strew::menge {

/// A goal's `capacity`, if it gives a whole number.
std::optional<std::uint64_t> capacity_of(const crowd::Crowd& crowd, const crowd::Goal& goal);

/// By person, the nearest of its goals on foot that has room and that it fits through to, or `kNone`.
std::vector<std::size_t> choose_goals(const crowd::Crowd& crowd, const Network& network);

}  // namespace strew::menge
