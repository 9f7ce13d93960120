#include "kernels/cuda/common/placements.hpp"
#include "kernels/cuda/common/primitives.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::cuda {
namespace {

/// A mark names the final draw, so no floor has to be found again.
template <bool kOfAnyKind>
struct Collect {
  rules::Layer layer;
  const std::uint32_t* marks;
  const std::uint32_t* slots;
  Placement* placements;

  __device__ void operator()(std::uint32_t i) const {
    const rules::Slot slot = rules::any_slot_at(layer.slots, slots[i]);
    const std::uint32_t draw = marks[slot.index] - 1;
    const rules::Words words = rules::random_words(layer.slots.key, rules::Stream::kPose, slot.id, draw);
    const rules::Site* site = rules::site_of(layer.slots, slot, rules::attempt_of(draw));
    placements[i] = {kOfAnyKind ? rules::any_aim_of(layer, slot, site, words, draw).at
                                : rules::aim_of(layer, slot, site, words, draw).at,
                     slot.index, draw};
  }
};

}  // namespace

DeviceBuffer<Placement> collect_placements(const LayerHandles& handles, std::uint32_t placed) {
  if (placed == 0) return {};
  const std::uint32_t count = handles.layer->slots.count;
  DeviceBuffer<Placement> placements(placed);
  const DeviceBuffer<std::uint32_t> slots(std::size_t{placed} + 1);  // The last word takes their number.
  const Primitives primitives(count, *handles.stream);
  primitives.select_slots_async(handles.marks, count, kOpen + 1, kAbsent - 1, slots.data(), slots.data() + placed);
  if (handles.layer->slots.tracks.empty() && handles.layer->slots.faces.empty()) {
    for_each_async(*handles.stream, {placed},
                   Collect<false>{*handles.device_layer, handles.marks, slots.data(), placements.data()});
  } else {
    for_each_async<1>(*handles.stream, {placed},
                      Collect<true>{*handles.device_layer, handles.marks, slots.data(), placements.data()});
  }
  return placements;
}

}  // namespace strew::cuda
