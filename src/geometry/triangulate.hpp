// Cutting a face of any shape into triangles. It is our own, since a library's choice of diagonals may change with its
// version, and placements with it.
#pragma once

#include <span>

#include "host/model/ground.hpp"

namespace strew::scene {

/// The most corners of a face that is not convex.
constexpr std::size_t kMaxConcaveCorners = 1 << 16;

/// Appends triangles that are wound as the face is. It may be concave, bent, or have holes that are joined to its edge
/// by a slit. Throws std::runtime_error past the limit.
void triangulate(std::span<const model::Point3> vertices, std::span<const std::uint32_t> corners, std::uint32_t part,
                 std::vector<model::Face>& faces);

}  // namespace strew::scene
