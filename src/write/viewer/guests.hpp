#pragma once

#include <nlohmann/json_fwd.hpp>

#include "src/write/viewer/selection.hpp"

namespace strew::viewer {

/// Gives each of the page's `scenes` what the folder's lists say of its guests, for page/finder.js: `seats`, which are
/// a table and a seat by layer and row id, and the `unseated`.
void add_seating(const exports::Source& source, const Selection& selection, nlohmann::json& scenes);

}  // namespace strew::viewer
