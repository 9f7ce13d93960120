#include "host/run/scene_program.hpp"

#include <fmt/format.h>

#include <bit>

#include "host/compile/flat_rules.hpp"
#include "host/compile/layer_recipes.hpp"
#include "host/compile/scene_workspace.hpp"
#include "host/compile/seats.hpp"
#include "host/model/solids.hpp"
#include "host/model/walking.hpp"
#include "host/report/rows.hpp"
#include "host/world/solver.hpp"

namespace strew {
namespace {

constexpr std::uint64_t kMaxWorkspace = std::uint64_t{1} << 30;

/// A sampler makes every launch that any seed could need, and each takes a few microseconds even if it has no work.
constexpr double kMaxLaunches = 4096;

/// One thread lays all the seats of a table.
constexpr std::uint64_t kMaxSeatsForAThread = 1024;

/// True only if no seed changes where the layer's objects stand, or their footprints.
bool is_same_for_every_seed(const compile::ScenePlan& plan, std::size_t index) {
  const model::Scene& scene = plan.scene();
  const model::Layer& layer = scene.layers[index];
  const auto all_give = [&](auto is_given) {
    return !layer.points().empty() && std::ranges::all_of(layer.points(), is_given);
  };
  const auto is_round = [&](const model::Weight& used) { return scene.assets[used.asset].form <= model::Form::kDisc; };
  const model::Floors& floors = layer.ground_constraints.floors;
  bool is_same = model::stands_at_given_points(layer) && layer.species.empty() && layer.placing_fields().empty() &&
                 !model::is_posed(scene, layer) && plan.basis(index)->rules.ground_constraints.choice.levels() == 1 &&
                 (floors.pick != model::LevelPick::kNumbered || floors.numbers.size() == 1) &&
                 (layer.assets.size() <= 1 || all_give([](const model::ListedPoint& one) { return one.asset >= 0; })) &&
                 (layer.scale.min == layer.scale.max ||
                  all_give([](const model::ListedPoint& one) { return !std::isnan(one.scale); })) &&
                 (layer.yaw.min == layer.yaw.max || std::ranges::all_of(layer.assets, is_round) ||
                  all_give([](const model::ListedPoint& one) { return !std::isnan(one.yaw); }));
  for (std::size_t i = 0; i < index && is_same; ++i)
    is_same = !compile::reach_between(scene, plan.localities(), index, i) || is_same_for_every_seed(plan, i);
  return is_same;
}

/// Why a block cannot place the layer, or nothing.
std::optional<std::string> obstacle_to_blocks(const compile::ScenePlan& plan, std::size_t index,
                                              const compile::Capacity* capacity) {
  const model::Layer& layer = plan.scene().layers[index];
  if (layer.children() != nullptr && layer.children()->each) return "has both a `count` and a `total`";
  for (const std::size_t i : model::layers_on_the_way(plan.scene(), index)) {
    if (!is_same_for_every_seed(plan, i))
      return fmt::format("has a `reach` that depends on layer '{}', which a seed may change",
                         plan.scene().layers[i].name);
  }
  if (layer.has_guests()) return "seats guests";
  if (capacity == nullptr || capacity->slots > kMaxSlotsOfABlock)
    return fmt::format("can have more than {} slots", kMaxSlotsOfABlock);
  if (layer.has_parents() && layer.has_sites() && capacity->slots > kMaxSeatsForAThread * capacity->parents)
    return fmt::format("has tables of more than {} seats", kMaxSeatsForAThread);
  if (!capacity->numbers_fit) return "may not be able to number its objects in 63 bits";
  if (layer.name.empty() || layer.name.size() > rules::NameHash::kMaxBytes)
    return fmt::format("has a name that is not 1 to {} bytes long", rules::NameHash::kMaxBytes);
  return std::nullopt;
}

/// The maps of a layer whose `reach` no seed changes.
rules::Span<rules::ReachMap> fixed_reach_maps(compile::Arena& arena, const compile::ScenePlan& plan,
                                              std::size_t index) {
  if (!plan.basis(index)->reach) return {};
  Placer placer(Backend::kCpu, 0, {});
  const compile::LayerPlan planned = world::Solver(plan, placer, 0, 0, {}).plan_reach(index);
  arena.share(planned.arena);
  return planned.rules.ground_constraints.reach.maps;
}

/// A thread for every two slots, since most slots need a few attempts. A sampler takes up to four times as many if
/// that makes one launch enough.
std::uint32_t threads_for(std::span<scenes::LayerRecipe> layers, std::span<const compile::Capacity> capacities,
                          bool is_sampler) {
  std::uint64_t slots = 0;
  for (const compile::Capacity& capacity : capacities) slots = std::max(slots, capacity.slots);
  const std::uint32_t least =
      std::clamp(std::bit_ceil(static_cast<std::uint32_t>(slots / 2)), scenes::kMinThreads, scenes::kMaxThreads);
  for (std::uint32_t threads = least; is_sampler && threads <= std::min(4 * least, scenes::kMaxThreads); threads *= 2) {
    if (compile::estimate_launches(layers, capacities, threads, 0) == 1) return threads;
  }
  return least;
}

}  // namespace

CompiledScene compile_for_blocks(const compile::ScenePlan& plan, std::span<const compile::Capacity> capacities,
                                 const compile::SampleColumns* columns) {
  const model::Scene& scene = plan.scene();
  const auto none = [](std::string why) { return CompiledScene{{}, std::nullopt, std::move(why)}; };
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    if (const auto why = obstacle_to_blocks(plan, i, i < capacities.size() ? &capacities[i] : nullptr))
      return none(fmt::format("layer '{}' {}", scene.layers[i].name, *why));
  }
  CompiledScene compiled;
  scenes::SceneProgram program{};
  std::vector<scenes::LayerRecipe> layers;
  std::uint64_t slots = 0;
  for (std::size_t i = 0; i < scene.layers.size(); slots += capacities[i++].slots) {
    scenes::LayerRecipe& recipe = layers.emplace_back(
        compile::recipe_of(compiled.arena, plan, i, capacities[i], fixed_reach_maps(compiled.arena, plan, i)));
    recipe.flat = compile::flat_rules_of(compiled.arena, recipe, capacities.first(i + 1));
    recipe.format = row_format(compiled.arena, scene, plan.ground(), i);
    recipe.first_slot = static_cast<std::uint32_t>(slots);
    if (columns != nullptr) recipe.runs = compiled.arena.keep(columns->runs[i]);
    if (recipe.source == scenes::SlotSource::kSeats && program.seats.empty())
      program.seats = compiled.arena.keep(compile::seats_by_footprint(scene));
  }
  program.threads = threads_for(layers, capacities, columns != nullptr);
  program.retries = scene.retries;
  const double launches = compile::estimate_launches(layers, capacities, program.threads, scene.retries);
  if (columns != nullptr && launches > kMaxLaunches)
    return none(fmt::format("its objects and their `attempts` could take more than {} launches", kMaxLaunches));
  const std::uint64_t bytes = compile::lay_out_workspace(plan, layers, capacities, program);
  if (bytes + slots * sizeof(rules::Row) > kMaxWorkspace) return none("one of its scenes could take more than 1 GiB");

  program.layers = compiled.arena.keep(std::move(layers));
  program.workspace_bytes = static_cast<std::uint32_t>(bytes);
  program.slots = static_cast<std::uint32_t>(slots);
  program.columns = columns != nullptr ? static_cast<std::uint32_t>(columns->columns.size()) : 0;
  program.launches = static_cast<std::uint32_t>(std::min(launches, kMaxLaunches));
  compiled.program = program;
  return compiled;
}

}  // namespace strew
