#include "src/write/export/true_crs.hpp"

#include <fmt/format.h>

#include "host/model/units.hpp"
#include "src/modules/gdal/reader.hpp"

namespace strew::exports {

std::string true_crs(const model::Scene& scene) {
  gdal::Crs crs;
  try {
    if (!scene.crs.empty()) crs = gdal::reader().crs_named(scene.crs);
  } catch (const std::runtime_error&) {
    return scene.crs;
  }
  if (!scene.crs.empty() && !crs.lon_lat && !crs.has_unit(model::metres_per_unit(scene.units))) {
    throw InputError({scene.source.path}, fmt::format("the `crs` {} has a unit of {:g} m, but the scene's `units` are "
                                                      "{}, so no export can name it; set one to match the other",
                                                      scene.crs, crs.metres_per_unit, scene.units));
  }
  return crs.has_other_heights ? crs.name : scene.crs;
}

}  // namespace strew::exports
