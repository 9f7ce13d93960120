// Where the floors of different surfaces meet, and so are one floor.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// A piece of a surface's outline, with the floor on its left.
using OutlineSide = model::Rim;

/// The sides of a plane's or a heightmap's outline, or the rims of a mesh, that may meet the query.
std::vector<OutlineSide> outline_near(const World& world, std::size_t surface, const model::Bounds& query);

/// A floor of a surface, at a point beside a seam.
struct Partner {
  Point at;
  Hit floor;
};

/// The other surfaces' floors that carry a surface on beyond a point of its outline. None: that is a real edge.
std::vector<Partner> floors_beyond(const World& world, std::size_t surface, const OutlineSide& side, Point point);

/// True if the face is so low that a tall object steps over it, as it does the higher slab at a seam.
bool is_lip(const World& world, const Placed& object, const Hit& floor, const Triangle& face);

/// The floors that are joined to an object's own, under its footprint and its margin.
class JoinedFloors {
 public:
  JoinedFloors(const World& world, const Placed& object, const Hit& floor);

  /// One for each of the other surfaces.
  std::span<const Partner> partners() const { return partners_; }
  bool empty() const { return partners_.empty(); }
  bool has(std::size_t surface) const;

  /// The highest of the partners' grounds at a point, or minus `kUnlimited`. `doubt` is as for a profile.
  double ground_at(Point point, Doubt doubt) const;

  /// True if a real edge, on a side of this surface that `counts(side)`, is within `margin` of the footprint.
  bool has_edge_within(std::size_t surface, const Footprint& footprint, double margin,
                       const std::function<bool(const OutlineSide&)>& counts) const;

 private:
  /// True if a point of the surface's outline is on the object's floor, and not on another level of that surface.
  bool is_on_floor(std::size_t surface, const OutlineSide& side, Point point) const;

  /// True if the object's own surface or a partner goes on at about the object's height, beyond a partner's outline.
  bool is_backed(const OutlineSide& side, Point point) const;
  void add_seam(std::size_t surface, const OutlineSide& side, Point point);
  void add(const Partner& partner);

  const World* world_;
  Point pivot_;
  Hit floor_;
  std::vector<Partner> partners_;
  // Every point at which a partner was met. A mesh's ground is followed from the nearest.
  std::vector<Partner> entries_;
};

}  // namespace strew::verify
