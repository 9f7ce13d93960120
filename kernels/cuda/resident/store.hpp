// The CUDA back end's `DeviceStore`.
#pragma once

#include <map>
#include <mutex>

#include "kernels/backend/device_store.hpp"
#include "kernels/cuda/runtime/device_layer.hpp"

namespace strew::cuda {

// NOLINTNEXTLINE(misc-multiple-inheritance): the second base only lets engines share the store.
class Store final : public DeviceStore, public std::enable_shared_from_this<Store> {
 public:
  explicit Store(int device) : device_(device) {}

  bool is_resident(const void* array) const override;
  const void* fetch(const void* array) override;
  void keep(const rules::Layer& layer, std::span<const rules::Proximity> proximities,
            std::weak_ptr<const void> owner) override;
  std::unique_ptr<DeviceEngine> make_engine(const rules::Layer& layer) override;
  void run_trials(const rules::Layer& layer, std::span<rules::Finding> findings) override;
  Resident<rules::CellClassGrid> refine_cell_classes(const rules::Layer& layer, DeferredTests deferred) override;
  Resident<std::optional<Families>> make_families(const rules::Layer& layer, const FamilyRequest& request) override;
  Resident<rules::Span<std::uint32_t>> join_lineage(std::span<const Lineage> pieces) override;

  int device() const { return device_; }

  /// Tells a `SpanPacker` which arrays are on the device already.
  SpanPacker::Lookup lookup() const;

  /// Allocates a resident array for a kernel to fill, and adds it to the result's owners.
  template <typename T, typename View>
  std::span<T> make_array(Resident<View>& result, std::size_t count) {
    return {static_cast<T*>(make_bytes(result.owners, count * sizeof(T))), count};
  }

  /// Copies an array, resident or not, into device memory.
  template <typename T>
  void copy_async(T* to, rules::Span<T> from, const Stream& stream) const {
    copy_bytes_async(to, from.data, from.size * sizeof(T), stream);
  }

 private:
  struct Array {
    DeviceBuffer<std::byte> memory;
    PageBuffer<std::byte> copy;  // Empty until it is fetched.
  };

  /// A host array's copy on the device.
  struct Upload {
    const void* device = nullptr;
    std::weak_ptr<const void> owner;     // Of the host's array. Once that has gone, its address may be another's.
    std::shared_ptr<const void> memory;  // Null for the original of a fetched array.
  };

  std::shared_ptr<Array> find_array(const void* device) const;
  const void* find_on_device(const void* array, std::size_t bytes) const;
  void* make_bytes(std::vector<std::shared_ptr<const void>>& owners, std::size_t bytes);
  void copy_bytes_async(void* to, const void* from, std::size_t bytes, const Stream& stream) const;

  int device_;
  mutable std::recursive_mutex mutex_;
  std::map<const void*, std::weak_ptr<Array>> arrays_;  // By device address.
  std::map<SpanPacker::Key, Upload> uploads_;
};

template <typename T>
rules::Span<T> span_of(std::span<T> items) {
  return {items.data(), static_cast<std::uint32_t>(items.size())};
}

}  // namespace strew::cuda
