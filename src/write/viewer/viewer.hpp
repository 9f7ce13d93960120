#pragma once

#include "src/write/viewer/selection.hpp"

namespace strew::viewer {

/// Writes one HTML file that needs no other, and no network. Returns its notice of what it leaves out.
std::string write_view(const exports::Source& source, const ViewOptions& wish, const std::filesystem::path& path);

}  // namespace strew::viewer
