#pragma once

#include "src/read/scene/region_reader.hpp"

namespace strew::scene {

/// Reads what a layer asks for: a number, a density, children, points, lines or seats. Sets the defaults of `attempts`
/// and `yaw` that go with that. The layer has its assets. A density's value and a `count` by attribute are left at 0,
/// since they need the layer's floors.
void read_request(const Value& item, std::size_t index, RegionReader& regions, const Reading& reading,
                  model::Layer& layer);

/// The layer's request is of a kind that has a `count`.
void set_count(model::Range<std::uint64_t> count, model::Layer& layer);

/// A `grid` that has a `shape`.
model::GridRequest read_grid(const Value& value);

/// True if a `grid` or a `hex` has `rotation: longest_edge`.
bool turns_by_longest_edge(const Value& lattice);

}  // namespace strew::scene
