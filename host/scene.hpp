// A scene with every file read, every name resolved and every default filled in.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "host/error.hpp"
#include "host/geometry.hpp"

namespace strew::model {

template <typename T>
struct Range {
  T least{};
  T most{};
};

struct Obstacle {
  std::string name;
  Region region;
  double pad = 0;
  bool solid = true;
  std::vector<std::string> tags;
};

struct Zone {
  std::string name;
  Region region;
};

enum class Form : std::uint8_t { kPoint, kDisc, kRectangle, kSemicircle, kPolygon };

struct Asset {
  std::string name;
  Form form = Form::kPoint;
  double radius = 0;  // Of a disc or semicircle.
  Ring corners;       // Of a rectangle or polygon: convex and anticlockwise.
  Range<double> z;
  std::string model;
  std::string class_name;

  /// From the pivot to the furthest part of the footprint.
  double reach() const {
    double furthest = radius;
    for (const Point corner : corners)
      furthest = std::max(furthest, std::sqrt(corner.x * corner.x + corner.y * corner.y));
    return furthest;
  }
};

enum class Request : std::uint8_t { kCount, kDensity, kFill };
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
  std::vector<std::size_t> areas;  // One, or one for each listed zone under `per_zone`.
  Region exclude;
  bool contain_pivot = false;
  double margin = 0;
  std::vector<Weight> assets;  // None: bare points.
  Request request = Request::kCount;
  Range<std::uint64_t> count;  // In each area.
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
  std::vector<Obstacle> obstacles;
  std::vector<Zone> zones;
  std::vector<Area> areas;
  std::vector<Asset> assets;
  std::vector<Layer> layers;

  Input source;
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

  bool has_footprints(const Layer& layer) const {
    return std::ranges::any_of(layer.assets,
                               [&](const Weight& used) { return assets[used.asset].form != Form::kPoint; });
  }
};

}  // namespace strew::model
