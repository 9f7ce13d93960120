// The interface to what a job keeps on its GPU from one layer to the next: the scene's static arrays, placements, and
// the records of earlier layers.
//
// An array that a kernel made is *resident*. The host's structs, such as `rules::Layer`, point straight at it, so the
// host knows its size, but has to `fetch` it before it can read it. Every call has ended its work when it returns, and
// may come from any thread. Calls that need device memory throw `cuda::DeviceFull`.
#pragma once

#include <memory>
#include <string>

#include "kernels/backend/device_rows.hpp"
#include "kernels/backend/engine.hpp"
#include "kernels/rules/selection.hpp"
#include "kernels/rules/trial.hpp"

namespace strew {

class DeviceStore;

/// A view of resident arrays, with their owners.
template <typename View>
struct Resident {
  View view{};
  std::vector<std::shared_ptr<const void>> owners{};
};

/// The serial number of the parent of each of a layer's objects.
struct Lineage {
  std::uint32_t first_serial = 0;  // Of the layer's own objects.
  rules::Span<std::uint32_t> parents;

  std::uint32_t end_serial() const { return first_serial + parents.size; }
};

/// A layer's objects as parents. A parent that stands on an object has that object at the same index of `supports`.
struct ParentList {
  rules::Span<rules::Anchor> anchors;
  rules::Span<rules::Anchor> supports;
  rules::Span<rules::Angle> yaws;
  Lineage lineage;
};

/// Children around the objects of one layer, or on top of them.
struct FamilyRequest {
  ParentList parents;  // Resident.
  rules::IdLayout parent_ids;
  rules::ChildNumbering numbering;
  rules::Box homes;  // Only the parents in here get children. A total is shared among all.
  rules::CountRange count;
  bool is_total = false;
  bool inherits_zone = false;
  rules::StandsOn stands_on = rules::StandsOn::kGround;
};

/// The arrays of `rules::Slots` for a layer of children.
struct Families {
  rules::Span<rules::Anchor> anchors;
  rules::Span<rules::Anchor> supports;
  rules::Span<std::uint32_t> anchor_of;
  rules::Box draws;          // The union of the anchors' draw boxes.
  double squared_radii = 0;  // Roughly the sum of the squares of their outer radii.
};

/// The bits of `rules::CellClass` that the host has set in each square without judging them.
struct DeferredTests {
  std::uint16_t tests = 0;
  std::uint16_t by_parts = 0;  // Those of them that get a mask of each square's parts.
  float max_lean = 0;          // No legal draw leans more.
};

/// A refusal, with all that its line needs.
struct RefusedObject {
  std::uint64_t id = 0;
  std::uint16_t footprint = 0;
  rules::Reason reason = rules::Reason::kNone;
};

/// Where the asset follows from the place, a refusal has that of its first attempt.
STREW_HOST_DEVICE RefusedObject refused_object(const rules::Layer& layer, RefusedSlot refused) {
  return {rules::any_slot_at(layer.slots, refused.slot).id, rules::footprint_of(layer, refused.slot, 0),
          refused.reason};
}

struct RowCounts {
  std::vector<std::uint32_t> by_footprint;
  std::uint32_t relaxed = 0;
  std::uint32_t displaced = 0;  // Those that could not stay where the layer's mask put them.
};

/// A run of a layer's placements, or of its refusals.
struct PlacementRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// A placed layer, or a part of one, on the device. The resident arrays of its layer must outlive it.
class DevicePlacements {
 public:
  DevicePlacements() = default;
  DevicePlacements(const DevicePlacements&) = delete;
  DevicePlacements& operator=(const DevicePlacements&) = delete;
  virtual ~DevicePlacements() = default;

  virtual std::shared_ptr<DeviceStore> store() const = 0;
  virtual std::size_t size() const = 0;

  virtual PageBuffer<Placement> fetch_placements() const = 0;
  /// Only those whose pivots the box does not hold.
  virtual PageBuffer<Placement> fetch_placements_outside(const rules::Box& box) const = 0;
  virtual std::vector<RefusedSlot> fetch_refusals() const = 0;
  virtual std::vector<RefusedObject> describe_refusals() const = 0;

  /// Drops the placements and refusals that are not selected.
  virtual void keep_only(const rules::Selection& selection) = 0;
  /// Drops the placements for which `rules::survives_thinning` is false.
  virtual void thin() = 0;

  virtual RowCounts count_rows(PlacementRange range) const = 0;
  /// The rows have the layer's own attributes, and no `sources`.
  virtual DeviceRows make_rows(const rules::RowFormat& format, PlacementRange range) const = 0;
  /// Makes the rows on the device, and copies them to `rows`, packed.
  virtual void fetch_rows(const rules::RowFormat& format, PlacementRange range, std::span<std::byte> rows) const = 0;
  /// Placement after placement, the values of the layer's own attributes.
  virtual std::vector<float> fetch_attributes(PlacementRange range) const = 0;

  /// The objects get serial numbers from `first_serial` up.
  virtual Resident<ParentList> make_parents(std::size_t layer_index, std::uint32_t first_serial) const = 0;
  /// A BVH of the objects as later layers see them, and of `others`, which may be resident or not.
  virtual Resident<rules::Bvh<rules::Body>> index_bodies(std::uint32_t first_serial,
                                                         std::span<const rules::Span<rules::Body>> others) const = 0;
};

class DeviceEngine : public Engine {
 public:
  /// In place of `take_outcome`.
  virtual std::unique_ptr<DevicePlacements> leave_on_device() = 0;
};

class DeviceStore {
 public:
  DeviceStore() = default;
  DeviceStore(const DeviceStore&) = delete;
  DeviceStore& operator=(const DeviceStore&) = delete;
  virtual ~DeviceStore() = default;

  /// True if a resident array starts at this address.
  virtual bool is_resident(const void* array) const = 0;

  /// The host's copy of a resident array, which is made once and lives as long as the array. Any other address is
  /// returned as it is.
  virtual const void* fetch(const void* array) = 0;

  /// Uploads the arrays of a layer and of some rules, unless they are there already. They stay for as long as `owner`
  /// lives, and must not change until then.
  virtual void keep(const rules::Layer& layer, std::span<const rules::Proximity> proximities,
                    std::weak_ptr<const void> owner) = 0;

  /// Uploads what the device lacks of the layer. Hold a `cuda::OnDevice` for as long as the engine.
  virtual std::unique_ptr<DeviceEngine> make_engine(const rules::Layer& layer) = 0;

  /// Writes `rules::finding_of` for as many trials as `findings` has room for.
  virtual void run_trials(const rules::Layer& layer, std::span<rules::Finding> findings) = 0;

  /// The layer's grid, with its deferred tests judged.
  virtual Resident<rules::CellClassGrid> refine_cell_classes(const rules::Layer& layer, DeferredTests deferred) = 0;

  /// `layer` has all but its anchors. Nothing if the children are too many, or their ids do not ascend with their
  /// parents'.
  virtual Resident<std::optional<Families>> make_families(const rules::Layer& layer, const FamilyRequest& request) = 0;

  /// One array of the pieces, by serial number. The pieces may be resident or not.
  virtual Resident<rules::Span<std::uint32_t>> join_lineage(std::span<const Lineage> pieces) = 0;

  /// If set, the host does a step for which the device has no room, and says so in `why_on_host`.
  bool may_fall_back = false;
  std::string why_on_host;

  /// Set once an engine has run out of memory. From then on, engines keep no room for speed's sake.
  bool is_nearly_full = false;
};

}  // namespace strew
