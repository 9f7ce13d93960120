// A tree of facets in a frame, and the exact tests on it: against a triangle, against another, and for what is inside.
#pragma once

#include "kernels/geometry/gjk.hpp"
#include "kernels/geometry/surface.hpp"

namespace strew::rules {

/// True if `test` accepts a facet. It is offered those of each leaf that is `wanted` with all the nodes above it.
template <typename Wanted, typename Test>
STREW_HOST_DEVICE bool any_facet(const FacetTree& tree, Wanted wanted, Test test) {
  for (std::uint32_t index = 0; index < tree.nodes.size;) {
    const FacetNode& node = tree.nodes[index];
    if (!wanted(node)) {
      index = node.skip;
      continue;
    }
    STREW_ROLLED
    for (std::uint32_t i = 0; i < node.count; ++i) {
      if (test(tree.facets[node.first + i])) return true;
    }
    ++index;
  }
  return false;
}

STREW_HOST_DEVICE Triangle triangle_of(const Facet& facet) {
  return {{{convert<double>(facet.corners[0]), convert<double>(facet.corners[1]), convert<double>(facet.corners[2])}}};
}

STREW_HOST_DEVICE Triangle triangle_of(const Facet& facet, const Frame& frame) {
  const Triangle own = triangle_of(facet);
  return {{{frame.outer(own.corners[0]), frame.outer(own.corners[1]), frame.outer(own.corners[2])}}};
}

/// The triangle as the tests in plan take it. `flags` are a facet's.
STREW_HOST_DEVICE Face face_of(const Triangle& triangle, std::uint8_t flags) {
  const Point3 normal = triangle.normal();
  const auto vertex = [&](std::uint32_t i) { return Vertex{triangle.corners[i].plan(), triangle.corners[i].z}; };
  const bool down = normal.z < 0;
  const bool edge_on = normal.z * normal.z * 1e10 <= dot(normal.plan(), normal.plan());
  return {{{vertex(0), vertex(down ? 2 : 1), vertex(down ? 1 : 2)}},
          0,
          static_cast<std::uint8_t>(flags | (down ? Face::kDown : 0) | (edge_on ? Face::kEdgeOn : 0))};
}

struct PosedMesh {
  FacetTree tree;
  Frame frame;

  /// True if `test` accepts a facet. It is offered at least those that meet the box.
  template <typename Test>
  STREW_HOST_DEVICE bool any_in(const Box3<double>& box, Test test) const {
    const Box3<float> own = frame.own(box);
    return any_facet(tree, [&](const FacetNode& node) { return node.box.meets(own); }, test);
  }

  /// The largest projection on `way`.
  STREW_OUT_OF_LINE double reach_along(Point3 way) const {
    const Point3 own = frame.axes.back(way);
    const auto bound_of = [&](const FacetNode& node) {
      return dot(own, convert<double>(node.box.middle)) + dot(absolute(own), convert<double>(node.box.half));
    };
    // The likeliest leaf comes first, so that the search of the others starts with a good bound.
    std::uint32_t leaf = 0;
    while (tree.nodes[leaf].count == 0) {
      const std::uint32_t second = tree.nodes[leaf + 1].skip;
      leaf = bound_of(tree.nodes[second]) > bound_of(tree.nodes[leaf + 1]) ? second : leaf + 1;
    }
    double best = -kInfinity;
    const auto take = [&](const Facet& facet) {
      best = max(best, dot(own, triangle_of(facet).furthest(own)));
      return false;
    };
    take(tree.facets[tree.nodes[leaf].first]);
    any_facet(tree, [&](const FacetNode& node) { return bound_of(node) > best; }, take);
    return dot(way, frame.origin) + best;
  }

  STREW_OUT_OF_LINE bool is_near(const Triangle& outer, double distance) const {
    const Triangle own{{{frame.own(outer.corners[0]), frame.own(outer.corners[1]), frame.own(outer.corners[2])}}};
    distance /= frame.scale;
    const Box3<double> box = own.box().grown(distance);
    const Point3 normal = own.normal();
    const double slab = distance * length(normal);
    const auto wanted = [&](const FacetNode& node) {
      const Box3<double> wide{convert<double>(node.box.middle), convert<double>(node.box.half)};
      return box.meets(wide) &&
             std::fabs(dot(normal, wide.middle - own.corners[0])) <= dot(absolute(normal), wide.half) + slab;
    };
    return any_facet(tree, wanted, [&](const Facet& facet) {
      const Triangle other = triangle_of(facet);
      return convex_near(own, other, normal * dot(normal, other.corners[0] - own.corners[0]), distance);
    });
  }

  /// True if the point is inside one of the mesh's solids.
  STREW_OUT_OF_LINE bool holds(Point3 outer) const {
    const Point3 point = frame.own(outer);
    const auto top = static_cast<double>(tree.nodes[0].box.middle.z + tree.nodes[0].box.half.z);
    int depth = 0;
    PosedMesh{tree, {}}.any_in(box_between(point, at_height(point.plan(), max(top, point.z))), [&](const Facet& facet) {
      const Face face = face_of(triangle_of(facet), facet.flags);
      if (face.covers(point.plan()) && slant_of(face, point.plan()).z > point.z)
        depth += solids_entered(face, point.plan());
      return false;
    });
    return depth > 0;
  }

  /// True if a piece of the other mesh is inside this one, given that their facets do not meet.
  STREW_HOST_DEVICE bool holds_part_of(const PosedMesh& other) const {
    const Box3<float>& all = tree.nodes[0].box;
    const Box3<float> box = other.frame.own(
        Box3<double>{frame.outer(convert<double>(all.middle)), frame.axes.unsigned_axes() * convert<double>(all.half)});
    return any_facet(
        other.tree, [&](const FacetNode& node) { return node.has_seed && node.box.meets(box); },
        [&](const Facet& facet) {
          return facet.is_seed && holds(other.frame.outer(convert<double>(facet.corners[0])));
        });
  }
};

/// Tests the boxes of one tree against those of another, along the six axes of the two, in the first tree's floats.
class BoxPairTest {
 public:
  STREW_HOST_DEVICE BoxPairTest(const Frame& second, double distance, const Box3<float>& first_root,
                                const Box3<float>& second_root)
      : origin_(convert<float>(second.origin)),
        axes_{convert<float>(second.axes.x), convert<float>(second.axes.y), convert<float>(second.axes.z)},
        unsigned_(axes_.unsigned_axes()),
        scale_(static_cast<float>(second.scale)),
        distance_(static_cast<float>(distance) + 2e-6F * (size_of(first_root) + scale_ * size_of(second_root))) {}

  STREW_HOST_DEVICE bool may_meet(const Box3<float>& first, const Box3<float>& second) const {
    const Vec3<float> offset = origin_ + axes_ * second.middle - first.middle;
    return Box3<float>{{}, first.half}.grown(distance_).meets({offset, unsigned_ * second.half}) &&
           Box3<float>{{}, second.half * (scale_ * scale_)}
               .grown(distance_ * scale_)
               .meets({axes_.back(offset), unsigned_.back(first.half)});
  }

  STREW_HOST_DEVICE bool first_is_larger(const Box3<float>& first, const Box3<float>& second) const {
    return dot(first.half, first.half) > scale_ * scale_ * dot(second.half, second.half);
  }

 private:
  static STREW_HOST_DEVICE float size_of(const Box3<float>& box) { return length(box.middle) + length(box.half); }

  Vec3<float> origin_;
  Axes<float> axes_;
  Axes<float> unsigned_;
  float scale_;
  float distance_;
};

/// True if the meshes come within `distance` of each other, or a piece of one is inside the other.
STREW_OUT_OF_LINE bool meshes_near(const PosedMesh& a, const PosedMesh& b, double distance) {
  const Frame relative = a.frame.own(b.frame);
  distance /= a.frame.scale;
  const BoxPairTest boxes(relative, distance, a.tree.nodes[0].box, b.tree.nodes[0].box);
  if (!boxes.may_meet(a.tree.nodes[0].box, b.tree.nodes[0].box)) return false;
  const auto leaves_near = [&](const FacetNode& first, const FacetNode& second) {
    STREW_ROLLED
    for (std::uint32_t j = second.first; j < second.first + second.count; ++j) {
      const Triangle other = triangle_of(b.tree.facets[j], relative);
      const Box3<double> box = other.box().grown(distance);
      STREW_ROLLED
      for (std::uint32_t i = first.first; i < first.first + first.count; ++i) {
        const Triangle own = triangle_of(a.tree.facets[i]);
        const Point3 normal = own.normal();
        if (box.meets(own.box()) &&
            convex_near(own, other, normal * dot(normal, other.corners[0] - own.corners[0]), distance))
          return true;
      }
    }
    return false;
  };
  Array<Vec<std::uint32_t>, 2 * FacetTree::kMaxDepth> pending;
  pending[0] = {0, 0};
  std::uint32_t count = 1;
  const auto offer = [&](std::uint32_t i, std::uint32_t j) {
    if (boxes.may_meet(a.tree.nodes[i].box, b.tree.nodes[j].box)) pending[count++] = {i, j};
  };
  while (count > 0) {
    const auto [i, j] = pending[--count];
    const FacetNode& first = a.tree.nodes[i];
    const FacetNode& second = b.tree.nodes[j];
    if (first.count > 0 && second.count > 0) {
      if (leaves_near(first, second)) return true;
    } else if (second.count > 0 || (first.count == 0 && boxes.first_is_larger(first.box, second.box))) {
      offer(a.tree.nodes[i + 1].skip, j);
      offer(i + 1, j);
    } else {
      offer(i, b.tree.nodes[j + 1].skip);
      offer(i, j + 1);
    }
  }
  return a.holds_part_of(b) || b.holds_part_of(a);
}

}  // namespace strew::rules
