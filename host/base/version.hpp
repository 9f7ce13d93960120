#pragma once

#include <string_view>

namespace strew {

constexpr std::string_view kVersion = STREW_VERSION;

/// The version of the format of scene files and output folders.
constexpr int kFormat = 1;

/// Rises whenever a release changes what a seed gives.
constexpr int kLayout = 6;

}  // namespace strew
