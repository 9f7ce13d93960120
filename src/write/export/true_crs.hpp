#pragma once

#include "host/model/scene.hpp"

namespace strew::exports {

/// The system for a file to name: the scene's, less a vertical part that its heights are not in. Throws InputError if x
/// and y are not in it either. A name that cannot be looked up is passed on as it is.
std::string true_crs(const model::Scene& scene);

}  // namespace strew::exports
