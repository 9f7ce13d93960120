// Which parts of the surfaces can be walked on under a `reach`.
#pragma once

#include "host/verify/barred_cells.hpp"
#include "host/verify/world.hpp"

namespace strew::verify {

/// What a `reach` lets a walker climb, with a little to spare.
struct Gait {
  Gait(const World& world, const model::Reach& reach);

  /// True if ground in this plane about a point is gentle, or is only the side of a step, as a bevelled kerb is.
  bool can_tread(const IndexedSurface& surface, Point point, const Hit& plane) const;

  double skin;
  double climb;
  double max_gradient;
  double run;  // How far the steepest walkable slope takes to rise by a step.
};

/// One surface, as a walker finds it.
class Walkway {
 public:
  Walkway(const IndexedSurface& indexed, const Gait& gait);

  const model::Surface& model() const { return surface->model(); }

  /// For a plane.
  bool is_walkable() const { return is_walkable_plane_; }

  /// For a face of the surface's own mesh.
  bool is_walkable(const model::Face& face) const { return (marks_of(face) & kWalkable) != 0; }

  /// True if the walkable ground does not simply go on beyond this side of a walkable face.
  bool is_border(const model::Face& face, std::size_t side) const { return (marks_of(face) & (1U << side)) != 0; }

  const IndexedSurface* surface;
  IndexedRegion outline;  // Of a heightmap or a bounded plane, with its round parts.
  BarredCells steep;      // Only a heightmap has them.
  BarredCells nogo;

 private:
  static constexpr std::uint8_t kWalkable = 8;

  std::uint8_t marks_of(const model::Face& face) const {
    return marks_[static_cast<std::size_t>(&face - model().mesh.faces.data())];
  }

  void mark_faces(const Gait& gait);

  bool is_walkable_plane_ = false;
  std::vector<std::uint8_t> marks_;  // By face: `kWalkable`, and a bit for each side that is a border.
};

}  // namespace strew::verify
