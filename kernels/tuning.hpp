#pragma once

#include <cstdint>
#include <optional>

namespace strew {

/// Sizes that change speed and never results. Tests shrink them to reach every path with small scenes.
struct Tuning {
  std::optional<std::uint32_t> smallest_round;  // Replaces an engine's `smallest_worthwhile_round`, unless that is 0.
  std::uint32_t tile_buckets = 120;             // The most along a side of a CPU tile.
  double most_part_slots = 1e300;  // A local layer is cut into parts of about so many, whatever memory there is.
  double first_halo = 1;           // Times the usual width.
};

}  // namespace strew
