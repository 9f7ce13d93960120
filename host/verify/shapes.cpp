#include "host/verify/shapes.hpp"

#include <array>
#include <cmath>

namespace strew::verify {
namespace {

using model::Form;

double distance_to_axis(const model::Capsule& capsule, Point origin, Point offset) {
  return length(nearest_to_origin(capsule.from - origin - offset, capsule.to - origin - offset));
}

/// A footprint less its radius, known by its furthest point in any direction, as an offset from its pivot.
class Core {
 public:
  /// With `inset` > 0 it is shrunk about its middle until every edge has moved in at least so far.
  Core(const Footprint& footprint, double inset) : footprint_(&footprint), z_(footprint.z) {
    if (inset <= 0 || footprint.is_round()) return;
    const double shorter =
        footprint.is_tilted() ? std::min(inset / length(footprint.z_axis), (z_.max - z_.min) / 2) : 0;
    z_ = {z_.min + shorter, z_.max - shorter};
    middle_ = middle_of(*footprint.plan);
    const double clearance = clearance_of_middle(*footprint.plan);
    shrink_ = std::min(inset / (clearance * std::min(length(footprint.x_axis), length(footprint.y_axis))), 1.0);
  }

  double radius() const { return footprint_->is_round() ? footprint_->reach : 0; }

  Point furthest(Point direction) const {
    if (footprint_->is_round()) return {};
    const Point best = footprint_->furthest_of_plan(direction);
    return footprint_->turned(best + (middle_ - best) * shrink_) +
           footprint_->z_axis * (dot(footprint_->z_axis, direction) > 0 ? z_.max : z_.min);
  }

 private:
  const Footprint* footprint_;
  model::Range<double> z_;
  Point middle_;
  double shrink_ = 0;
};

/// True if the convex set with this support function comes within `distance` of the origin, or holds it (Gilbert,
/// Johnson and Keerthi, 1988). Each step narrows a lower and an upper bound on its distance.
template <typename Furthest>
bool reaches_origin(Furthest furthest, double distance) {
  std::array<Point, 2> edge{furthest({1, 0}), furthest({-1, 0})};
  for (int step = 0; step < 200; ++step) {
    const Point nearest = nearest_to_origin(edge[0], edge[1]);
    const double at_most = length(nearest);
    if (at_most < distance || at_most <= 1e-14 * (length(edge[0]) + length(edge[1]))) return true;
    // Beside the edge, its normal is the same direction with far less rounding.
    const Point along = edge[1] - edge[0];
    const bool beside = dot(edge[0], along) < 0 && dot(edge[1], along) > 0;
    const Point away = beside ? Point{along.y, -along.x} * std::copysign(1.0, cross(edge[0], along)) : nearest;
    const Point next = furthest(away * -1);
    const double at_least = dot(next, away) / length(away);
    if (at_least > distance || at_most - at_least <= 1e-13 * at_most) return false;
    const std::array turns{cross(edge[0], edge[1]), cross(edge[1], next), cross(next, edge[0])};
    if (std::ranges::min(turns) > 0 || std::ranges::max(turns) < 0) return true;
    const bool keep_first = length(nearest_to_origin(edge[0], next)) < length(nearest_to_origin(edge[1], next));
    edge.at(keep_first ? 1 : 0) = next;
  }
  return false;
}

}  // namespace

Point nearest_to_origin(Point a, Point b) {
  const Point along = b - a;
  return dot(along, along) == 0 ? a : a + along * std::clamp(-dot(a, along) / dot(along, along), 0.0, 1.0);
}

double clearance_of_middle(const model::Plan& plan) {
  const Point middle = middle_of(plan);
  double clearance = plan.corners.empty() ? plan.radius / 2 : std::numeric_limits<double>::infinity();
  model::for_each_side(plan.corners, [&](Point a, Point b) {
    clearance = std::min(clearance, length(nearest_to_origin(a - middle, b - middle)));
  });
  return clearance;
}

bool closer_than(const Footprint& footprint, std::span<const Point> polygon, double distance) {
  if (polygon.empty()) return false;
  const double between_cores = distance + Core(footprint, 0).radius();
  if (footprint.is_point() && distance < 0) {
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      if (length(nearest_to_origin(polygon[i], polygon[(i + 1) % polygon.size()])) <= -distance) return false;
    }
  }
  const Core core(footprint, -between_cores);
  return reaches_origin(
      [&](Point way) {
        return core.furthest(way) - std::ranges::min(polygon, {}, [&](Point corner) { return dot(corner, way); });
      },
      std::max(between_cores, 0.0));
}

bool closer_than(const Footprint& a, const Footprint& b, double distance) {
  const Point offset = a.at - b.at;
  if (length(offset) >= a.reach + b.reach + distance) return false;
  if (a.is_round() && b.is_round()) return true;
  const double between_cores = distance + Core(a, 0).radius() + Core(b, 0).radius();
  const Core first(a, -between_cores);
  const Core second(b, -between_cores);
  return reaches_origin([&](Point way) { return offset + first.furthest(way) - second.furthest(way * -1); },
                        std::max(between_cores, 0.0));
}

bool closer_than(const Footprint& footprint, const model::Capsule& capsule, double distance) {
  if (distance_to_axis(capsule, footprint.at, {}) >= footprint.reach + capsule.radius + distance) return false;
  if (footprint.is_round()) return true;
  const Core core(footprint, -(distance + capsule.radius));
  const Point from = capsule.from - footprint.at;
  const Point to = capsule.to - footprint.at;
  return reaches_origin([&](Point way) { return core.furthest(way) - (dot(from, way) < dot(to, way) ? from : to); },
                        std::max(distance + capsule.radius, 0.0));
}

bool holds(const model::Capsule& capsule, const Footprint& footprint, double margin) {
  const double room = capsule.radius - margin;
  const auto inside = [&](Point offset) { return distance_to_axis(capsule, footprint.at, offset) <= room; };
  if (distance_to_axis(capsule, footprint.at, {}) + footprint.reach <= room) return true;
  if (footprint.is_round()) return false;
  const model::Plan& asset = *footprint.plan;
  if (footprint.is_tilted()) return std::ranges::all_of(boundary_points(footprint), inside);
  if (asset.form != Form::kSemicircle) {
    return std::ranges::all_of(asset.corners, [&](Point corner) { return inside(footprint.turned(corner)); });
  }
  // An arc is furthest from a segment at one of its ends, or directly away from the segment's sides or ends.
  const Core core(footprint, 0);
  const Point along = capsule.to - capsule.from;
  const std::array ways{footprint.x_axis,         footprint.x_axis * -1,       Point{along.y, -along.x},
                        Point{-along.y, along.x}, footprint.at - capsule.from, footprint.at - capsule.to};
  return std::ranges::all_of(ways, [&](Point way) { return inside(core.furthest(way)); });
}

std::vector<Point> boundary_points(const Footprint& footprint) {
  static const std::array<Point, 24> ways = [] {
    std::array<Point, 24> all;
    for (std::size_t i = 0; i < all.size(); ++i) all.at(i) = model::direction_at(15.0 * static_cast<double>(i) + 1);
    return all;
  }();
  std::vector<Point> points;
  points.reserve(ways.size());
  for (const Point way : ways) {
    const Point point = footprint.furthest(way);
    if (points.empty() || point != points.back()) points.push_back(point);
  }
  return points;
}

}  // namespace strew::verify
