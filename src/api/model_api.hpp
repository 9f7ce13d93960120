// Calls of the public API, for bindings that hold a scene's model themselves.
#pragma once

#include "src/include/strew/strew.hpp"

namespace strew {

Verdict verify_placements(const model::Scene& scene, const std::filesystem::path& csv);

Probe probe(const model::Scene& scene, double x, double y, std::optional<double> radius, const Options& options);

}  // namespace strew
