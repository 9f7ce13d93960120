// A body that walks in straight lines, and what stops it.
#pragma once

#include "host/verify/walkways.hpp"

namespace strew::verify {

/// All that is fixed, for the walkers of one layer.
struct Scenery {
  /// The side of a solid obstacle with its pad, or of an object that is in the way.
  struct Edge {
    model::Capsule shape;
    model::Range<double> z;
    std::int64_t obstacle = -1;
  };

  /// True if `test` accepts an edge. It meets at least those whose bounds meet the query.
  bool any_edge(const model::Bounds& query, const std::function<bool(const Edge&)>& test) const;

  const World* world;
  const model::Reach* reach;
  Gait gait;
  std::span<const Walkway> walkways;  // By surface.
  std::vector<std::size_t> blockers;  // The earlier layers that are in the way.
};

/// The sides of a footprint, or the disc that it is.
std::vector<model::Capsule> sides_of(const Footprint& footprint);

/// Every test errs towards letting the body through.
class Walker {
 public:
  /// The body is an upright cylinder.
  Walker(const Scenery& scenery, double radius, double height);

  const Scenery& scenery() const { return *scenery_; }
  const World& world() const { return *scenery_->world; }
  double radius() const { return radius_; }
  double height() const { return height_; }
  double climb() const { return climb_; }

  /// The height at which the body's axis arrives from a point on a floor. None if it is stopped on the way.
  std::optional<double> walk(Point3 from, Point to) const;

  /// True if the whole body has room along a line that `walk` passes.
  bool fits(Point3 from, Point3 to) const;

  /// True if nothing hides `to` at waist height. An obstacle that holds `to` does not hide it.
  bool sees(Point3 from, Point to) const;

  /// The walkable faces over and under a point, whatever is above them.
  std::vector<Hit> floors_at(Point point) const;

 private:
  struct Slice;

  std::vector<Slice> slices_along(const Transect& line) const;
  void slice_mesh(const Walkway& walkway, const Transect& line, std::vector<Slice>& slices) const;
  void slice_nav_walls(const Walkway& walkway, const Transect& line, double climb, std::vector<Slice>& slices) const;
  void slice_sheet(const Walkway& walkway, const Transect& line, std::vector<Slice>& slices) const;
  void slice_solids(const Transect& line, std::vector<Slice>& slices) const;
  bool fits_across(Point3 from, Point to, const model::Capsule& edge) const;
  bool obstructs(const Slice& other, const Slice& floor, Stretch stretch) const;

  /// The edges in a rectangle, and among some heights, at which a barrier may start.
  std::vector<model::Capsule> edges_in(const model::Bounds& bounds, model::Range<double> z) const;

  const Scenery* scenery_;
  double radius_;
  double height_;
  double climb_;
  double tiny_;   // Shorter stretches are rounding.
  double verge_;  // Each floor is this much wider than it is, which closes the cracks between floors.
};

}  // namespace strew::verify
