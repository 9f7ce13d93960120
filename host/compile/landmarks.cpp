#include "host/compile/landmarks.hpp"

#include "host/compile/ground.hpp"
#include "host/compile/regions.hpp"
#include "kernels/rules/context.hpp"

namespace strew::compile {
namespace {

using Vec = rules::Vec<double>;

/// The cosine of 70 degrees.
constexpr double kSquareEnough = 0.3420201433256688;

class Landmarks {
 public:
  Landmarks(const model::Scene& scene, double skin) : scene_(&scene), skin_(skin) {}

  void add(const model::Obstacle& obstacle) {
    const std::uint8_t named = obstacle.context_tags();
    const bool ends_open_field = obstacle.solid || (named & (rules::kNearWall | rules::kNearRoad)) != 0;
    if (named == 0 && !ends_open_field) return;
    const auto tags = static_cast<std::uint8_t>(named | (ends_open_field ? rules::kOpenField : 0));
    builder_.owned_by({interval_of(*scene_, obstacle.z), tags}).add(obstacle.region);
    if ((named & rules::kNearWall) == 0) return;
    for (const model::Polygon& polygon : obstacle.region.polygons) {
      model::for_each_side(polygon,
                           [&](model::Point a, model::Point b) { add_edge(vec_of(a), vec_of(b), obstacle.z); });
    }
    for (const model::Capsule& line : obstacle.region.capsules)
      add_edge(vec_of(line.from), vec_of(line.to), obstacle.z);
  }

  /// A wall face's edge is the level line through its lowest corner, as long as the face is wide.
  void add_wall(const rules::Face& face) {
    std::array corners{face.corners[0], face.corners[1], face.corners[2]};
    std::ranges::stable_sort(corners, {}, &rules::Vertex::z);
    const auto& [low, middle, high] = corners;
    if (high.z - low.z <= skin_) return;
    builder_.owned_by({interval_of(*scene_, {low.z, high.z}), rules::kNearWall | rules::kOpenField});
    for (const auto& [from, to] : {std::pair(low.at, middle.at), {middle.at, high.at}, {high.at, low.at}})
      builder_.add(model::Capsule{{from.x, from.y}, {to.x, to.y}});
    const Vec level = (middle.at - low.at) * (high.z - low.z) - (high.at - low.at) * (middle.z - low.z);
    if (dot(level, level) == 0) return;
    const auto [first, last] = std::minmax({0.0, dot(middle.at - low.at, level), dot(high.at - low.at, level)});
    add_edge(low.at + level * (first / dot(level, level)), low.at + level * (last / dot(level, level)),
             {low.z, high.z});
  }

  rules::Region build(Arena& arena) {
    Arena scratch;
    const rules::Bvh<rules::Stroke> edges = index_strokes(scratch, edges_);
    for (const rules::Stroke& edge : edges_) {
      const std::int64_t reach = rules::ticks_beyond(static_cast<float>(length(edge.to - edge.from) / 2 + 2 * skin_));
      rules::any_item(edges, rules::to_ticks((edge.from + edge.to) * 0.5), reach, [&](const rules::Stroke& other) {
        if (other.owner > edge.owner) add_corner(edge, other);
        return false;
      });
    }
    rules::Region region = builder_.build(arena);
    region.slack = static_cast<float>(builder_.slack());
    return region;
  }

 private:
  void add_edge(Vec from, Vec to, model::Range<double> z) {
    if (length(to - from) <= skin_) return;
    edges_.push_back({from, to, 0, static_cast<std::uint32_t>(heights_.size())});
    heights_.push_back(z);
  }

  void add_corner(const rules::Stroke& a, const rules::Stroke& b) {
    const Vec u = a.to - a.from;
    const Vec v = b.to - b.from;
    if (std::abs(dot(u, v)) > kSquareEnough * length(u) * length(v)) return;
    const Vec at = a.from + u * (cross(b.from - a.from, v) / cross(u, v));
    const model::Range<double> z{std::max(heights_[a.owner].min, heights_[b.owner].min),
                                 std::min(heights_[a.owner].max, heights_[b.owner].max)};
    if (z.min >= z.max || std::max(squared_distance_to_axis(a, at), squared_distance_to_axis(b, at)) > skin_ * skin_)
      return;
    builder_.owned_by({interval_of(*scene_, z), rules::kNearCorner}).add(model::Capsule{{at.x, at.y}, {at.x, at.y}});
  }

  const model::Scene* scene_;
  double skin_;
  RegionBuilder builder_;
  std::vector<rules::Stroke> edges_;  // The edges of walls. Each edge is its own owner.
  std::vector<model::Range<double>> heights_;
};

}  // namespace

rules::Region compile_landmarks(Arena& arena, const model::Scene& scene, const rules::Ground& ground) {
  Landmarks landmarks(scene, ground.skin);
  for (const model::Obstacle& obstacle : scene.obstacles) landmarks.add(obstacle);
  for (const rules::Surface& surface : ground.surfaces) {
    for (const rules::Face& face : surface.faces.items) {
      if (face.is(rules::Face::kWall) && !face.is(rules::Face::kCap)) landmarks.add_wall(face);
    }
  }
  return landmarks.build(arena);
}

}  // namespace strew::compile
