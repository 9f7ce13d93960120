#pragma once

#include "host/model/scene.hpp"

namespace strew::exports {

/// The coordinate system for a file to name: the scene's, less a vertical part that the scene's heights are not in.
/// Throws InputError if x and y are not in that system either. A name that cannot be looked up is passed on as it is.
std::string true_crs(const model::Scene& scene);

}  // namespace strew::exports
