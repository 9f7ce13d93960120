#include "src/geometry/resting_poses.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "host/base/disjoint_sets.hpp"
#include "host/model/degrees.hpp"
#include "kernels/geometry/angle.hpp"

namespace strew::scene {
namespace {

using model::Point3;

/// A pose is precarious if tipping it by so many degrees lets its centre of mass fall by over this share of its height.
/// A can on its side tips easily and falls no lower, so it stays.
struct Nudge {
  double degrees = 0;
  double fall = 0;
};
constexpr std::array kNudges{Nudge{10, 0.05}, Nudge{3, 0.001}};

/// Poses whose axes are nearer than this, about a degree, are one.
constexpr double kSameAxis = 0.02;

/// The hull about its centre of mass, with each face as a way to lie.
class TopplingGraph {
 public:
  TopplingGraph(const ConvexHull& hull, Point3 centre) : hull_(&hull), centre_(centre) {
    for (std::uint32_t face = 0; face < hull.faces.size(); ++face) {
      const Point3 facing = vector_area(corner(face, 0), corner(face, 1), corner(face, 2));
      normals_.push_back(facing * (1 / length(facing)));
      heights_.push_back(dot(normals_.back(), corner(face, 0)));
    }
  }

  Point3 normal(std::uint32_t face) const { return normals_[face]; }

  /// By face, in proportion to the chance that a drop ends there.
  std::vector<double> chances() const {
    constexpr std::uint32_t kUnknown = ~0U;
    std::vector<std::uint32_t> ends(heights_.size(), kUnknown);
    std::vector<double> chances(heights_.size());
    for (std::uint32_t face = 0; face < ends.size(); ++face) {
      std::vector<std::uint32_t> path;
      std::uint32_t at = face;
      for (; ends[at] == kUnknown; at = topples_to(at)) path.push_back(ends[at] = at);
      const std::uint32_t end = ends[at];
      for (const std::uint32_t passed : path) ends[passed] = end;
      chances[end] += solid_angle(face);
    }
    return chances;
  }

  /// By face: true if the nudge can take the body to a pose that is much lower. The faces are joined in order of how
  /// high the centre of mass has to rise between them.
  std::vector<bool> falls_under(Nudge nudge) const {
    std::vector<std::tuple<double, std::uint32_t, std::uint32_t>> events;  // A question has no second face.
    const auto count = static_cast<std::uint32_t>(heights_.size());
    const double lifted = 1 / model::direction_at(nudge.degrees).x;
    for (std::uint32_t face = 0; face < count; ++face) {
      events.emplace_back(heights_[face] * lifted, face, count);
      for (std::size_t side = 0; side < 3; ++side)
        events.emplace_back(barrier(face, side), face, hull_->faces[face].neighbours.at(side));
    }
    std::ranges::sort(events);
    DisjointSets basins(count);
    std::vector<double> lowest = heights_;
    std::vector<bool> falls(count);
    for (const auto& [height, face, other] : events) {
      const double own = lowest[basins.root(face)];
      if (other == count) {
        falls[face] = own < heights_[face] * (1 - nudge.fall);
        continue;
      }
      const double both = std::min(own, lowest[basins.root(other)]);
      basins.join(face, other);
      lowest[basins.root(face)] = both;
    }
    return falls;
  }

 private:
  Point3 corner(std::uint32_t face, std::size_t i) const {
    return hull_->snapped[hull_->faces[face].corners.at(i % 3)] - centre_;
  }

  /// How far within one side of a face the centre of mass is, seen along the normal of that face or its neighbour.
  double inset(std::uint32_t face, std::size_t side, Point3 normal) const {
    const Point3 along = corner(face, side + 1) - corner(face, side);
    return dot(cross(along, normal), corner(face, side)) / length(along);
  }

  /// The face itself, if the body stays on it.
  std::uint32_t topples_to(std::uint32_t face) const {
    const auto own = [&](std::size_t side) { return inset(face, side, normals_[face]); };
    const std::size_t side = std::ranges::min(std::array<std::size_t, 3>{0, 1, 2}, {}, own);
    return own(side) < 0 ? hull_->faces[face].neighbours.at(side) : face;
  }

  /// The highest that the centre of mass is as the body rolls over one side of a face.
  double barrier(std::uint32_t face, std::size_t side) const {
    const std::uint32_t other = hull_->faces[face].neighbours.at(side);
    const double within = inset(face, side, normals_[face]);
    const bool passes_over_the_side = within > 0 && inset(face, side, normals_[other]) < 0;
    return passes_over_the_side ? std::sqrt(within * within + heights_[face] * heights_[face])
                                : std::max(heights_[face], heights_[other]);
  }

  /// In proportion to it (Van Oosterom and Strackee, 1983).
  double solid_angle(std::uint32_t face) const {
    const Point3 a = corner(face, 0);
    const Point3 b = corner(face, 1);
    const Point3 c = corner(face, 2);
    return rules::angle_of(
        {length(a) * length(b) * length(c) + dot(a, b) * length(c) + dot(b, c) * length(a) + dot(c, a) * length(b),
         std::abs(dot(a, cross(b, c)))});
  }

  const ConvexHull* hull_;
  Point3 centre_;
  std::vector<Point3> normals_;
  std::vector<double> heights_;  // Of the centre of mass, when the body lies on the face.
};

void sort_by_chance(std::vector<RestingPose>& poses) {
  std::ranges::stable_sort(poses, std::greater(), &RestingPose::chance);
}

double total_chance(std::span<const RestingPose> poses) {
  return std::accumulate(poses.begin(), poses.end(), 0.0,
                         [](double sum, const RestingPose& one) { return sum + one.chance; });
}

/// Keeps the likely poses as they are, and samples the others at even steps of their chances.
std::vector<RestingPose> sampled(std::vector<RestingPose> poses, std::size_t count) {
  if (poses.size() <= count) return poses;
  sort_by_chance(poses);
  std::vector<RestingPose> kept;
  std::span<const RestingPose> rest = poses;
  const auto step_over = [&] { return total_chance(rest) / static_cast<double>(count - kept.size()); };
  for (; kept.size() + 1 < count && rest[0].chance >= step_over(); rest = rest.subspan(1)) kept.push_back(rest[0]);
  const double step = step_over();
  double until_next = step / 2;
  for (const RestingPose& pose : rest) {
    until_next -= pose.chance;
    while (until_next < 0) {
      kept.push_back({pose.down, step});
      until_next += step;
    }
  }
  return kept;
}

}  // namespace

std::vector<RestingPose> resting_poses(std::span<const Point3> points, const ConvexHull& hull, Point3 centre_of_mass,
                                       std::size_t max_poses) {
  const TopplingGraph graph(hull, centre_of_mass);
  std::vector<double> chances = graph.chances();
  for (const Nudge nudge : kNudges) {
    const std::vector<bool> falls = graph.falls_under(nudge);
    for (std::size_t face = 0; face < chances.size(); ++face) chances[face] = falls[face] ? 0 : chances[face];
  }
  std::vector<RestingPose> all;
  for (std::uint32_t face = 0; face < chances.size(); ++face) {
    if (chances[face] == 0) continue;
    // The points before snapping give the truer normal, unless the face is a sliver.
    const auto [a, b, c] = hull.faces[face].corners;
    const Point3 facing = vector_area(points[a], points[b], points[c]);
    const Point3 down = facing * (1 / length(facing));
    all.push_back({length(down - graph.normal(face)) < 1e-3 ? down : graph.normal(face), chances[face]});
  }
  std::vector<RestingPose> poses;
  const double total = total_chance(all);
  for (const RestingPose& pose : sampled(std::move(all), max_poses)) {
    auto same =
        std::ranges::find_if(poses, [&](const RestingPose& one) { return length(one.down - pose.down) < kSameAxis; });
    if (same == poses.end()) same = poses.insert(same, {pose.down, 0});
    same->chance += pose.chance / total;
  }
  sort_by_chance(poses);
  return poses;
}

}  // namespace strew::scene
