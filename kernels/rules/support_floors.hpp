// The floors of a parent's own shape, and how far a child drops onto them. Plans are measured from the child's pivot.
#pragma once

#include "kernels/geometry/body_in_space.hpp"
#include "kernels/rules/floors.hpp"
#include "kernels/rules/pose.hpp"

namespace strew::rules {

/// In a parent's mesh, a steeper face is a wall: 45 degrees.
constexpr double kMaxSupportSteepness = 1;

/// Under a footprint, a parent's floor may fall away by a step, and by this share of the way from the pivot.
constexpr double kMaxFallOfSupport = 0.1;

/// A floor goes on over a step of so many skins: a centimetre.
constexpr double kSkinsInAStep = 10;

STREW_HOST_DEVICE bool is_steep(const Triangle& triangle) {
  const Point3 normal = triangle.normal();
  return dot(normal.plan(), normal.plan()) >= kMaxSupportSteepness * kMaxSupportSteepness * normal.z * normal.z;
}

STREW_HOST_DEVICE bool may_bear(const Face& face, const Triangle& triangle) {
  return face.bears() && !face.is_underside() && !is_steep(triangle);
}

/// The floors of a parent over the origin, from the highest down. Where there are too many, the lowest are dropped.
class SupportFloors {
 public:
  STREW_HOST_DEVICE SupportFloors(const BodyInSpace& parent, double skin) : mesh_(parent.mesh()) {
    const Box3<double> box = parent.box();
    mesh_.any_in({{0, 0, box.middle.z}, {0, 0, box.half.z + skin}}, [&](const Facet& facet) {
      const Face face = face_of(triangle_of(facet, mesh_.frame), facet.flags);
      if (face.covers({})) {
        insert({slant_of(face, {}).z, static_cast<std::uint32_t>(&facet - mesh_.tree.facets.data),
                FloorFinder::sides_of(face), static_cast<std::int8_t>(solids_entered(face, {})), face.bears()},
               skin);
      }
      return false;
    });
    FloorFinder finder;
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < size_; ++i) {
      if (finder.next_is_floor(hits_[i].sides, hits_[i].enters) && hits_[i].bears) hits_[kept++] = hits_[i];
    }
    size_ = kept;
  }

  STREW_HOST_DEVICE std::uint32_t size() const { return size_; }
  STREW_HOST_DEVICE double z(std::uint32_t i) const { return hits_[i].z; }

  /// A floor that is too steep counts among the levels, but is not found.
  STREW_HOST_DEVICE Floor operator[](std::uint32_t i) const {
    assert(i < size_);
    const Triangle triangle = triangle_of(mesh_.tree.facets[hits_[i].facet], mesh_.frame);
    Slant slant = slant_of(face_of(triangle, 0), {});
    if (dot(slant.gradient, slant.gradient) < 1e-12) slant.gradient = {};  // Only the rounding of a turned mesh.
    return {.slant = slant, .found = !is_steep(triangle), .on_deck = true, .on_top = true};
  }

 private:
  static constexpr std::uint32_t kCapacity = 32;

  struct Hit {
    double z;
    std::uint32_t facet;
    std::uint8_t sides;
    std::int8_t enters;
    bool bears;
  };

  /// Hits within `skin` of each other are one floor, at the higher.
  STREW_HOST_DEVICE void insert(Hit hit, double skin) {
    std::uint32_t at = 0;
    while (at < size_ && hits_[at].z > hit.z + skin) ++at;
    if (at < size_ && hits_[at].z >= hit.z - skin) {
      const Hit old = hits_[at];
      if (hit.bears != old.bears ? hit.bears : hit.z > old.z) hits_[at] = hit;
      hits_[at].sides = old.sides | hit.sides;
      hits_[at].enters = static_cast<std::int8_t>(old.enters + hit.enters);
    } else if (at < kCapacity) {
      size_ = min(size_ + 1, kCapacity);
      for (std::uint32_t i = size_ - 1; i > at; --i) hits_[i] = hits_[i - 1];
      hits_[at] = hit;
    }
  }

  PosedMesh mesh_;
  Array<Hit, kCapacity> hits_;
  std::uint32_t size_ = 0;
};

/// How far a triangle must rise to be nowhere under a face. Infinitely negative if the two do not overlap in plan.
STREW_OUT_OF_LINE double rise_over(const Face& face, const Slant& plane, const Triangle& triangle) {
  Array<Array<Point3, 9>, 2> rings;  // Three sides add a corner each, and rounding no more than that again.
  std::uint32_t size = 3;
  for (std::uint32_t i = 0; i < 3; ++i) rings[0][i] = triangle.corners[i];
  STREW_ROLLED
  for (std::uint32_t side = 0; side < 3; ++side) {
    const Vec<double> start = face.corners[side].at;
    const Vec<double> along = face.corners[(side + 1) % 3].at - start;
    Array<Point3, 9>& kept = rings[(side + 1) % 2];
    std::uint32_t count = 0;
    for (std::uint32_t i = 0; i < size && count < 8; ++i) {
      const Point3 from = rings[side % 2][i];
      const Point3 to = rings[side % 2][i + 1 == size ? 0 : i + 1];
      const double from_inside = cross(along, from.plan() - start);
      const double to_inside = cross(along, to.plan() - start);
      if (from_inside >= 0) kept[count++] = from;
      if ((from_inside >= 0) != (to_inside >= 0))
        kept[count++] = from + (to - from) * (from_inside / (from_inside - to_inside));
    }
    size = count;
  }
  double rise = -kInfinity;
  for (std::uint32_t i = 0; i < size; ++i) rise = max(rise, plane.at(rings[1][i].plan()) - rings[1][i].z);
  return rise;
}

/// The same for a whole mesh, or `known` if that is no less.
STREW_HOST_DEVICE double rise_over(const Face& face, const Box3<double>& face_box, const PosedMesh& mesh, double known,
                                   double negligible) {
  const Slant plane = slant_of(face, {});
  const Point3 down = mesh.frame.axes.back(at_height(plane.gradient, -1));
  const double at_origin = plane.at(mesh.frame.origin.plan()) - mesh.frame.origin.z;
  const Axes<double> unsigned_axes = mesh.frame.axes.unsigned_axes();
  const auto wanted = [&](const FacetNode& node) {
    const Point3 middle = convert<double>(node.box.middle);
    const Point3 half = convert<double>(node.box.half);
    return at_origin + dot(down, middle) + dot(absolute(down), half) > known + negligible &&
           Box3<double>{face_box.middle, at_height(face_box.half.plan(), kInfinity)}.meets(
               {mesh.frame.outer(middle), unsigned_axes * half});
  };
  any_facet(mesh.tree, wanted, [&](const Facet& facet) {
    if (at_origin + dot(down, triangle_of(facet).furthest(down)) > known + negligible)
      known = max(known, rise_over(face, plane, triangle_of(facet, mesh.frame)));
    return false;
  });
  return known;
}

/// How far a child must rise to just touch its parent's floors, which may be negative. Infinitely negative if none is
/// near. A face that would lift the child far is another floor, or is in its way. So is one that would lift it off its
/// feet, if it `needs_its_feet`.
STREW_OUT_OF_LINE double rise_to_rest(const BodyInSpace& child, const BodyInSpace& parent, double skin,
                                      bool needs_its_feet) {
  const double limit = max(min(child.reach(), child.height() / 2), skin);
  const double negligible = child.hair(parent.radius()) / 16;
  const PosedMesh mesh = parent.mesh();
  const Box3<double> whole = child.box();
  const double lowest = whole.middle.z - whole.half.z;
  const double swing = 2 * whole.half.z - child.frame().axes.z.z / child.frame().scale * child.height();
  Box3<double> box{at_height(whole.middle.plan(), lowest + swing / 2), at_height(whole.half.plan(), limit + swing / 2)};
  const Point3 foot = child.frame().outer(convert<double>(child.solid().feet[0]));
  double rise = -kInfinity;
  // The floor under one foot nearly always settles it, and then bounds spare the second pass the child's facets.
  STREW_ROLLED
  for (int pass = 0; pass < 2; ++pass) {
    if (pass == 1 && needs_its_feet) {
      if (rise == -kInfinity) break;
      box.middle.z += rise;
      box.half.z = skin + swing / 2;
    }
    const Box3<double> searched = pass == 0 ? Box3<double>{foot, {0, 0, limit}} : box;
    mesh.any_in(searched, [&](const Facet& facet) {
      const Triangle triangle = triangle_of(facet, mesh.frame);
      const Face face = face_of(triangle, facet.flags);
      if (!triangle.box().meets(searched) || !may_bear(face, triangle) || (pass == 0 && !face.covers(foot.plan())))
        return false;
      const Slant plane = slant_of(face, {});
      const Point3 point = pass == 0 ? foot : child.furthest(at_height(plane.gradient, -1));
      double own = plane.at(point.plan()) - point.z;
      if (pass == 1)
        own = own > rise + negligible ? rise_over(face, triangle.box(), child.mesh(), rise, negligible) : rise;
      if (std::fabs(own) <= limit) rise = max(rise, own);
      return false;
    });
  }
  return std::fabs(rise) <= negligible ? 0 : rise;
}

}  // namespace strew::rules
