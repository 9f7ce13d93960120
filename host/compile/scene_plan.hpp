// The part of compiling that is the same for every seed and every part of the world.
#pragma once

#include "host/compile/fields.hpp"
#include "host/compile/ground.hpp"
#include "host/compile/locality.hpp"
#include "host/compile/proximities.hpp"
#include "host/compile/shapes.hpp"
#include "kernels/rules/layer.hpp"
#include "kernels/rules/variety.hpp"

namespace strew::compile {

class ReachPlan;

/// A layer with no key, no slots, and nothing of earlier layers.
struct LayerBasis {
  Arena arena;
  rules::Layer rules;
  std::vector<OpenProximity> proximities;
  FieldLinks field_links;
  rules::Variety variety;
  std::shared_ptr<const ReachPlan> reach;  // Null if the layer has no `reach`.
  rules::Region outlines;                  // The outlines of all the layer's zones.
  double zone_area = 0;            // The area that the layer draws from, on all levels. Exact only on one plane.
  bool classifies_ground = false;  // Cell classes may spare candidates the tests of floor, ground and limits.
};

class ScenePlan {
 public:
  /// Without cell classes every candidate meets the exact tests. The reference runs that way, which checks the classes.
  ScenePlan(const model::Scene& scene, bool with_cell_classes);

  const model::Scene& scene() const { return *scene_; }
  bool with_cell_classes() const { return with_cell_classes_; }
  const rules::Footprints& footprints() const { return shapes_.footprints; }
  const GroundPlan& ground() const { return ground_; }
  const rules::Region& solid_obstacles() const { return solid_obstacles_; }
  const std::vector<Locality>& localities() const { return localities_; }

  /// Compiles the layer's basis on first use. Threads may share the plan once every basis is there.
  const std::shared_ptr<const LayerBasis>& basis(std::size_t index) const;

  /// Frees the memory of a layer's basis.
  void drop_basis(std::size_t index) { bases_[index].reset(); }

  std::size_t bytes() const;

 private:
  void compile_zones(const model::Layer& layer, LayerBasis& basis) const;
  void allow_for_misses(std::size_t index, LayerBasis& basis) const;
  LayerBasis compile_basis(std::size_t index) const;

  const model::Scene* scene_;
  bool with_cell_classes_;
  Arena arena_;
  ShapePlan shapes_;
  rules::Region solid_obstacles_;
  GroundPlan ground_;
  std::vector<Locality> localities_;
  mutable std::vector<std::shared_ptr<const LayerBasis>> bases_;
};

/// The value of `rules::Layer::planar` for a layer that is not packed.
bool is_planar(const rules::Layer& layer);

/// Points a layer of this basis at the parts of large rasters that draws in the box can need.
void hold_rasters(Arena& arena, const ScenePlan& plan, std::size_t index, const LayerBasis& basis, const Box& draws,
                  rules::Layer& layer);

}  // namespace strew::compile
