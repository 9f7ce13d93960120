#include "kernels/cuda/runtime/device_layer.hpp"

#include <cstring>
#include <map>

namespace strew::cuda {
namespace {

/// Lays arrays end to end and points their spans at where they will lie on the device. Without a base it only measures.
class Packer {
 public:
  explicit Packer(const std::byte* base) : base_(base) {}

  std::size_t size() const { return size_; }
  void reserve(std::size_t bytes) { bytes_.reserve(bytes); }
  std::span<const std::byte> bytes() const { return bytes_; }

  void pack(rules::Layer& layer) {
    copy(layer.footprints.list);
    copy(layer.footprints.corners);
    copy(layer.slots.quotas);
    copy(layer.slots.patches);
    copy(layer.slots.guides);
    pack_each(layer.slots.packed_picks);
    copy(layer.slots.blocks);
    copy(layer.slots.shares);
    copy(layer.slots.tickets.listed);
    copy(layer.slots.sites);
    copy(layer.slots.anchors);
    copy(layer.slots.anchor_of);
    copy(layer.slots.supports);
    pack(layer.slots.facing.bodies);
    pack_each(layer.ground.surfaces);
    copy(layer.ground.nogo_parts);
    pack(layer.ground.landmarks);
    pack(layer.ground_constraints.choice);
    pack(layer.ground_constraints.mask);
    pack_each(layer.site_choices);
    copy(layer.static_constraints.parents);
    copy(layer.static_constraints.grid.cell_classes);
    copy(layer.static_constraints.grid.floors);
    copy(layer.static_constraints.grid.leans);
    copy(layer.static_constraints.grid.first_clear);
    copy(layer.static_constraints.grid.clear);
    pack_each(layer.static_constraints.zones);
    pack_each(layer.static_constraints.proximities);
  }

  void pack(rules::Span<rules::Layer>& layers) { pack_each(layers); }

 private:
  static constexpr std::size_t kAlignment = 32;

  template <typename T>
  const T* append(std::span<const T> items) {
    const std::size_t offset = size_;
    size_ += (items.size_bytes() + kAlignment - 1) / kAlignment * kAlignment;
    if (base_ == nullptr) return nullptr;
    bytes_.resize(size_);
    std::memcpy(&bytes_[offset], items.data(), items.size_bytes());
    return reinterpret_cast<const T*>(base_ + offset);
  }

  /// `place()` appends the array and says where, and is called only the first time that the array is met.
  template <typename T, typename Place>
  void once(rules::Span<T>& span, Place place) {
    if (span.empty()) return;
    const auto [known, is_new] = placed_.try_emplace({span.data, span.size * sizeof(T)});
    if (is_new) known->second = place();
    span.data = static_cast<const T*>(known->second);
  }

  template <typename T>
  void copy(rules::Span<T>& span) {
    once(span, [&] { return append<T>({span.data, span.size}); });
  }

  template <typename T>
  void pack_each(rules::Span<T>& span) {
    once(span, [&] {
      std::vector<T> items(span.begin(), span.end());
      for (T& item : items) pack(item);
      return append<T>(items);
    });
  }

  template <typename Item>
  void pack(rules::Bvh<Item>& bvh) {
    copy(bvh.nodes);
    copy(bvh.items);
    copy(bvh.entrances.squares);
  }

  void pack(rules::Region& region) {
    pack(region.strokes);
    pack(region.interior);
    copy(region.owners);
    copy(region.packed.corners);
    copy(region.packed.pieces);
    pack(region.packed.sides);
    pack(region.packed.interior);
  }

  void pack(rules::PackedPicks& zone) {
    copy(zone.corners);
    copy(zone.pieces);
    copy(zone.stretches);
    copy(zone.picks);
  }

  void pack(rules::Raster& raster) {
    copy(raster.map.terms);
    copy(raster.values);
    copy(raster.flags);
    copy(raster.block_flags);
  }

  void pack(rules::Surface& surface) {
    pack(surface.zone);
    pack(surface.heights);
    pack(surface.faces);
    pack(surface.rims);
    pack(surface.classes);
  }

  void pack(rules::FloorChoice& choice) {
    copy(choice.ranks);
    copy(choice.numbers);
  }

  void pack(rules::Zone& zone) {
    pack(zone.outline);
    pack(zone.round_parts);
  }

  void pack(rules::Proximity& rule) {
    pack(rule.region);
    pack(rule.bodies);
  }

  const std::byte* base_;
  std::size_t size_ = 0;
  std::vector<std::byte> bytes_;
  std::map<std::pair<const void*, std::size_t>, const void*> placed_;
};

/// Points the view at the memory that it returns.
template <typename View>
DeviceBuffer<std::byte> upload(View& view, const Stream& stream) {
  View measured = view;
  Packer measurer(nullptr);
  measurer.pack(measured);
  DeviceBuffer<std::byte> memory(measurer.size());
  Packer packer(memory.data());
  packer.reserve(measurer.size());
  packer.pack(view);
  stream.upload_async(memory.data(), packer.bytes());
  return memory;
}

}  // namespace

DeviceLayer::DeviceLayer(const rules::Layer& layer, const Stream& stream) : view_(layer) {
  memory_ = upload(view_, stream);
}

DeviceLayers::DeviceLayers(std::span<const rules::Layer> layers, const Stream& stream)
    : layers_{layers.data(), static_cast<std::uint32_t>(layers.size())} {
  memory_ = upload(layers_, stream);
}

}  // namespace strew::cuda
