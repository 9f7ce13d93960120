#include "src/geometry/triangulate.hpp"

#include <stdexcept>

#include "host/model/point3.hpp"

namespace strew::scene {
namespace {

/// Positive if the way from `a` through `b` to `c` turns left.
double turn_at(model::Point a, model::Point b, model::Point c) {
  return (b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x);
}

/// As seen along the axis that is nearest to its normal, from the side where it runs anticlockwise.
model::Ring flattened(std::span<const model::Point3> vertices, std::span<const std::uint32_t> corners) {
  model::Point3 normal;
  for (std::size_t i = 2; i < corners.size(); ++i)
    normal = normal + vector_area(vertices[corners[0]], vertices[corners[i - 1]], vertices[corners[i]]);
  const double max = std::max({std::abs(normal.x), std::abs(normal.y), std::abs(normal.z)});
  const auto seen = [&](model::Point3 point) -> model::Point {
    if (std::abs(normal.z) == max) return {normal.z < 0 ? -point.x : point.x, point.y};
    if (std::abs(normal.y) == max) return {normal.y < 0 ? -point.z : point.z, point.x};
    return {normal.x < 0 ? -point.y : point.y, point.z};
  };
  model::Ring ring(corners.size());
  std::ranges::transform(corners, ring.begin(), [&](std::uint32_t corner) { return seen(vertices[corner]); });
  return ring;
}

/// Ear clipping (Meisters, "Polygons have ears", 1975).
class EarClipper {
 public:
  explicit EarClipper(model::Ring ring) : ring_(std::move(ring)), next_(ring_.size()), previous_(ring_.size()) {
    for (std::size_t i = 0; i < ring_.size(); ++i) link(i, (i + 1) % ring_.size());
    for (std::size_t i = 0; i < ring_.size(); ++i) {
      if (turn(i) <= 0) dents_.push_back(i);
    }
    std::ranges::stable_sort(dents_, {}, [&](std::size_t i) { return ring_[i].x; });
    if (!dents_.empty() && ring_.size() > kMaxConcaveCorners)
      throw std::runtime_error("has a concave face of more than the limit of 65,536 corners");
  }

  /// Calls `add(a, b, c)` with places in the ring.
  template <typename Add>
  void clip(Add add) {
    std::size_t at = 1;
    for (std::size_t left = ring_.size(), tried = 0; left >= 3;) {
      // A ring that crosses itself may have no ear, and then any corner will do.
      if (tried < left && left > 3 && !is_ear(at)) {
        at = next_[at];
        ++tried;
        continue;
      }
      if (tried >= left) dents_.clear();
      add(previous_[at], at, next_[at]);
      link(previous_[at], next_[at]);
      at = next_[next_[at]];  // Passing one over keeps the triangles from fanning out into slivers.
      tried = 0;
      --left;
    }
  }

 private:
  void link(std::size_t from, std::size_t to) {
    next_[from] = to;
    previous_[to] = from;
  }

  double turn(std::size_t at) const { return turn_at(ring_[previous_[at]], ring_[at], ring_[next_[at]]); }

  bool is_ear(std::size_t at) const {
    const model::Point a = ring_[previous_[at]];
    const model::Point b = ring_[at];
    const model::Point c = ring_[next_[at]];
    if (a == b || b == c || a == c) return true;  // A repeated corner, or the end of a slit.
    if (turn(at) <= 0) return false;
    const auto x_of = [&](std::size_t i) { return ring_[i].x; };
    return std::none_of(std::ranges::lower_bound(dents_, std::min({a.x, b.x, c.x}), {}, x_of),
                        std::ranges::upper_bound(dents_, std::max({a.x, b.x, c.x}), {}, x_of), [&](std::size_t i) {
                          const model::Point point = ring_[i];
                          return turn_at(a, b, point) >= 0 && turn_at(b, c, point) >= 0 && turn_at(c, a, point) >= 0 &&
                                 point != a && point != b && point != c && next_[previous_[i]] == i && turn(i) <= 0;
                        });
  }

  model::Ring ring_;
  std::vector<std::size_t> next_;
  std::vector<std::size_t> previous_;
  std::vector<std::size_t> dents_;  // The corners that are not convex, by x. Only those can lie in an ear.
};

}  // namespace

void triangulate(std::span<const model::Point3> vertices, std::span<const std::uint32_t> corners, std::uint32_t part,
                 std::vector<model::Face>& faces) {
  const auto add = [&](std::size_t a, std::size_t b, std::size_t c) {
    faces.push_back({{corners[a], corners[b], corners[c]}, part});
  };
  if (corners.size() == 3) add(0, 1, 2);
  if (corners.size() <= 3) return;
  model::Ring ring = flattened(vertices, corners);
  if (corners.size() == 4 && turn_at(ring[0], ring[1], ring[2]) > 0 && turn_at(ring[2], ring[3], ring[0]) > 0) {
    add(0, 1, 2);
    add(0, 2, 3);
    return;
  }
  EarClipper(std::move(ring)).clip(add);
}

}  // namespace strew::scene
