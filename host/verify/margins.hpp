// How far beyond a patch each layer's rows must be held, for the rows within it to be judged as if all were.
#pragma once

#include <span>

#include "host/model/scene.hpp"

namespace strew::verify {

/// By layer. Negative: none of its rows are needed.
using Margins = std::vector<double>;

/// The margins for every rule but facing. `reaches` are the widest of each layer's rows.
Margins margins_for_rules(const model::Scene& scene, std::span<const double> reaches);

/// The margins for knowing only where one layer's objects stand.
Margins margins_for_layer(const model::Scene& scene, std::span<const double> reaches, std::size_t layer);

}  // namespace strew::verify
