// What a layer asks for: one struct for each kind of request, with its traits.
//
// A new kind is added to `Request`. The compiler then asks for its slots and cost (compile/requests.cpp), its checks
// (verify/requests.cpp) and its stored form (src/stored/stored_request.cpp). Other code asks `Layer` for properties.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "host/model/along.hpp"
#include "host/model/arrangement.hpp"

namespace strew::model {

/// What decides where a request's objects can be.
enum class Origin : std::uint8_t {
  kZones,
  kParents,    // The kind has `parents()`.
  kOwnPoints,  // The kind has `point_bounds()`.
};

/// Where one slot's candidates fall.
enum class Spread : std::uint8_t {
  kAnywhere,  // In its whole zone, or all about its parent.
  kInCell,    // In one cell of a world-aligned grid.
  kAtSite,    // At one given point or on a given line, or within `jitter` of it.
};

enum class Goal : std::uint8_t {
  kNumber,      // A slot that finds no room is a refusal.
  kSaturation,  // As many as fit, and no refusals.
};

enum class Support : std::uint8_t { kGround, kParent };

struct RequestTraits {
  /// No trait has a default, so that each kind states them all.
  constexpr RequestTraits(std::string_view its_key, Origin its_origin, Spread its_spread, Goal its_goal,
                          Support its_support, std::uint32_t its_attempts)
      : key(its_key),
        origin(its_origin),
        spread(its_spread),
        goal(its_goal),
        support(its_support),
        default_attempts(its_attempts) {}

  std::string_view key;  // In a scene, and in a stored scene.
  Origin origin;
  Spread spread;
  Goal goal;
  Support support;
  std::uint32_t default_attempts;  // Sites with no jitter get one.
};

struct CountRequest {
  static constexpr RequestTraits kTraits{"count",       Origin::kZones,   Spread::kAnywhere,
                                         Goal::kNumber, Support::kGround, 1000};

  Range<std::uint64_t> count;  // In each of the layer's areas.
  bool packed = false;
};

struct DensityRequest {
  static constexpr RequestTraits kTraits{"density",     Origin::kZones,   Spread::kInCell,
                                         Goal::kNumber, Support::kGround, 32};

  double density = 0;        // For each square unit of legal ground. With a field, the most that it can be.
  FieldId field = kNoField;  // The density at each place.
};

struct FillRequest {
  static constexpr RequestTraits kTraits{"fill", Origin::kZones, Spread::kInCell, Goal::kSaturation, Support::kGround,
                                         16};
};

/// A number of children for the objects of one earlier layer.
struct Children {
  std::size_t parent = 0;
  Range<std::uint64_t> count;
  bool is_total = false;                       // `count` is shared among all parents. Else each parent gets that many.
  std::optional<Range<std::uint64_t>> each{};  // Beside a total: how many a parent may have. None: equal shares.

  std::span<const std::size_t> parents() const { return {&parent, 1}; }
};

struct AroundRequest : Children {
  static constexpr RequestTraits kTraits{"around",      Origin::kParents, Spread::kAnywhere,
                                         Goal::kNumber, Support::kGround, 1000};

  Range<double> radius;         // From the parent's pivot.
  bool inherits_zone = false;   // Each child keeps to the area that its parent is in.
  Range<double> angle{0, 360};  // Anticlockwise from the parent's front.
  bool in_sight = false;
};

struct OnTopRequest : Children {
  static constexpr RequestTraits kTraits{"on_top_of",   Origin::kParents, Spread::kAnywhere,
                                         Goal::kNumber, Support::kParent, 1000};
};

struct GuestList {
  std::vector<Guest> guests;  // By id. Guests who declined are left out.
  Extras extras;              // A row for each guest.
};

struct SeatsRequest {
  static constexpr RequestTraits kTraits{"on_seats_of", Origin::kParents, Spread::kAtSite,
                                         Goal::kNumber, Support::kGround, 1000};

  std::vector<std::size_t> tables;     // Earlier layers.
  std::optional<GuestList> occupants;  // None: every seat is taken.

  std::span<const std::size_t> parents() const { return tables; }
};

struct ListedRequest {
  static constexpr RequestTraits kTraits{"at",          Origin::kOwnPoints, Spread::kAtSite,
                                         Goal::kNumber, Support::kGround,   1000};

  std::vector<ListedPoint> points;
  std::vector<FloorName> floors;  // The floors that the points name.
  Extras extras;                  // A row for each point.
  double jitter = 0;

  Bounds point_bounds() const;
};

struct GridRequest {
  static constexpr RequestTraits kTraits{"grid",        Origin::kOwnPoints, Spread::kAtSite,
                                         Goal::kNumber, Support::kGround,   1000};

  Point origin;
  Point step;
  std::array<std::uint64_t, 2> shape{};  // Columns and rows.
  double rotation = 0;
  double jitter = 0;

  std::uint64_t size() const { return shape[0] * shape[1]; }
  Bounds point_bounds() const;
};

/// The legal points of a lattice over the zone: `hex`, or a `grid` with no `shape`.
struct LatticeRequest {
  static constexpr RequestTraits kTraits{"hex", Origin::kZones, Spread::kAtSite, Goal::kNumber, Support::kGround, 1000};

  Point origin;
  Point step;  // Along a row and between rows, both above 0. A hexagonal lattice has its pitch, and 0.
  double rotation = 0;
  double jitter = 0;
  std::optional<Range<std::uint64_t>> count;  // In each of the layer's areas. None: every legal point.
  Region plots{};           // Under `longest_edge`, the zone before it is merged. Each part has a lattice of its own.
  bool has_origin = false;  // All plots' lattices go through `origin`. Else each is fitted to its longest edge.

  bool is_hexagonal() const { return step.y == 0; }
};

struct AlongRequest : Along {
  static constexpr RequestTraits kTraits{"along",       Origin::kOwnPoints, Spread::kAtSite,
                                         Goal::kNumber, Support::kGround,   1000};

  Range<std::uint64_t> count;  // Unused under `every`.
  double jitter = 0;
  Tracks tracks;  // Not stored: `lay_tracks` makes them from the rest of the layer.

  Range<std::uint64_t> slots() const {
    return has_stations() ? Range<std::uint64_t>{tracks.stations.size(), tracks.stations.size()} : count;
  }
  Bounds point_bounds() const { return tracks.bounds; }
};

/// On the faces of the meshes that the layer's floors name. It has a `count`, or it `fills` them, or else it is
/// `dense`.
struct FacesRequest {
  static constexpr RequestTraits kTraits{"on_faces",    Origin::kOwnPoints, Spread::kAnywhere,
                                         Goal::kNumber, Support::kGround,   1000};

  std::optional<Range<std::uint64_t>> count;
  DensityRequest dense;
  bool fills = false;
  Ring outline;  // Holds every pivot.

  Bounds point_bounds() const {
    Bounds bounds;
    bounds.add(outline);
    return bounds;
  }
};

using Request = std::variant<CountRequest, DensityRequest, FillRequest, AroundRequest, OnTopRequest, SeatsRequest,
                             ListedRequest, GridRequest, LatticeRequest, AlongRequest, FacesRequest>;

const RequestTraits& traits_of(const Request& request);

/// An empty request of the kind that has this key.
std::optional<Request> request_named(std::string_view key);

}  // namespace strew::model
