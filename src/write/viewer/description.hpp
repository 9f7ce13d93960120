#pragma once

#include "src/write/export/storeys.hpp"
#include "src/write/preview/terrain.hpp"
#include "src/write/viewer/selection.hpp"

namespace strew::viewer {

/// All that the page needs beside the rows, as JSON that is safe inside a script element. The page opens on `bounds`.
std::string describe_run(const exports::Source& source, const Selection& selection, const exports::Storeys& storeys,
                         const model::Bounds& bounds);

}  // namespace strew::viewer
