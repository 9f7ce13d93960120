// Arrays that were borrowed from other libraries, and streams as Python names them.
#pragma once

#include <nanobind/ndarray.h>

#include "kernels/cuda/runtime/lent_memory.hpp"
#include "src/python/binding.hpp"

namespace strew::python {

/// Keeps the array's memory alive.
struct View {
  nb::ndarray<nb::ro> array;
  bool is_writable = false;

  bool is_on_device() const {
    return array.device_type() == nb::device::cuda::value || array.device_type() == nb::device::cuda_managed::value;
  }
};

/// DLPack's 1 and 2, for the legacy and the per-thread default stream, are CUDA's own handles for them.
inline void* stream_at(std::uintptr_t handle) {
  return reinterpret_cast<void*>(handle);  // NOLINT(performance-no-int-to-ptr): Python has only the number.
}

}  // namespace strew::python
