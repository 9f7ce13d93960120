// A bound on a mesh about a pivot: the proof that the floor there is a *lone sheet*, which lies over each point once,
// with no step or wall, nothing over it, and nothing close under it. Every mesh walk then stays on that sheet, so no
// face is a ceiling or an underside. It never changes an answer.
#pragma once

#include <cstring>

#include "kernels/geometry/surface.hpp"

namespace strew::rules {

/// How much further a face of the mesh can seem to reach, since the rules round what they clip from it to floats.
STREW_HOST_DEVICE std::int64_t rounding_of_faces(const Bvh<Face>& faces) {
  if (faces.nodes.empty()) return 0;
  const Position size = faces.nodes[0].box.high - faces.nodes[0].box.low;
  return 16 + ((size.x + size.y) >> 21);
}

STREW_HOST_DEVICE std::uint64_t hash_of_side(const Vertex& from, const Vertex& to) {
  const Array<double, 6> coordinates{{from.at.x + 0, from.at.y + 0, from.z + 0, to.at.x + 0, to.at.y + 0, to.z + 0}};
  std::uint64_t hash = 0;
  for (const double coordinate : coordinates.items) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &coordinate, sizeof bits);
    hash = (hash ^ bits) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  }
  return hash | 1;
}

/// A sum of hashes of the face's sides that meet a rectangle, in which a side cancels with the same one run backwards.
/// Both of the faces that share a side find alike whether it meets the rectangle. Faces that are all wound alike, and
/// whose sums add up to 0, cover each point of the rectangle equally often.
STREW_HOST_DEVICE std::uint64_t open_sides_of(const Face& face, Vec<double> middle, Vec<double> half) {
  std::uint64_t sum = 0;
  for (std::uint32_t i = 0; i < 3; ++i) {
    const Vertex& from = face.corners[i];
    const Vertex& to = face.corners[(i + 1) % 3];
    const bool backwards = to.at.x < from.at.x || (to.at.x == from.at.x && to.at.y < from.at.y);
    const Vertex& left = backwards ? to : from;
    const Vertex& right = backwards ? from : to;
    const Vec<double> a = left.at - middle;
    const Vec<double> b = right.at - middle;
    if (a.x > half.x || b.x < -half.x || min(a.y, b.y) > half.y || max(a.y, b.y) < -half.y ||
        std::fabs(cross(b - a, a)) > std::fabs(b.y - a.y) * half.x + (b.x - a.x) * half.y) {
      continue;
    }
    const std::uint64_t hash = hash_of_side(left, right);
    sum += backwards ? 0 - hash : hash;
  }
  return sum;
}

/// True only if the face is under `z` all over a rectangle.
STREW_HOST_DEVICE bool is_under(const Face& face, double z, Vec<double> middle, Vec<double> half) {
  if (face.is_beyond(z, kInfinity)) return true;
  if (face.is(Face::kWall)) return false;
  const Slant slant = slant_of(face, middle);
  return slant.z + std::fabs(slant.gradient.x) * half.x + std::fabs(slant.gradient.y) * half.y < z;
}

/// True only if the faces within `reach` of the point, in both x and y, are one sheet, but for any under `lowest`.
STREW_OUT_OF_LINE bool is_lone_sheet(const Surface& mesh, Position at, double reach, double lowest) {
  const Vec<double> pivot = to_units<double>(at);
  const Vec<double> half{reach, reach};
  std::uint64_t open_sides = 0;
  std::uint32_t over_pivot = 0;
  std::uint32_t windings = 0;
  const auto is_near = [&](const Face& face) { return !face.misses(pivot, half * 1.001); };
  const bool broken =
      any_wanted_item(mesh.faces, at, ticks_beyond(static_cast<float>(1.5 * reach)), is_near, [&](const Face& face) {
        if (is_under(face, lowest, pivot, half)) return false;
        open_sides += open_sides_of(face, pivot, half);
        over_pivot += face.covers(pivot) ? 1U : 0U;
        windings |= face.is(Face::kDown) ? 1U : 2U;
        return face.is(Face::kWall) || !face.bears() || face.is_underside() || over_pivot > 1 || windings == 3;
      });
  return !broken && over_pivot == 1 && open_sides == 0;
}

}  // namespace strew::rules
