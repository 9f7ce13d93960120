// What the module's vector and raster readers share: GDAL's messages, and coordinate systems.
#pragma once

#include <stdexcept>

#include "src/modules/gdal/handles.hpp"
#include "src/modules/gdal/reader.hpp"

namespace strew::gdal {

constexpr const char* kNoNetwork = "; a scene never uses the network, so save a copy and name that";

/// Keeps GDAL's messages off the terminal, and its first failure for ours.
class Messages {
 public:
  Messages() { CPLPushErrorHandlerEx(&Messages::note, this); }
  ~Messages() { CPLPopErrorHandler(); }
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;

  bool failed() const { return !failure_.empty(); }
  void forget() { failure_.clear(); }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  static void CPL_STDCALL note(CPLErr level, CPLErrorNum /*number*/, const char* text) {
    auto* messages = static_cast<Messages*>(CPLGetErrorHandlerUserData());
    // libjpeg only warns of a file that is cut short, and fills in the rest.
    const bool is_failure =
        level >= CE_Failure || std::string_view(text).find("Premature end") != std::string_view::npos;
    if (is_failure && !messages->failed()) messages->failure_ = text;
  }

  std::string failure_;
};

System parse_crs(const std::string& name, const Messages& messages);
Crs describe(OGRSpatialReferenceH whole);

/// Describes the system of a file whose data lie within `bounds`.
Crs describe(OGRSpatialReferenceH crs, const model::Bounds& bounds, const Messages& messages);

std::string wkt_of(OGRSpatialReferenceH crs);

/// A system without its vertical part.
System plan_part_of(OGRSpatialReferenceH crs);

/// True if the system's third axis points down.
bool has_depths(OGRSpatialReferenceH crs);

/// A geographic system's unit is measured along the equator.
double metres_per_unit_of(OGRSpatialReferenceH crs);

/// 360 for a geographic system in degrees.
double full_turn_in(OGRSpatialReferenceH crs);

/// True for null too.
bool is_empty(OGRSpatialReferenceH crs);

/// False if it is empty, and for what GeoPackage calls an undefined geographic or Cartesian system.
bool is_system(OGRSpatialReferenceH crs);

/// Must be called behind the fence. The transform that it returns may be called on any thread.
Transform transform_between(OGRSpatialReferenceH from, OGRSpatialReferenceH to, const Messages& messages);

// The reader's methods.
Crs crs_of_vectors(const VectorSource& source);
VectorData read_vectors(const VectorSource& source, const std::string& crs);
void reproject(VectorData& data, OGRSpatialReferenceH own, const std::string& crs, const Messages& messages);
RasterData read_raster(const RasterSource& source);
void relate(RasterData& data, const std::string& crs);
std::unique_ptr<PointTable> create_geopackage(const std::string& path, const std::string& crs,
                                              std::span<const exports::Column> columns);
std::string encode_geotiff(const FloatImage& image, const std::string& crs);

}  // namespace strew::gdal
