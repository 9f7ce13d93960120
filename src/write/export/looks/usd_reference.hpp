// A reference to an asset's own USD file, in place of its mesh.
#pragma once

#include "src/write/export/formats.hpp"

namespace strew::exports {

/// A prim that references the `model` of an asset for which that is a USD file, and brings it to the asset's
/// frame.
const std::string& usd_reference(const Source& source, std::size_t asset);

}  // namespace strew::exports
