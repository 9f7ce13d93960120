// The scene engine (`cuda_scenes` in the manifest): a block of threads takes one scene through all its layers, from its
// seed to its rows. A build without nvcc has these functions too, and finds no device.
//
// It exists for samplers and batches, whose scenes are too small to keep a GPU busy alone, and cost as much to plan as
// to place. The device must be current for every call, which throws DeviceError.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "kernels/backend/scene_program.hpp"

namespace strew::cuda {

/// Seeds of any width, and a byte for each that is 0 for a scene to leave alone. Each is on the host or on the device.
struct SceneSeeds {
  const void* seeds = nullptr;
  const std::uint8_t* mask = nullptr;  // Null: every scene is placed.
  std::size_t count = 0;
  int item_bytes = 8;
  bool is_signed = false;
  bool seeds_on_device = false;
  bool mask_on_device = false;
};

class DeviceSampler {
 public:
  DeviceSampler() = default;
  DeviceSampler(const DeviceSampler&) = delete;
  DeviceSampler& operator=(const DeviceSampler&) = delete;

  /// Waits for the work that the sampler has put on streams. Any device may be current.
  virtual ~DeviceSampler() = default;

  /// Only puts work on `stream`, a `cudaStream_t`, which may be capturing a graph.
  virtual void sample_async(const SceneSeeds& seeds, const rules::SampleView& out, void* stream) = 0;
};

std::unique_ptr<DeviceSampler> make_sampler(const scenes::SceneProgram& program);

/// Fills arrays on the host. It runs on a thread of the driver's, and must not throw or call CUDA.
using HostSampler = std::function<void(const SceneSeeds& seeds, const rules::SampleView& out)>;

/// A sampler for scenes that only the host can place. The stream takes the seeds there, and brings the values back.
std::unique_ptr<DeviceSampler> make_relay(std::size_t columns, bool scalar_first, const HostSampler& on_host);

/// The rows, refusals and counts of some scenes, laid out as `SceneProgram::slots` and `LayerRecipe::first_slot` say.
struct PlacedScenes {
  std::vector<rules::Row> rows;
  std::vector<scenes::SceneRefusal> refusals;  // Empty if there are none.
  std::vector<scenes::LayerCounts> counts;
  std::vector<float> attributes{};  // For each of the `rows`, its layer's own, in room for `max_attributes`.
  std::uint32_t max_attributes = 0;
};

class DeviceBatch {
 public:
  DeviceBatch() = default;
  DeviceBatch(const DeviceBatch&) = delete;
  DeviceBatch& operator=(const DeviceBatch&) = delete;
  virtual ~DeviceBatch() = default;

  /// Obeys the calling thread's `CancelGate` between launches.
  virtual PlacedScenes place(std::span<const std::uint64_t> seeds) = 0;
};

std::unique_ptr<DeviceBatch> make_batch(const scenes::SceneProgram& program);

}  // namespace strew::cuda
