#pragma once

#include <cstdint>

namespace strew::model {

/// The most slots that one layer may have.
constexpr std::uint64_t kMaxSlots = std::uint64_t{1} << 31;

constexpr std::uint32_t kMaxRetries = 1000;

/// The most ways in which one asset may lie.
constexpr std::size_t kMaxStances = 32;

/// The most slots of a layer whose points are kept in a list.
constexpr std::uint64_t kMaxSites = std::uint64_t{1} << 27;

}  // namespace strew::model
