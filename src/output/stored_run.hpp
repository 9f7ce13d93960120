// Reading an output folder back.
#pragma once

#include <filesystem>

#include "host/manifest.hpp"

namespace strew::output {

/// These throw InputError; `named_at` is the place that asked for the folder.
Manifest read_stored_manifest(const std::filesystem::path& folder, const Location& named_at = {});
model::Scene read_stored_scene(const std::filesystem::path& folder, const Location& named_at = {});

}  // namespace strew::output
