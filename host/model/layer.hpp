// A layer of the scene model: its request, and the rules that its objects keep.
#pragma once

#include "host/error.hpp"
#include "host/model/request.hpp"

namespace strew::model {

enum class Measure : std::uint8_t { kCenter, kFootprint };
enum class Target : std::uint8_t { kObstacle, kZone, kLayer };

struct Distance {
  double distance = 0;
  Measure measure = Measure::kCenter;
};

/// An entry of `keep_away` or `within`.
struct Relation {
  Target target = Target::kObstacle;
  std::size_t index = 0;
  Distance by;
};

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
  bool saturates() const { return traits_of(request).goal == Goal::kSaturation; }
  bool stands_on_parents() const { return traits_of(request).support == Support::kParent; }

  /// Each slot draws from the whole of one zone.
  bool scatters_over_zone() const { return draws_from_zone() && traits_of(request).spread == Spread::kAnywhere; }

  /// The layer's sites come out as they were given.
  bool is_exact() const { return has_sites() && jitter() == 0; }

  /// A site on illegal ground is left out, and is no refusal.
  bool has_optional_sites() const;

  bool is_packed() const;
  double density() const;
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

}  // namespace strew::model
