// A reference to an asset's own USD file, in place of its mesh.
#pragma once

#include "src/write/export/text_file.hpp"

namespace strew::exports {

/// Prints a prim that references the `model` of an asset for which that is a USD file, and brings it to the asset's
/// frame.
void print_usd_reference(TextFile& file, const Source& source, std::size_t asset);

}  // namespace strew::exports
