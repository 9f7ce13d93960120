// The CPU's conflict resolver: the greedy maximal independent set of the conflict graph, in the reference loop's order.
//
// Invariant: a candidate wins exactly if every earlier candidate that conflicts with it loses.
//
// It exists for the candidates that the tile passes defer, whose conflicts may cross tiles. One parallel step decides
// most of them, and the rest go in order on one thread.
#pragma once

#include <span>
#include <vector>

#include "kernels/rules/pose.hpp"

namespace strew::cpu {

/// The indices of the winners among candidates of one strict round, which may come in any order. Nothing that is
/// already placed may conflict with a candidate.
std::vector<std::uint32_t> winners_among(const rules::Layer& layer, std::span<const rules::PosedCandidate> candidates);

}  // namespace strew::cpu
