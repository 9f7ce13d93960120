// Settings that change speed and never results.
#pragma once

#include <cstdint>
#include <optional>

namespace strew {

/// How a part of a layer comes by the objects of earlier local layers.
enum class Way : std::uint8_t {
  kBoxes,     // The earlier layers are solved over one box about the part, each with a halo.
  kTraced,    // Only the earlier objects near the part's draws are found, on demand.
  kOnDemand,  // The part's own objects are found on demand too.
};

/// Tests shrink these sizes to reach every path with small scenes.
struct Tuning {
  std::optional<std::uint32_t> smallest_round;  // Replaces an engine's `smallest_worthwhile_round`, unless that is 0.
  std::uint32_t tile_buckets = 120;             // The maximum number of buckets along a side of a CPU tile.
  double max_part_slots = 1e300;  // A local layer is cut into parts of about so many, whatever memory there is.
  double first_halo = 1;          // The first halo that a tile tries, as a multiple of the usual width.
  std::optional<Way> way;         // Replaces the cheapest way, wherever this one can be taken.
};

}  // namespace strew
