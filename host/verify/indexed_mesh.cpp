#include "host/verify/indexed_mesh.hpp"

#include <numeric>

#include "host/base/disjoint_sets.hpp"
#include "host/model/solids.hpp"

namespace strew::verify {
namespace {

bool bounds_a_solid(const model::Face& face) { return (face.flags & model::Face::kSolid) != 0; }

double most_along(const Box& box, Point3 way) {
  return dot(way, {way.x > 0 ? box.high.x : box.low.x, way.y > 0 ? box.high.y : box.low.y,
                   way.z > 0 ? box.high.z : box.low.z});
}

}  // namespace

IndexedMesh::IndexedMesh(const model::Mesh& mesh)
    : mesh_(&mesh),
      has_solids_(std::ranges::any_of(mesh.faces, bounds_a_solid)),
      centre_of_mass_(mesh.faces.empty() ? Point3{} : model::centre_of_mass(mesh)) {
  std::vector<Box> boxes(mesh.faces.size() + mesh.caps.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) boxes[i] = Box::of(triangle(i));
  index_ = SpaceIndex(boxes);
  find_pieces();
}

void IndexedMesh::find_pieces() {
  const std::vector<Point3>& vertices = mesh_->vertices;
  DisjointSets joined(vertices.size());
  std::vector<std::uint32_t> order(vertices.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {}, [&](std::uint32_t i) { return vertices[i]; });
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (vertices[order[i - 1]] == vertices[order[i]]) joined.join(order[i - 1], order[i]);
  }
  for (const model::Face& one : mesh_->faces) {
    joined.join(one.corners[0], one.corners[1]);
    joined.join(one.corners[0], one.corners[2]);
  }
  constexpr std::array<Point3, 6> kWays{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
  std::vector<std::uint32_t> numbers(vertices.size());  // By root, its piece from 1.
  for (std::size_t i = 0; i < mesh_->faces.size(); ++i) {
    const Triangle corners = triangle(i);
    std::uint32_t& number = numbers[joined.root(face(i).corners[0])];
    if (number == 0) {
      pieces_.emplace_back().face = i;
      pieces_.back().extremes.fill(corners[0]);
      number = static_cast<std::uint32_t>(pieces_.size());
    }
    for (std::size_t way = 0; way < kWays.size(); ++way) {
      Point3& extreme = pieces_[number - 1].extremes.at(way);
      for (const Point3 corner : corners) extreme = dot(corner - extreme, kWays.at(way)) > 0 ? corner : extreme;
    }
  }
  std::vector<Box> boxes(pieces_.size());
  std::ranges::transform(pieces_, boxes.begin(), [](const Piece& piece) { return Box::of(piece.extremes); });
  piece_index_ = SpaceIndex(boxes);
}

Point3 IndexedMesh::normal(std::size_t i) const {
  const Point3 wound = normal_of(triangle(i));
  return length(wound) == 0 ? wound
                            : wound * (((face(i).flags & model::Face::kInverted) != 0 ? -1 : 1) / length(wound));
}

bool IndexedMesh::has_face_within(Point3 point, double distance) const {
  return any_face(Box::about(point, distance), [&](std::size_t /*i*/, const Triangle& corners) {
    return distance_to_triangle(corners, point) < distance;
  });
}

int IndexedMesh::winding(Point3 from, Point3 way) const {
  int sum = 0;
  const auto cross_face = [&](std::size_t i) {
    if (!bounds_a_solid(face(i))) return false;
    const auto [a, b, c] = triangle(i);
    const std::array turns{dot(way, cross(a - from, b - from)), dot(way, cross(b - from, c - from)),
                           dot(way, cross(c - from, a - from))};
    if (std::ranges::min(turns) <= 0 && std::ranges::max(turns) >= 0) return false;
    const Point3 outwards = normal(i);
    if (dot(a - from, outwards) * dot(way, outwards) > 0) sum += dot(way, outwards) > 0 ? 1 : -1;
    return false;
  };
  index_.any_where([&](const Box& box) { return box.meets_ray(from, way, 0); }, cross_face);
  return sum;
}

bool IndexedMesh::holds(Point3 point, double depth) const {
  // A ray may slip through a crack or along an edge, so three in no special directions have to agree.
  constexpr std::array<Point3, 3> kRays{{{0.0137, 0.0211, 1}, {0.3119, -0.1723, -0.9341}, {-0.8713, 0.4591, 0.1733}}};
  return has_solids_ && index_.bounds().meets({point, point}) &&
         std::ranges::all_of(kRays, [&](Point3 way) { return winding(point, way) > 0; }) &&
         !has_face_within(point, depth);
}

double IndexedMesh::extent_along(Point3 way) const {
  double most = -model::kUnlimited;
  index_.any_where([&](const Box& box) { return most_along(box, way) > most; },
                   [&](std::size_t i) {
                     for (const Point3 corner : triangle(i)) most = std::max(most, dot(corner, way));
                     return false;
                   });
  return most;
}

std::vector<Point3> IndexedMesh::corners_beyond(Point3 way, double least) const {
  std::vector<Point3> corners;
  const auto gather = [&](std::size_t i) {
    std::ranges::copy_if(triangle(i), std::back_inserter(corners),
                         [&](Point3 corner) { return dot(corner, way) > least; });
    return false;
  };
  index_.any_where([&](const Box& box) { return most_along(box, way) > least; }, gather);
  std::ranges::sort(corners);
  corners.erase(std::ranges::unique(corners).begin(), corners.end());
  return corners;
}

}  // namespace strew::verify
