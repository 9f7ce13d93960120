// Meshes and their UsdPreviewSurface materials, as OpenUSD text.
#pragma once

#include "src/write/export/looks/shape.hpp"
#include "src/write/export/text_file.hpp"

namespace strew::exports {

inline void print_tuple(Text& text, const Floats3& values) {
  print(text, "({}, {}, {})", values[0], values[1], values[2]);
}

/// The attribute `extent`, of a box from `box_of`.
std::string extent_of(const std::array<Floats3, 2>& box);

/// A quoted asset path.
std::string usd_asset(std::string_view path);

/// Prints the children of the prim at `path`: a mesh for each submesh, and the materials. Writes their textures.
void print_usd_shape(TextFile& file, const Source& source, const Shape& shape, const std::string& path);

}  // namespace strew::exports
