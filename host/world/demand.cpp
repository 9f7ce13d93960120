#include "host/world/demand.hpp"

#include "host/compile/sizing.hpp"
#include "host/world/costs.hpp"
#include "kernels/backend/zone_squares.hpp"

namespace strew::world {
namespace {

/// Times in nanoseconds, as measured to within a factor of two.
constexpr double kLookUpTime = 50;     // To find a cell that the lazy world has.
constexpr double kNewCellTime = 200;   // To make a cell that the lazy world lacks.
constexpr double kLazySlotTime = 600;  // To decide a slot, less its look-ups in earlier layers.
constexpr double kLazyFillSlotTime = 3000;
constexpr double kEngineSlotTime = 700;
constexpr double kEngineFillSlotTime = 150;
constexpr double kEngineStartTime = 300'000;

/// To decide one slot of a fill decides about all within so many cells.
constexpr double kFillChainCells = 9;

double units_of(std::int64_t ticks) { return static_cast<double>(ticks) / rules::kTicksPerUnit; }

/// What the estimates need of a layer of cells.
struct CellTraits {
  double cell = 0;
  double slots_per_area = 0;
  double objects_per_area = 0;
  double chain = 0;  // How far about a box the slots have to be decided.
  double slot_time = kLazySlotTime;
  double draws = 1;  // For each slot, the draws that meet the static constraints.
};

CellTraits cell_traits_of(const compile::ScenePlan& plan, std::size_t index) {
  const rules::Layer& layer = plan.basis(index)->rules;
  CellTraits traits{.cell = units_of(layer.slots.cell)};
  if (layer.slots.cell == 0) return traits;
  traits.slots_per_area = (1 << layer.slots.per_cell_shift) / (traits.cell * traits.cell);
  if (layer.slots.request == rules::Request::kFill) {
    return {
        traits.cell, traits.slots_per_area, traits.slots_per_area / 3, kFillChainCells * traits.cell, kLazyFillSlotTime,
        0.5};
  }
  const double reach = 2 * static_cast<double>(layer.pair_constraint.personal_radius(
                               static_cast<float>(units_of(plan.localities()[index].outer))));
  traits.objects_per_area = traits.slots_per_area * layer.slots.ranks.max_rank * 0x1p-32;
  const double retrying = std::min(2 * reach * reach * traits.objects_per_area, 1.0);
  traits.chain = 2 * retrying * traits.cell;
  traits.slot_time *= 1 + 2 * retrying;
  traits.draws += retrying;
  return traits;
}

/// The area of the box where the layer's zones may be.
double ground_in(const compile::ScenePlan& plan, std::size_t index, const Box& box) {
  const double bounded = area_of(overlap(box, plan.localities()[index].bounds));
  return plan.scene().layers[index].areas.empty() ? bounded : std::min(bounded, plan.basis(index)->zone_area);
}

double slots_in_box(const compile::ScenePlan& plan, std::size_t index, const Box& homes) {
  if (!plan.scene().layers[index].in_cells()) return cost_of(plan, index, homes, Backend::kCpu).slots;
  const CellTraits traits = cell_traits_of(plan, index);
  const double side = std::sqrt(ground_in(plan, index, homes)) + traits.cell;
  return side * side * traits.slots_per_area;
}

}  // namespace

std::vector<Box> zone_boxes(const compile::ScenePlan& plan, std::size_t index, const Box& part,
                            std::int64_t longest_side) {
  rules::StaticConstraints static_constraints = plan.basis(index)->rules.static_constraints;
  static_constraints.part = part;
  std::vector<Box> boxes;
  for (const ZoneSquare& square :
       zone_squares(static_constraints, {}, longest_side, ~std::size_t{0}).value_or(std::vector<ZoneSquare>()))
    boxes.push_back(square.reached);
  return boxes;
}

bool draws_by_plan(const model::Layer& layer) { return !layer.draws_from_zone() || layer.has_optional_sites(); }

Demand demand_of_area(const compile::ScenePlan& plan, std::size_t index, const Box& draws) {
  const model::Layer& layer = plan.scene().layers[index];
  if (!draws_by_plan(layer)) {
    // A zone in several pieces has more edge than one square.
    constexpr double kPieces = 4;
    const double ground = ground_in(plan, index, draws);
    return {kPieces, std::sqrt(ground / kPieces), area_of(overlap(draws, plan.localities()[index].bounds))};
  }
  double boxes = layer.has_parents() ? 0 : slots_in_box(plan, index, draws);
  for (const std::size_t parent : layer.parents()) boxes += slots_in_box(plan, parent, draws);
  const double spread = layer.has_parents() ? units_of(plan.localities()[index].spread) : layer.jitter();
  return {boxes, 2 * spread, area_of(overlap(draws, plan.localities()[index].bounds))};
}

std::optional<Demand> demand_of_draws(const compile::ScenePlan& plan, std::size_t index, const Box& draws) {
  const model::Layer& layer = plan.scene().layers[index];
  const double ground = area_of(overlap(draws, plan.localities()[index].bounds));
  if (layer.in_cells()) return Demand{slots_in_box(plan, index, draws) * cell_traits_of(plan, index).draws, 0, ground};
  if (!layer.scatters_over_zone() || layer.is_packed()) return std::nullopt;
  const compile::LayerBasis& basis = *plan.basis(index);
  rules::Layer counted = basis.rules;
  const double slots = slots_in_box(plan, index, draws);
  counted.slots.count = static_cast<std::uint32_t>(std::min(slots, 0x1p31));
  // What finds no room uses up its attempts.
  const double spare = slots - compile::expected_objects(plan.scene(), layer, counted, basis.zone_area);
  return Demand{4 * slots + std::max(spare, 0.0) * layer.attempts, 0, ground};
}

/// Backwards through the layers: the slots that one has to decide are the demand on those before it.
TracingCost cost_of_tracing(const compile::ScenePlan& plan, const Dependencies& dependencies, std::size_t index,
                            const Demand& demand) {
  std::vector<CellTraits> traits(index);
  std::vector<double> look_ups(index);
  std::vector<double> areas(index);  // In which all slots have to be decided, were none to overlap.
  const auto ask = [&](std::size_t asker, double boxes, double side) {
    double bodies = 0;
    for (const Link& link : dependencies.traced_links(asker)) {
      CellTraits& own = traits[link.layer];
      if (own.cell == 0) own = cell_traits_of(plan, link.layer);
      if (own.cell == 0) continue;
      const double searched = side + 2 * units_of(link.reach);
      look_ups[link.layer] += boxes * (searched / own.cell + 1) * (searched / own.cell + 1);
      areas[link.layer] += boxes * (searched + 2 * own.chain) * (searched + 2 * own.chain);
      bodies += std::min(boxes * searched * searched, 2 * demand.ground + searched * searched) * own.objects_per_area;
    }
    return bodies;
  };
  TracingCost cost{.bodies = ask(index, demand.boxes, demand.side)};
  for (std::size_t i = index; i-- > 0;) {
    const CellTraits& own = traits[i];
    if (look_ups[i] == 0) continue;
    const double side = std::sqrt(demand.ground) + 2 * (own.chain + own.cell);
    const double slots = std::min(areas[i], side * side) * own.slots_per_area;
    const double cells = side * side / (own.cell * own.cell);
    cost.time += look_ups[i] * kLookUpTime + std::min(look_ups[i], cells) * kNewCellTime + slots * own.slot_time;
    ask(i, slots * own.draws, 0);
  }
  return cost;
}

double time_on_demand(const compile::ScenePlan& plan, std::size_t index, const Box& homes) {
  const CellTraits traits = cell_traits_of(plan, index);
  return slots_in_box(plan, index, grown(homes, ticks_over(traits.chain))) * traits.slot_time;
}

double time_by_engine(const compile::ScenePlan& plan, std::size_t index, const Box& homes) {
  const bool fill = plan.scene().layers[index].saturates();
  return kEngineStartTime + slots_in_box(plan, index, homes) * (fill ? kEngineFillSlotTime : kEngineSlotTime);
}

}  // namespace strew::world
