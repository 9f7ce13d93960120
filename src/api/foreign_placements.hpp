#pragma once

#include <filesystem>

#include "host/verify/placements.hpp"

namespace strew::files {

struct ForeignPlacements {
  std::vector<Row> rows;
  std::vector<std::uint64_t> scenes;     // Of each row, ascending: an index into `scene_names`.
  std::vector<std::string> scene_names;  // With no such column, one that is blank.
  verify::Reading reading;
  std::vector<std::string> notes;  // What was assumed.
};

/// Another tool's CSV: x and y, and optionally z, layer, asset, yaw, scale, relaxed and scene. A missing z is NaN, and
/// rotations hold the yaw alone. Throws InputError.
ForeignPlacements read_foreign_placements(const model::Scene& scene, const std::filesystem::path& path);

}  // namespace strew::files
