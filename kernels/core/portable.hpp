// The macros and containers that let one rule compile for both the host and the device.
#pragma once

#include <cassert>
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

// For loops of a few turns. The device's compiler would unroll them, and a warp then runs each of the remainders too.
#ifdef __CUDA_ARCH__
#define STREW_ROLLED _Pragma("unroll 1")
#else
#define STREW_ROLLED
#endif

// For short loops within a loop that the host's compiler is to vectorise.
#ifdef __CUDACC__
#define STREW_UNROLLED
#else
#define STREW_UNROLLED _Pragma("GCC unroll 8")
#endif

// For the entry points of the large rules, whose bodies are in .cpp files. The host compiles each body once. Device
// code is not linked across files, so for the device each header includes its .cpp file.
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

/// A fixed array that device code can index, unlike std::array. The items start out uninitialised.
template <typename T, std::uint32_t N>
struct Array {
  T items[N];  // NOLINT(modernize-avoid-c-arrays)

  STREW_HOST_DEVICE T& operator[](std::uint32_t i) {
    assert(i < N);
    return items[i];
  }
  STREW_HOST_DEVICE const T& operator[](std::uint32_t i) const {
    assert(i < N);
    return items[i];
  }
};

/// A read-only view of an array in host or device memory. It is the only kind of pointer that a `Layer` may hold.
template <typename T>
struct Span {
  const T* data = nullptr;
  std::uint32_t size = 0;

  STREW_HOST_DEVICE const T& operator[](std::uint32_t i) const {
    assert(i < size);
    return data[i];
  }
  STREW_HOST_DEVICE const T* begin() const { return data; }
  STREW_HOST_DEVICE const T* end() const { return data + size; }
  STREW_HOST_DEVICE bool empty() const { return size == 0; }
};

/// Prefetches a cache line on the host. The device hides such waits by itself.
STREW_HOST_DEVICE void fetch_soon([[maybe_unused]] const void* address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(address);
  asm volatile("");  // GCC deletes loops and functions that do nothing but prefetch.
#endif
}

/// The filter for a search that takes every item into account.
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
  assert(!(high < low));
  return min(max(value, low), high);
}

/// Binary search: the index of the first of `count` sorted items that `is_past` accepts, or of the last if it accepts
/// none.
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
