#include "kernels/cuda/resident/store.hpp"

#include "kernels/cuda/cuda_engine.hpp"

namespace strew::cuda {

std::shared_ptr<DeviceStore> make_store(int device) { return std::make_shared<Store>(device); }

std::shared_ptr<Store::Array> Store::find_array(const void* device) const {
  const std::scoped_lock lock(mutex_);
  const auto found = arrays_.find(device);
  return found == arrays_.end() ? nullptr : found->second.lock();
}

bool Store::is_resident(const void* array) const { return find_array(array) != nullptr; }

/// Null if the device has no copy.
const void* Store::find_on_device(const void* array, std::size_t bytes) const {
  const std::scoped_lock lock(mutex_);
  if (is_resident(array)) return array;
  const auto found = uploads_.find({array, bytes});
  return found == uploads_.end() || found->second.owner.expired() ? nullptr : found->second.device;
}

SpanPacker::Lookup Store::lookup() const {
  return [this](const void* array, std::size_t bytes) { return find_on_device(array, bytes); };
}

void* Store::make_bytes(std::vector<std::shared_ptr<const void>>& owners, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const auto array = std::make_shared<Array>(Array{DeviceBuffer<std::byte>(bytes), {}});
  owners.push_back(array);
  const std::scoped_lock lock(mutex_);
  std::erase_if(arrays_, [](const auto& entry) { return entry.second.expired(); });
  arrays_[array->memory.data()] = array;
  return array->memory.data();
}

const void* Store::fetch(const void* array) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Array> found = find_array(array);
  if (!found) return array;
  if (found->copy.size() == 0) {
    const OnDevice on_device(device_);
    PageBuffer<std::byte> copy(found->memory.size());
    Stream().download<std::byte>(copy.span(), found->memory.data());
    found->copy = std::move(copy);
    uploads_[{found->copy.data(), found->copy.size()}] = {array, found, nullptr};
  }
  return found->copy.data();
}

void Store::keep(const rules::Layer& layer, std::span<const rules::Proximity> proximities,
                 std::weak_ptr<const void> owner) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(uploads_, [](const auto& entry) { return entry.second.owner.expired(); });
  if (owner.expired()) return;
  const auto pack = [&](SpanPacker& packer) {
    rules::Layer view = layer;
    packer.pack(view);
    for (rules::Proximity rule : proximities) packer.pack(rule);
  };
  SpanPacker measurer(nullptr, lookup());
  pack(measurer);
  if (measurer.size() == 0) return;
  const OnDevice on_device(device_);
  const Stream stream;
  const auto memory = std::make_shared<DeviceBuffer<std::byte>>(measurer.size());
  SpanPacker packer(memory->data(), lookup());
  pack(packer);
  upload_async(packer, memory->data(), stream);
  for (const auto& [key, device] : packer.placed()) uploads_[key] = {device, owner, memory};
}

void Store::copy_bytes_async(void* to, const void* from, std::size_t bytes, const Stream& stream) const {
  if (bytes == 0) return;
  const void* on_device = find_on_device(from, bytes);
  check(cudaMemcpyAsync(to, on_device != nullptr ? on_device : from, bytes,
                        on_device != nullptr ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice, stream.get()),
        "copying an earlier layer");
}

Resident<rules::Span<std::uint32_t>> Store::join_lineage(std::span<const Lineage> pieces) {
  const OnDevice on_device(device_);
  const Stream stream;
  std::uint32_t end = 0;
  for (const Lineage& piece : pieces) end = std::max(end, piece.end_serial());
  Resident<rules::Span<std::uint32_t>> joined;
  const std::span<std::uint32_t> all = make_array<std::uint32_t>(joined, end);
  static_assert(rules::kNoBody == ~0U);
  stream.fill_bytes_async(all.data(), all.size(), 0xFF);
  for (const Lineage& piece : pieces) copy_async(all.data() + piece.first_serial, piece.parents, stream);
  joined.view = span_of(all);
  return joined;
}

}  // namespace strew::cuda
