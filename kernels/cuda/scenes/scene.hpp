// The scene that one block is placing, and how far it has come. Only .cu files include this header.
#pragma once

#include "kernels/cuda/scenes/block.hpp"

namespace strew::scenes {

/// A layer goes through these in order. Each may stop when its launch has done enough work, and go on in the next.
enum class Stage : std::uint8_t { kPlanning, kLattices, kSweeps, kRounds, kReasons, kAttributes, kOutput };

/// Every thread keeps its own copy, and changes it alike, so reading it takes no barrier.
struct Progress {
  std::uint64_t seed = 0;
  std::uint64_t drawn_seed = 0;  // `seed_of_retry`.
  std::uint32_t layer = 0;
  std::uint16_t retry = 0;
  bool ok = true;
  Stage stage = Stage::kPlanning;
  bool begun = false;         // The stage.
  std::uint32_t attempt = 0;  // Or the sweep.
  std::uint32_t cursor = 0;   // The next of the open slots, the particles or the slots to write.
  std::uint32_t open = 0;
  std::uint32_t earlier = 0;  // The objects of earlier layers that are listed before the placed ones.
  std::uint32_t listed = 0;   // Those and the placed ones.
  LayerCounts counts;         // What has been written.
};

/// The further progress of a layer that takes points of lattices.
struct LatticeProgress {
  enum class Phase : std::uint8_t { kNewZone, kSearching, kChoosing };

  std::uint32_t zone = 0;
  Phase phase = Phase::kNewZone;
  std::uint64_t walked = 0;         // Points of the lattice at hand.
  std::uint64_t found = 0;          // Those of them that have room, less any that have lost the lottery.
  std::uint64_t in_proportion = 0;  // Those with room that are in proportion to the mask.
  std::uint32_t particles = 0;
  double pitch = rules::kInfinity;  // The narrowest of any zone.
  rules::LatticeSearch search;
};

/// What lasts from one launch to the next, beside the workspace.
struct Suspension {
  Progress progress;
  LatticeProgress lattice;
};

/// Where scenes go: to a sampler's arrays, or to a batch's whole rows and refusals.
struct SceneOutput {
  rules::SampleView samples;
  rules::Row* rows = nullptr;  // `rows` and `refusals` have a place for each of a scene's `slots`.
  SceneRefusal* refusals = nullptr;
  LayerCounts* counts = nullptr;  // By layer.
  float* attributes = nullptr;    // For each of the `rows`, its layer's own, in room for `max_attributes`.
  std::uint32_t max_attributes = 0;

  __host__ __device__ SceneOutput from(std::size_t scene, const SceneProgram& program) const {
    if (rows == nullptr) return {samples.from(scene, program.columns)};
    return {{},
            rows + scene * program.slots,
            refusals + scene * program.slots,
            counts + scene * program.layers.size,
            attributes + scene * program.slots * max_attributes,
            max_attributes};
  }
};

struct Scene {
  const SceneProgram* program;
  const LayerRecipe* current;
  std::byte* workspace;
  std::int64_t work_left;
  Progress progress;

  template <typename T>
  __device__ T* at(Place<T> place) const {
    return reinterpret_cast<T*>(workspace + place.offset);
  }

  __device__ const Scratch& scratch() const { return program->scratch; }
  __device__ const LayerRecipe& recipe() const { return *current; }
  __device__ rules::Layer& layer() const { return *at(scratch().layer); }

  /// False if this launch has no work left to give. Else takes that of one step of the layer.
  __device__ bool take_step() {
    if (work_left <= 0) return false;
    work_left -= recipe().step_work;
    return true;
  }

  __device__ void sort(std::uint32_t items) {
    sort_together(at(scratch().sorted), items);
    work_left -= work_of_sort(items, blockDim.x);
  }
};

}  // namespace strew::scenes
