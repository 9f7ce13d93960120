// A mesh in its own coordinates, indexed for the tests of true shapes.
#pragma once

#include "host/verify/convex_sets.hpp"
#include "host/verify/space_index.hpp"

namespace strew::verify {

class IndexedMesh {
 public:
  /// Faces that are joined at their corners.
  struct Piece {
    std::size_t face = 0;            // Any of its own.
    std::array<Point3, 6> extremes;  // Its furthest corners along each axis, both ways.
  };

  /// The mesh must outlive the index.
  explicit IndexedMesh(const model::Mesh& mesh);

  const model::Mesh& mesh() const { return *mesh_; }

  /// The index of the faces, and after them the caps.
  const SpaceIndex& index() const { return index_; }
  bool is_cap(std::size_t i) const { return i >= mesh_->faces.size(); }

  const model::Face& face(std::size_t i) const {
    return is_cap(i) ? mesh_->caps[i - mesh_->faces.size()] : mesh_->faces[i];
  }

  Triangle triangle(std::size_t i) const { return corners_of(*mesh_, face(i)); }

  /// Of unit length, and outwards for a solid. Zero if the face has no area.
  Point3 normal(std::size_t i) const;

  /// True if `test(i, triangle)` accepts a face whose bounds meet the query. Caps are passed over.
  template <typename Test>
  bool any_face(const Box& query, Test test) const {
    const auto accepts = [&](std::size_t i) {
      const Triangle corners = triangle(i);
      return Box::of(corners).meets(query) && test(i, corners);
    };
    return index_.any(query, accepts, mesh_->faces.size());
  }

  /// True if `test` accepts a piece. It meets at least those that lie within the query.
  template <typename Test>
  bool any_piece(const Box& query, Test test) const {
    return piece_index_.any(query, [&](std::size_t i) { return test(pieces_[i]); });
  }

  bool has_face_within(Point3 point, double distance) const;

  /// True if the point is surely inside one of the solids, and further than `depth` from every face.
  bool holds(Point3 point, double depth) const;

  /// The most that a corner has of a direction.
  double extent_along(Point3 way) const;

  /// The corners that have more than `least` of a direction, each once.
  std::vector<Point3> corners_beyond(Point3 way, double least) const;

  Point3 centre_of_mass() const { return centre_of_mass_; }

 private:
  void find_pieces();

  /// How many more solids a ray leaves than it enters.
  int winding(Point3 from, Point3 way) const;

  const model::Mesh* mesh_;
  bool has_solids_;
  Point3 centre_of_mass_;
  SpaceIndex index_;
  std::vector<Piece> pieces_;
  SpaceIndex piece_index_;
};

}  // namespace strew::verify
