// Plans whose arrays are partly on a device. Wherever a store is asked for, null says that there is none.
#pragma once

#include "host/compile/arena.hpp"
#include "kernels/backend/device_store.hpp"
#include "kernels/cuda/runtime/device.hpp"

namespace strew::compile {

template <typename View>
View keep_in(Arena& arena, Resident<View> resident) {
  for (std::shared_ptr<const void>& owner : resident.owners) arena.hold(std::move(owner));
  return resident.view;
}

/// The array as the host can read it.
template <typename T>
rules::Span<T> fetched(DeviceStore* store, rules::Span<T> span) {
  return store == nullptr || span.empty() ? span
                                          : rules::Span<T>{static_cast<const T*>(store->fetch(span.data)), span.size};
}

rules::Bvh<rules::Body> fetched(DeviceStore* store, const rules::Bvh<rules::Body>& bvh);

/// Points the view at the host's copies of its resident arrays.
void fetch_arrays(DeviceStore* store, rules::Slots& slots);
void fetch_arrays(DeviceStore* store, Arena& arena, rules::Layer& layer);

/// True if the layer's fields or species measure to resident bodies.
bool fields_read_device(const DeviceStore& store, const rules::Layer& layer);

/// True if the host cannot read all of the layer.
bool reads_device(const DeviceStore* store, const rules::Layer& layer);

/// The `CellClass` bits of the proximities whose bodies are resident.
std::uint16_t tests_on_device(const DeviceStore* store, const rules::Layer& layer);

/// False if the device had no room for the step, and the host is to do it.
template <typename Step>
bool try_on_device(DeviceStore& store, Step step) {
  try {
    step();
    return true;
  } catch (const cuda::DeviceFull& error) {
    if (!store.may_fall_back) throw;
    store.why_on_host = error.what();
    return false;
  }
}

}  // namespace strew::compile
