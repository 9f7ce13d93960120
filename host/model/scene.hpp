// A scene with every file read, every name resolved and every default filled in.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "host/model/asset.hpp"
#include "host/model/layer.hpp"
#include "host/model/tags.hpp"

namespace strew::model {

struct Obstacle {
  std::string name;
  Region region;
  double pad = 0;
  bool solid = true;
  std::vector<std::string> tags;
  Range<double> z{-kUnlimited, kUnlimited};
  Mesh shape;  // Its true shape. Only for a mesh with no stated `z`, in a scene with `collision: mesh`.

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

/// A file that went into the scene, named as from the scene file's folder.
struct Input {
  std::string path;
  std::string digest;
};

struct Scene {
  std::uint64_t seed = 0;
  std::string units = "m";
  std::string crs;
  std::optional<Point3> origin;  // As stated. It is only for exports.
  std::vector<Surface> surfaces{Surface{}};
  double level_gap = kUnlimited;
  double gap = 0;  // Between any two objects that collide.
  std::uint32_t retries = 0;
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
