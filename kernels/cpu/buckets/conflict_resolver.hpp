#pragma once

#include <span>
#include <vector>

#include "kernels/rules/pose.hpp"

namespace strew::cpu {

/// Which of a strict round's contenders, given in any order, the plain loop would place if nothing else stood there.
std::vector<std::uint32_t> winners_among(const rules::Layer& layer, std::span<const rules::PosedCandidate> candidates);

}  // namespace strew::cpu
