#pragma once

#include <cstdint>

namespace strew::rules {

/// The rules, in the order in which a candidate meets them.
enum class Reason : std::uint8_t { kNone, kZone, kExcluded, kObstacle, kWithin, kKeepAway, kCollision, kSpacing };

constexpr int kReasonCount = static_cast<int>(Reason::kSpacing) + 1;

}  // namespace strew::rules
