// A scene program: all of a scene that no seed changes, with what a block of GPU threads needs to work out the rest. It
// goes to the device as a `rules::Layer` does.
#pragma once

#include <cstddef>

#include "kernels/rules/lattice.hpp"
#include "kernels/rules/name_hash.hpp"
#include "kernels/rules/samples.hpp"
#include "kernels/rules/seats.hpp"
#include "kernels/rules/variety.hpp"

namespace strew::scenes {

using rules::Span;

constexpr std::uint32_t kNoLayer = ~0U;
constexpr std::uint32_t kMinThreads = 32;
constexpr std::uint32_t kMaxThreads = 256;

/// Up to this many slots, a candidate is compared with every placed object. Larger layers use a spatial hash.
constexpr std::uint32_t kMaxScannedSlots = 64;

/// The most bodies in a leaf of an earlier layer's BVH.
constexpr std::uint32_t kLeafBodies = 4;

/// Work is counted in a warp's instructions, by high estimates. A launch stops after this much, and the next goes on.
constexpr std::int64_t kWorkPerLaunch = 8'000'000;

/// An array in the workspace, which is the memory that a block has for its scene.
template <typename T>
struct Place {
  std::uint32_t offset = 0;
};

/// Sorted by `major`, then by `minor`.
struct SortItem {
  std::uint64_t minor = 0;
  std::uint64_t value = 0;
  std::uint32_t major = 0;
};

/// The work of sorting so many items, making them included.
STREW_HOST_DEVICE std::int64_t work_of_sort(std::uint64_t items, std::uint32_t threads) {
  const std::int64_t bits = rules::bit_width(items);
  return static_cast<std::int64_t>(items / threads + 1) * (300 + 15 * bits * bits);
}

/// What has become of a slot.
struct Fate {
  static constexpr std::uint32_t kPlaced = 0x100;
  static constexpr std::uint32_t kAbsent = 0x200;

  rules::Position at;
  std::uint32_t draw = 0;
  std::uint32_t state = 0;  // 0 while the slot is open. For a refused slot, its furthest `Reason` so far.
  rules::Traits traits;
};

/// The broad phase's bounds on a body, rounding included. `at` is measured from the layer's `origin`.
struct alignas(16) Disc {
  rules::Vec<float> at;
  float outer = 0;  // Two bodies whose outer discs are apart do not conflict.
  float inner = 0;  // Two bodies whose inner discs are less than the `edge_gap` apart do.
};

/// A packed layer's slot that has a point of a lattice. They are listed by zone, then by point.
struct SitedSlot {
  rules::LatticePoint point;
  std::uint32_t slot = 0;
  std::uint32_t zone = 0;
};

/// The arrays of the layer at hand, each long enough for any layer of the scene.
struct Scratch {
  Place<rules::Layer> layer;
  Place<rules::Proximity> proximities;
  Place<rules::Proximity> targets;
  Place<std::uint64_t> strata;
  Place<rules::Portion> portions;
  Place<rules::Quota> quotas;
  Place<rules::Share> shares;
  Place<rules::Remainder> remainders;
  Place<std::uint16_t> tickets;
  Place<std::uint16_t> marks;
  Place<rules::Site> sites;
  Place<rules::Anchor> anchors;
  Place<rules::Anchor> supports;
  Place<std::uint32_t> anchor_of;
  Place<SortItem> sorted;
  Place<Fate> fates;
  Place<std::uint32_t> open;
  Place<rules::Body> bodies;
  Place<Disc> discs;
  Place<std::uint32_t> heads;
  Place<std::uint32_t> next;
  Place<std::uint32_t> run_counts;
  Place<SitedSlot> sited;
  Place<rules::Particle> particles;
  Place<std::uint32_t> neighbours;
  Place<std::uint32_t> colour_ends;
};

struct RecordHeader {
  std::uint32_t objects = 0;
  std::uint32_t nodes = 0;
  rules::IdLayout ids;
  bool local = false;
  bool has_supports = false;
};

/// What later layers need of a layer.
struct Record {
  bool keeps_bodies = false;
  bool keeps_parents = false;
  std::uint32_t first_serial = 0;
  int morton_shift = 0;  // Cuts the ticks from the layer's `origin` to 31 bits and a sign.
  Place<RecordHeader> header;
  Place<rules::Body> bodies;
  Place<rules::BvhNode> nodes;
  Place<rules::Anchor> anchors;
  Place<rules::Anchor> supports;
  Place<rules::Angle> yaws;
};

struct ZoneBounds {
  rules::Box pivots;        // Holds every pivot that the zone accepts.
  rules::Box with_outline;  // Also holds a given point that lies on its outline.
  bool has_area = false;
  std::uint32_t first_site = 0;  // Its part of the `plot_sites`.
  std::uint32_t sites = 0;
};

/// For a layer whose slots take points of a lattice.
struct LatticeRecipe {
  rules::Lattice given;          // That of a `hex` or a `grid`.
  Span<rules::Site> plot_sites;  // In place of `given`, where each plot has a lattice of its own.
  std::uint32_t footprint = 0;   // What has to fit at a point.
  Span<ZoneBounds> zones;
  rules::PackingRule packing;
  rules::Array<Span<rules::LatticePoint>, 2> steps;  // To a particle's neighbours, for strides of 2 and 3.
};

struct FamilyRecipe {
  Span<std::uint32_t> parent_layers;
  std::uint64_t max_children = 0;  // Of one parent, unless they share a total.
  bool is_total = false;
  bool inherits_zone = false;
  rules::StandsOn stands_on = rules::StandsOn::kGround;
};

/// A stroke that no footprint may come within `distance` of.
struct FlatStroke {
  /// For the broad phase, from the layer's `origin`.
  struct alignas(8) Bounds {
    rules::Vec<float> from;
    rules::Vec<float> along;
    float per_square = 0;  // 1 over the square of its length.
    float reach = 0;
  };

  Bounds bounds;
  rules::Stroke stroke;
  float distance = 0;
  float slack = 0;  // Its region's.
};

struct FlatInterior {
  rules::Region region;
  std::uint16_t test = 0;
  bool is_zone = false;  // Pivots must be inside it. Else they must be outside.
};

/// Those of a layer's static constraints that need no BVH: see `kernels/cuda/scenes/flat_rules.hpp`.
struct FlatRules {
  static constexpr std::uint32_t kMaxStrokes = 32;

  std::uint16_t tests = 0;  // The tests of a `CellClass` that they stand for.
  Span<FlatStroke> strokes;
  Span<FlatInterior> interiors;
  Span<std::uint32_t> proximities;  // Those whose bodies are listed before the layer's own.
  std::uint32_t max_earlier_objects = 0;
};

/// Where a layer's slots come from, for each seed.
enum class SlotSource : std::uint8_t { kFixed, kCounts, kChosenPoints, kPacking, kChildren, kSeats };

struct LayerRecipe {
  rules::Layer layer;  // With no key, nothing of earlier layers, and no slots unless they are fixed.
  rules::RowFormat format;
  rules::NameHash name;
  SlotSource source = SlotSource::kFixed;
  rules::CountRange count;        // In each zone, for each parent, or in all.
  bool counts_are_given = false;  // Each zone has a count of its own, which is in its quota.
  rules::IdLayout ids;            // Of a layer with no parents.
  FamilyRecipe family;
  LatticeRecipe lattice;
  Span<rules::Portion> portions;
  rules::Variety variety;
  Span<std::uint32_t> proximity_layers;  // For each proximity, the layer whose bodies it lacks, or `kNoLayer`.
  Span<std::uint32_t> target_layers;     // The same for each of the fields' targets.
  std::uint32_t faced_layer = kNoLayer;
  rules::Position origin;  // Amid the layer's pivots.
  FlatRules flat;
  bool is_hashed = false;
  rules::HashTable table;
  bool required = false;
  Record record;
  Span<rules::ColumnRun> runs;
  std::uint32_t first_slot = 0;  // The most slots that the earlier layers can have.
  std::int64_t planning_work = 0;
  std::int64_t step_work = 0;  // The work of taking one candidate on each thread through all the rules.
};

struct SceneProgram {
  Span<LayerRecipe> layers;
  Span<rules::TableSeats> seats;  // By footprint, if any layer has seats.
  Scratch scratch;
  Place<std::uint32_t> lineage;  // The parent of each parent, by serial number.
  std::uint32_t serials = 0;
  std::uint32_t workspace_bytes = 0;
  std::uint32_t slots = 0;    // The most that all layers can have.
  std::uint32_t columns = 0;  // Of a sampler's arrays.
  std::uint32_t retries = 0;
  std::uint32_t threads = kMinThreads;
  std::uint32_t launches = 1;  // Enough for any seed, if no refusal needs its reason.
};

struct SceneRefusal {
  std::uint64_t id = 0;
  std::int32_t asset = -1;
  rules::Reason reason = rules::Reason::kNone;
};

struct LayerCounts {
  std::uint32_t placed = 0;
  std::uint32_t refused = 0;
  std::uint32_t displaced = 0;  // `Slots::displaced`.
};

}  // namespace strew::scenes
