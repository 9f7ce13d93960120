#include "host/compile/scene_workspace.hpp"

#include <bit>

#include "kernels/rules/stratify.hpp"

namespace strew::compile {
namespace {

using scenes::LayerRecipe;
using scenes::SlotSource;

bool takes_lattice_points(const LayerRecipe& recipe) {
  return recipe.source == SlotSource::kChosenPoints || recipe.source == SlotSource::kPacking;
}

/// The work of standing a body of this radius on the ground, and of the ground's own rules.
double ground_work_of(const rules::Layer& layer, double radius) {
  if (!layer.ground_constraints.matters) return 0;
  const rules::GroundConstraints& asked = layer.ground_constraints;
  double work =
      1000 + (asked.reach.applies ? 5000 : 0) + (asked.in_sight ? 20'000 : 0) + (layer.ground.has_seams() ? 20'000 : 0);
  for (const rules::Surface& surface : layer.ground.surfaces) {
    if (!surface.faces.nodes.empty()) {
      const double share = 4 * radius * radius / std::max(strew::area_of(surface.faces.nodes[0].box), 1e-12);
      work += 450'000 + 3000 * std::min(share, 1.0) * surface.faces.items.size;
    } else if (!surface.heights.values.empty()) {
      const double share = 4 * radius * radius / std::max(strew::area_of(surface.heights.bounds), 1e-12);
      work += 10'000 + 300 * std::min(share, 1.0) * surface.heights.values.size;
    }
  }
  return work + layer.slots.redraws * (layer.ground.has_meshes ? 1000.0 : 150.0);
}

std::uint32_t kinds_in(const LayerRecipe& recipe) {
  return recipe.layer.slots.strata.applies ? rules::kinds_of(recipe.layer) : 0;
}

/// The work of all of a layer's fields and species at one point.
double field_work_of(const rules::Layer& layer) {
  return 200.0 * (layer.fields.ops.size + layer.fields.octaves.size + layer.mix.species.size) +
         3000.0 * layer.fields.targets.size;
}

/// The figures are above what the simulator counts for the steps of overfull scenes. `corners` is the most that a
/// footprint of this or an earlier layer has: the separating-axis test takes their square. `facets` is the same for
/// true shapes.
std::int64_t step_work_of(const LayerRecipe& recipe, double corners, double facets, double radius) {
  const double work = (recipe.is_hashed ? 6000 : 5000) + 200 * corners * corners +
                      600.0 * recipe.layer.static_constraints.proximities.size + ground_work_of(recipe.layer, radius) +
                      (recipe.layer.in_space ? 10'000 + 3000 * std::sqrt(facets) : 0) +
                      field_work_of(recipe.layer) * (3 + recipe.layer.slots.redraws / 32.0);
  return static_cast<std::int64_t>(std::min<double>(work, scenes::kWorkPerLaunch));
}

std::int64_t planning_work_of(const LayerRecipe& recipe, const Capacity& capacity, std::uint32_t threads) {
  const std::uint64_t family = recipe.family.is_total ? capacity.slots : recipe.family.max_children;
  const std::uint64_t per_family = 1000 + family * (recipe.source == SlotSource::kSeats ? 1000 : 5);
  std::uint64_t draws = 0;
  for (const rules::Deck& deck : recipe.variety.decks) draws += std::uint64_t{deck.max_count} * deck.portions.size;
  const std::uint64_t dealing = 200 * std::uint64_t{recipe.portions.size + recipe.variety.room()} + 40 * draws +
                                15 * std::min<std::uint64_t>(capacity.slots, rules::Permutation::kMaxListed);
  const std::uint64_t sampling =
      recipe.layer.slots.strata.trials / threads * static_cast<std::uint64_t>(5000 + field_work_of(recipe.layer));
  return 3000 +
         static_cast<std::int64_t>(sampling + dealing + 100 * (capacity.slots / threads) +
                                   (capacity.parents + threads - 1) / threads * per_family) +
         2 * scenes::work_of_sort(capacity.parents, threads);
}

/// A search for a packed layer's lattice seldom walks more than this many times the points that it wants.
constexpr double kWalksOfASearch = 100;

double lattice_work_of(const LayerRecipe& recipe, const Capacity& capacity, std::uint32_t threads) {
  const scenes::LatticeRecipe& lattice = recipe.lattice;
  const bool packs = recipe.source == SlotSource::kPacking;
  const auto each = static_cast<double>(std::max<std::uint64_t>(recipe.count.max, 1));
  const double area_per_point = packs ? lattice.packing.area / each : cross(lattice.given.u, lattice.given.v);
  const auto sort = static_cast<double>(scenes::work_of_sort(2 * recipe.count.max + threads, threads));
  double work = 0;
  for (const scenes::ZoneBounds& zone : lattice.zones) {
    if (!zone.has_area) continue;
    // The rows and columns of a turned lattice cover up to about the square on the box's diagonal.
    const rules::Vec<double> size = rules::to_units<double>(zone.with_outline.high - zone.with_outline.low);
    const double rim = packs ? 0 : 4 * length(size) / std::min(length(lattice.given.u), length(lattice.given.v));
    const double walked = std::max(dot(size, size) / area_per_point + rim, packs && recipe.counts_are_given ? each : 0);
    const double points = zone.sites > 0 ? zone.sites : (walked + 64) * recipe.layer.ground_constraints.choice.levels();
    const double steps = points / threads + 1;
    work += steps * (packs ? kWalksOfASearch : 1) * static_cast<double>(recipe.step_work) +
            ((recipe.counts_are_given ? steps : std::min(points / each, steps)) + 2) * sort;
  }
  if (!packs || capacity.slots == 0) return work;
  const auto particles = static_cast<std::uint32_t>(capacity.slots);
  const double steps = lattice.packing.sweeps_for(particles, lattice.packing.min_pitch) *
                       (9.0 + static_cast<double>(particles) / threads);
  return work + steps * static_cast<double>(recipe.step_work) +
         5.0 * static_cast<double>(scenes::work_of_sort(particles, threads));
}

double work_of_layer(const LayerRecipe& recipe, const Capacity& capacity, std::uint32_t threads) {
  const double passes = static_cast<double>(capacity.slots) / threads;
  const auto step = static_cast<double>(recipe.step_work);
  const auto sort = static_cast<double>(scenes::work_of_sort(capacity.slots, threads));
  const double round = recipe.layer.slots.in_cells() ? std::ceil(passes) * step + sort : passes * step;
  return static_cast<double>(recipe.planning_work) + rules::attempt_budget(recipe.layer) * round + (passes + 2) * step +
         sort + (takes_lattice_points(recipe) ? lattice_work_of(recipe, capacity, threads) : 0);
}

class WorkspaceBuilder {
 public:
  template <typename T>
  void add(scenes::Place<T>& place, std::uint64_t count) {
    static_assert(alignof(T) <= kAlignment);
    place.offset = static_cast<std::uint32_t>(bytes_);
    bytes_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
  }

  std::uint64_t bytes() const { return bytes_; }

 private:
  static constexpr std::uint64_t kAlignment = 16;
  std::uint64_t bytes_ = 0;
};

void add_record(WorkspaceBuilder& builder, Needs needs, const Capacity& capacity, LayerRecipe& recipe) {
  scenes::Record& record = recipe.record;
  record.keeps_bodies = needs.solid || needs.named;
  record.keeps_parents = needs.parent;
  const std::uint64_t bodies = record.keeps_bodies ? capacity.objects : 0;
  const std::uint64_t parents = record.keeps_parents ? capacity.objects : 0;
  builder.add(record.header, 1);
  builder.add(record.bodies, bodies);
  builder.add(record.nodes, 2 * std::bit_ceil((bodies + scenes::kLeafBodies - 1) / scenes::kLeafBodies) - 1);
  builder.add(record.anchors, parents);
  builder.add(record.supports, recipe.family.stands_on != rules::StandsOn::kGround ? parents : 0);
  builder.add(record.yaws, parents);
}

void add_scratch(WorkspaceBuilder& builder, std::span<const LayerRecipe> layers, std::span<const Capacity> capacities,
                 std::uint32_t threads, scenes::Scratch& scratch) {
  // Each array is as long as the layer that needs most of it says.
  const auto add = [&](auto& place, auto count_for) {
    std::uint64_t count = 0;
    for (std::size_t i = 0; i < layers.size(); ++i)
      count = std::max<std::uint64_t>(count, count_for(layers[i], capacities[i]));
    builder.add(place, count);
  };
  const auto slots_if = [](auto applies) {
    return
        [applies](const LayerRecipe& recipe, const Capacity& capacity) { return applies(recipe) ? capacity.slots : 0; };
  };
  const auto all_slots = slots_if([](const LayerRecipe& /*recipe*/) { return true; });
  const auto packed_slots = slots_if([](const LayerRecipe& recipe) { return recipe.source == SlotSource::kPacking; });
  const auto portions = [](const LayerRecipe& recipe, const Capacity& /*capacity*/) {
    return std::max({recipe.portions.size, recipe.variety.room(), kinds_in(recipe)});
  };

  builder.add(scratch.layer, 1);
  builder.add(scratch.colour_ends, 9);
  add(scratch.proximities, [](const LayerRecipe& recipe, auto&) { return recipe.proximity_layers.size; });
  add(scratch.targets, [](const LayerRecipe& recipe, auto&) { return recipe.target_layers.size; });
  add(scratch.strata, [](const LayerRecipe& recipe, auto&) { return kinds_in(recipe) * rules::Strata::kSumsPerKind; });
  add(scratch.portions, [](const LayerRecipe& recipe, auto&) { return kinds_in(recipe); });
  add(scratch.quotas, [](const LayerRecipe& recipe, auto&) { return recipe.layer.slots.quotas.size; });
  add(scratch.shares, portions);
  add(scratch.remainders, portions);
  add(scratch.marks, [](const LayerRecipe& recipe, auto&) { return recipe.variety.marks(); });
  add(scratch.tickets, [](auto&, const Capacity& capacity) {
    return std::min<std::uint64_t>(capacity.slots, rules::Permutation::kMaxListed);
  });
  add(scratch.sites, slots_if([](const LayerRecipe& recipe) {
        return takes_lattice_points(recipe) || recipe.source == SlotSource::kSeats || recipe.family.is_total;
      }));
  add(scratch.anchors, [](auto&, const Capacity& capacity) { return capacity.parents; });
  add(scratch.supports, [](const LayerRecipe& recipe, const Capacity& capacity) {
    return recipe.family.stands_on != rules::StandsOn::kGround ? capacity.parents : 0;
  });
  add(scratch.anchor_of, slots_if([](const LayerRecipe& recipe) { return recipe.source == SlotSource::kChildren; }));
  add(scratch.sorted, [&](const LayerRecipe& recipe, const Capacity& capacity) {
    if (takes_lattice_points(recipe)) return std::max(capacity.slots, 2 * recipe.count.max + threads);
    return std::max(capacity.parents, recipe.layer.slots.in_cells() || recipe.record.keeps_bodies ? capacity.slots : 0);
  });
  add(scratch.fates, all_slots);
  add(scratch.open, all_slots);
  const auto listed = [](const LayerRecipe& recipe, const Capacity& capacity) {
    return recipe.flat.max_earlier_objects + capacity.slots;
  };
  add(scratch.bodies, listed);
  add(scratch.discs, [&](const LayerRecipe& recipe, const Capacity& capacity) {
    return recipe.layer.pair_constraint.applies() ? listed(recipe, capacity) : 0;
  });
  add(scratch.heads, [](const LayerRecipe& recipe, auto&) { return recipe.is_hashed ? recipe.table.size() : 0; });
  add(scratch.next, slots_if([](const LayerRecipe& recipe) { return recipe.is_hashed; }));
  add(scratch.run_counts, [](const LayerRecipe& recipe, auto&) { return recipe.runs.size; });
  add(scratch.sited, packed_slots);
  add(scratch.particles, packed_slots);
  add(scratch.neighbours, [](const LayerRecipe& recipe, const Capacity& capacity) {
    return std::max(
        capacity.slots * recipe.lattice.steps[0].size,
        std::min<std::uint64_t>(capacity.slots, rules::PackingRule::kSmallLayer) * recipe.lattice.steps[1].size);
  });
}

}  // namespace

double estimate_launches(std::span<LayerRecipe> layers, std::span<const Capacity> capacities, std::uint32_t threads,
                         std::uint32_t retries) {
  double work = 0;
  double until_last_required = 0;
  std::uint32_t corners = 0;
  std::uint32_t facets = 0;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    LayerRecipe& recipe = layers[i];
    float radius = 0;
    const auto allow_for = [&](std::uint32_t index) {
      const rules::Footprints& footprints = recipe.layer.footprints;
      corners = std::max(corners, footprints.list[index].corner_count);
      radius = std::max(radius, footprints.list[index].outer * recipe.layer.slots.max_scale);
      if (!footprints.solids.empty()) facets = std::max(facets, footprints.solids[index].tree.facets.size);
    };
    for (const auto& [asset, count] : capacities[i].by_asset) allow_for(static_cast<std::uint32_t>(asset + 1));
    for (const rules::Share& stance : recipe.layer.posing.stances) allow_for(stance.footprint);
    recipe.step_work = step_work_of(recipe, corners, facets, static_cast<double>(radius));
    recipe.planning_work = planning_work_of(recipe, capacities[i], threads);
    work += work_of_layer(recipe, capacities[i], threads);
    if (recipe.required) until_last_required = work;
  }
  return std::floor((work + retries * until_last_required) / scenes::kWorkPerLaunch) + 1;
}

std::uint64_t lay_out_workspace(const ScenePlan& plan, std::span<LayerRecipe> layers,
                                std::span<const Capacity> capacities, scenes::SceneProgram& program) {
  WorkspaceBuilder builder;
  std::uint64_t serials = 0;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    add_record(builder, plan.localities()[i].needs, capacities[i], layers[i]);
    layers[i].record.first_serial = static_cast<std::uint32_t>(serials);
    serials += capacities[i].objects;
    if (layers[i].record.keeps_parents) program.serials = static_cast<std::uint32_t>(serials);
  }
  builder.add(program.lineage, program.serials);
  add_scratch(builder, layers, capacities, program.threads, program.scratch);
  return builder.bytes();
}

}  // namespace strew::compile
