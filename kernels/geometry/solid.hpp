// Solids: the true shapes of footprints and obstacles, as trees of triangles in their own coordinates.
#pragma once

#include "kernels/geometry/vec3.hpp"

namespace strew::rules {

/// A triangle that runs anticlockwise from outside, where that is known.
struct Facet {
  Array<Vec3<float>, 3> corners;
  std::uint8_t flags = 0;  // `Face::kSolid` and `Face::kCap`.
  bool is_seed = false;    // Each connected piece of the mesh has one such facet.
};

/// Nodes lie in depth-first order, as in a `Bvh`, and each that is no leaf has two children.
struct FacetNode {
  Box3<float> box;
  std::uint32_t skip = 0;
  std::uint32_t first = 0;
  std::uint16_t count = 0;
  bool has_seed = false;
};

/// A BVH. It is never empty: a point is a facet with no area.
struct FacetTree {
  static constexpr std::uint32_t kMaxDepth = 32;

  Span<FacetNode> nodes;
  Span<Facet> facets;
};

/// In the plan of a body's own coordinates. It starts empty.
struct PlanRect {
  Vec<double> low{kInfinity, kInfinity};
  Vec<double> high{-kInfinity, -kInfinity};

  STREW_HOST_DEVICE bool holds(Vec<double> point, double margin = 0) const {
    return min(min(point.x - low.x, high.x - point.x), min(point.y - low.y, high.y - point.y)) > margin;
  }
};

/// A large level floor of a mesh that bears children. Most of them need no other test against the mesh.
struct Shelf {
  PlanRect clear;  // Here the floor is unbroken, and has nothing within `headroom` over it.
  PlanRect whole;  // Holds every floor of the mesh at this height.
  double z = 0;
  double headroom = kInfinity;
  double fence = 0;        // The mesh rises at least so high all round `whole`.
  bool is_lowest = false;  // No floor lies under `clear`.
};

/// What a footprint stands for in space.
struct Solid {
  static constexpr std::uint32_t kFeet = 4;

  FacetTree tree;                    // After the asset's `rotate`, and before `turn`.
  Quaternion turn;                   // Lays the asset down in this footprint's stance.
  Quaternion laid_down;              // `turn` after the asset's `rotate`.
  Array<Vec3<float>, kFeet> feet{};  // Lowest points that are far apart. These and all below are after `turn`.
  Vec<float> balance;                // Under the centre of mass.
  Span<Shelf> shelves;               // From the lowest up. Empty if the footprint bears no children.
  PlanRect floors;                   // Holds all that it has, if it bears children.
  PlanRect bottom;                   // Holds the floors that are not far over the lowest shelf.
  float max_steepness = 0;           // On a steeper floor, a stance could tip over.
  std::uint16_t asset_footprint = 0;
  bool is_mesh = false;  // The solid is not the prism of its footprint, and children stand on its own floors.
};

/// An obstacle by its true shape.
struct FixedSolid {
  FacetTree tree;
  Point3 origin;
  double pad = 0;
};

}  // namespace strew::rules
