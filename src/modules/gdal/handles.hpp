// Owners for what GDAL's C interface hands out.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/modules/gdal/library.hpp"

namespace strew::gdal {

/// `Function` is the address of one of the pointers in library.hpp.
template <auto Function>
struct FreedBy {
  template <typename T>
  void operator()(T* owned) const {
    (*Function)(owned);
  }
};

template <typename Handle, auto Function>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, FreedBy<Function>>;

using Dataset = Owned<GDALDatasetH, &GDALClose>;
using Feature = Owned<OGRFeatureH, &OGR_F_Destroy>;
using Geometry = Owned<OGRGeometryH, &OGR_G_DestroyGeometry>;
using System = Owned<OGRSpatialReferenceH, &OSRRelease>;

/// Copies and frees a text of GDAL's, which may be null.
inline std::string taken_text(char* text) {
  const Owned<char*, &VSIFree> owned(text);
  return text == nullptr ? "" : text;
}

/// Copies and frees a list of texts.
inline std::vector<std::string> taken_list(char** list) {
  const Owned<char**, &CSLDestroy> owned(list);
  return {list, list + CSLCount(list)};
}

inline std::string driver_of(GDALDatasetH dataset) {
  GDALDriverH driver = GDALGetDatasetDriver(dataset);
  return driver == nullptr ? "" : GDALGetDriverShortName(driver);
}

/// Sets one of GDAL's options for this thread, while it lives.
class ScopedOption {
 public:
  ScopedOption(const char* key, const char* value) : key_(key) {
    if (const char* before = CPLGetThreadLocalConfigOption(key, nullptr)) before_ = before;
    CPLSetThreadLocalConfigOption(key, value);
  }
  ~ScopedOption() { CPLSetThreadLocalConfigOption(key_, before_ ? before_->c_str() : nullptr); }
  ScopedOption(const ScopedOption&) = delete;
  ScopedOption& operator=(const ScopedOption&) = delete;

 private:
  const char* key_;
  std::optional<std::string> before_;
};

}  // namespace strew::gdal
