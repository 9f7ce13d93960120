#pragma once

#include <map>

#include "host/compile/scene_plan.hpp"
#include "kernels/backend/device_store.hpp"
#include "kernels/rules/families.hpp"

namespace strew::compile {

using rules::body_for_later;
using rules::IdLayout;
using rules::root_of;

/// The memory that keeping one object for later layers takes.
inline std::size_t bytes_per_record(Needs needs) {
  const std::size_t bvhs = (needs.solid ? 1U : 0U) + (needs.named ? 1U : 0U);
  constexpr std::size_t kIndex = sizeof(rules::BvhNode) + sizeof(rules::NodeRun);  // 0.7 nodes and up to 2.8 runs.
  return bvhs * (sizeof(rules::Body) + kIndex) + (needs.parent ? 2 * sizeof(rules::Anchor) : 0);
}

/// What later layers need to know of the layers, or parts of layers, that are already placed. The record of a
/// layer that was placed on a device is made and kept there.
class EarlierLayers {
 public:
  struct Bodies {
    Arena arena;
    rules::Bvh<rules::Body> bvh;
  };

  /// A layer's objects as parents.
  struct Parents {
    Arena arena;
    ParentList list;
    IdLayout ids;
    bool local = false;  // Each parent exists whatever lies far from it.
  };

  explicit EarlierLayers(const ScenePlan& plan, std::uint32_t retry = 0)
      : plan_(&plan), retry_(retry), records_(plan.localities().size()) {}

  /// How often the scene had been drawn before these layers were. Later layers are drawn with them.
  std::uint32_t retry() const { return retry_; }

  /// A record that is not `lasting` can be forgotten, and made again.
  void record(std::size_t index, const rules::Layer& layer, std::span<const Placement> placements, IdLayout ids,
              bool lasting = true);
  void record(std::size_t index, const rules::Layer& layer, DevicePlacements& placements, IdLayout ids, bool lasting);
  void forget(std::size_t index);
  bool is_lasting(std::size_t index) const { return records_[index].lasting; }

  /// Until `end_loans`, the bodies stand in for the record of a layer that is not lasting. They have no parents.
  void lend(std::size_t index, const std::vector<rules::Body>& bodies);
  void end_loans() { loans_.clear(); }

  /// The bodies of a layer that `keep_away`, `within` or `face` names. The arena shares the BVH.
  rules::Bvh<rules::Body> named(std::size_t index, Arena& arena) const;
  const Parents& parents(std::size_t index) const { return records_[index].parents; }
  ParentList parents_on_host(std::size_t index) const;

  /// The bodies that the layer collides with, in a few BVHs. The BVHs may be merged later, so the arena shares them.
  std::vector<rules::Bvh<rules::Body>> solids_for(std::size_t index, Arena& arena, bool only_lasting = false) const;

  /// The parent of each parent, by serial number.
  std::vector<std::uint32_t> lineage() const;
  /// The pieces of `lineage`, each where it was made.
  std::vector<Lineage> lineages() const;

  /// Holds the records that are on a device. Null until there is one.
  const std::shared_ptr<DeviceStore>& store() const { return store_; }

  /// Brings the bodies of the lasting records to the host, so that threads can then ask the store for them at no cost.
  void fetch_lasting_bodies() const;

  /// The memory of the lasting records.
  std::size_t bytes() const { return lasting_bytes_; }

 private:
  struct Record {
    Bodies bodies{};
    Parents parents{};
    std::uint32_t end_serial = 0;
    bool lasting = false;
    bool merged = false;  // The layer's bodies are among the merged solids.
  };

  const Bodies& bodies_of(std::size_t index) const;
  Bodies index_bodies(const rules::Layer& layer, std::span<const Placement> placements,
                      std::span<const Bodies> others) const;
  Parents make_parents(std::size_t index, const rules::Layer& layer, std::span<const Placement> placements) const;
  template <typename IndexBodies>
  void add_record(std::size_t index, const rules::Layer& layer, std::size_t count, Record record,
                  IndexBodies index_with);
  void count_record(std::size_t index, std::size_t placements);
  bool all_are_final_before(std::size_t index) const;

  const ScenePlan* plan_;
  std::uint32_t retry_;
  std::vector<Record> records_;  // By layer.
  std::map<std::size_t, Bodies> loans_;
  std::uint32_t serials_ = 0;
  std::size_t lasting_bytes_ = 0;
  std::shared_ptr<DeviceStore> store_;
  std::vector<Bodies> solid_footprints_;  // Merged, in BVHs of falling size.
  std::vector<Bodies> solid_points_;
};

}  // namespace strew::compile
