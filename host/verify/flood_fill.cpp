#include "host/verify/flood_fill.hpp"

#include <numbers>

#include "host/model/degrees.hpp"
#include "host/verify/open_ground.hpp"

namespace strew::verify {
namespace {

constexpr double kSquaresInRadius = 8;

/// The placer may let a body through a gap that is 3% too narrow.
constexpr double kLeastShareOfWidth = 0.97;

constexpr int kLevelsPerFlood = 2;

/// The first flood has leaves of at least this level, and no more than so many levels under the root.
constexpr int kMinFirstLevel = 6;
constexpr int kMaxFirstDepth = 10;

constexpr double kHalfDiagonal = std::numbers::sqrt2 / 2;

}  // namespace

FloodFill::FloodFill(const Scenery& scenery, const Destination& destination, const model::Bounds& bounds, double width,
                     double height, std::size_t max_squares)
    : destination_(&destination),
      radius_(width / 2),
      finest_(radius_ / kSquaresInRadius),
      tolerance_(2.6 * radius_ + 10 * scenery.world->step),
      walker_(scenery, kLeastShareOfWidth * radius_ - kHalfDiagonal * finest_, height),
      // There is room to walk around everything, and no round number falls on the side of a square.
      origin_(bounds.low - Point{std::numbers::pi, std::numbers::e} * width),
      max_squares_(max_squares) {
  while (side_of({.level = root_level_}) < bounds.longest_side() + 7 * width) ++root_level_;
}

Point FloodFill::centre_of(const Place& place) const {
  return origin_ + Point{static_cast<double>(place.x), static_cast<double>(place.y)} * finest_ +
         Point{0.5, 0.5} * side_of(place);
}

Point FloodFill::nearest_in(const Place& place, Point point) const {
  const model::Bounds square = bounds_about(centre_of(place), side_of(place) / 2);
  return {std::clamp(point.x, square.low.x, square.high.x), std::clamp(point.y, square.low.y, square.high.y)};
}

/// Arrival is tested at the centres of leaves, so those near the destination have to be small.
bool FloodFill::is_near_destination(const Place& place) const {
  return side_of(place) > radius_ && destination_->distance_from(centre_of(place)) < tolerance_ + side_of(place);
}

bool FloodFill::is_within_grain(const Place& place) {
  Known& known = squares_[place.square].is_within_grain;
  if (known == Known::kNotYet) {
    const double side = side_of(place);
    const double least_grain = std::max(4 * side, 8 * radius_);
    const auto is_coarse = [&](const Walkway& walkway) {
      return std::ranges::any_of(std::array{&walkway.steep, &walkway.nogo}, [&](const BarredCells* cells) {
        return !cells->empty() && cells->cell_size(centre_of(place)) >= least_grain;
      });
    };
    const bool is_within = std::ranges::any_of(walker_.scenery().walkways, is_coarse) &&
                           grain_about(walker_.scenery(), centre_of(place), 3 * side + radius_) >= least_grain &&
                           !is_near_destination(place);
    known = is_within ? Known::kYes : Known::kNo;
  }
  return known == Known::kYes;
}

double FloodFill::plane_at(const Leaf& leaf, Point point) const {
  return nodes_[leaf.node].z + dot(nodes_[leaf.node].gradient, point - centre_of(leaf.place));
}

std::uint32_t FloodFill::node_at(const Place& place, double z) {
  std::uint32_t& first = squares_[place.square].nodes;
  for (std::uint32_t i = first; i != kNone; i = nodes_[i].next) {
    if (std::abs(nodes_[i].z - z) <= 2 * walker_.world().skin) return i;
  }
  nodes_.push_back({.z = z, .next = first});
  first = static_cast<std::uint32_t>(nodes_.size() - 1);
  return first;
}

std::uint32_t FloodFill::open_node_under(const Place& place, Point3 point, double tolerance) {
  if (!std::exchange(squares_[place.square].has_its_floors, true) && !is_near_destination(place)) {
    for (const Hit& floor : walker_.floors_at(centre_of(place))) {
      Node& node = nodes_[node_at(place, floor.z)];
      node.gradient = floor.gradient;
      node.is_open = Known::kNotYet;
    }
  }
  std::uint32_t nearest = kNone;
  double least = model::kUnlimited;
  for (std::uint32_t i = squares_[place.square].nodes; i != kNone; i = nodes_[i].next) {
    if (const double off = std::abs(plane_at({place, i}, point.plan()) - point.z); off < least) {
      least = off;
      nearest = i;
    }
  }
  Node& node = nodes_[nearest];
  if (node.is_open == Known::kNotYet) {
    const std::optional<double> give = open_about(walker_, centre_of(place), {node.z, node.gradient},
                                                  kHalfDiagonal * side_of(place) + walker_.radius());
    node.is_open = give ? Known::kYes : Known::kNo;
    node.give = static_cast<float>(give.value_or(0));
  }
  return node.is_open == Known::kYes && least <= static_cast<double>(node.give) + tolerance ? nearest : kNone;
}

std::optional<FloodFill::Leaf> FloodFill::leaf_at(Point3 point, double tolerance, int level) {
  Place place{.level = root_level_};
  if (nearest_in(place, point.plan()) != point.plan()) return std::nullopt;
  while (place.level > 0) {
    if (const std::uint32_t node = open_node_under(place, point, tolerance); node != kNone) return Leaf{place, node};
    if (place.level <= level || is_within_grain(place)) break;
    std::uint32_t& children = squares_[place.square].children;
    if (children == kNone) {
      children = static_cast<std::uint32_t>(squares_.size());
      for (int i = 0; i < 4; ++i) squares_.emplace_back();
    }
    const Point centre = centre_of(place);
    const std::uint32_t east = point.x < centre.x ? 0 : 1;
    const std::uint32_t north = point.y < centre.y ? 0 : 1;
    const std::int64_t half = place.side() / 2;
    place = {place.x + east * half, place.y + north * half, place.level - 1, children + east + 2 * north};
  }
  return Leaf{place};
}

std::optional<FloodFill::Leaf> FloodFill::enter(Point3 from, Leaf leaf, int level, bool room) {
  const auto is_spent = [&] { return !nodes_[leaf.node].is_reached && nodes_[leaf.node].flooded_at <= level; };
  const bool is_open = leaf.node != kNone;
  if (is_open && is_spent()) return std::nullopt;
  const Point to = is_open ? nearest_in(leaf.place, from.plan()) : centre_of(leaf.place);
  const std::optional<double> z = walker_.walk(from, to);
  if (!z) return std::nullopt;
  if (!is_open) {
    leaf.node = node_at(leaf.place, *z);
  } else if (std::abs(*z - plane_at(leaf, to)) > static_cast<double>(nodes_[leaf.node].give) + walker_.climb()) {
    return std::nullopt;
  }
  const Point3 end{to.x, to.y, *z};
  return !is_spent() && walker_.fits(room ? from : end, end) ? std::optional(leaf) : std::nullopt;
}

Point3 FloodFill::start_in(const Leaf& leaf, Point aim) const {
  const Node& node = nodes_[leaf.node];
  const Point start = node.is_open == Known::kYes ? nearest_in(leaf.place, aim) : centre_of(leaf.place);
  const double z = plane_at(leaf, start);
  if (static_cast<double>(node.give) < 3 * walker_.world().skin) return {start.x, start.y, z};
  const std::vector<Hit> floors = walker_.floors_at(start);
  const auto floor = std::ranges::min_element(floors, {}, [&](const Hit& hit) { return std::abs(hit.z - z); });
  return {start.x, start.y, floor == floors.end() ? z : floor->z};
}

std::vector<FloodFill::Leaf> FloodFill::neighbours_of(const Leaf& leaf, int level) {
  const Place& own = leaf.place;
  const double max_gradient = walker_.scenery().gait.max_gradient;
  std::vector<Leaf> found;
  for (const bool is_upright : {false, true}) {
    for (const std::int64_t beyond : {std::int64_t{-1}, own.side()}) {
      for (std::int64_t along = 0; along < own.side();) {
        const Point point = centre_of({own.x + (is_upright ? beyond : along), own.y + (is_upright ? along : beyond)});
        const Point3 near = start_in(leaf, point);
        const double tolerance = walker_.climb() + length(point - near.plan()) * max_gradient;
        const std::optional<Leaf> other = leaf_at({point.x, point.y, near.z}, tolerance, level);
        if (!other) break;
        const Point3 from = start_in(leaf, centre_of(other->place));
        if (const std::optional<Leaf> entered = enter(from, *other, level, true)) found.push_back(*entered);
        along = (is_upright ? other->place.y - own.y : other->place.x - own.x) + other->place.side();
      }
    }
  }
  return found;
}

FloodFill::Answer FloodFill::flood(const Leaf& seed, int level) {
  std::vector<std::pair<std::uint32_t, std::int8_t>> flooded;  // Each node, and its `flooded_at` before.
  std::priority_queue<Waiting> waiting;
  const auto arrives_by = [&](const Leaf& leaf) {
    Node& node = nodes_[leaf.node];
    if (node.is_reached) return true;
    if (node.flooded_at <= level) return false;
    flooded.emplace_back(leaf.node, std::exchange(node.flooded_at, static_cast<std::int8_t>(level)));
    const Point centre = centre_of(leaf.place);
    const double distance = destination_->distance_from(centre);
    const double stride = side_of(leaf.place);
    waiting.push({leaf, distance});
    return distance <= tolerance_ + stride &&
           destination_->is_reached(walker_, {centre.x, centre.y, node.z}, tolerance_, stride);
  };
  bool has_arrived = arrives_by(seed);
  while (!has_arrived && !waiting.empty()) {
    if (squares_.size() > max_squares_) {
      for (const auto& [node, before] : flooded) nodes_[node].flooded_at = before;
      return Answer::kUnknown;
    }
    const Leaf leaf = waiting.top().leaf;
    waiting.pop();
    has_arrived = std::ranges::any_of(neighbours_of(leaf, level), arrives_by);
  }
  for (const auto& entry : flooded) nodes_[entry.first].is_reached = has_arrived;
  return has_arrived ? Answer::kReached : Answer::kCutOff;
}

/// Each leaf about the start has a flood of its own, so that a body which stands in a narrow door does not join the two
/// sides for all the others.
FloodFill::Answer FloodFill::search_at(Point3 start, int level) {
  constexpr int kWays = 8;
  const std::optional<Leaf> own = leaf_at(start, walker_.climb(), level);
  if (!own) return Answer::kUnknown;
  if (own->node != kNone) return flood(*own, level);
  const double distance = std::max(side_of(own->place), radius_);
  for (int way = 0; way <= kWays; ++way) {
    const Point point = start.plan() + model::direction_at(360.0 * way / kWays) * (way == 0 ? 0 : distance);
    const std::optional<Leaf> leaf = leaf_at({point.x, point.y, start.z}, walker_.climb(), level);
    const std::optional<Leaf> seed = leaf ? enter(start, *leaf, level, level > 0) : std::nullopt;
    if (const Answer answer = seed ? flood(*seed, level) : Answer::kCutOff; answer != Answer::kCutOff) return answer;
  }
  return Answer::kCutOff;
}

/// All starts are tried at one level before any at the next, so that one hard case cannot use up the squares first.
std::vector<FloodFill::Answer> FloodFill::search_from(std::span<const Point3> starts) {
  std::vector<Answer> answers(starts.size(), Answer::kCutOff);
  int level = kMinFirstLevel;
  while (root_level_ - level > kMaxFirstDepth) level += kLevelsPerFlood;
  for (; level >= 0; level -= kLevelsPerFlood) {
    for (std::size_t i = 0; i < starts.size(); ++i) {
      if (answers[i] != Answer::kReached) answers[i] = search_at(starts[i], level);
    }
  }
  for (std::size_t i = 0; i < starts.size(); ++i) {
    if (answers[i] != Answer::kReached && destination_->is_reached(walker_, starts[i], tolerance_, 0))
      answers[i] = Answer::kReached;
  }
  return answers;
}

}  // namespace strew::verify
