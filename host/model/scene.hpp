// A scene with every file read, every name resolved and every default filled in.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "host/model/layer.hpp"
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
  double radius = 0;  // The radius of a disc or semicircle.
  Ring corners;       // The corners of a rectangle or polygon: convex and anticlockwise.

  /// The distance from the pivot to the furthest part of the footprint.
  double reach() const {
    double furthest = radius;
    for (const Point corner : corners)
      furthest = std::max(furthest, std::sqrt(corner.x * corner.x + corner.y * corner.y));
    return furthest;
  }

  /// The distance from the pivot to the middle of the footprint, if that is further than the footprint is long. Else 0.
  double offset_from_pivot() const {
    Bounds bounds;
    bounds.add(corners);
    const Point middle{(bounds.low.x + bounds.high.x) / 2, (bounds.low.y + bounds.high.y) / 2};
    const double offset = std::sqrt(middle.x * middle.x + middle.y * middle.y);
    return !corners.empty() && offset > bounds.longest_side() ? offset : 0;
  }
};

/// An asset's footprint and heights are those after `rotate`, and with room for the chairs.
struct Asset : Plan {
  std::string name;
  Range<double> z;
  std::string model;
  std::string class_name;
  Point3 rotate;
  std::string mesh;  // As from the scene file's folder.
  Mesh shape;        // The mesh's triangles, before `rotate`. Only exports use them.
  bool y_up = false;
  double unit_scale = 1;
  Seats seats;
  Plan table;  // The footprint without the room for chairs, if the asset has seats.

  const Plan& top_face() const { return seats.style == SeatStyle::kNone ? *this : table; }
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
  std::vector<Field> fields;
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
    if (const std::string* name = tables.extras().name_of(table.id); name != nullptr && !tables.has_guests())
      return *name;
    return (seats.parents().size() > 1 ? tables.name + "/" : "") + std::to_string(table.id);
  }

  bool has_meshes() const { return std::ranges::any_of(surfaces, &Surface::has_faces); }

  bool has_footprints(const Layer& layer) const {
    return std::ranges::any_of(layer.assets,
                               [&](const Weight& used) { return assets[used.asset].form != Form::kPoint; });
  }
};

}  // namespace strew::model
