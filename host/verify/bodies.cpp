#include "host/verify/bodies.hpp"

namespace strew::verify {
namespace {

/// True if `test(i, triangle)` accepts a face of `a` that may be within `reach` of one of `b`. The triangle and the
/// reach are in the coordinates of `b`.
template <typename Test>
bool any_face_near(const Body& a, const Body& b, double reach, Test test) {
  const Frame seen = a.frame.seen_from(b.frame);
  const auto is_near = [&](const Box& box) {
    return b.shape->index().any(seen.bounds_of(box).grown(reach), [](std::size_t /*i*/) { return true; });
  };
  return a.shape->index().any_where(
      is_near, [&](std::size_t i) { return test(i, seen.to_world(a.shape->triangle(i))); },
      a.shape->mesh().faces.size());
}

/// True if the plane of a face of `b` that counts, and is near, goes through the box of `a` by more than `depth`.
bool has_plane_through(const Body& a, const Body& b, double depth, const FaceFilter& counts) {
  const Frame seen = a.frame.seen_from(b.frame);
  const Box box = a.shape->index().bounds();
  const Point3 half = (box.high - box.low) * (seen.scale / 2);
  const Point3 middle = seen.to_world(box.middle());
  return b.shape->any_face(seen.bounds_of(box), [&](std::size_t i, const Triangle& face) {
    const Point3 normal = b.shape->normal(i);
    const Point3 own = seen.unturned(normal);
    const double reach = dot(half, {std::abs(own.x), std::abs(own.y), std::abs(own.z)});
    return (normal == Point3{} || reach - std::abs(dot(normal, face[0] - middle)) > depth / b.frame.scale) &&
           (!counts || counts(b.frame.to_world(face)));
  });
}

bool has_piece_inside(const Body& a, const Body& b, double depth, const FaceFilter& counts) {
  const Frame seen = a.frame.seen_from(b.frame);
  const auto is_held = [&](Point3 corner) { return b.shape->holds(seen.to_world(corner), depth / b.frame.scale); };
  return a.shape->any_piece(b.frame.seen_from(a.frame).bounds_of(b.shape->index().bounds()),
                            [&](const IndexedMesh::Piece& piece) {
                              return std::ranges::all_of(piece.extremes, is_held) &&
                                     (!counts || counts(a.frame.to_world(a.shape->triangle(piece.face))));
                            });
}

/// Solids that are flush with each other, as two boxes in a row are, can overlap with no face through another. So this
/// tries a point just under each face of `a` that touches `b`.
bool overlaps_flush(const Body& a, const Body& b, double depth) {
  const Frame seen = a.frame.seen_from(b.frame);
  const double reach = depth / b.frame.scale;
  return any_face_near(a, b, reach, [&](std::size_t i, const Triangle& own) {
    const auto touches = [&](std::size_t /*j*/, const Triangle& other) {
      return triangles_closer_than(own, other, reach);
    };
    if (!b.shape->any_face(Box::of(own).grown(reach), touches)) return false;
    const auto [p, q, r] = a.shape->triangle(i);
    const Point3 middle = (p + q + r) * (1.0 / 3);
    const Point3 under = middle - a.shape->normal(i) * (2 * depth / a.frame.scale);
    return b.shape->holds(seen.to_world(under), reach) && a.shape->holds(under, 0);
  });
}

}  // namespace

bool faces_closer_than(const Body& a, const Body& b, double distance, const FaceFilter& counts) {
  const double reach = distance / b.frame.scale;
  return any_face_near(a, b, reach, [&](std::size_t /*i*/, const Triangle& own) {
    return b.shape->any_face(Box::of(own).grown(reach), [&](std::size_t /*j*/, const Triangle& other) {
      return triangles_closer_than(own, other, reach) && (!counts || counts(b.frame.to_world(other)));
    });
  });
}

bool is_cut_by_faces(const Body& a, const Body& b, double depth, const FaceFilter& counts) {
  const auto is_cut = [&](std::size_t /*i*/, const Triangle& own) {
    return b.shape->any_face(Box::of(own), [&](std::size_t /*j*/, const Triangle& other) {
      return triangles_cut(own, other, depth / b.frame.scale) && (!counts || counts(b.frame.to_world(other)));
    });
  };
  return (has_plane_through(a, b, depth, counts) && any_face_near(a, b, 0, is_cut)) ||
         has_piece_inside(b, a, depth, counts);
}

bool bodies_cut(const Body& a, const Body& b, double depth) {
  return a.bounds().meets(b.bounds()) &&
         (is_cut_by_faces(a, b, depth, {}) || has_piece_inside(a, b, depth, {}) || overlaps_flush(a, b, depth));
}

}  // namespace strew::verify
