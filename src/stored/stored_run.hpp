// The scene as an output folder keeps it, and reading a folder back.
#pragma once

#include <filesystem>

#include "host/report/manifest.hpp"
#include "src/files/npy.hpp"

namespace strew::output {

/// By asset: true if no layer lists it, or if it is one of a set and has no row.
std::vector<bool> unused_assets(const model::Scene& scene, const Summary& summary);

/// Writes resolved.json, and resolved.bin if it needs one. Returns the digest of the first, which holds the second's.
/// `origin` replaces the scene's.
std::string write_stored_scene(const model::Scene& scene, const Summary& summary, const std::filesystem::path& folder,
                               const std::optional<model::Point3>& origin = {});

/// The readers throw InputError. `named_at` is the place that asked for the folder.
Manifest read_stored_manifest(const std::filesystem::path& folder, const Location& named_at = {});
model::Scene read_stored_scene(const std::filesystem::path& folder, const Location& named_at = {});

/// As `read_stored_scene`, for a caller that has read the manifest and so knows that this release can read the rest.
model::Scene read_resolved_scene(const std::filesystem::path& folder, const Location& named_at = {});

/// What the manifest's `digest` should be.
std::string digest_of_run(const files::RowFile& rows, const files::InputFile& refusals);

}  // namespace strew::output
