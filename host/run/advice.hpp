// What kept a finished layer from placing everything, and what to change. Empty if it went as asked.
#pragma once

#include "host/solve/placer.hpp"

namespace strew {

std::string advise_on_whole(const model::Scene& scene, std::size_t index, Solved& solved);

/// The advice comes from the counts in the box and the fixed ground alone, so that it is the same however the layer was
/// cut.
std::string advise_on_local(const compile::ScenePlan& plan, std::size_t index, const LayerSummary& summary,
                            const Box& box);

}  // namespace strew
