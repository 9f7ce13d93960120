// A scene and its rows, indexed for the verifier's checks.
#pragma once

#include "host/verify/placements.hpp"
#include "host/verify/request_indexes.hpp"
#include "host/verify/row_set.hpp"
#include "host/verify/terrain.hpp"
#include "host/verify/true_shapes.hpp"

namespace strew::verify {

/// The heights that something takes up, and what it stands on.
struct Heights {
  double ground = 0;
  double low = 0;
  double high = 0;
  bool on_deck = false;
  std::int32_t floors_of = -1;  // The asset whose own floors it stands on.

  bool operator==(const Heights&) const = default;
};

struct Placed {
  const Row* row = nullptr;
  Footprint footprint;
  Heights heights;
  double spacing = 0;  // The least that its own may be, on its likeliest floor.
  const Placed* parent = nullptr;
  const Placed* support = nullptr;        // The object whose top it stands on.
  const model::Stance* stance = nullptr;  // Under `rest: stable`, the one that it is nearest to lying in.
  bool is_orphan = false;                 // The object's parent is not among the rows, and may be outside the window.
  bool on_unknown_top = false;            // The object's support is not among the rows, and may be outside the window.
};

struct PlacedLayer {
  std::vector<Placed> objects;
  BoundsIndex index;    // Of the pivots and reaches. It may leave out an object that repeats an earlier one.
  double reach = 0;     // The widest of the objects' footprints.
  SpaceIndex in_space;  // Of the prisms and pivots of free objects. These are in `index` only if it is needed too.
};

/// Whether a doubtful case counts: not against a row, but in its favour.
enum class Doubt : std::int8_t { kNo = 1, kYes = -1 };

/// Which rows a world holds.
struct Scope {
  std::uint64_t scene = 0;
  std::string scene_name{};                 // Empty, unless there are several scenes. A number is the seed.
  std::optional<Window> core{};             // Only rows in it are checked; the rest are their neighbours and kin.
  std::span<const std::uint64_t> placed{};  // By layer, in the whole scene. Empty: the world holds them all.
};

/// What the scene allows a layer's objects.
struct LayerExtent {
  model::Bounds pivots;
  double reach = 0;
  double tether = 0;  // From a parent's pivot.
};

/// What a layer's rules come to, worked out once.
struct LayerRules {
  model::Species plain;  // For a layer with no species, and for a row whose asset is none of its layer's.
  bool reads_fields = false;
  bool is_free = false;
  bool is_posed = false;
  std::vector<std::pair<std::size_t, double>> layers_measured{};  // By its fields' distances, each with its reach.
  std::vector<std::int32_t> attribute_sources{};
};

/// The shapes of a field's own.
struct IndexedField {
  explicit IndexedField(const model::Field& field, double skin);

  IndexedRegion outline;
  std::vector<IndexedRegion> features;
  BoundsIndex feature_index;
};

class World {
 public:
  /// A world with no rows.
  World(const model::Scene& checked, const Reading& how);

  /// A copy, which shares the scene's indexes.
  World with(const Scope& other) const;

  /// The seed that the rows were placed with.
  std::uint64_t seed() const { return reading.seed.value_or(scene->seed); }

  bool is_checked(const Row& row) const { return !scope.core || scope.core->holds(row.x, row.y); }

  std::uint64_t placed_in(std::size_t layer) const {
    return scope.placed.empty() ? layers[layer].objects.size() : scope.placed[layer];
  }

  /// True if the layer may have a pivot within `distance` of the point, and outside the window.
  bool may_lie_outside(std::size_t layer, Point point, double distance) const;

  const model::Layer& layer_of(const Placed& object) const { return scene->layers[object.row->layer]; }

  const model::Species& species_of(const Row& row) const;
  bool reads_fields(const Placed& object) const { return layer_rules[object.row->layer].reads_fields; }

  bool is_free(const Placed& object) const { return layer_rules[object.row->layer].is_free; }

  /// How far a row may undercut a distance. Snapping may have moved a region by `slack` towards another tool's rows;
  /// strew's own keep clear of that too.
  double tolerance(const Placed& object, double slack = 0) const {
    return reading.foreign || layer_of(object).is_exact() ? 1000 * nanometre + slack : nanometre;
  }

  bool share_height(const Heights& a, const Heights& b, Doubt doubt) const;
  bool same_level(const Heights& a, const Heights& b, Doubt doubt) const;
  Heights heights_of(model::Range<double> z) const;

  /// True if `test` accepts the index of an obstacle that may be within `reach` of the point, pad included.
  template <typename Test>
  bool any_obstacle(Point point, double reach, Test test) const {
    return obstacle_index_->any(bounds_about(point, reach), test);
  }

  /// The first object of the layer that `test` accepts, among those that may be so near.
  template <typename Test>
  const Placed* find(std::size_t layer, const BoundsIndex::Near& near, Test test) const {
    const Placed* found = nullptr;
    layers[layer].index.any_near(near, [&](std::size_t i) {
      if (test(layers[layer].objects[i])) found = &layers[layer].objects[i];
      return found != nullptr;
    });
    return found;
  }

  /// The same for a free layer, among its objects before `end` whose bounds may meet the box.
  template <typename Test>
  const Placed* find(std::size_t layer, const Box& box, std::size_t end, Test test) const {
    const Placed* found = nullptr;
    const auto accepts = [&](std::size_t i) {
      if (test(layers[layer].objects[i])) found = &layers[layer].objects[i];
      return found != nullptr;
    };
    layers[layer].in_space.any(box, accepts, end);
    return found;
  }

  std::string label(const Row& row) const;

  /// `what()` follows the row's label. Rows that are not checked here are passed over.
  template <typename What>
  void report(Findings& findings, std::string_view rule, const Row& row, What what) const {
    if (is_checked(row))
      findings.add(std::string(rule), {Subject::kRow, scope.scene, row.layer, row.id},
                   [&] { return label(row) + " " + what(); });
  }

  const model::Scene* scene;
  Reading reading;
  double nanometre;
  double skin;
  double step;  // The highest that carries a mesh's floor on.
  const TrueShapes* shapes = nullptr;
  std::span<const model::SurfaceRecord> records;
  std::span<const IndexedSurface> surfaces;
  std::span<const IndexedRegion> obstacles;
  std::span<const IndexedRegion> zones;
  std::span<const IndexedRegion> excluded;
  std::span<const IndexedArea> areas;
  std::span<const IndexedField> fields;
  std::span<const LayerExtent> extents;
  std::span<const LayerRules> layer_rules;
  std::span<const IndexedRequest> requests;  // By layer.
  Scope scope;
  const RowSet* rows = nullptr;
  std::vector<PlacedLayer> layers;

 private:
  struct Indexes;

  std::shared_ptr<const Indexes> indexes_;  // Owns what the spans show.
  const BoundsIndex* obstacle_index_;
};

}  // namespace strew::verify
