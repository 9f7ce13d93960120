// A layer of the scene model: its request, and the rules that its objects keep.
#pragma once

#include "host/error.hpp"
#include "host/model/request.hpp"
#include "host/model/species.hpp"

namespace strew::model {

struct Weight {
  std::size_t asset = 0;
  double weight = 1;
};

struct Layer {
  std::string name;
  Location where;
  std::vector<std::size_t> areas;    // One, or one for each listed zone under `per_zone`. Points may have none.
  std::vector<std::size_t> sources;  // By area, the part that a `count` draws from. None: all of each.
  Region exclude;
  bool contain_pivot = false;
  double margin = 0;
  std::vector<Weight> assets;  // None: bare points. Assets that only a point list names come last, with weight 0.
  Request request;
  Distance spacing;
  bool collides = true;
  std::vector<Relation> keep_away;
  std::vector<Relation> within;
  Range<double> yaw{0, 360};
  Range<double> scale{1, 1};
  std::uint32_t attempts = 1;
  double relax = 0;
  bool required = false;
  GroundConstraints ground_constraints;
  Facing face;

  /// Under `count: {attribute, of}`, the running total of the counts, by area. The request's `count` is then from the
  /// least to the most that an area has.
  std::vector<std::uint64_t> count_ends;

  double yaw_step = 0;  // 0: any yaw in the range. Else its low end and whole steps from there.
  bool pinned = false;  // Its objects are only grounded. No rule applies to them.
  std::vector<Attribute> attributes;

  /// One for each of `assets`, or one for bare points. Empty if all objects are set up alike, and none has a `lean`, a
  /// `sink` or a field in its scale or spacing. With species, the layer's `spacing`, `scale`, `align` and `embed` are
  /// only bounds over them, which `settle_species` sets, as it does these two.
  std::vector<Species> species;
  double min_spacing = 0;
  double max_lean = 0;

  bool true_shapes = false;  // `collision: mesh`.
  bool rests = false;        // `rest: stable`.
  bool floats = false;       // It has a `lift`, or it tumbles.
  Range<double> lift;
  bool tumbles = false;

  bool balanced = false;  // `balance: class`. The weights of each class then sum to 1.
  bool unique = false;

  /// True if its objects stand on no floor and may point any way, so that distances to them are in three dimensions.
  bool is_free() const { return floats || request_as<FacesRequest>() != nullptr; }

  /// The species of the i-th of `assets`, or of bare points. A layer with no species gives its own settings.
  Species species_at(std::size_t i) const;

  /// True if some object may stand out of the vertical.
  bool may_tilt() const { return ground_constraints.align > 0 || max_lean > 0; }

  /// The fields that decide where the layer's objects go and what they are, without those of `attributes`.
  std::vector<FieldId> placing_fields() const;

  /// Null if the request is of another kind.
  template <typename Kind>
  const Kind* request_as() const {
    return std::get_if<Kind>(&request);
  }

  // Properties of the request. Each is false, zero or empty for a kind that has no such thing.

  bool draws_from_zone() const { return traits_of(request).origin == Origin::kZones; }
  bool has_parents() const { return traits_of(request).origin == Origin::kParents; }
  bool in_cells() const { return traits_of(request).spread == Spread::kInCell; }
  bool has_sites() const { return traits_of(request).spread == Spread::kAtSite; }
  bool saturates() const;
  bool stands_on_parents() const { return traits_of(request).support == Support::kParent; }

  /// Each slot draws from the whole of one zone.
  bool scatters_over_zone() const { return draws_from_zone() && traits_of(request).spread == Spread::kAnywhere; }

  /// The layer's sites come out as they were given.
  bool is_exact() const;

  /// A site on illegal ground is left out, and is no refusal.
  bool has_optional_sites() const;

  /// How many slots each of the layer's areas has, or its lines have in all, if it asks for a `count` of its own.
  std::optional<Range<std::uint64_t>> count() const;

  /// What that comes to over all the areas.
  Range<std::uint64_t> total_count() const;

  /// Which of `areas` the slot with this id keeps to, if no seed changes that.
  std::optional<std::size_t> area_of_slot(std::uint64_t id) const;

  bool is_packed() const;
  double density() const;
  FieldId density_field() const;
  double jitter() const;

  /// The layers that this layer's objects belong to. Only seats have several.
  std::span<const std::size_t> parents() const;
  const Children* children() const;
  bool shares_a_total() const;
  bool inherits_zone() const;

  /// How far a child is from its parent's pivot. None if the parent's own footprint decides that.
  std::optional<Range<double>> ring() const;

  /// The bounds of the points that the request itself gives, without jitter.
  Bounds point_bounds() const;
  std::span<const ListedPoint> points() const;
  std::span<const FloorName> point_floors() const;

  /// The largest scale, in `scale` or on a listed point.
  double max_scale() const;

  bool has_guests() const;
  std::span<const Guest> guests() const;

  /// A row for each listed point or guest.
  const Extras& extras() const;
};

/// Makes the layer's own settings bounds over its `species`: the hull of their scales, the largest spacing, `align` and
/// lean, and `embed` if any embeds or sinks. An end is `kUnlimited` or beyond where a field has no bound.
void settle_species(std::span<const Field> fields, Layer& layer);

}  // namespace strew::model
