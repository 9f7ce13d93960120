#include "kernels/cuda/common/hard_cases.hpp"
#include "kernels/cuda/resident/placed_kernels.hpp"
#include "kernels/rules/attributes.hpp"

namespace strew::cuda {
namespace {

constexpr std::uint32_t kWarpRowBytes = kWarp * kPackedRowBytes;
static_assert(kWarpRowBytes % sizeof(uint4) == 0, "each warp's rows start on a multiple of 16 bytes");

template <typename... Fields>
__device__ void pack(unsigned char* bytes, Fields... fields) {
  static_assert((sizeof(Fields) + ...) == kPackedRowBytes);
  ((memcpy(bytes, &fields, sizeof fields), bytes += sizeof fields), ...);
}

/// A row's size is odd, so each warp packs its rows in shared memory, and stores them as one aligned run. Flat rows
/// need none of the large rules, and few registers. With `one_each`, a warp makes only one row.
template <bool kFlat>
__global__ void __launch_bounds__(kItemThreads, kFlat ? 8 : 1)
    write_rows(const __grid_constant__ rules::Layer layer, const __grid_constant__ rules::RowFormat format,
               rules::Span<Placement> placements, bool one_each, uint4* rows) {
  constexpr std::uint32_t kPieces = kWarpRowBytes / sizeof(uint4);
  __shared__ uint4 staged[kItemThreads / kWarp][kPieces];  // NOLINT(modernize-avoid-c-arrays)
  uint4* own = staged[threadIdx.x / kWarp];
  const std::uint32_t lane = threadIdx.x % kWarp;
  const bool is_alone = !kFlat && one_each;
  const std::uint32_t warp = blockIdx.x * (kItemThreads / kWarp) + threadIdx.x / kWarp;
  const std::uint32_t first = is_alone ? warp : warp * kWarp;
  if (first >= placements.size) return;
  const std::uint32_t count = is_alone ? 1 : rules::min(placements.size - first, kWarp);
  if (lane < count) {
    const auto [at, slot, draw] = placements[first + lane];
    const rules::Row row = kFlat ? rules::flat_row_of(layer, format, at, slot, draw)
                                 : rules::grounded_row_of(layer, format, at, slot, draw);
    pack(reinterpret_cast<unsigned char*>(own) + lane * kPackedRowBytes, row.id, row.layer, row.asset, row.x, row.y,
         row.z, row.qx, row.qy, row.qz, row.qw, row.scale, row.attempt, row.relaxed, row.surface, row.clearance,
         row.tags, row.parent);
  }
  __syncwarp();
  if (is_alone) {
    unsigned char* bytes = reinterpret_cast<unsigned char*>(rows) + std::size_t{first} * kPackedRowBytes;
    for (std::uint32_t i = lane; i < kPackedRowBytes; i += kWarp) bytes[i] = reinterpret_cast<unsigned char*>(own)[i];
    return;
  }
  uint4* out = rows + std::size_t{warp} * kPieces;
  for (std::uint32_t i = lane; i * sizeof(uint4) < count * kPackedRowBytes; i += kWarp) out[i] = own[i];
}

struct MakeAttributes {
  rules::Layer layer;
  const Placement* placements;
  float* values;

  __device__ void operator()(std::uint32_t i) const {
    const auto [at, slot, draw] = placements[i];
    const std::uint32_t count = layer.attributes.size;
    STREW_ROLLED
    for (std::uint32_t j = 0; j < count; ++j)
      values[std::size_t{i} * count + j] = rules::attribute_of(layer, j, at, slot, draw);
  }
};

/// A warp-aggregated histogram: the lanes that name the same counter add to it once.
__device__ void count_in(std::uint32_t* counts, std::uint32_t counter) {
  const unsigned alike = __match_any_sync(__activemask(), counter);
  if (static_cast<unsigned>(__ffs(static_cast<int>(alike)) - 1) == threadIdx.x % kWarp)
    atomicAdd(&counts[counter], static_cast<std::uint32_t>(__popc(alike)));
}

/// Only with `kByPlace` does an object's asset follow from its place, which takes the large rules.
template <bool kByPlace>
struct CountRows {
  rules::Layer layer;
  const Placement* placements;
  std::uint32_t* counts;

  __device__ void operator()(std::uint32_t i) const {
    const Placement placement = placements[i];
    count_in(counts,
             kByPlace ? rules::footprint_of(layer, placement.slot, placement.draw)
                      : rules::any_traits_of(layer.slots, rules::any_slot_at(layer.slots, placement.slot)).footprint);
    if (rules::relaxed_share(layer, rules::attempt_of(placement.draw)) > 0)
      count_in(counts, layer.footprints.list.size);
    if (rules::attempt_of(placement.draw) >= layer.slots.strata.free_from)
      count_in(counts, layer.footprints.list.size + 1);
  }
};

/// With `kInPlan`, the layer is planar and no rule reads its heights, so the code for poses is left out.
template <bool kInPlan>
struct MakeBodies {
  rules::Layer layer;
  const Placement* placements;
  std::uint32_t first_serial;
  rules::Body* bodies;

  __device__ void operator()(std::uint32_t i) const {
    const Placement placement = placements[i];
    rules::Body body =
        kInPlan ? rules::body_of(layer.footprints, rules::draw(layer.slots, placement.slot, placement.draw))
                : rules::body_for_later(layer, rules::candidate_of_final_draw(layer, placement.slot, placement.draw));
    body.serial = first_serial + i;
    bodies[i] = body;
  }
};

struct MakeParents {
  rules::Layer layer;
  const Placement* placements;
  std::uint32_t layer_index;
  std::uint32_t first_serial;
  rules::ParentArrays arrays;

  __device__ void operator()(std::uint32_t i) const {
    arrays.set(i, layer.slots, rules::pose_of(layer, placements[i].slot, placements[i].draw, true), layer_index,
               first_serial + i);
  }
};

struct DescribeRefusals {
  rules::Layer layer;
  const RefusedSlot* refusals;
  RefusedObject* objects;

  __device__ void operator()(std::uint32_t i) const { objects[i] = refused_object(layer, refusals[i]); }
};

struct MarkOutside {
  const Placement* placements;
  rules::Box box;
  std::uint32_t* marks;

  __device__ void operator()(std::uint32_t i) const { marks[i] = rules::holds(box, placements[i].at) ? 0 : 1; }
};

struct MarkSurvivors {
  rules::Layer layer;
  const Placement* placements;
  std::uint32_t* marks;

  __device__ void operator()(std::uint32_t i) const {
    marks[i] = rules::survives_thinning(layer, placements[i].slot, placements[i].draw) ? 1 : 0;
  }
};

struct MarkPlacements {
  rules::Slots slots;
  rules::Selection selection;
  const Placement* placements;
  std::uint32_t* marks;

  __device__ void operator()(std::uint32_t i) const {
    const auto [at, slot, draw] = placements[i];
    marks[i] = rules::is_selected(slots, selection, slot, rules::attempt_of(draw), at) ? 1 : 0;
  }
};

struct MarkRefusals {
  rules::Layer layer;
  rules::Selection selection;
  const RefusedSlot* refusals;
  std::uint32_t* marks;

  __device__ void operator()(std::uint32_t i) const {
    marks[i] = rules::refusal_is_selected(layer, selection, refusals[i].slot) ? 1 : 0;
  }
};

template <typename Item>
struct Compact {
  const Item* items;
  const std::uint32_t* totals;
  Item* kept;

  __device__ void operator()(std::uint32_t i) const {
    const std::uint32_t before = i > 0 ? totals[i - 1] : 0;
    if (totals[i] != before) kept[before] = items[i];
  }
};

}  // namespace

void PlacedKernels::make_rows(const rules::RowFormat& format, std::byte* rows) const {
  const auto kernel = rules::rows_are_flat(*layer, format) ? write_rows<true> : write_rows<false>;
  const std::uint32_t lanes = lanes_per_hard_case(*layer);
  kernel<<<placements.size / (kItemThreads / lanes) + 1, kItemThreads, 0, stream->get()>>>(
      *layer, format, placements, lanes > 1, reinterpret_cast<uint4*>(rows));
  check_launch();
}

void PlacedKernels::make_attributes(float* values) const {
  spread_async(*stream, 0, placements.size, lanes_per_hard_case(*layer),
               MakeAttributes{*layer, placements.data, values});
}

void PlacedKernels::count_rows(std::uint32_t* counts) const {
  if (layer->mix.by_place) {
    for_each_async<1>(*stream, {placements.size}, CountRows<true>{*layer, placements.data, counts});
  } else {
    for_each_async(*stream, {placements.size}, CountRows<false>{*layer, placements.data, counts});
  }
}

void PlacedKernels::make_bodies(std::uint32_t first_serial, rules::Body* bodies) const {
  if (layer->planar && !layer->ground_constraints.heights_matter) {
    for_each_async(*stream, {placements.size}, MakeBodies<true>{*layer, placements.data, first_serial, bodies});
  } else {
    spread_async(*stream, 0, placements.size, lanes_per_hard_case(*layer),
                 MakeBodies<false>{*layer, placements.data, first_serial, bodies});
  }
}

void PlacedKernels::make_parents(std::uint32_t layer_index, std::uint32_t first_serial,
                                 rules::ParentArrays arrays) const {
  spread_async(*stream, 0, placements.size, lanes_per_hard_case(*layer),
               MakeParents{*layer, placements.data, layer_index, first_serial, arrays});
}

void PlacedKernels::describe(rules::Span<RefusedSlot> refusals, RefusedObject* objects) const {
  for_each_async<1>(*stream, {refusals.size}, DescribeRefusals{*layer, refusals.data, objects});
}

void PlacedKernels::mark_outside(const rules::Box& box, std::uint32_t* marks) const {
  for_each_async(*stream, {placements.size}, MarkOutside{placements.data, box, marks});
}

void PlacedKernels::mark_survivors(std::uint32_t* marks) const {
  for_each_async<1>(*stream, {placements.size}, MarkSurvivors{*layer, placements.data, marks});
}

void PlacedKernels::mark_selected(const rules::Selection& selection, std::uint32_t* marks) const {
  for_each_async(*stream, {placements.size}, MarkPlacements{layer->slots, selection, placements.data, marks});
}

void PlacedKernels::mark_selected(const rules::Selection& selection, rules::Span<RefusedSlot> refusals,
                                  std::uint32_t* marks) const {
  for_each_async<1>(*stream, {refusals.size}, MarkRefusals{*layer, selection, refusals.data, marks});
}

template <typename Item>
void PlacedKernels::compact(rules::Span<Item> items, const std::uint32_t* totals, Item* kept) const {
  for_each_async(*stream, {items.size}, Compact<Item>{items.data, totals, kept});
}

template void PlacedKernels::compact(rules::Span<Placement>, const std::uint32_t*, Placement*) const;
template void PlacedKernels::compact(rules::Span<RefusedSlot>, const std::uint32_t*, RefusedSlot*) const;

}  // namespace strew::cuda
