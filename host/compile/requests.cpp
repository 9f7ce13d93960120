#include "host/compile/requests.hpp"

#include "host/compile/children.hpp"
#include "host/compile/face_patches.hpp"
#include "host/compile/footprints.hpp"
#include "host/compile/lattices.hpp"
#include "host/compile/mix.hpp"
#include "host/compile/slots.hpp"

namespace strew::compile {
namespace {

/// What `add_slots` works from, and the plan that it adds to.
struct SlotJob {
  const model::Scene* scene;
  std::size_t index;
  const model::Layer* layer;
  const EarlierLayers* earlier;
  Box homes;
  LayerPlan* plan;

  rules::Slots& slots() const { return plan->rules.slots; }

  void take_sites(std::vector<rules::Site> sites) const {
    slots().count = static_cast<std::uint32_t>(sites.size());
    slots().sites = plan->arena.keep(std::move(sites));
  }

  /// Gives the slots exact shares of the assets.
  void deal() const { deal_assets(plan->arena, *layer, plan->basis->variety, plan->drawn_seed, slots()); }

  void add_cells() const {
    const std::int64_t side = slots().cell;
    plan->ids = kCellIds;
    if (side == 0) return;
    if (!is_everywhere(homes)) plan->rules.static_constraints.part = ticks_of(squares_of(homes, side), side);
    compile_blocks(plan->arena, *layer, plan->zone_area, plan->rules);
    const double cell = static_cast<double>(side) / rules::kTicksPerUnit;
    if (!is_everywhere(homes)) plan->zone_area = (slots().count >> slots().per_level_shift) * cell * cell;
  }

  void add_children() const {
    plan->ids = compile_children(*scene, *layer, *earlier, homes, *plan);
    if (slots().dealt) deal();
  }
};

/// What `low_estimate` works from.
struct Multipliers {
  double min_count = 0;
  double parents = 0;
};

/// What `high_estimate` works from.
struct CostQuery {
  const ScenePlan* plan;
  std::size_t index;
  Box homes;
  double parents;

  const model::Layer& layer() const { return plan->scene().layers[index]; }
  const LayerBasis& basis() const { return *plan->basis(index); }
  double max_count() const { return static_cast<double>(layer().total_count().max); }
  double for_each_parent() const { return parents * static_cast<double>(max_children(plan->scene(), layer())); }
};

// Each kind has `slot_kind`, `add_slots`, `low_estimate` and `high_estimate`.

// `count`

rules::Request slot_kind(const model::CountRequest& /*request*/) { return rules::Request::kCount; }

void add_slots(const model::CountRequest& request, const SlotJob& job) {
  draw_counts(job.plan->arena, *job.layer, request.count, job.slots());
  job.deal();
}

double low_estimate(const model::CountRequest& /*request*/, Multipliers by) { return by.min_count; }

double high_estimate(const model::CountRequest& /*request*/, const CostQuery& query) { return query.max_count(); }

// `density`

rules::Request slot_kind(const model::DensityRequest& /*request*/) { return rules::Request::kDensity; }

void add_slots(const model::DensityRequest& /*request*/, const SlotJob& job) { job.add_cells(); }

double low_estimate(const model::DensityRequest& /*request*/, Multipliers /*by*/) { return 0; }

double high_estimate(const model::DensityRequest& /*request*/, const CostQuery& query) {
  return slots_of_cells(query.basis(), query.homes);
}

// `fill`

rules::Request slot_kind(const model::FillRequest& /*request*/) { return rules::Request::kFill; }

void add_slots(const model::FillRequest& /*request*/, const SlotJob& job) { job.add_cells(); }

double low_estimate(const model::FillRequest& /*request*/, Multipliers /*by*/) { return 0; }

double high_estimate(const model::FillRequest& /*request*/, const CostQuery& query) {
  return slots_of_cells(query.basis(), query.homes);
}

// `around` and `on_top_of`

rules::Request slot_kind(const model::AroundRequest& /*request*/) { return rules::Request::kAround; }
rules::Request slot_kind(const model::OnTopRequest& /*request*/) { return rules::Request::kOnTop; }

void add_slots(const model::Children& /*request*/, const SlotJob& job) { job.add_children(); }

double low_estimate(const model::Children& request, Multipliers by) {
  return static_cast<double>(request.count.min) * (request.is_total ? 1 : by.parents);
}

double high_estimate(const model::Children& request, const CostQuery& query) {
  return request.is_total ? static_cast<double>(request.count.max) : query.for_each_parent();
}

// `on_seats_of`

rules::Request slot_kind(const model::SeatsRequest& /*request*/) { return rules::Request::kSites; }

void add_slots(const model::SeatsRequest& /*request*/, const SlotJob& job) { job.add_children(); }

double low_estimate(const model::SeatsRequest& /*request*/, Multipliers /*by*/) { return 0; }

double high_estimate(const model::SeatsRequest& /*request*/, const CostQuery& query) { return query.for_each_parent(); }

// `at`

rules::Request slot_kind(const model::ListedRequest& /*request*/) { return rules::Request::kSites; }

void add_slots(const model::ListedRequest& request, const SlotJob& job) {
  job.take_sites(listed_sites(request));
  job.deal();
}

double low_estimate(const model::ListedRequest& request, Multipliers /*by*/) {
  return static_cast<double>(request.points.size());
}

double high_estimate(const model::ListedRequest& request, const CostQuery& /*query*/) {
  return static_cast<double>(request.points.size());
}

// `grid`

rules::Request slot_kind(const model::GridRequest& /*request*/) { return rules::Request::kSites; }

void add_slots(const model::GridRequest& request, const SlotJob& job) {
  job.take_sites(grid_sites(request));
  job.deal();
}

double low_estimate(const model::GridRequest& request, Multipliers /*by*/) {
  return static_cast<double>(request.size());
}

double high_estimate(const model::GridRequest& request, const CostQuery& /*query*/) {
  return static_cast<double>(request.size());
}

// `hex`, and `grid` with no `shape`

rules::Request slot_kind(const model::LatticeRequest& /*request*/) { return rules::Request::kSites; }

void add_slots(const model::LatticeRequest& request, const SlotJob& job) {
  if (!request.count) {
    job.take_sites(lattice_sites(*job.scene, job.index, job.plan->rules));
    job.slots().sites_may_be_absent = true;
    job.plan->ids = kLatticeIds;
    return;
  }
  draw_counts(job.plan->arena, *job.layer, *request.count, job.slots());
  if (job.slots().count > kMaxSites) reject_as_too_large(*job.layer);
  job.take_sites(chosen_lattice_sites(*job.scene, job.index, job.plan->rules));
  job.deal();
}

double low_estimate(const model::LatticeRequest& /*request*/, Multipliers by) { return by.min_count; }

double high_estimate(const model::LatticeRequest& request, const CostQuery& query) {
  const Lattice lattice = lattice_of(request);
  return std::max(query.max_count(), 1.005 * query.basis().zone_area / cross(lattice.u, lattice.v));
}

// `along`

rules::Request slot_kind(const model::AlongRequest& /*request*/) { return rules::Request::kCount; }

void add_slots(const model::AlongRequest& request, const SlotJob& job) {
  draw_counts(job.plan->arena, *job.layer, request.slots(), job.slots());
  job.deal();
}

double low_estimate(const model::AlongRequest& request, Multipliers /*by*/) {
  return static_cast<double>(request.slots().min);
}

double high_estimate(const model::AlongRequest& request, const CostQuery& /*query*/) {
  return static_cast<double>(request.slots().max);
}

// `on_faces`

rules::Request slot_kind(const model::FacesRequest& /*request*/) { return rules::Request::kCount; }

void add_slots(const model::FacesRequest& request, const SlotJob& job) {
  if (request.count) {
    draw_counts(job.plan->arena, *job.layer, *request.count, job.slots());
    job.deal();
    return;
  }
  const auto count =
      static_cast<std::uint64_t>(std::min(slots_on_faces(*job.scene, *job.layer, *job.plan->basis), 2.0 * kMaxSlots));
  draw_counts(job.plan->arena, *job.layer, {count, count}, job.slots());
  job.slots().sites_may_be_absent = !request.fills;
}

double low_estimate(const model::FacesRequest& /*request*/, Multipliers by) { return by.min_count; }

double high_estimate(const model::FacesRequest& request, const CostQuery& query) {
  return request.count ? query.max_count() : slots_on_faces(query.plan->scene(), query.layer(), query.basis());
}

}  // namespace

rules::Request slot_kind_of(const model::Layer& layer) {
  return std::visit([](const auto& request) { return slot_kind(request); }, layer.request);
}

void compile_slots(const model::Scene& scene, std::size_t index, const EarlierLayers& earlier, const Box& homes,
                   LayerPlan& plan) {
  const SlotJob job{&scene, index, &scene.layers[index], &earlier, homes, &plan};
  plan.ids = kPlainIds;
  std::visit([&](const auto& request) { add_slots(request, job); }, job.layer->request);
}

double min_asked(const model::Layer& layer, double parents) {
  const Multipliers by{static_cast<double>(layer.total_count().min), parents};
  return std::visit([&](const auto& request) { return low_estimate(request, by); }, layer.request);
}

double max_slots(const ScenePlan& plan, std::size_t index, const Box& homes, double parents) {
  const CostQuery query{&plan, index, homes, parents};
  return std::visit([&](const auto& request) { return high_estimate(request, query); }, query.layer().request);
}

}  // namespace strew::compile
