// A scene with every file read, every name resolved and every default filled in.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "host/error.hpp"
#include "host/model/arrangement.hpp"
#include "host/model/quaternion.hpp"
#include "host/model/tags.hpp"

namespace strew::model {

struct Obstacle {
  std::string name;
  Region region;
  double pad = 0;
  bool solid = true;
  std::vector<std::string> tags;
  Range<double> z{-kUnlimited, kUnlimited};

  bool has_heights() const { return z.max < kUnlimited; }

  std::uint8_t context_tags() const {
    std::uint8_t found = tags_in(name);
    for (const std::string& tag : tags) found |= tags_in(tag);
    return found;
  }
};

struct Zone {
  std::string name;
  Region region;
};

enum class Form : std::uint8_t { kPoint, kDisc, kRectangle, kSemicircle, kPolygon };

/// A footprint about a pivot.
struct Plan {
  Form form = Form::kPoint;
  double radius = 0;  // Of a disc or semicircle.
  Ring corners;       // Of a rectangle or polygon: convex and anticlockwise.

  /// From the pivot to the furthest part of the footprint.
  double reach() const {
    double furthest = radius;
    for (const Point corner : corners)
      furthest = std::max(furthest, std::sqrt(corner.x * corner.x + corner.y * corner.y));
    return furthest;
  }

  /// From the pivot to the middle of the footprint, if that is further than the footprint is long. Else 0.
  double offset_from_pivot() const {
    Bounds bounds;
    bounds.add(corners);
    const Point middle{(bounds.low.x + bounds.high.x) / 2, (bounds.low.y + bounds.high.y) / 2};
    const double offset = std::sqrt(middle.x * middle.x + middle.y * middle.y);
    return !corners.empty() && offset > bounds.longest_side() ? offset : 0;
  }
};

/// Its footprint and heights are those after `rotate`, and with room for the chairs.
struct Asset : Plan {
  std::string name;
  Range<double> z;
  std::string model;
  std::string class_name;
  Point3 rotate;
  std::string mesh;  // As from the scene file's folder.
  Mesh shape;        // That mesh, before `rotate`. Only exports use it.
  bool y_up = false;
  double unit_scale = 1;
  Seats seats;
  Plan table;  // Without that room, if it has seats.

  const Plan& top_face() const { return seats.style == SeatStyle::kNone ? *this : table; }
};

enum class Request : std::uint8_t { kCount, kDensity, kFill, kAround, kOnTop, kSeats, kListed, kGrid, kHex };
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
  std::vector<Weight> assets;  // None: bare points. Those that only a point list names come last, with weight 0.
  Request request = Request::kCount;
  Range<std::uint64_t> count;  // In each area, or for each parent.
  double density = 0;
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

  std::vector<std::size_t> parents;  // Layers. Only seats have several.
  bool inherits_zone = false;        // Each child keeps to the area that its parent is in.
  Range<double> radius;              // Of `around`.
  bool is_total = false;             // `count` is for all parents, or for the whole `hex` lattice.
  std::vector<ListedPoint> points;
  std::vector<FloorName> point_floors;
  Lattice lattice;
  double jitter = 0;
  bool packed = false;
  Facing face;
  bool has_guests = false;
  std::vector<Guest> guests;  // By id. Those who declined are left out.
  Extras extras;              // A row for each point or guest.

  bool has_sites() const { return request >= Request::kSeats; }
  bool in_cells() const { return request == Request::kDensity || request == Request::kFill; }

  /// Its points come out as they were given.
  bool is_exact() const { return has_sites() && jitter == 0; }
};

/// A file that went into the scene, named as from the scene file's folder.
struct Input {
  std::string path;
  std::string digest;
};

struct Scene {
  std::uint64_t seed = 0;
  std::string units = "m";
  std::string crs;
  std::vector<Surface> surfaces{Surface{}};
  double level_gap = kUnlimited;
  std::vector<Obstacle> obstacles;
  std::vector<Zone> zones;
  std::vector<Area> areas;
  std::vector<Asset> assets;
  std::vector<Layer> layers;

  Input source;
  std::string folder;  // Absolute. Where the inputs' paths start; it is not stored.
  std::string text;
  std::vector<Input> inputs;
  std::vector<std::string> warnings;
  double load_seconds = 0;

  const Region& region_of(const Relation& relation) const {
    return relation.target == Target::kObstacle ? obstacles[relation.index].region : zones[relation.index].region;
  }

  const std::string& name_of(const Relation& relation) const {
    if (relation.target == Target::kLayer) return layers[relation.index].name;
    return relation.target == Target::kObstacle ? obstacles[relation.index].name : zones[relation.index].name;
  }

  /// The ground is one endless level plane, all alike.
  bool is_flat() const {
    return surfaces.size() == 1 && surfaces[0].is_deck() && !surfaces[0].bounded && surfaces[0].classes.empty();
  }

  /// What a guest list calls a table: its name in a point list, or else its id.
  std::string label_of(const Layer& seats, TableName table) const {
    const Layer& tables = layers[table.layer];
    if (const std::string* name = tables.extras.name_of(table.id); name != nullptr && !tables.has_guests) return *name;
    return (seats.parents.size() > 1 ? tables.name + "/" : "") + std::to_string(table.id);
  }

  bool has_meshes() const { return std::ranges::any_of(surfaces, &Surface::has_faces); }

  bool has_footprints(const Layer& layer) const {
    return std::ranges::any_of(layer.assets,
                               [&](const Weight& used) { return assets[used.asset].form != Form::kPoint; });
  }
};

}  // namespace strew::model
