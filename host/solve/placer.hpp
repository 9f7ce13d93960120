#pragma once

#include "host/compile/layer_plan.hpp"
#include "host/compile/residence.hpp"
#include "host/report/layer_runs.hpp"
#include "host/solve/resolver.hpp"
#include "kernels/cuda/cuda_engine.hpp"

namespace strew {

/// A layer, or a part of one, with all its slots decided.
struct Solved {
  compile::LayerPlan plan;
  Outcome outcome;
  std::vector<GuestSeat> seating;
  /// If set, the placements are here and not in `outcome`, and the plan may have arrays that the host cannot read.
  std::unique_ptr<DevicePlacements> on_device{};

  std::size_t placed() const { return on_device ? on_device->size() : outcome.placements.size(); }

  /// Brings the placements and all of the plan to the host.
  void fetch();

  /// Drops the objects that a `fill`'s masks thin out. A halo must be proved first, since they have blocked others.
  void thin();

  /// Calls `step(placements)` if they are on the device. False if the host is to do the step, and has all that it
  /// needs.
  template <typename Step>
  bool try_on_device(Step step) {
    if (!on_device) return false;
    if (compile::try_on_device(*on_device->store(), [&] { step(*on_device); })) return true;
    fetch();
    return false;
  }

  Effort effort(double seconds) const { return {outcome.engine, plan.rules.slots.count, seconds}; }
};

/// Takes plans to the back end that the options ask for.
class Placer {
 public:
  /// Throws if the CUDA back end is asked for and has no device. `memory` is the cap that was asked for, or 0.
  Placer(Backend backend, std::uint64_t memory, const Tuning& tuning, int device = 0);

  Backend backend() const { return backend_; }
  /// The index of the CUDA device. Work on it needs a `cuda::OnDevice`.
  int device() const { return device_; }

  /// Call this for work that would repay the GPU, as it starts the driver. Null if there is none, or if `auto` should
  /// leave it alone; on a machine that has one, `describe` then says why.
  const cuda::Device* ready_gpu();

  /// The most device memory that a layer may take, if the GPU is to have layers of so many slots. Else 0.
  double bytes_on_gpu(double slots);

  /// The most device memory that finished rows may keep. The rest is for solving, and for the caller's own arrays.
  double bytes_for_rows() const;

  /// Runs a packing's Metropolis sweeps, places the layer and seats its guests. Threads may share a placer that is not
  /// to use a GPU.
  Solved solve(const model::Scene& scene, std::size_t index, compile::LayerPlan plan, const RoundListener& on_round);

  /// As `solve`, but leaves on the GPU what it places there, unless the layer has guests.
  Solved solve_and_leave(const model::Scene& scene, std::size_t index, compile::LayerPlan plan,
                         const RoundListener& on_round);

  /// Has the scene's static arrays go to the GPU only once, if any layer does. The plan must outlive the placer's work.
  void keep_static_arrays_of(const compile::ScenePlan& plan) { scene_plan_ = &plan; }

  /// For work that goes to the GPU without the placer.
  void note_use_of_gpu() { used_gpu_ = true; }

  /// Names the back end and the device.
  void describe(Summary& summary) const;

 private:
  bool takes_gpu(const rules::Layer& layer);
  DeviceStore& store();
  void place(Solved& solved, const RoundListener& on_round);
  void place_parties(Solved& solved, compile::Parties& parties, const RoundListener& on_round);
  void place_on_gpu(Solved& solved, const RoundListener& on_round);
  Outcome place_on_cpu(const rules::Layer& layer, const RoundListener& on_round);
  void run_sweeps(compile::LayerPlan& plan);

  Backend backend_;
  std::uint64_t memory_;
  Tuning tuning_;
  int device_;
  std::optional<cuda::DeviceInfo> gpu_;
  std::string why_no_gpu_;
  const compile::ScenePlan* scene_plan_ = nullptr;
  std::shared_ptr<DeviceStore> store_;
  bool used_gpu_ = false;
  double copy_seconds_ = 0;
};

}  // namespace strew
