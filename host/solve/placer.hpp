#pragma once

#include "host/compile/layer_plan.hpp"
#include "host/report/layer_runs.hpp"
#include "host/solve/resolver.hpp"
#include "kernels/cuda/cuda_engine.hpp"

namespace strew {

/// A layer, or a part of one, with all its slots decided.
struct Solved {
  compile::LayerPlan plan;
  Outcome outcome;
  std::vector<GuestSeat> seating;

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

  /// Runs a packing's Metropolis sweeps, places the layer and seats its guests. Threads may share a placer that is not
  /// to use a GPU.
  Solved solve(const model::Scene& scene, std::size_t index, compile::LayerPlan plan, const RoundListener& on_round);

  /// Solves one layer of many scenes. The GPU takes all the plans that have few slots in one launch.
  std::vector<Solved> solve_many(const model::Scene& scene, std::size_t index, std::vector<compile::LayerPlan> plans);

  /// Names the back end and the device.
  void describe(Summary& summary) const;

 private:
  bool takes_gpu(const rules::Layer& layer);
  Outcome place(const rules::Layer& layer, const RoundListener& on_round);
  Outcome place_on_gpu(const rules::Layer& layer, const RoundListener& on_round);
  void run_sweeps(compile::LayerPlan& plan);

  Backend backend_;
  std::uint64_t memory_;
  Tuning tuning_;
  int device_;
  std::optional<cuda::DeviceInfo> gpu_;
  std::string why_no_gpu_;
  bool used_gpu_ = false;
  double copy_seconds_ = 0;
};

}  // namespace strew
