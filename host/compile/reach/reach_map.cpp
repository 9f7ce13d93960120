#include "host/compile/reach/reach_map.hpp"

#include <bit>

#include "host/compile/reach/edge_tracer.hpp"
#include "host/compile/reach/widest_paths.hpp"
#include "host/compile/regions.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::compile {
namespace {

constexpr std::size_t kMaxReachSquares = 1 << 24;

rules::Position corner_of_quarter(rules::Position corner, int shift, std::uint32_t quarter) {
  return corner + rules::Position{quarter % 2, quarter / 2} * (std::int64_t{1} << (shift - 1));
}

class ReachMapper {
 public:
  ReachMapper(const ReachProblem& problem, const model::Bounds& domain)
      : problem_(&problem), max_step_(problem.max_step()) {
    // The squares are the world's, so that an edit moves none of them.
    const Box box = box_of(domain);
    const auto extent = static_cast<std::uint64_t>(std::max(box.high.x - box.low.x, box.high.y - box.low.y));
    map_.shift = static_cast<int>(std::bit_width(extent)) + 1;
    const std::int64_t half = std::int64_t{1} << (map_.shift - 1);
    map_.origin = squares_of(box, half).low * half;
    map_.gait = problem.gait;
    map_.blockers = problem.blockers;
  }

  /// Level by level, so that threads can share each.
  void grow_tree(const model::Layer& layer) {
    squares_ = {{1, 0, false}};
    is_crossed_ = {false};
    std::vector<rules::Position> cut{map_.origin};
    for (int shift = map_.shift; !cut.empty(); --shift) {
      if (squares_.size() + 4 * cut.size() > kMaxReachSquares) reject_as_too_intricate(layer);
      cut = add_quarters(cut, shift);
    }
  }

  MappedReach find_paths(Arena& arena) {
    map_.floors = view_of(floors_);
    WidestPaths paths(static_cast<std::uint32_t>(floors_.size()), static_cast<float>(problem_->radii.max));
    link_within(paths, {0, map_.shift, map_.origin});
    std::vector<bool> has_own_floor(problem_->target.region.owners.size);
    for (const Arrival& arrival : arrivals_) {
      if (!arrival.is_stand_in && floors_[arrival.floor].radius > 0) has_own_floor[arrival.owner] = true;
    }
    for (const Arrival& arrival : arrivals_) {
      if (!arrival.is_stand_in || !has_own_floor[arrival.owner])
        paths.link(arrival.floor, paths.target(), floors_[arrival.floor].radius);
    }
    const std::vector<float> radii = std::move(paths).solve();
    for (std::size_t i = 0; i < floors_.size(); ++i) floors_[i].radius = radii[i];
    map_.floors = arena.keep(std::move(floors_));
    map_.squares = arena.keep(std::move(squares_));
    return {map_, !arrivals_.empty()};
  }

 private:
  struct Task {
    std::vector<JudgedSquare> squares;
    std::vector<rules::ReachFloor> floors;
    std::vector<Arrival> arrivals;
  };

  struct Node {
    std::uint32_t index;
    int shift;
    rules::Position corner;

    Box box() const { return {corner, corner + rules::Position{1, 1} * (std::int64_t{1} << shift)}; }
  };

  /// Judges the quarters of the squares with these corners. Returns the corners of those that have to be cut in turn.
  std::vector<rules::Position> add_quarters(const std::vector<rules::Position>& corners, int shift) {
    constexpr std::size_t kPerTask = 128;
    std::vector<Task> tasks(chunk_count(corners.size(), kPerTask));
    const auto corner_of = [&](std::size_t i) { return corner_of_quarter(corners[i / 4], shift, i % 4); };
    parallel_chunks(corners.size(), kPerTask, [&](std::size_t begin, std::size_t end) {
      SquareJudge judge(*problem_);
      Task& task = tasks[begin / kPerTask];
      for (std::size_t i = 4 * begin; i < 4 * end; ++i)
        task.squares.push_back(judge.judge(corner_of(i), shift - 1, task.floors, task.arrivals));
    });
    std::vector<rules::Position> cut;
    const std::size_t first = squares_.size();
    for (const Task& task : tasks) {
      const auto floors_before = static_cast<std::uint32_t>(floors_.size());
      for (auto [square, is_crossed] : task.squares) {
        square.first +=
            square.is_leaf ? floors_before : static_cast<std::uint32_t>(first + 4 * (corners.size() + cut.size()));
        if (!square.is_leaf) cut.push_back(corner_of(squares_.size() - first));
        squares_.push_back(square);
        is_crossed_.push_back(is_crossed);
      }
      floors_.insert(floors_.end(), task.floors.begin(), task.floors.end());
      for (const Arrival& one : task.arrivals)
        arrivals_.push_back({one.floor + floors_before, one.owner, one.is_stand_in});
    }
    return cut;
  }

  Node quarter_of(Node node, std::uint32_t quarter) const {
    return squares_[node.index].is_leaf ? node
                                        : Node{squares_[node.index].first + quarter, node.shift - 1,
                                               corner_of_quarter(node.corner, node.shift, quarter)};
  }

  void link_within(WidestPaths& paths, Node node) const {
    if (squares_[node.index].is_leaf) return;
    const auto quarter = [&](std::uint32_t i) { return quarter_of(node, i); };
    for (std::uint32_t i = 0; i < 4; ++i) link_within(paths, quarter(i));
    for (std::uint32_t i = 0; i < 2; ++i) {
      link_across(paths, quarter(2 * i), quarter(2 * i + 1), 1);
      link_across(paths, quarter(i), quarter(i + 2), 2);
    }
  }

  /// `high` is east of `low` if `bit` is 1, and north of it if 2.
  void link_across(WidestPaths& paths, Node low, Node high, std::uint32_t bit) const {
    if (squares_[low.index].is_leaf && squares_[high.index].is_leaf) {
      low.shift <= high.shift ? link_leaves(paths, low, high) : link_leaves(paths, high, low);
      return;
    }
    for (const std::uint32_t beside : {0U, 3 - bit})
      link_across(paths, quarter_of(low, beside + bit), quarter_of(high, beside), bit);
  }

  /// The widest radius that can cross a square's border on this floor.
  float room_on(const Box& border, const rules::ReachFloor& floor) const {
    if (floor.edge == rules::ReachFloor::kNoEdge) return floor.radius;
    const rules::Blocker& edge = map_.blockers.items[floor.edge];
    const double room = std::max(edge.distance_inside(rules::to_units<double>(border.low)),
                                 edge.distance_inside(rules::to_units<double>(border.high)));
    return room < problem_->radii.min ? 0 : std::min(floor.radius, static_cast<float>(room));
  }

  void link_leaves(WidestPaths& paths, Node smaller, Node larger) const {
    const rules::ReachSquare& from = squares_[smaller.index];
    const rules::ReachSquare& to = squares_[larger.index];
    // Where no floor ends, the floors keep their order.
    const bool keeps_order = from.floors == to.floors && !is_crossed_[smaller.index] && !is_crossed_[larger.index];
    const Box border = overlap(smaller.box(), larger.box());
    const rules::Gait& gait = problem_->gait;
    const double apart = rules::to_units<double>({std::int64_t{1} << larger.shift, 0}).x;
    const double max_rise = std::min(max_step_ + 2 * std::max(gait.steepness, 1.0) * apart, 0.95 * gait.height);
    for (std::uint32_t i = 0; i < from.floors && to.floors > 0; ++i) {
      const rules::ReachFloor& own = floors_[from.first + i];
      const std::uint32_t next = keeps_order ? to.first + i : map_.floor_nearest(to, static_cast<double>(own.z));
      const rules::ReachFloor& other = floors_[next];
      const bool meets = is_crossed_[larger.index] && !to.is_lone
                             ? static_cast<double>(std::abs(own.z - other.z)) <= max_rise
                             : static_cast<double>(std::max(own.low - other.high, other.low - own.high)) <= max_step_;
      const float room = std::min(room_on(border, own), room_on(border, other));
      if (meets && room > 0) paths.link(from.first + i, next, room);
    }
  }

  const ReachProblem* problem_;
  double max_step_;
  rules::ReachMap map_;
  std::vector<rules::ReachSquare> squares_;
  std::vector<bool> is_crossed_;  // By square.
  std::vector<rules::ReachFloor> floors_;
  std::vector<Arrival> arrivals_;
};

template <typename Visit>
bool any_leaf(const rules::ReachMap& map, std::uint32_t index, rules::Position corner, int shift, const Box& within,
              const Visit& visit) {
  const std::int64_t last = (std::int64_t{1} << shift) - 1;
  const Box box{corner, corner + rules::Position{last, last}};
  if (is_empty(overlap(box, within))) return false;
  const rules::ReachSquare& square = map.squares[index];
  if (square.is_leaf) return visit(square, box);
  for (std::uint32_t i = 0; i < 4; ++i) {
    if (any_leaf(map, square.first + i, corner_of_quarter(corner, shift, i), shift - 1, within, visit)) return true;
  }
  return false;
}

}  // namespace

MappedReach map_reach(Arena& arena, const ReachProblem& problem, const model::Bounds& domain,
                      const model::Layer& layer) {
  ReachMapper mapper(problem, domain);
  mapper.grow_tree(layer);
  return mapper.find_paths(arena);
}

void for_each_leaf(const rules::ReachMap& map, const Box& within,
                   const std::function<bool(const rules::ReachSquare&, const Box&)>& visit) {
  const std::int64_t last = (std::int64_t{1} << map.shift) - 1;
  const auto on_map = [&](rules::Position at) {
    return rules::Position{std::clamp(at.x, map.origin.x, map.origin.x + last),
                           std::clamp(at.y, map.origin.y, map.origin.y + last)};
  };
  if (!is_empty(within)) any_leaf(map, 0, map.origin, map.shift, {on_map(within.low), on_map(within.high)}, visit);
}

}  // namespace strew::compile
