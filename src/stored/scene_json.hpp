#pragma once

#include "src/stored/stored_rasters.hpp"

namespace strew {

/// A scene with all its geometry and defaults, as JSON. Rasters, meshes and point lists are too large for that, so they
/// go to `write`, and it gives their places and their digest. Large rasters are cut to what the run needs.
/// The assets that are `unused` are stored without their meshes and stances. `origin` replaces the scene's.
std::string store_scene(const model::Scene& scene, const std::optional<Window>& window, const ArrayWriter& write,
                        const std::vector<bool>& unused = {}, const std::optional<model::Point3>& origin = {});

/// Large rasters go on reading from `arrays`. Throws InputError, naming `file`.
model::Scene restore_scene(std::string_view text, const ArrayReader& arrays, const std::string& file);

}  // namespace strew
