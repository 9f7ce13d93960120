#include "host/solve/placer.hpp"

#include <cassert>
#include <utility>

#include "host/base/stopwatch.hpp"
#include "host/seating/guests.hpp"
#include "host/solve/reference.hpp"
#include "kernels/backend/brute_force.hpp"
#include "kernels/backend/metropolis_sweep.hpp"
#include "kernels/core/cancel_gate.hpp"
#include "kernels/core/parallel.hpp"
#include "kernels/cpu/buckets/broad_phase.hpp"
#include "kernels/cpu/cpu_engine.hpp"

namespace strew {
namespace {

/// About as many slots as the CPU back end does while the driver starts.
constexpr double kSlotsThatRepayTheGpu = 1 << 22;

/// The driver takes a few hundred megabytes of the host's memory, so under a lower cap `auto` leaves it alone.
constexpr std::uint64_t kMinMemoryForTheGpu = std::uint64_t{1} << 30;

/// An engine takes longer to set up than such a layer does to place. Brute force has no rounds that can be watched or
/// stopped.
bool is_quick_without_an_engine(const rules::Layer& layer) {
  return layer.slots.count <= rules::kMaxBruteForceSlots && layer.slots.count * rules::attempt_budget(layer) <= 100000;
}

/// What every engine promises: each slot is decided at most once, in order, and only a `fill` or a layer whose slots
/// may not exist leaves any out.
[[maybe_unused]] bool is_well_formed(const rules::Layer& layer, const Outcome& outcome) {
  const std::span<const Placement> placements = outcome.placements.span();
  const auto is_sound = [&](const Placement& one) {
    return one.slot < layer.slots.count && one.attempt() < rules::attempt_budget(layer) &&
           !std::ranges::binary_search(outcome.refusals, one.slot, {}, &RefusedSlot::slot);
  };
  const bool may_omit = layer.slots.saturates || rules::first_draw_decides_existence(layer);
  return std::ranges::adjacent_find(placements, std::greater_equal(), &Placement::slot) == placements.end() &&
         std::ranges::adjacent_find(outcome.refusals, std::greater_equal(), &RefusedSlot::slot) ==
             outcome.refusals.end() &&
         std::ranges::all_of(placements, is_sound) &&
         std::ranges::count(outcome.refusals, rules::Reason::kNone, &RefusedSlot::reason) == 0 &&
         (may_omit || placements.size() + outcome.refusals.size() == layer.slots.count);
}

Solved with_guests_seated(const model::Scene& scene, std::size_t index, compile::LayerPlan plan, Outcome outcome) {
  assert(is_well_formed(plan.rules, outcome));
  Solved solved{std::move(plan), std::move(outcome), {}};
  if (scene.layers[index].has_guests()) seating::seat_guests(scene, index, solved.plan, solved.outcome, solved.seating);
  return solved;
}

}  // namespace

void Solved::fetch() {
  if (!on_device) return;
  outcome.placements = on_device->fetch_placements();
  outcome.refusals = on_device->fetch_refusals();
  compile::fetch_arrays(plan.store.get(), plan.arena, plan.rules);
  on_device.reset();
}

void Solved::thin() {
  if (!plan.rules.thins || try_on_device([](DevicePlacements& placements) { placements.thin(); })) return;
  const std::span<const Placement> all = outcome.placements.span();
  std::vector<std::uint8_t> stays(all.size());
  parallel_chunks(all.size(), 2048, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      stays[i] = rules::survives_thinning(plan.rules, all[i].slot, all[i].draw) ? 1 : 0;
  });
  PageBuffer<Placement> kept(static_cast<std::size_t>(std::ranges::count(stays, 1)));
  for (std::size_t i = 0, count = 0; i < all.size(); ++i) {
    if (stays[i] != 0) kept[count++] = all[i];
  }
  outcome.placements = std::move(kept);
}

Placer::Placer(Backend backend, std::uint64_t memory, const Tuning& tuning, int device)
    : backend_(backend), memory_(memory), tuning_(tuning), device_(device) {
  if (backend == Backend::kAuto && memory > 0 && memory < kMinMemoryForTheGpu) backend_ = Backend::kCpu;
  // Under `auto` too, a device that was asked for by its index must be there.
  const bool needs_device =
      backend == Backend::kCuda || (backend == Backend::kAuto && device != 0 && !cuda::was_forked());
  if (!needs_device) return;
  gpu_ = cuda::find_device(device_);
  used_gpu_ = backend == Backend::kCuda;
  if (!gpu_->device && (used_gpu_ || !gpu_->is_unusable))
    throw cuda::DeviceError("the cuda back end has no device: " + gpu_->why_none);
}

const cuda::Device* Placer::ready_gpu() {
  if (!gpu_) gpu_ = cuda::find_device(device_);
  if (gpu_->is_unusable) why_no_gpu_ = gpu_->why_none;
  if (backend_ == Backend::kAuto && !gpu_->why_compiles.empty()) {
    why_no_gpu_ = gpu_->why_compiles + "; choose the cuda back end, or set STREW_COMPILE_PTX=1, to wait for that";
    return nullptr;
  }
  return gpu_->device ? &*gpu_->device : nullptr;
}

double Placer::bytes_on_gpu(double slots) {
  if (backend_ != Backend::kCuda && (backend_ != Backend::kAuto || slots < kSlotsThatRepayTheGpu)) return 0;
  const cuda::Device* gpu = ready_gpu();
  if (gpu == nullptr) return 0;
  const double half = static_cast<double>(gpu->memory) / 2;
  return memory_ > 0 ? std::min(half, static_cast<double>(memory_)) : half;
}

double Placer::bytes_for_rows() const {
  const double third = gpu_ && gpu_->device ? static_cast<double>(gpu_->device->memory) / 3 : 0;
  return memory_ > 0 ? std::min(third, static_cast<double>(memory_)) : third;
}

bool Placer::takes_gpu(const rules::Layer& layer) {
  // However small the layer, it is less to move than the earlier ones that it reads.
  if (compile::reads_device(store_.get(), layer)) return true;
  const double slots = layer.slots.count;
  return backend_ == Backend::kCuda || (slots > 0 && slots * cuda::kBytesPerSlot <= bytes_on_gpu(slots));
}

void Placer::describe(Summary& summary) const {
  const bool plain = backend_ == Backend::kReference;
  summary.backend = used_gpu_ ? "cuda" : plain ? "reference" : "cpu";
  summary.device = used_gpu_ && gpu_ && gpu_->device ? gpu_->device->name : plain ? "scalar" : cpu::instruction_set();
  summary.why_no_gpu = why_no_gpu_.empty() && store_ ? store_->why_on_host : why_no_gpu_;
  summary.seconds.copy = copy_seconds_;
}

void Placer::run_sweeps(compile::LayerPlan& plan) {
  compile::Packing& packing = plan.packing;
  if (packing.particles.empty()) return;
  std::optional<cuda::OnDevice> on_device;
  if (takes_gpu(plan.rules)) on_device.emplace(device_);
  const auto run = backend_ == Backend::kReference ? metropolis_sweeps_by_reference
                   : on_device                     ? cuda::run_metropolis_sweeps
                                                   : cpu::run_metropolis_sweeps;
  run(plan.rules, packing.metropolis_sweeps, packing.particles);
  packing.settle();
}

DeviceStore& Placer::store() {
  if (store_) return *store_;
  const std::shared_ptr<DeviceStore> made = cuda::make_store(device_);
  made->may_fall_back = backend_ == Backend::kAuto;
  if (scene_plan_ != nullptr) {
    const rules::Proximity obstacles{.region = scene_plan_->solid_obstacles()};
    made->keep({.footprints = scene_plan_->footprints(), .ground = scene_plan_->ground().rules}, {&obstacles, 1}, made);
  }
  return *(store_ = made);
}

void Placer::place_on_gpu(Solved& solved, const RoundListener& on_round) {
  const cuda::OnDevice on_device(device_);
  compile::keep_lasting_arrays(store(), solved.plan);
  const auto run_engine = [&] {
    std::unique_ptr<DeviceEngine> made = store().make_engine(solved.plan.rules);
    resolve(solved.plan.rules, *made, tuning_, on_round);
    return made;
  };
  std::unique_ptr<DeviceEngine> engine;
  try {
    engine = run_engine();
  } catch (const cuda::DeviceFull&) {
    if (backend_ != Backend::kCuda || std::exchange(store().is_nearly_full, true)) throw;
    engine = run_engine();
  }
  const Stopwatch watch;
  solved.on_device = engine->leave_on_device();
  solved.outcome = {{}, solved.on_device->fetch_refusals(), engine->name()};
  copy_seconds_ += watch.seconds();
  used_gpu_ = true;
}

void Placer::place(Solved& solved, const RoundListener& on_round) {
  compile::LayerPlan& plan = solved.plan;
  try {
    if (backend_ != Backend::kReference && plan.rules.slots.count > 0 && takes_gpu(plan.rules)) {
      place_on_gpu(solved, on_round);
      return;
    }
  } catch (const cuda::DeviceFull& error) {
    if (backend_ == Backend::kCuda) throw;  // With `auto`, other programs' use of the GPU sends the layer to the CPU.
    why_no_gpu_ = error.what();
  }
  // With no slots, nothing will read the earlier layers.
  if (plan.rules.slots.count > 0) compile::fetch_arrays(plan.store.get(), plan.arena, plan.rules);
  solved.outcome = place_on_cpu(plan.rules, on_round);
}

/// Places the layer again for as long as refused children can go to other parents. The others keep their ids, and so
/// nearly all keep their places.
void Placer::place_parties(Solved& solved, compile::Parties& parties, const RoundListener& on_round) {
  constexpr int kMaxPasses = 32;
  rules::Slots& slots = solved.plan.rules.slots;
  const std::uint32_t total = slots.count;
  slots.count -= static_cast<std::uint32_t>(parties.surplus());
  place(solved, on_round);
  for (int pass = 1; pass < kMaxPasses && parties.move_refused(solved.outcome.refusals); ++pass) {
    solved.on_device.reset();
    place(solved, on_round);
  }
  if (slots.count == total) return;
  solved.fetch();
  for (; slots.count < total; ++slots.count) solved.outcome.refusals.push_back({slots.count, rules::Reason::kZone});
}

Outcome Placer::place_on_cpu(const rules::Layer& layer, const RoundListener& on_round) {
  if (backend_ == Backend::kReference) return place_by_reference(layer, on_round);
  if (layer.slots.count == 0) return {};
  if (is_quick_without_an_engine(layer) && !tuning_.smallest_round) {
    std::vector<rules::SlotOutcome> outcomes(layer.slots.count);
    cpu::place_by_brute_force(layer, outcomes);
    Outcome outcome = outcome_of(outcomes, "few");
    on_round(0, outcome.placements.size(), outcome.refusals.size());
    return outcome;
  }
  const std::unique_ptr<Engine> engine = cpu::make_engine(layer, tuning_);
  resolve(layer, *engine, tuning_, on_round);
  Outcome outcome = engine->take_outcome();
  outcome.engine = engine->name();
  return outcome;
}

Solved Placer::solve_and_leave(const model::Scene& scene, std::size_t index, compile::LayerPlan plan,
                               const RoundListener& on_round) {
  run_sweeps(plan);
  Solved solved{std::move(plan), {}, {}};
  const RoundListener listener = [&](std::uint32_t attempt, std::uint64_t placed, std::uint64_t open) {
    if (CancelGate* gate = CancelGate::current()) gate->wait();
    if (on_round) on_round(attempt, placed, open);
  };
  std::optional<compile::Parties>& parties = solved.plan.parties;
  parties ? place_parties(solved, *parties, listener) : place(solved, listener);
  if (solved.on_device && !scene.layers[index].has_guests()) return solved;
  solved.fetch();
  return with_guests_seated(scene, index, std::move(solved.plan), std::move(solved.outcome));
}

Solved Placer::solve(const model::Scene& scene, std::size_t index, compile::LayerPlan plan,
                     const RoundListener& on_round) {
  Solved solved = solve_and_leave(scene, index, std::move(plan), on_round);
  solved.thin();
  if (!solved.on_device) return solved;
  const Stopwatch watch;
  solved.fetch();
  copy_seconds_ += watch.seconds();
  assert(is_well_formed(solved.plan.rules, solved.outcome));
  return solved;
}

}  // namespace strew
