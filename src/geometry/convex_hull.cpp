#include "src/geometry/convex_hull.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

namespace strew::scene {
namespace {

using GridPoint = std::array<std::int64_t, 3>;

/// Coordinates span up to this, so that a determinant of their differences fits 63 bits.
constexpr double kGridSpan = 1 << 20;

GridPoint minus(GridPoint a, GridPoint b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

GridPoint normal_through(GridPoint a, GridPoint b, GridPoint c) {
  const GridPoint u = minus(b, a);
  const GridPoint v = minus(c, a);
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

class HullBuilder {
 public:
  explicit HullBuilder(std::vector<GridPoint> points) : points_(std::move(points)) {}

  std::vector<HullFace> build() {
    if (!begin()) return {};
    for (std::uint32_t face = 0; face < faces_.size(); ++face) {
      if (!faces_[face].outside.empty()) grow_from(face);
    }
    std::vector<std::uint32_t> numbers;
    std::vector<HullFace> kept;
    for (const Growing& face : faces_) {
      numbers.push_back(static_cast<std::uint32_t>(kept.size()));
      if (!face.is_buried) kept.push_back(face);
    }
    for (HullFace& face : kept) {
      for (std::uint32_t& neighbour : face.neighbours) neighbour = numbers[neighbour];
    }
    return kept;
  }

 private:
  struct Growing : HullFace {
    GridPoint normal{};
    std::vector<std::uint32_t> outside{};  // The points that it sees, and that no other face has taken.
    bool is_buried = false;
  };

  Growing face_through(std::array<std::uint32_t, 3> corners) const {
    return {{corners, {}}, normal_through(points_[corners[0]], points_[corners[1]], points_[corners[2]])};
  }

  std::int64_t height_over(const Growing& face, std::uint32_t point) const {
    const GridPoint offset = minus(points_[point], points_[face.corners[0]]);
    return offset[0] * face.normal[0] + offset[1] * face.normal[1] + offset[2] * face.normal[2];
  }

  /// Starts with the two sides of one triangle. False if no point is off its plane.
  bool begin() {
    const auto all = std::views::iota(0U, static_cast<std::uint32_t>(points_.size()));
    const auto size_of = [](GridPoint way) { return std::abs(way[0]) + std::abs(way[1]) + std::abs(way[2]); };
    const std::uint32_t a = std::ranges::min(all, {}, [&](std::uint32_t i) { return points_[i]; });
    const std::uint32_t b =
        std::ranges::max(all, {}, [&](std::uint32_t i) { return size_of(minus(points_[i], points_[a])); });
    const std::uint32_t c = std::ranges::max(
        all, {}, [&](std::uint32_t i) { return size_of(normal_through(points_[a], points_[b], points_[i])); });
    faces_ = {face_through({a, b, c}), face_through({a, c, b})};
    faces_[0].neighbours = {1, 1, 1};
    for (const std::uint32_t point : all) hand_out(point, 0);
    if (faces_[0].outside.empty() && faces_[1].outside.empty()) return false;
    // Neither side sees a point in the triangle's own plane, so those are handed out once the hull is a tetrahedron.
    grow_from(faces_[0].outside.empty() ? 1 : 0);
    for (const std::uint32_t point : all) {
      if (height_over(faces_[0], point) == 0) hand_out(point, 2);
    }
    return true;
  }

  void hand_out(std::uint32_t point, std::size_t first_face) {
    const auto faces = std::span(faces_).subspan(first_face);
    const auto seer = std::ranges::find_if(faces, [&](const Growing& face) { return height_over(face, point) > 0; });
    if (seer != faces.end()) seer->outside.push_back(point);
  }

  /// Buries the faces that see the point, and returns them.
  std::vector<std::uint32_t> bury_from(std::uint32_t first, std::uint32_t point) {
    std::vector<std::uint32_t> buried{first};
    faces_[first].is_buried = true;
    for (std::size_t i = 0; i < buried.size(); ++i) {
      for (const std::uint32_t next : faces_[buried[i]].neighbours) {
        if (faces_[next].is_buried || height_over(faces_[next], point) <= 0) continue;
        faces_[next].is_buried = true;
        buried.push_back(next);
      }
    }
    return buried;
  }

  /// Adds the furthest point that the face sees, with a new face on each side of the horizon.
  void grow_from(std::uint32_t face) {
    const std::uint32_t apex =
        std::ranges::max(faces_[face].outside, {}, [&](std::uint32_t i) { return height_over(faces_[face], i); });
    const std::vector<std::uint32_t> buried = bury_from(face, apex);
    const auto first_new = static_cast<std::uint32_t>(faces_.size());
    std::map<std::uint32_t, std::uint32_t> starting_at;
    for (const std::uint32_t index : buried) {
      const auto [corners, neighbours] = static_cast<const HullFace&>(faces_[index]);
      for (std::size_t side = 0; side < 3; ++side) {
        Growing& beyond = faces_[neighbours.at(side)];
        if (beyond.is_buried) continue;
        const std::uint32_t to = corners.at((side + 1) % 3);
        const auto shared = static_cast<std::size_t>(std::ranges::find(beyond.corners, to) - beyond.corners.begin());
        starting_at[corners.at(side)] = beyond.neighbours.at(shared) = static_cast<std::uint32_t>(faces_.size());
        faces_.push_back(face_through({corners.at(side), to, apex}));
        faces_.back().neighbours[0] = neighbours.at(side);
      }
    }
    for (std::uint32_t i = first_new; i < faces_.size(); ++i) {
      faces_[i].neighbours[1] = starting_at.at(faces_[i].corners[1]);
      faces_[faces_[i].neighbours[1]].neighbours[2] = i;
    }
    for (const std::uint32_t index : buried) {
      for (const std::uint32_t point : std::exchange(faces_[index].outside, {})) hand_out(point, first_new);
    }
  }

  std::vector<GridPoint> points_;
  std::vector<Growing> faces_;
};

}  // namespace

ConvexHull convex_hull_of(std::span<const model::Point3> points) {
  using model::Point3;
  const auto [left, right] = std::ranges::minmax(points, {}, &Point3::x);
  const auto [front, back] = std::ranges::minmax(points, {}, &Point3::y);
  const auto [bottom, top] = std::ranges::minmax(points, {}, &Point3::z);
  const Point3 low{left.x, front.y, bottom.z};
  const double step = std::max({right.x - low.x, back.y - low.y, top.z - low.z}) / kGridSpan;
  if (!(step > 0)) return {};
  ConvexHull hull;
  std::vector<GridPoint> grid;
  for (const Point3 point : points) {
    const Point3 exact = (point - low) * (1 / step);
    grid.push_back({std::llround(exact.x), std::llround(exact.y), std::llround(exact.z)});
    hull.snapped.push_back(low + Point3{std::round(exact.x), std::round(exact.y), std::round(exact.z)} * step);
  }
  hull.faces = HullBuilder(std::move(grid)).build();
  return hull;
}

}  // namespace strew::scene
