#pragma once

#include <cstdint>
#include <optional>

namespace strew {

/// How a part of a layer comes by the objects of earlier local layers.
enum class Way : std::uint8_t {
  kBoxes,     // They are solved over one box about it, each with a halo.
  kTraced,    // Only those near its draws are found, on demand.
  kOnDemand,  // So are its own.
};

/// Sizes that change speed and never results. Tests shrink them to reach every path with small scenes.
struct Tuning {
  std::optional<std::uint32_t> smallest_round;  // Replaces an engine's `smallest_worthwhile_round`, unless that is 0.
  std::uint32_t tile_buckets = 120;             // The most along a side of a CPU tile.
  double max_part_slots = 1e300;  // A local layer is cut into parts of about so many, whatever memory there is.
  double first_halo = 1;          // Times the usual width.
  std::optional<Way> way;         // Replaces the cheapest, wherever it can be taken.
};

}  // namespace strew
