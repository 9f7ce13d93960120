// Takes the place of the CUDA back end in a build without nvcc.
#include "kernels/backend/metropolis_sweep.hpp"
#include "kernels/cuda/cuda_engine.hpp"
#include "kernels/cuda/resident/row_arrays.hpp"
#include "kernels/cuda/runtime/lent_memory.hpp"
#include "kernels/cuda/scenes/scene_engine.hpp"

namespace strew::cuda {

DeviceInfo find_device(int /*index*/) { return {std::nullopt, "this build has no CUDA back end"}; }

OnDevice::OnDevice(int /*index*/) {}

OnDevice::OnDevice(int /*index*/, std::nothrow_t /*unused*/) noexcept {}

OnDevice::~OnDevice() {}  // NOLINT(modernize-use-equals-default): with CUDA it is not trivial.

bool was_forked() { return false; }

std::size_t memory_in_use(int /*index*/) { return 0; }

void release_memory() {}

int device_count() { return 0; }

bool is_capturing(int /*device*/, void* /*stream*/) noexcept { return false; }

void download_on(int /*device*/, void* /*stream*/, std::span<std::byte> /*host*/, const void* /*from*/) {
  throw DeviceError(find_device().why_none);
}

void LastWrite::mark(void* /*stream*/) {}

void LastWrite::hold_back(void* /*stream*/) const {}

LentMemory::LentMemory(int device, std::size_t /*bytes*/, const void* /*host*/) : last_write_(device) {
  throw DeviceError(find_device().why_none);
}

LentMemory::~LentMemory() = default;

void LentMemory::end_loan(void* /*stream*/) const noexcept {}

std::shared_ptr<DeviceStore> make_store(int /*device*/) { throw DeviceError(find_device().why_none); }

DeviceRows upload_rows(int /*device*/, std::span<const std::byte> /*rows*/, std::span<const float> /*attributes*/) {
  throw DeviceError(find_device().why_none);
}

void download_rows(int /*device*/, const DeviceRows& /*rows*/, std::size_t /*first*/, std::span<std::byte> /*host*/) {
  throw DeviceError(find_device().why_none);
}

std::vector<float> download_attributes(int /*device*/, const DeviceRows& /*rows*/, std::size_t /*first*/,
                                       std::size_t /*count*/) {
  throw DeviceError(find_device().why_none);
}

void write_attribute_array(int /*device*/, std::span<const DeviceRows> /*runs*/, std::size_t /*column*/, float* /*out*/,
                           void* /*stream*/) {
  throw DeviceError(find_device().why_none);
}

void write_row_array(int /*device*/, std::span<const DeviceRows> /*runs*/, const RowArray& /*array*/, void* /*out*/,
                     void* /*stream*/) {
  throw DeviceError(find_device().why_none);
}

std::unique_ptr<Engine> make_engine(const rules::Layer& /*layer*/) { throw DeviceError(find_device().why_none); }

std::unique_ptr<DeviceSampler> make_sampler(const scenes::SceneProgram& /*program*/) {
  throw DeviceError(find_device().why_none);
}

std::unique_ptr<DeviceSampler> make_relay(std::size_t /*columns*/, bool /*scalar_first*/,
                                          const HostSampler& /*on_host*/) {
  throw DeviceError(find_device().why_none);
}

std::unique_ptr<DeviceBatch> make_batch(const scenes::SceneProgram& /*program*/) {
  throw DeviceError(find_device().why_none);
}

void run_metropolis_sweeps(const rules::Layer& /*layer*/, const rules::MetropolisSweep& /*plan*/,
                           std::span<rules::Particle> /*particles*/) {
  throw DeviceError(find_device().why_none);
}

}  // namespace strew::cuda
