// Reads a scene's fields at any point, with the kernels' own evaluator.
#pragma once

#include "host/compile/fields.hpp"
#include "host/world/solver.hpp"

namespace strew {

class FieldSampler {
 public:
  /// The plan and the solver must outlive the sampler, and the solver must have this seed.
  FieldSampler(const compile::ScenePlan& plan, world::Solver& solver, std::uint64_t seed,
               std::span<const model::FieldId> ids);

  /// Roughly the memory that `look_at` would take.
  double bytes_for(const rules::Box& box) const;

  /// Reads the parts of large rasters that the box needs, and places the parts of layers that a `distance` names.
  void look_at(const rules::Box& box);

  /// The i-th of the fields, on the highest floor, at a point in the last box. Threads may call it at once.
  double value(std::size_t i, rules::Position at) const;

 private:
  /// An earlier layer that a `distance` is measured to.
  struct Measured {
    std::size_t target = 0;  // Among the fields' targets.
    std::size_t layer = 0;
    std::int64_t reach = 0;  // From a point to the furthest pivot that can matter to it, in ticks.
    bool is_whole = false;   // `bodies` holds all of the layer.
    compile::Arena bodies{};
  };

  rules::Box core_for(const Measured& measured, const rules::Box& box) const;
  void place(Measured& measured, const rules::Box& box);

  const compile::ScenePlan* plan_;
  world::Solver* solver_;
  compile::Arena arena_;
  compile::Arena in_sight_;  // What the last box needs of large rasters.
  compile::FieldLinks links_;
  std::vector<rules::Field> programs_;
  std::vector<rules::Proximity> targets_;
  std::vector<Measured> measured_;
  rules::Fields fields_;
  rules::Ground ground_;
  rules::FloorChoice any_floor_;
  bool reads_floor_ = false;
};

}  // namespace strew
