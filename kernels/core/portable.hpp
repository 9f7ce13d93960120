// What lets one rule compile for both the host and the device.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#ifdef __CUDACC__
#define STREW_HOST_DEVICE __host__ __device__ inline
#define STREW_OUT_OF_LINE __host__ __device__ __noinline__ inline  // For large rules that several kernels call.
#else
#define STREW_HOST_DEVICE inline
#define STREW_OUT_OF_LINE inline
#endif

// For small rules in hot loops. In a large unit GCC uses up its budget for inlining before it comes to them.
#ifdef __CUDACC__
#define STREW_INLINE STREW_HOST_DEVICE
#else
#define STREW_INLINE __attribute__((always_inline)) inline
#endif

// For the entry points of the large rules, whose bodies are in .cpp files. The host compiles those once. Device code is
// not linked across files, so there each header includes its bodies.
#ifdef __CUDA_ARCH__
#define STREW_ENTRY_POINT STREW_OUT_OF_LINE
#elif defined(__CUDACC__)
#define STREW_ENTRY_POINT __host__ __device__
#else
#define STREW_ENTRY_POINT
#endif

namespace strew::rules {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

/// A fixed array that device code can index, which std::array is not. It starts out uninitialised.
template <typename T, std::uint32_t N>
struct Array {
  T items[N];  // NOLINT(modernize-avoid-c-arrays)

  STREW_HOST_DEVICE T& operator[](std::uint32_t i) { return items[i]; }
  STREW_HOST_DEVICE const T& operator[](std::uint32_t i) const { return items[i]; }
};

/// A read-only array in host or device memory.
template <typename T>
struct Span {
  const T* data = nullptr;
  std::uint32_t size = 0;

  STREW_HOST_DEVICE const T& operator[](std::uint32_t i) const { return data[i]; }
  STREW_HOST_DEVICE const T* begin() const { return data; }
  STREW_HOST_DEVICE const T* end() const { return data + size; }
  STREW_HOST_DEVICE bool empty() const { return size == 0; }
};

/// Starts fetching a line of memory that will soon be read. The device hides such waits by itself.
STREW_HOST_DEVICE void fetch_soon([[maybe_unused]] const void* address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(address);
  asm volatile("");  // GCC deletes loops and functions that do nothing but prefetch.
#endif
}

/// Says which items a search takes into account: all of them.
struct Everything {
  template <typename Item>
  STREW_HOST_DEVICE bool operator()(const Item& /*item*/) const {
    return true;
  }
};

template <typename T>
STREW_HOST_DEVICE T min(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
STREW_HOST_DEVICE T max(T a, T b) {
  return a < b ? b : a;
}

template <typename T>
STREW_HOST_DEVICE T clamped(T value, T low, T high) {
  return min(max(value, low), high);
}

/// The first of `count` sorted items that `is_past` accepts, or the last if it accepts none.
template <typename IsPast>
STREW_HOST_DEVICE std::uint32_t first_past(std::uint32_t count, IsPast is_past) {
  std::uint32_t first = 0;
  while (count > 1) {
    const std::uint32_t half = count / 2;
    first += half * static_cast<std::uint32_t>(!is_past(first + half - 1));  // No branch: it would be a coin toss.
    count -= half;
  }
  return first;
}

}  // namespace strew::rules
