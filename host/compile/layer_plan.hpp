#pragma once

#include <span>

#include "host/compile/arena.hpp"
#include "host/scene.hpp"
#include "kernels/engine.hpp"

namespace strew::compile {

/// A layer as flat arrays, ready for any back end.
struct LayerPlan {
  Arena arena;
  rules::Layer rules;
  double zone_area = 0;
};

/// Compiles a scene's layers one after another, each against those placed before it.
class Planner {
 public:
  /// Without hints every candidate meets the exact rules: the reference's way, which keeps the hints honest.
  Planner(const model::Scene& scene, std::uint64_t seed, bool with_hints);

  LayerPlan plan(std::size_t index) const;

  /// Keeps what later layers need to know of this one.
  void record(std::size_t index, const LayerPlan& plan, std::span<const Placement> placements);

 private:
  struct Bodies {
    Arena arena;
    rules::Tree<rules::Body> tree;
  };

  Bodies index_bodies(const std::vector<rules::Body>& bodies) const;
  void add_to_solids(Bodies bodies, std::vector<Bodies>& solids) const;
  bool can_collide(const model::Layer& a, const model::Layer& b) const;
  std::vector<rules::Proximity> proximities_of(std::size_t index, Arena& arena) const;

  const model::Scene* scene_;
  std::uint64_t seed_;
  bool with_hints_;
  Arena arena_;
  rules::Footprints footprints_;
  rules::Region solid_obstacles_;
  std::vector<Bodies> named_;             // By layer: those that `keep_away` or `within` name.
  std::vector<Bodies> solid_footprints_;  // What later layers collide with, in a few trees of falling size.
  std::vector<Bodies> solid_points_;
};

}  // namespace strew::compile
