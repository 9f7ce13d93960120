// A request as resolved.json holds it: every layer has the fields of every kind, at their defaults where unused.
#pragma once

#include "host/model/request.hpp"

namespace strew {

/// A grid, or with no `shape`, a lattice over the zone. A hexagonal one has its pitch and 0 as its `step`.
struct StoredLattice {
  model::Point origin;
  model::Point step;
  std::array<std::uint64_t, 2> shape{};
  double rotation = 0;
  model::Region plots{};
  bool has_origin = false;
};

struct StoredRequest {
  std::string request = "count";
  model::Range<std::uint64_t> count;
  double density = 0;
  model::FieldId density_field = model::kNoField;
  std::vector<std::size_t> parents;
  bool inherits_zone = false;
  model::Range<double> radius;
  bool is_total = false;  // Of `hex` and `on_faces`: it has a `count`.
  std::vector<model::ListedPoint> points;
  std::vector<model::FloorName> point_floors;
  StoredLattice lattice;
  double jitter = 0;
  bool packed = false;
  bool has_guests = false;
  std::vector<model::Guest> guests;
  model::Extras extras;
  model::Along along;
  model::Range<double> angle{0, 360};
  bool fills = false;
  model::Ring outline;
  bool in_sight = false;
  bool has_each = false;
  model::Range<std::uint64_t> each;
};

StoredRequest store_request(const model::Request& request);

/// Nothing if the record is damaged: its kind is unknown, or it has parents, points or guests that do not suit it.
std::optional<model::Request> restore_request(StoredRequest stored);

}  // namespace strew
