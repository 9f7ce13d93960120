#include "host/compile/in_the_way.hpp"

#include "host/compile/cell_classes.hpp"
#include "host/compile/ground_sample.hpp"
#include "kernels/backend/zone_squares.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::compile {
namespace {

/// Fewer placements than this are quick to index whole.
constexpr std::size_t kManyPlacements = 20000;
constexpr std::size_t kMaxLaterLayers = 3;

bool keeps_close_to_fixed_things(const model::Layer& layer) {
  const auto is_fixed = [](const model::Relation& relation) { return relation.target != model::Target::kLayer; };
  return (layer.in_cells() || layer.scatters_over_zone()) && !layer.is_packed() && !layer.is_free() &&
         (layer.ground_constraints.context.require != 0 || std::ranges::any_of(layer.within, is_fixed));
}

/// Marks the placements within `reach` of ground where the fixed rules may let the later layer stand.
void mark_those_near(const ScenePlan& plan, std::size_t later, std::int64_t reach, const Box& bounds,
                     std::span<const Placement> placements, std::vector<std::uint8_t>& near) {
  const LayerBasis& basis = *plan.basis(later);
  Arena arena;
  rules::Layer layer = basis.rules;
  layer.static_constraints.proximities = arena.keep(fixed_proximities(basis));
  layer.static_constraints.part = grown(bounds, reach);
  layer.slots.count =
      static_cast<std::uint32_t>(placements.size() / 4);  // The count sets how fine the cell classes are.
  const auto radius = 1.001F * rules::to_units<float>({plan.localities()[later].outer, 0}).x;
  layer.static_constraints.grid = classify_cells(arena, layer, basis, radius).grid;
  parallel_chunks(placements.size(), 8192, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (is_viable(layer.static_constraints.grid, rules::box_about(placements[i].at, reach), radius)) near[i] = 1;
    }
  });
}

}  // namespace

std::optional<std::vector<Placement>> few_in_the_way(const ScenePlan& plan, std::size_t index,
                                                     std::span<const Placement> placements) {
  const model::Scene& scene = plan.scene();
  const std::vector<Locality>& localities = plan.localities();
  const Needs needs = localities[index].needs;
  if (placements.size() < kManyPlacements || needs.named || needs.parent || !plan.with_cell_classes() ||
      has_large_rasters(scene))
    return std::nullopt;
  std::vector<std::size_t> later_layers;
  for (std::size_t later = index + 1; later < scene.layers.size(); ++later) {
    if (!can_collide(scene, localities, later, index)) continue;
    if (!keeps_close_to_fixed_things(scene.layers[later]) || later_layers.size() == kMaxLaterLayers)
      return std::nullopt;
    later_layers.push_back(later);
  }
  Box bounds = kNoBox;
  for (const Placement& placement : placements) bounds = rules::merged(bounds, {placement.at, placement.at});
  std::vector<std::uint8_t> near(placements.size());
  for (const std::size_t later : later_layers)
    mark_those_near(plan, later, reach_between(scene, localities, later, index).value_or(0), bounds, placements, near);
  std::vector<Placement> few;
  for (std::size_t i = 0; i < placements.size(); ++i) {
    if (near[i] != 0) few.push_back(placements[i]);
  }
  return few;
}

}  // namespace strew::compile
