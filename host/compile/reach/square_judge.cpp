#include "host/compile/reach/square_judge.hpp"

#include <numbers>
#include <utility>

#include "kernels/rules/surfaces_in_space.hpp"

namespace strew::compile {
namespace {

/// A body has arrived when its middle is within so many radii of the target.
constexpr double kRadiiToArrive = 1.5;

/// A target this near to a blocker lies on it.
constexpr double kSkinsOfContact = 20;

/// Over several floors, a square whose reach is this share of a body's height is small enough to tell them apart.
constexpr double kReachPerHeight = 0.125;

}  // namespace

double ReachProblem::max_step() const {
  double step = 0;
  for (std::uint32_t i = 0; i < ground->ground().surfaces.size; ++i)
    step = std::max(step, ground->step_within(i, gait.height));
  return step;
}

SquareJudge::SquareJudge(const ReachProblem& problem)
    : problem_(&problem),
      is_one_sheet_(problem.is_one_sheet()),
      max_step_(problem.max_step()),
      finder_(*problem.on_any_floor) {}

/// A floor is looked for only in the middle of a square. So where any floor ends, the squares must be too small to hold
/// a body's middle. Near any blocker they must be about as small as a body.
bool SquareJudge::must_cut_in_plan(bool& is_crossed) const {
  const model::Range<double> radii = problem_->radii;
  const auto any_within = [&](double distance, bool only_edges) {
    return rules::any_item(problem_->blockers, middle_of(box_), ticks_over(distance), [&](const rules::Blocker& one) {
      return (one.is_edge || !only_edges) && std::abs(length(one.offset_from(middle_)) - one.stroke.radius) <= distance;
    });
  };
  if (reach_ > 1.2 * radii.max) return any_within(reach_ + radii.max, false);
  is_crossed = any_within(reach_, true);
  return is_crossed &&
         (reach_ > 0.45 * radii.min || (!is_one_sheet_ && reach_ > kReachPerHeight * problem_->gait.height));
}

/// False if the square is too large to tell its floors apart by their heights.
bool SquareJudge::find_heights(std::span<rules::ReachFloor> floors, bool& is_lone) {
  const rules::Gait& gait = problem_->gait;
  const auto set = [&](rules::ReachFloor& floor, double low, double high) {
    const double pad = 20 * gait.skin + 1e-6 * std::abs(static_cast<double>(floor.z));
    floor.low = static_cast<float>(low - pad);
    floor.high = static_cast<float>(high + pad);
  };
  is_lone = is_one_sheet_;
  if (is_one_sheet_ || reach_ <= kReachPerHeight * gait.height) {
    const double half = is_one_sheet_ ? rules::kInfinity
                                      : std::min(max_step_ + std::max(gait.steepness, 1.0) * reach_, gait.height / 2);
    for (rules::ReachFloor& floor : floors)
      set(floor, static_cast<double>(floor.z) - half, static_cast<double>(floor.z) + half);
    return true;
  }
  constexpr double kMaxFaces = 64;
  constexpr double kMaxPixels = 256;
  finder_.find(box_, kMaxFaces, kMaxPixels, sheets_);
  // No floor ends in the square, so each keeps within one run of sheets that are a step apart at most.
  std::size_t next_floor = 0;
  for (auto next = sheets_.begin(); next != sheets_.end();) {
    Sheet run = *next;
    for (++next; next != sheets_.end() && next->low <= run.high + max_step_ + 30 * gait.skin; ++next) {
      run.high = std::max(run.high, next->high);
      run.whole = false;
    }
    for (; next_floor < floors.size() && column_.floors[next_floor].slant.z <= run.high + gait.skin; ++next_floor) {
      if (!run.whole && !(run.high - run.low < gait.height)) return false;
      set(floors[next_floor], run.low - gait.step, run.high + gait.step);
    }
  }
  is_lone = sheets_.size() == 1 && sheets_[0].whole;
  return next_floor == floors.size();
}

/// `varies` is set if the floor may rise or fall into an obstacle that is over the point.
bool SquareJudge::is_in_obstacle(const rules::Slant& slant, bool& varies) const {
  const rules::Gait& gait = problem_->gait;
  const rules::Region& obstacles = problem_->obstacles;
  return rules::in_interior(obstacles, middle_, [&](const rules::Trapezoid& piece) {
    const rules::HeightInterval heights =
        obstacles.owners.empty() ? rules::HeightInterval() : obstacles.owners[piece.owner].interval;
    varies = varies || (heights.high < model::kUnlimited && length(slant.gradient) > 0);
    return slant.z + gait.height > heights.low && slant.z + gait.step < heights.high;
  });
}

/// False if the square is too large to tell which bodies get through it.
bool SquareJudge::find_room(const rules::Slant& slant, rules::ReachFloor& floor) {
  const model::Range<double> radii = problem_->radii;
  const rules::Gait& gait = problem_->gait;
  bool varies = false;
  const bool is_inside = is_in_obstacle(slant, varies);
  if (varies && reach_ > radii.max) return false;
  if (is_inside) return true;

  near_.clear();
  const double search = radii.max + (reach_ > 1.2 * radii.max ? 0 : 6 * reach_);
  rules::any_item(problem_->blockers, middle_of(box_), ticks_over(search), [&](const rules::Blocker& blocker) {
    const rules::Vec<double> offset = blocker.offset_from(middle_);
    const double distance = length(offset) - blocker.stroke.radius;
    if (distance <= search && blocker.concerns(gait, middle_, slant)) near_.push_back({&blocker, offset, distance});
    return false;
  });
  const auto nearest = std::ranges::min_element(near_, {}, &Near::distance);
  const double clearance = nearest == near_.end() ? rules::kInfinity : nearest->distance;
  floor.clearance = static_cast<float>(clearance - reach_ < radii.max ? 0.999 * (clearance - reach_) : radii.max);
  double room = clearance + reach_;
  if (room < radii.min) return true;
  if (clearance - reach_ < radii.max) {
    if (reach_ > 0.55 * clearance) return false;
    // Between two blockers, what a step gains from one it loses to the other. This bounds the width of a door.
    const rules::Vec<double> first = nearest->offset * (1 / length(nearest->offset));
    bool is_pinched = false;
    for (const Near& other : near_) {
      const rules::Vec<double> second = other.offset * (1 / length(other.offset));
      if (dot(first, second) > 0.1 || other.distance > clearance + 4 * reach_) continue;
      is_pinched = true;
      room = std::min(room, (clearance + other.distance + reach_ * length(first + second)) / 2 +
                                reach_ * reach_ / (2 * (clearance - reach_)));
    }
    if (is_pinched && room >= radii.min && reach_ > clearance / 10) return false;
  }
  floor.radius = room < radii.min ? 0 : static_cast<float>(std::min(room, radii.max));
  return true;
}

/// A blocker that the point itself lies on does not hide it.
bool SquareJudge::is_in_sight(const rules::Slant& slant, rules::Vec<double> point) const {
  const rules::Footprints& footprints = problem_->on_any_floor->footprints;
  const rules::Convex<double> line = rules::segment_shape(footprints, {}, point - middle_);
  const std::int64_t reach = ticks_over(length(point - middle_));
  return !rules::any_item(problem_->blockers, rules::to_ticks(middle_), reach, [&](const rules::Blocker& blocker) {
    const rules::Stroke& stroke = blocker.stroke;
    return length(blocker.offset_from(point)) > stroke.radius + kSkinsOfContact * problem_->gait.skin &&
           blocker.concerns(problem_->gait, middle_, slant) &&
           !apart(line, rules::segment_shape(footprints, stroke.from - middle_, stroke.to - middle_), stroke.radius);
  });
}

/// True if a point of the target, at height `z`, lies on an edge of the floor and more than a step off that edge.
bool SquareJudge::is_beyond_ledge(const rules::Slant& slant, rules::Vec<double> point, double z) const {
  const rules::Gait& gait = problem_->gait;
  const double contact = kSkinsOfContact * gait.skin;
  return rules::any_item(
      problem_->blockers, rules::to_ticks(point), ticks_over(contact), [&](const rules::Blocker& one) {
        return one.is_edge && length(one.offset_from(point)) <= contact && one.distance_inside(point) < -gait.skin &&
               one.concerns(gait, middle_, slant) && std::abs(one.height_near(point) - z) > max_step_ + 2 * contact;
      });
}

/// True if the floor is well above the lowest one, here or just beyond a point of the target. So are a table that
/// stands on the target, and a stage whose foot the target touches. Also true if there is no floor beyond.
bool SquareJudge::is_over_target(const GroundHit& hit, rules::Vec<double> point) {
  const rules::Gait& gait = problem_->gait;
  const auto is_over = [&](const Column& column, rules::Vec<double> at) {
    const auto lowest = std::ranges::find(column.hits, Tread::kWalkable, &GroundHit::tread);
    return lowest == column.hits.end() || lowest->slant.z < hit.slant.at(at - middle_) - 2 * gait.step;
  };
  if (is_over(column_, middle_)) return true;
  const double distance = length(point - middle_);
  if (distance == 0 || is_one_sheet_) return false;
  const rules::Vec<double> beyond = point + (point - middle_) * (2 * kSkinsOfContact * gait.skin / distance);
  problem_->ground->probe(beyond, gait.height, beyond_);
  return is_over(beyond_, beyond);
}

void SquareJudge::find_arrivals(const GroundHit& hit, const rules::ReachFloor& floor, std::uint32_t index,
                                std::vector<Arrival>& arrivals) {
  using Level = ReachTarget::Level;
  const ReachTarget& target = problem_->target;
  const rules::Gait& gait = problem_->gait;
  const double near = kRadiiToArrive * std::max(static_cast<double>(floor.radius), problem_->radii.min);
  const auto is_on_level = [&](std::uint32_t owner, double distance) {
    const rules::HeightInterval& heights = target.region.owners[owner].interval;
    const double off = max_step_ + std::max(gait.steepness, 1.0) * distance;
    if (target.level == Level::kGround) return floor.distance_to(heights.ground) <= std::min(off, gait.height / 4);
    if (target.level == Level::kHeights) return hit.slant.z <= heights.high && hit.slant.z + gait.height > heights.low;
    const auto is_buried = [&](const GroundHit& one) {
      return rules::is_buried(problem_->ground->ground(),
                              rules::at_height(middle_, one.slant.z + gait.step + gait.skin));
    };
    const auto lowest = std::ranges::find_if_not(column_.floors, is_buried);
    return lowest != column_.floors.end() && &hit == &*lowest;
  };
  const auto note = [&](std::uint32_t owner, rules::Vec<double> point, double distance) {
    if (!arrivals.empty() && arrivals.back().floor == index && arrivals.back().owner == owner) return false;
    if (!is_on_level(owner, distance) || !is_in_sight(hit.slant, point)) return false;
    if (target.level == Level::kGround &&
        is_beyond_ledge(hit.slant, point, target.region.owners[owner].interval.ground))
      return false;
    arrivals.push_back({index, owner, target.level == Level::kLowest && is_over_target(hit, point)});
    return false;
  };
  rules::in_interior(target.region, middle_,
                     [&](const rules::Trapezoid& piece) { return note(piece.owner, middle_, 0); });
  rules::any_stroke(
      target.region, rules::to_ticks(middle_), ticks_over(reach_ + near), [&](const rules::Stroke& stroke) {
        const rules::Vec<double> offset = rules::Blocker{stroke}.offset_from(middle_);
        const double distance = std::max(length(offset) - stroke.radius, 0.0);
        const rules::Vec<double> point = distance > 0 ? middle_ + offset * (distance / length(offset)) : middle_;
        return distance <= reach_ + near && note(stroke.owner, point, near + stroke.radius);
      });
}

/// A blocker whose line stands for all those near the square: edges in a row, or one side of an obstacle that runs past
/// it. Null if there is none, or if an outline of the target is near.
const rules::Blocker* SquareJudge::lone_line() const {
  const double near = reach_ + kRadiiToArrive * problem_->radii.max;
  const auto is_near = [&](const rules::Stroke& stroke) {
    return std::abs(length(rules::Blocker{stroke}.offset_from(middle_)) - stroke.radius) <= near;
  };
  const rules::Blocker* first = nullptr;
  const auto is_out_of_line = [&](const rules::Blocker& one) {
    if (!is_near(one.stroke)) return false;
    const auto [from, to, radius, owner] = one.stroke;
    if (first == nullptr) first = &one;
    if (!one.is_edge) {
      const double beyond = near * length(to - from);
      return first != &one || one.last_z < model::kUnlimited / 2 || !(dot(middle_ - from, to - from) > beyond) ||
             dot(to - middle_, to - from) <= beyond;
    }
    return !first->is_edge || dot(to - from, first->stroke.to - first->stroke.from) <= 0 ||
           std::max(std::abs(first->distance_inside(from)), std::abs(first->distance_inside(to))) > problem_->gait.skin;
  };
  const bool is_lone = !rules::any_item(problem_->blockers, middle_of(box_), ticks_over(near), is_out_of_line) &&
                       !rules::any_stroke(problem_->target.region, middle_of(box_), ticks_over(near), is_near);
  return is_lone ? first : nullptr;
}

/// On one sheet of ground, a long straight wall or cliff needs no small squares.
JudgedSquare SquareJudge::judge_by_line(const rules::Blocker& line, std::vector<rules::ReachFloor>& floors,
                                        std::vector<Arrival>& arrivals) {
  const auto first = static_cast<std::uint32_t>(floors.size());
  const rules::Vec<double> middle = middle_;
  const bool is_large = std::exchange(reach_, 0) > problem_->radii.max;
  const std::size_t arrivals_before = arrivals.size();
  for (const double side : {1, -1}) {
    const rules::Vec<double> out = left_of(line.stroke.to - line.stroke.from) * side;
    const rules::Vec<double> corner =
        rules::to_units<double>({out.x > 0 ? box_.high.x : box_.low.x, out.y > 0 ? box_.high.y : box_.low.y});
    const double room = side * line.distance_inside(corner) - line.stroke.radius;
    if (room < problem_->radii.min || (side < 0 && line.is_edge)) continue;
    middle_ = rules::stepped(corner, middle, problem_->radii.min / 2);
    problem_->ground->probe(middle_, problem_->gait.height, column_);
    bool varies = false;
    const bool is_blocked = column_.floors.empty() || is_in_obstacle(column_.floors[0].slant, varies);
    if (varies && is_large) {
      floors.resize(first);
      arrivals.resize(arrivals_before);
      return {{.is_leaf = false}};
    }
    if (is_blocked) continue;
    floors.push_back({.z = static_cast<float>(column_.floors[0].slant.z),
                      .low = -std::numeric_limits<float>::infinity(),
                      .high = std::numeric_limits<float>::infinity(),
                      .radius = static_cast<float>(std::min(room, problem_->radii.max)),
                      .line = static_cast<std::uint32_t>(&line - problem_->blockers.items.data),
                      .is_on_right = side < 0});
    find_arrivals(column_.floors[0], floors.back(), static_cast<std::uint32_t>(floors.size() - 1), arrivals);
  }
  return {{first, static_cast<std::uint16_t>(floors.size() - first)}};
}

JudgedSquare SquareJudge::judge(rules::Position corner, int shift, std::vector<rules::ReachFloor>& floors,
                                std::vector<Arrival>& arrivals) {
  const std::int64_t side = std::int64_t{1} << shift;
  box_ = {corner, corner + rules::Position{side, side}};
  middle_ = rules::to_units<double>(middle_of(box_));
  reach_ = rules::to_units<double>({side, 0}).x / std::numbers::sqrt2;
  constexpr JudgedSquare kCut{{.is_leaf = false}};
  if (const rules::Blocker* line = is_one_sheet_ ? lone_line() : nullptr) return judge_by_line(*line, floors, arrivals);
  bool is_crossed = false;
  if (must_cut_in_plan(is_crossed)) return kCut;
  // Faces' sides, and so their hairline cracks, often lie at round coordinates.
  const rules::Vec<double> off_centre = rules::Vec<double>{0.37, 0.23} * problem_->gait.skin;
  problem_->ground->probe(middle_ + off_centre, problem_->gait.height, column_);
  const std::size_t first = floors.size();
  for (const GroundHit& hit : column_.floors) floors.push_back({.z = static_cast<float>(hit.slant.z)});
  const std::span<rules::ReachFloor> own = std::span(floors).subspan(first);
  bool is_lone = false;
  bool is_settled = own.empty() || find_heights(own, is_lone);
  for (std::size_t i = 0; i < own.size() && is_settled; ++i) is_settled = find_room(column_.floors[i].slant, own[i]);
  if (!is_settled) {
    floors.resize(first);
    return kCut;
  }
  for (std::size_t i = 0; i < own.size(); ++i)
    find_arrivals(column_.floors[i], own[i], static_cast<std::uint32_t>(first + i), arrivals);
  return {{static_cast<std::uint32_t>(first), static_cast<std::uint16_t>(own.size()), true, is_lone && own.size() == 1},
          is_crossed};
}

}  // namespace strew::compile
