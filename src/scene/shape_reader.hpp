#pragma once

#include "src/scene/polygon_tools.hpp"
#include "src/scene/provenance.hpp"
#include "src/scene/yaml_value.hpp"

namespace strew::scene {

/// Reads one shape of any kind into valid geometry. `scene` already has its units and crs.
class ShapeReader {
 public:
  ShapeReader(const model::Scene& scene, const PolygonTools& tools, Provenance& provenance)
      : scene_(&scene), tools_(&tools), provenance_(&provenance) {}

  /// `other_keys` are those that the map may hold beside the shape's own.
  model::Region read(const Value& shape, const std::vector<std::string>& other_keys = {}) const;

 private:
  model::Region read_file(const Value& shape, const Value& file) const;

  /// Repairs the polygons, and gives lines their width and points their radius. `source` is the entry they came from.
  model::Region finish(RawShapes shapes, const Value& shape, const Value& source) const;

  const model::Scene* scene_;
  const PolygonTools* tools_;
  Provenance* provenance_;
};

}  // namespace strew::scene
