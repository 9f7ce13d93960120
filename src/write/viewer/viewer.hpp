#pragma once

#include "src/write/viewer/selection.hpp"

namespace strew::viewer {

/// Writes one HTML file that needs no other, and no network. Returns its notice of what it leaves out. A page with an
/// `edition` also polls `kLiveFile`.
std::string write_view(const exports::Source& source, const ViewOptions& wish, const std::filesystem::path& path);

/// Writes view.html into a folder that a run has just finished. Its notice, if it has one, joins `warnings`.
void add_view(const std::filesystem::path& folder, const ViewOptions& wish, std::vector<std::string>& warnings);

}  // namespace strew::viewer
