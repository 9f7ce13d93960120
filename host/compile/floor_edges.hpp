// Where floors meet: which parts of the surfaces' outlines have another floor just beyond them.
#pragma once

#include "host/compile/arena.hpp"
#include "host/compile/line_parts.hpp"
#include "host/model/scene.hpp"
#include "kernels/geometry/surface.hpp"

namespace strew::compile {

/// A side of a surface's floor, with the floor on its left.
struct FloorSide {
  model::Rim line;
  std::uint32_t surface = 0;
};

/// A part of a side that has a floor of this surface beyond it.
struct Backing {
  LinePart shares;
  std::uint32_t surface = 0;
};

/// The shares of a line that have the face `offset` to their right, and higher than they are by an amount within
/// `rise`.
LinePart backed_part(const model::Rim& line, const rules::Face& face, model::Range<double> rise, double offset);

/// True if the face is ground that one could stand on, and so may meet another floor.
bool can_meet(const rules::Face& face);

/// For each side, the floors that lie `offset` beyond it at its own height, to within a centimetre. Only the surfaces
/// that `counts(side's surface, other surface)` are searched, and no raster that is large.
std::vector<std::vector<Backing>> find_backing(const model::Scene& scene, std::span<const FloorSide> sides,
                                               double offset,
                                               bool (*counts)(const model::Surface&, const model::Surface&));

/// Sets the ground's `edges`, if any two surfaces meet.
void compile_floor_edges(Arena& arena, const model::Scene& scene, rules::Ground& ground);

}  // namespace strew::compile
