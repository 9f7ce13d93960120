// Judges the squares of a reach map: whether one has to be cut, and else what room each of its floors has.
#pragma once

#include "host/compile/reach/walkable_ground.hpp"
#include "host/compile/sheets.hpp"

namespace strew::compile {

/// What walkers have to get to. Each part of it has an owner.
struct ReachTarget {
  enum class Level : std::uint8_t {
    kLowest,   // The lowest floor there.
    kGround,   // The floor at the owner's `ground`.
    kHeights,  // Any floor on which a body would share the owner's heights.
  };

  rules::Region region;
  Level level = Level::kLowest;
};

/// All that a reach map is made from.
struct ReachProblem {
  const WalkableGround* ground;
  const rules::Layer* on_any_floor;  // For a `SheetFinder`.
  rules::Gait gait;
  model::Range<double> radii;
  rules::Bvh<rules::Blocker> blockers;
  rules::Region obstacles;  // For their interiors. Their outlines are among the blockers.
  ReachTarget target;

  /// The highest step on any surface.
  double max_step() const;

  /// The ground is one plane or heightmap, which has no floor over another.
  bool is_one_sheet() const { return ground->ground().surfaces.size == 1 && !ground->ground().has_meshes; }
};

/// A floor from which a part of the target is at hand.
struct Arrival {
  std::uint32_t floor = 0;
  std::uint32_t owner = 0;
  bool is_stand_in = false;  // It counts only if the part's own floor cannot be stood on anywhere.
};

struct JudgedSquare {
  rules::ReachSquare square;
  bool is_crossed = false;  // Some floor ends in it, so its floors may not be those of its neighbours.
};

class SquareJudge {
 public:
  explicit SquareJudge(const ReachProblem& problem);

  /// For a leaf, appends its floors and their arrivals. A floor's `radius` is then the most that any point of it has
  /// room for.
  JudgedSquare judge(rules::Position corner, int shift, std::vector<rules::ReachFloor>& floors,
                     std::vector<Arrival>& arrivals);

 private:
  struct Near {
    const rules::Blocker* blocker;
    rules::Vec<double> offset;
    double distance;
  };

  const rules::Blocker* lone_line() const;
  JudgedSquare judge_by_line(const rules::Blocker& line, std::vector<rules::ReachFloor>& floors,
                             std::vector<Arrival>& arrivals);
  bool is_in_obstacle(const rules::Slant& slant, bool& varies) const;
  bool must_cut_in_plan(bool& is_crossed) const;
  bool find_heights(std::span<rules::ReachFloor> floors, bool& is_lone);
  bool find_room(const rules::Slant& slant, rules::ReachFloor& floor);
  bool is_in_sight(const rules::Slant& slant, rules::Vec<double> point) const;
  bool is_beyond_ledge(const rules::Slant& slant, rules::Vec<double> point, double z) const;
  bool is_over_target(const GroundHit& hit, rules::Vec<double> point);
  void find_arrivals(const GroundHit& hit, const rules::ReachFloor& floor, std::uint32_t index,
                     std::vector<Arrival>& arrivals);

  const ReachProblem* problem_;
  bool is_one_sheet_;
  double max_step_;
  SheetFinder finder_;
  std::vector<Sheet> sheets_;
  Column column_;
  Column beyond_;
  std::vector<Near> near_;

  Box box_;  // The members from here on describe the square at hand.
  rules::Vec<double> middle_;
  double reach_ = 0;  // Half its diagonal.
};

}  // namespace strew::compile
