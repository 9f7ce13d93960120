// What the score is made of.
#pragma once

#include <cstdint>

namespace strew::seating {

/// For each guest with a seat. It outweighs all the rest.
inline constexpr std::int64_t kSeatedWeight = std::int64_t{1} << 36;
/// For each seated guest who is pinned, so that no group is joined up at their cost.
inline constexpr std::int64_t kPinnedWeight = std::int64_t{1} << 20;
/// For each guest after the first of their group at a table: what one table more costs the group.
inline constexpr std::int64_t kTableWeight = 100;
/// For each guest who shares a table with someone of their group.
inline constexpr std::int64_t kCompanyWeight = 50;
/// For each guest after the first in an unbroken row of their group.
inline constexpr std::int64_t kRowWeight = 20;
/// Taken off for each table pitch of a group's `Spread`.
inline constexpr std::int64_t kPitchWeight = 16;

/// What `count` guests of one group earn by sharing a table.
constexpr std::int64_t table_affinity(std::int64_t count) {
  return count < 2 ? 0 : kTableWeight * (count - 1) + kCompanyWeight * count;
}

}  // namespace strew::seating
