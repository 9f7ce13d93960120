// Choosing a layer of a vector file, and reading its features.
#pragma once

#include <set>

#include "src/modules/gdal/systems.hpp"

namespace strew::gdal {

/// One layer of an open file, filtered.
class OpenLayer {
 public:
  OpenLayer(const VectorSource& source, Messages& messages);
  ~OpenLayer();
  OpenLayer(const OpenLayer&) = delete;
  OpenLayer& operator=(const OpenLayer&) = delete;

  /// The layer's coordinate system, or null if it has none.
  OGRSpatialReferenceH crs() const;

  /// Reads the features, in the layer's own coordinate system.
  VectorData read(Messages& messages);

 private:
  OGRLayerH choose_layer();
  void check_drawing_layer(const std::set<std::string>& found) const;

  const VectorSource* source_;
  std::string path_;
  std::vector<Dataset> datasets_;
  GDALDatasetH dataset_ = nullptr;
  OGRLayerH layer_ = nullptr;
  bool is_drawing_ = false;
  std::string drawing_layer_;  // The chosen layer of a CAD drawing, or empty for all.
};

}  // namespace strew::gdal
