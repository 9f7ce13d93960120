// The kernels that work from a layer's placements: rows, counts, selections, and records for later layers. They share
// one file, since most of them call the large rules. No call waits.
#pragma once

#include "kernels/backend/device_store.hpp"
#include "kernels/cuda/runtime/device_memory.hpp"

namespace strew::cuda {

/// Rows are stored 16 bytes at a time, so they need this much memory.
constexpr std::size_t bytes_for_rows(std::size_t rows) { return (rows * kPackedRowBytes + 15) / 16 * 16; }

/// Everything that the layer and the placements point at is on the device.
struct PlacedKernels {
  const rules::Layer* layer;
  rules::Span<Placement> placements;
  const Stream* stream;

  void make_rows(const rules::RowFormat& format, std::byte* rows) const;

  /// Writes each placement's attributes side by side.
  void make_attributes(float* values) const;

  /// Adds to a count for each of the layer's footprints, and after those, to the counts of relaxed and of displaced
  /// placements.
  void count_rows(std::uint32_t* counts) const;

  void make_bodies(std::uint32_t first_serial, rules::Body* bodies) const;
  void make_parents(std::uint32_t layer_index, std::uint32_t first_serial, rules::ParentArrays arrays) const;
  void describe(rules::Span<RefusedSlot> refusals, RefusedObject* objects) const;

  /// Each of these writes a mark for each item: 1 to keep it, else 0.
  void mark_outside(const rules::Box& box, std::uint32_t* marks) const;
  void mark_survivors(std::uint32_t* marks) const;
  void mark_selected(const rules::Selection& selection, std::uint32_t* marks) const;
  void mark_selected(const rules::Selection& selection, rules::Span<RefusedSlot> refusals, std::uint32_t* marks) const;

  /// Copies the marked items to `kept`, in their order. `totals` are the running totals of the marks.
  template <typename Item>
  void compact(rules::Span<Item> items, const std::uint32_t* totals, Item* kept) const;
};

}  // namespace strew::cuda
