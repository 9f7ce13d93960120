// Which squares of a grid a layer's zone reaches. Work and memory follow these, never the zone's bounding box.
#pragma once

#include <optional>
#include <vector>

#include "kernels/rules/layer.hpp"

namespace strew {

struct ZoneSquare {
  rules::Position index;  // Its column and row.
  rules::Box reached;     // The part of it that the zone may reach.
};

/// Holds every pivot that the zones accept in the screen's part. Nothing if they have no area.
std::optional<rules::Box> zone_bounds(const rules::Screen& screen);

/// The squares of `side` ticks from `origin` that hold such a pivot, row by row. Nothing if there are over `limit`.
std::optional<std::vector<ZoneSquare>> zone_squares(const rules::Screen& screen, rules::Position origin,
                                                    std::int64_t side, std::size_t limit);

/// False if the hints show that no draw of up to this radius in the box can pass the screen.
bool is_hopeful(const rules::HintGrid& grid, const rules::Box& box, float radius);

/// Of a planar layer's footprints: the one to ask the hints about, for all of them.
float largest_outer_radius(const rules::Layer& layer);

}  // namespace strew
