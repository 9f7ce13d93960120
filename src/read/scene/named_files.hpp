#pragma once

#include "src/read/scene/field_reader.hpp"
#include "src/read/shapes/map_files.hpp"

namespace strew::scene {

/// The maps and rasters that a scene's top-level entries name, in order. The fields have been declared.
std::vector<NamedFile> files_named_in(const std::vector<Value>& sections, const FieldReader& fields,
                                      const Reading& reading);

}  // namespace strew::scene
