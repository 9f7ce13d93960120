// Part of the public API: what goes into a `Sampler`, and what comes out of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>

namespace strew {

enum class QuaternionOrder : std::uint8_t { kXyzw, kWxyz };

/// What a column keeps from one seed to the next.
enum class ColumnsBy : std::uint8_t {
  kLayer,  // Its layer. A layer's objects fill its first columns, in order of id.
  kAsset,  // Its layer and its asset, for simulators with fixed bodies.
};

struct SamplerOptions {
  std::optional<int> device{};  // The index of a CUDA device. None: the CPU.
  QuaternionOrder order = QuaternionOrder::kXyzw;
  ColumnsBy columns = ColumnsBy::kLayer;
  int threads = 0;         // On the CPU. 0: all that the machine has.
  std::stop_token stop{};  // Makes work on the CPU throw Cancelled.
};

struct SampleColumn {
  std::uint16_t layer = 0;
  std::int32_t asset = -1;  // Under `ColumnsBy::kAsset`. Else, and for bare points, -1.
};

/// Integers of any width, side by side. A signed one is taken modulo 2^64.
struct SeedList {
  SeedList() = default;
  SeedList(std::span<const std::uint64_t> seeds)  // NOLINT(*-explicit-constructor): a view of the same thing.
      : data(seeds.data()), size(seeds.size()) {}

  const void* data = nullptr;
  std::size_t size = 0;
  int item_bytes = 8;  // 1, 2, 4 or 8.
  bool is_signed = false;
  bool on_device = false;  // On the sampler's GPU. Else on the host.
};

/// A byte for each seed, which is 0 for a scene that keeps its values. With no data, every scene is placed.
struct SceneMask {
  const std::uint8_t* data = nullptr;
  bool on_device = false;
};

/// Dense row-major arrays for n seeds and m columns. A null array is not written. A column with no object has a
/// position of 0, no rotation, `valid` 0, `asset` -1 (under `ColumnsBy::kAsset`, its own) and `scale` 1.
struct SampleArrays {
  float* poses = nullptr;         // (n, m, 7): x y z, and a quaternion.
  std::uint8_t* valid = nullptr;  // (n, m)
  std::int32_t* asset = nullptr;  // (n, m)
  float* scale = nullptr;         // (n, m)
  std::uint8_t* ok = nullptr;     // (n): 0 where a `required` layer had a refusal.
};

}  // namespace strew
