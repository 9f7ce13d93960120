// What a watch and its open pages agree on. A page from file:// may not fetch, but it may load a script, so the watch
// keeps its state in one beside the page. page/live.js loads that again and again.
#pragma once

#include <string_view>

namespace strew::viewer {

/// It holds `strewWatch({edition, placing, failure})`.
constexpr std::string_view kLiveFile = "view.live.js";

}  // namespace strew::viewer
