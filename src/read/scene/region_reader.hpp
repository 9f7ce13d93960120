#pragma once

#include <map>

#include "src/read/shapes/shape_reader.hpp"

namespace strew::scene {

/// The namespace that obstacles, zones and layers share, and the regions that are made of its names and of shapes.
class RegionReader {
 public:
  RegionReader(model::Scene& scene, const Reading& reading) : scene_(&scene), reading_(&reading) {}

  /// Gives the name the next index of its kind. `definition` is read when first needed, so order does not matter.
  void declare(const std::string& name, const Location& where, model::Target target, const Value& definition);

  /// Reads every declared obstacle and zone into the scene.
  void read_declared();

  /// A shape, a name, or a list of them.
  model::Region read(const Value& region) { return read_shapes(region).region; }
  Shapes read_shapes(const Value& region);

  /// Merges a region by `merge_into_area`. `about` is the entry that errors name.
  model::Area merge(const model::Region& region, const Value& about, bool keep_circles = false) const;

  /// The index in the scene of the region's area, or of its part in `limit`. Layers with the same zone share one.
  std::size_t area_of(model::Region region, const std::optional<model::Region>& limit, const Value& about);

  /// Adds an area that no other layer shares, and returns its index in the scene.
  std::size_t add_area(model::Area area);

  /// Warns of obstacles and zones that lie nowhere near any layer, which mostly means a file in another system.
  void warn_of_strays() const;

  /// What `name` stands for, to a layer that has so many before it.
  model::Relation look_up(const std::string& name, const Location& where, std::size_t earlier_layers) const;

 private:
  enum class State : std::uint8_t { kUnread, kReading, kRead };

  struct Entry {
    model::Target target;
    std::size_t index;
    Location where;
    Value definition;
    State state = State::kUnread;
    std::size_t mentions = 0;  // Of names in its definition, were theirs written out.
    std::vector<std::shared_ptr<const ShapeSource>> sources{};
  };

  struct SharedArea {
    model::Region region;
    std::optional<model::Region> limit;
    std::size_t index = 0;
  };

  const model::Region& region_named(const std::string& name, const Location& where);
  Shapes read_counting(const Value& region, Use use, std::size_t& mentions);
  Shapes read_obstacle(const Value& definition, model::Obstacle& obstacle, std::size_t& mentions);

  model::Scene* scene_;
  const Reading* reading_;
  std::map<std::string, Entry> names_;
  std::size_t depth_ = 0;                                                          // Of the names that are being read.
  std::multimap<std::pair<model::Point, model::Point>, SharedArea> shared_areas_;  // By the bounds of their regions.
};

}  // namespace strew::scene
