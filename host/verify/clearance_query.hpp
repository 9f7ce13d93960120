// What a footprint meets of the surfaces about it.
#pragma once

#include "host/verify/seams.hpp"

namespace strew::verify {

/// The part of a triangle between two planes, in plan. All are about `pivot`.
std::vector<Point> between(const Triangle& triangle, Point pivot, const Hit& bottom, const Hit& top);

enum class Barrier : std::uint8_t { kUnderside, kCeiling, kWall };

/// Asks about the surfaces over and under one object. `floor` is the object's floor at its pivot. Planes are about the
/// pivot too.
struct ClearanceQuery {
  const World* world;
  const Placed* object;
  Hit floor;
  JoinedFloors joined{*world, *object, floor};

  /// True if the footprint, and `margin` about it, are over the object's support, or over its own surface and the
  /// floors that are joined to it.
  bool bears(const Footprint& footprint, double margin) const;
  bool meets_nogo() const;

  /// True if such a part of a surface is over the footprint, under `top`, and above the floor or `base`.
  bool is_entered(const Hit& base, const Hit& top, Barrier barrier) const;

  /// The most by which the base, in this plane, is over the ground, at many points of it. Infinite over nothing. `sunk`
  /// is how far `embed` has sunk the base.
  double deepest_gap(const Hit& base, double sunk, bool void_counts) const;

  /// The most by which the base, in this plane, is under the ground, at many points of it.
  double highest_rise(const Hit& base) const;

 private:
  const IndexedSurface& surface() const { return world->surfaces[floor.surface]; }
  bool on_mesh() const { return object->support == nullptr && surface().model().has_faces(); }

  bool own_surface_bears(const Footprint& footprint, double margin) const;
  bool joined_floors_bear(const Footprint& footprint, double margin) const;
  bool meets_nogo_beyond_seam() const;

  /// As `ground_at`, for the object's own surface. A plane goes on beyond its outline.
  double own_ground_at(Point offset, Doubt doubt) const;

  /// The height of the object's ground at an offset from the pivot, or minus `kUnlimited`. `doubt` is as for a
  /// profile.
  double ground_at(Point offset, Doubt doubt) const;

  /// The height of a mesh's highest face about the offset that is no higher than `level`.
  double highest_face(Point offset, double level) const;

  /// The higher of `ground_at` and `highest_face`, for a level at the floor.
  double support_at(Point offset) const;

  /// False if no ground within `reach` of the pivot can rise out of the floor's plane, and so bury a rim.
  bool may_rise(double reach) const;

  bool is_own_rim(const model::Rim& rim, const Footprint& footprint, double margin) const;
  bool is_over_nothing(const Footprint& footprint) const;
  bool is_barrier(const Triangle& triangle, const model::Face& face, Barrier barrier) const;

  /// `part` is what of the triangle is in the way, in plan about the pivot.
  bool is_off_the_ground(const Triangle& triangle, bool is_own_underside, const std::vector<Point>& part,
                         Barrier barrier) const;
};

}  // namespace strew::verify
