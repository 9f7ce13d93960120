// Children's slots, planned where their parents are. A scan over the parents' numbers of children gives each family its
// slots.
#include "kernels/backend/draw_boxes.hpp"
#include "kernels/cuda/common/primitives.hpp"
#include "kernels/cuda/resident/reduce.hpp"
#include "kernels/cuda/resident/sort.hpp"
#include "kernels/cuda/resident/store.hpp"

namespace strew::cuda {
namespace {

constexpr std::uint64_t kMaxChildren = std::uint64_t{1} << 31;

/// Bits of `Totals::flags`.
constexpr std::uint32_t kOutOfOrder = 1;
constexpr std::uint32_t kSupported = 2;

struct Parents {
  FamilyRequest request;
  // By parent: whether it has a family, and its number of children. Later, the running totals of those.
  std::uint32_t* families;
  std::uint32_t* children;

  __device__ const rules::Anchor& operator[](std::uint32_t i) const { return request.parents.anchors[i]; }

  __device__ std::uint64_t first_id(std::uint32_t i) const {
    return request.numbering.first_id(0, request.parent_ids, (*this)[i].id);
  }

  __device__ const rules::Anchor* support(std::uint32_t i) const {
    if (request.stands_on == rules::StandsOn::kParent) return &(*this)[i];
    const bool inherits = request.stands_on == rules::StandsOn::kParentsSupport && !request.parents.supports.empty();
    return inherits ? &request.parents.supports[i] : nullptr;
  }
};

struct CountChildren {
  rules::Layer layer;
  Parents parents;

  __device__ void operator()(std::uint32_t i, Totals& totals) const {
    const FamilyRequest& request = parents.request;
    const rules::Anchor& parent = parents[i];
    const bool is_home = rules::holds(request.homes, parent.body.at);
    const std::uint64_t count = request.is_total ? request.count.min / request.parents.anchors.size
                                                 : request.count.drawn_by(rules::family_word(layer.slots.key, parent));
    parents.families[i] = is_home ? 1 : 0;
    parents.children[i] = is_home ? static_cast<std::uint32_t>(count) : 0;
    if (i > 0 && parents.first_id(i - 1) >= parents.first_id(i)) totals.flags |= kOutOfOrder;
    if (!is_home) return;
    const rules::Anchor* support = parents.support(i);
    if (support != nullptr && support->body.serial != rules::kNoBody) totals.flags |= kSupported;
    const auto radius = static_cast<double>(rules::outer_radius(layer.footprints, parent.body));
    totals.add(draw_box_of(layer, parent));
    totals.sum += count;
    totals.estimate += radius * radius;
  }
};

struct DrawLots {
  const rules::Anchor* parents;
  std::uint64_t key;
  std::uint32_t* lots;
  std::uint32_t* indices;

  __device__ void operator()(std::uint32_t i) const {
    lots[i] = rules::family_word(key, parents[i]);
    indices[i] = i;
  }
};

struct GiveOneMore {
  const std::uint32_t* indices;
  std::uint32_t* children;

  __device__ void operator()(std::uint32_t i) const { ++children[indices[i]]; }
};

struct WriteAnchors {
  Parents parents;
  rules::Anchor* anchors;
  rules::Anchor* supports;

  __device__ void operator()(std::uint32_t i) const {
    const std::uint32_t family = i > 0 ? parents.families[i - 1] : 0;
    if (parents.families[i] == family) return;
    rules::Anchor anchor = parents[i];
    anchor.first_id = parents.first_id(i);
    anchor.end_slot = parents.children[i];
    if (!parents.request.inherits_zone) anchor.zone = 0;
    anchors[family] = anchor;
    if (supports == nullptr) return;
    const rules::Anchor* support = parents.support(i);
    supports[family] = support != nullptr ? *support : rules::Anchor();
  }
};

struct FindAnchors {
  Indices end_slots;  // By parent.
  const std::uint32_t* families;
  std::uint32_t* anchor_of;

  __device__ void operator()(std::uint32_t slot) const {
    anchor_of[slot] =
        families[rules::first_past(end_slots.size, [&](std::uint32_t i) { return end_slots[i] > slot; })] - 1;
  }
};

/// What a total leaves over goes to the parents with the lowest words, and among equal words to the first.
void deal_remainder(const Parents& parents, std::uint64_t key, std::uint32_t remainder, const Stream& stream) {
  const rules::Span<rules::Anchor> anchors = parents.request.parents.anchors;
  DeviceBuffer<std::uint32_t> lots(anchors.size);
  DeviceBuffer<std::uint32_t> indices(anchors.size);
  for_each_async(stream, {anchors.size}, DrawLots{anchors.data, key, lots.data(), indices.data()});
  sort_by_key_async(lots, indices, stream);
  for_each_async(stream, {remainder}, GiveOneMore{indices.data(), parents.children});
}

}  // namespace

Resident<std::optional<Families>> Store::make_families(const rules::Layer& layer, const FamilyRequest& request) {
  Resident<std::optional<Families>> made;
  if (request.count.max > kMaxChildren) return made;
  const OnDevice on_device(device_);
  const Stream stream;
  const DeviceLayer device_layer({.footprints = layer.footprints, .slots = layer.slots}, stream, lookup());
  const std::uint32_t count = request.parents.anchors.size;
  const DeviceBuffer<std::uint32_t> families(count);
  const DeviceBuffer<std::uint32_t> children(count);
  const Parents parents{request, families.data(), children.data()};
  const Totals totals = reduce(stream, count, CountChildren{device_layer.view(), parents});
  if ((totals.flags & kOutOfOrder) != 0 || totals.sum > kMaxChildren) return made;

  const auto remainder = static_cast<std::uint32_t>(request.is_total ? request.count.min % count : 0);
  if (remainder > 0) deal_remainder(parents, layer.slots.key, remainder, stream);
  const Primitives primitives(count, stream);
  primitives.running_totals_async(families.data(), count);
  primitives.running_totals_async(children.data(), count);

  const std::span<rules::Anchor> anchors = make_array<rules::Anchor>(made, totals.boxes);
  const std::span<rules::Anchor> supports =
      make_array<rules::Anchor>(made, (totals.flags & kSupported) != 0 ? totals.boxes : 0);
  const std::span<std::uint32_t> anchor_of = make_array<std::uint32_t>(made, totals.sum + remainder);
  for_each_async(stream, {count}, WriteAnchors{parents, anchors.data(), supports.data()});
  for_each_async(stream, {span_of(anchor_of).size},
                 FindAnchors{{children.data(), count}, families.data(), anchor_of.data()});
  made.view = Families{span_of(anchors), span_of(supports), span_of(anchor_of), totals.bounds(), totals.estimate};
  return made;
}

}  // namespace strew::cuda
