#include "kernels/cuda/resident/placements.hpp"

#include <utility>

#include "kernels/cuda/common/primitives.hpp"
#include "kernels/cuda/resident/body_bvh.hpp"
#include "kernels/cuda/resident/placed_kernels.hpp"

namespace strew::cuda {
namespace {

template <typename T>
rules::Span<T> items_of(const DeviceBuffer<T>& buffer) {
  return span_of<T>({buffer.data(), buffer.size()});
}

/// The items that `mark(marks)` marks, in their order.
template <typename Item, typename Mark>
DeviceBuffer<Item> marked_items(const PlacedKernels& kernels, rules::Span<Item> items, Mark mark) {
  if (items.empty()) return {};
  const DeviceBuffer<std::uint32_t> marks(items.size);
  mark(marks.data());
  Primitives(items.size, *kernels.stream).running_totals_async(marks.data(), items.size);
  std::uint32_t count = 0;
  kernels.stream->download<std::uint32_t>({&count, 1}, marks.data() + (items.size - 1));
  DeviceBuffer<Item> kept(count);
  kernels.compact(items, marks.data(), kept.data());
  return kept;
}

/// The device and a stream, for the length of one call.
struct Visit {
  explicit Visit(const Store& store) : on_device(store.device()) {}

  OnDevice on_device;
  Stream stream;
};

class HeldPlacements final : public DevicePlacements {
 public:
  HeldPlacements(std::shared_ptr<Store> store, DeviceLayer layer, DeviceBuffer<Placement> placements,
                 DeviceBuffer<RefusedSlot> refusals)
      : store_(std::move(store)),
        layer_(std::move(layer)),
        placements_(std::move(placements)),
        refusals_(std::move(refusals)) {}

  std::shared_ptr<DeviceStore> store() const override { return store_; }
  std::size_t size() const override { return placements_.size(); }

  PageBuffer<Placement> fetch_placements() const override {
    const Visit visit(*store_);
    return downloaded(placements_, visit.stream);
  }

  PageBuffer<Placement> fetch_placements_outside(const rules::Box& box) const override {
    const Visit visit(*store_);
    const PlacedKernels all = kernels(visit);
    return downloaded(marked_items(all, all.placements, [&](std::uint32_t* marks) { all.mark_outside(box, marks); }),
                      visit.stream);
  }

  std::vector<RefusedSlot> fetch_refusals() const override {
    std::vector<RefusedSlot> refusals(refusals_.size());
    if (!refusals.empty()) Visit(*store_).stream.download<RefusedSlot>(refusals, refusals_.data());
    return refusals;
  }

  std::vector<RefusedObject> describe_refusals() const override {
    std::vector<RefusedObject> objects(refusals_.size());
    if (objects.empty()) return objects;
    const Visit visit(*store_);
    const DeviceBuffer<RefusedObject> described(objects.size());
    kernels(visit).describe(items_of(refusals_), described.data());
    visit.stream.download<RefusedObject>(objects, described.data());
    return objects;
  }

  void keep_only(const rules::Selection& selection) override {
    const Visit visit(*store_);
    const PlacedKernels all = kernels(visit);
    DeviceBuffer<Placement> placements =
        marked_items(all, all.placements, [&](std::uint32_t* marks) { all.mark_selected(selection, marks); });
    DeviceBuffer<RefusedSlot> refusals = marked_items(all, items_of(refusals_), [&](std::uint32_t* marks) {
      all.mark_selected(selection, items_of(refusals_), marks);
    });
    visit.stream.wait();  // The old lists may be freed in the order of another thread's stream.
    placements_ = std::move(placements);
    refusals_ = std::move(refusals);
  }

  void thin() override {
    const Visit visit(*store_);
    const PlacedKernels all = kernels(visit);
    DeviceBuffer<Placement> survivors =
        marked_items(all, all.placements, [&](std::uint32_t* marks) { all.mark_survivors(marks); });
    visit.stream.wait();  // As in `keep_only`.
    placements_ = std::move(survivors);
  }

  RowCounts count_rows(PlacementRange range) const override {
    const Visit visit(*store_);
    const std::size_t footprints = layer_.view().footprints.list.size;
    std::vector<std::uint32_t> counts(footprints + 2);
    const DeviceBuffer<std::uint32_t> counters(counts.size());
    visit.stream.fill_bytes_async(counters.data(), counters.size(), 0);
    kernels(visit, range).count_rows(counters.data());
    visit.stream.download<std::uint32_t>(counts, counters.data());
    const std::uint32_t relaxed = counts[footprints];
    const std::uint32_t displaced = counts[footprints + 1];
    counts.resize(footprints);
    return {std::move(counts), relaxed, displaced};
  }

  DeviceRows make_rows(const rules::RowFormat& format, PlacementRange range) const override {
    const Visit visit(*store_);
    const auto rows = std::make_shared<DeviceBuffer<std::byte>>(rows_async(visit, format, range));
    const auto attributes = std::make_shared<DeviceBuffer<float>>(attributes_async(visit, range));
    visit.stream.wait();
    return {{rows, rows->data()}, range.count, {attributes, attributes->data()}, layer_.view().attributes.size};
  }

  void fetch_rows(const rules::RowFormat& format, PlacementRange range, std::span<std::byte> rows) const override {
    assert(rows.size() == range.count * kPackedRowBytes);
    if (rows.empty()) return;
    const Visit visit(*store_);
    visit.stream.download<std::byte>(rows, rows_async(visit, format, range).data());
  }

  std::vector<float> fetch_attributes(PlacementRange range) const override {
    std::vector<float> values(range.count * layer_.view().attributes.size);
    if (values.empty()) return values;
    const Visit visit(*store_);
    visit.stream.download<float>(values, attributes_async(visit, range).data());
    return values;
  }

  Resident<ParentList> make_parents(std::size_t layer_index, std::uint32_t first_serial) const override {
    const Visit visit(*store_);
    Resident<ParentList> made;
    const auto anchors = store_->make_array<rules::Anchor>(made, size());
    const auto supports = store_->make_array<rules::Anchor>(made, layer_.view().slots.supports.empty() ? 0 : size());
    const auto yaws = store_->make_array<rules::Angle>(made, size());
    const auto lineage = store_->make_array<std::uint32_t>(made, size());
    kernels(visit).make_parents(static_cast<std::uint32_t>(layer_index), first_serial,
                                {anchors.data(), supports.data(), yaws.data(), lineage.data()});
    made.view = {span_of(anchors), span_of(supports), span_of(yaws), {first_serial, span_of(lineage)}};
    return made;
  }

  Resident<rules::Bvh<rules::Body>> index_bodies(std::uint32_t first_serial,
                                                 std::span<const rules::Span<rules::Body>> others) const override {
    std::size_t count = size();
    for (const rules::Span<rules::Body> other : others) count += other.size;
    if (count == 0) return {};
    const Visit visit(*store_);
    const DeviceBuffer<rules::Body> bodies(count);
    kernels(visit).make_bodies(first_serial, bodies.data());
    rules::Body* next = bodies.data() + size();
    for (const rules::Span<rules::Body> other : others)
      store_->copy_async(std::exchange(next, next + other.size), other, visit.stream);
    return build_body_bvh(*store_, layer_.view().footprints, items_of(bodies), visit.stream);
  }

 private:
  static PageBuffer<Placement> downloaded(const DeviceBuffer<Placement>& placements, const Stream& stream) {
    PageBuffer<Placement> copy(placements.size());
    stream.download<Placement>(copy.span(), placements.data());
    return copy;
  }

  PlacedKernels kernels(const Visit& visit) const { return kernels(visit, {0, size()}); }

  PlacedKernels kernels(const Visit& visit, PlacementRange range) const {
    assert(range.first + range.count <= size());
    return {&layer_.view(), span_of<Placement>({placements_.data() + range.first, range.count}), &visit.stream};
  }

  DeviceBuffer<std::byte> rows_async(const Visit& visit, rules::RowFormat format, PlacementRange range) const {
    if (rules::rows_are_flat(layer_.view(), format)) format.surfaces = {};
    const DeviceBuffer<std::byte> arrays = upload_arrays(format, visit.stream);
    DeviceBuffer<std::byte> rows(bytes_for_rows(range.count));
    kernels(visit, range).make_rows(format, rows.data());
    return rows;
  }

  DeviceBuffer<float> attributes_async(const Visit& visit, PlacementRange range) const {
    DeviceBuffer<float> values(range.count * layer_.view().attributes.size);
    if (values.size() > 0) kernels(visit, range).make_attributes(values.data());
    return values;
  }

  std::shared_ptr<Store> store_;
  DeviceLayer layer_;
  DeviceBuffer<Placement> placements_;
  DeviceBuffer<RefusedSlot> refusals_;
};

}  // namespace

std::unique_ptr<DevicePlacements> hold_placements(std::shared_ptr<Store> store, DeviceLayer layer,
                                                  DeviceBuffer<Placement> placements,
                                                  DeviceBuffer<RefusedSlot> refusals) {
  return std::make_unique<HeldPlacements>(std::move(store), std::move(layer), std::move(placements),
                                          std::move(refusals));
}

}  // namespace strew::cuda
