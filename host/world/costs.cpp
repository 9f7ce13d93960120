#include "host/world/costs.hpp"

#include <fmt/format.h>

#include "host/base/memory.hpp"
#include "host/compile/requests.hpp"
#include "host/report/attribute_columns.hpp"
#include "host/world/work_estimate.hpp"
#include "kernels/cpu/discs/disc_tile.hpp"
#include "kernels/cuda/cuda_engine.hpp"

namespace strew::world {
namespace {

/// Bytes for each slot, measured with some room to spare.
constexpr double kPerDiscFillSlot = 16;
constexpr double kPerPlanarFillSlot = 40;
constexpr double kPerRankedFillSlot = 64;
constexpr double kPerPlanarSlot = 92;
constexpr double kPerLoneSlot = 48;    // For a layer with no pair constraint.
constexpr double kPerOtherSlot = 240;  // What the reference takes, and more than any engine does.
constexpr double kPerAbsentSlot = 14;
constexpr double kPerFirstDraw = 24;
constexpr double kPerPackedSlot = 400;
constexpr double kPerParent = 5 * sizeof(rules::Anchor);

/// No more than this share of a fill's cells take an object.
constexpr double kFilledShare = 0.4;

/// More slots than this would take days.
constexpr double kMaxSlotsOfAWorld = 0x1p40;

/// The share of a layer's slots that can exist: a `density` leaves out the ranks that it does not ask for.
double share_asked_for(const compile::ScenePlan& plan, std::size_t index) {
  const model::Layer& layer = plan.scene().layers[index];
  return layer.in_cells() && layer.density() > 0 ? plan.basis(index)->rules.slots.ranks.max_rank * 0x1p-32 : 1;
}

double bytes_per_slot(const compile::ScenePlan& plan, std::size_t index, Backend backend) {
  const model::Layer& layer = plan.scene().layers[index];
  if (layer.is_packed()) return kPerPackedSlot;
  const double sites = layer.has_sites() ? 2 * sizeof(rules::Site) : 0;
  const bool fill = layer.saturates();
  if (backend == Backend::kCuda) return cuda::kBytesPerSlot + sites;
  if (layer.spacing.distance == 0 && !(layer.collides && plan.localities()[index].footprints))
    return kPerLoneSlot + sites;
  const bool planar = backend != Backend::kReference && !layer.has_parents() && !layer.has_sites() &&
                      layer.face.to == model::FaceTo::kNothing && compile::is_planar(plan.basis(index)->rules);
  if (planar && cpu::fills_with_discs(plan.basis(index)->rules)) return kPerDiscFillSlot;
  if (planar) return fill ? kPerPlanarFillSlot : kPerPlanarSlot;
  if (fill && backend != Backend::kReference && plan.basis(index)->rules.slots.is_ranked()) return kPerRankedFillSlot;
  return kPerOtherSlot * (fill ? 0.6 : 1) + sites;
}

}  // namespace

Cost cost_of(const compile::ScenePlan& plan, std::size_t index, const Box& homes, Backend backend) {
  const model::Layer& layer = plan.scene().layers[index];
  const compile::Locality& own = plan.localities()[index];
  double parents = 0;
  for (const std::size_t parent : layer.parents())
    parents += cost_of(plan, parent, grown(homes, plan.localities()[parent].spread), backend).objects;
  const double share = share_asked_for(plan, index);
  double per_slot = bytes_per_slot(plan, index, backend);
  if (layer.in_cells() && layer.density() > 0 && backend != Backend::kCuda && backend != Backend::kReference)
    per_slot = kPerAbsentSlot + share * (per_slot + kPerFirstDraw);
  Cost cost;
  cost.slots = compile::max_slots(plan, index, homes, parents);
  cost.objects = cost.slots * (layer.saturates() ? kFilledShare : share);
  const double rasters =
      compile::raster_bytes_per_area(plan.scene()) * area_of(grown(overlap(homes, own.bounds), own.sight + own.spread));
  cost.keeping = cost.objects * static_cast<double>(compile::bytes_per_record(own.needs));
  // Indexing the objects for later layers takes as much again as is kept, once the back end is done.
  cost.solving = std::max(cost.slots * per_slot, 2 * cost.keeping) + parents * kPerParent + rasters;
  return cost;
}

void check_output_fits(const compile::ScenePlan& plan, const Box& box, const std::function<double()>& spare_bytes,
                       std::string_view what, double scenes) {
  constexpr double kPlainlyFits = 1e9;
  constexpr double kMinPerRefusal = 16;
  const std::vector<WorkEstimate> estimates = estimate_work(plan, box, scenes);
  const auto row_bytes = static_cast<double>(stored_row_size(attribute_names(plan.scene()).size(), false));
  double bytes = 0;
  for (std::size_t i = 0; i < plan.localities().size(); ++i) {
    const model::Layer& layer = plan.scene().layers[i];
    const double slots = layer.in_cells() ? cost_of(plan, i, box, Backend::kCpu).slots : 0;
    if (slots > kMaxSlotsOfAWorld) {
      throw InputError(
          layer.where,
          fmt::format("layer '{}' needs more than 2^40 slots; ask for fewer objects, a wider spacing or a smaller zone",
                      layer.name));
    }
    check_length(plan, i, box, estimates[i]);
    bytes += scenes * (estimates[i].objects * row_bytes + estimates[i].refusals * kMinPerRefusal);
    if (bytes < kPlainlyFits || bytes <= spare_bytes()) continue;
    throw InputError(
        layer.where,
        fmt::format(
            "with layer '{}' the rows would take over {}, and {} {}; ask for fewer objects, or for a window of them",
            layer.name, in_bytes(bytes), what, in_bytes(spare_bytes())));
  }
}

}  // namespace strew::world
