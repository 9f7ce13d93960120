// `balance: class` and `unique`.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// Reports each row of a `unique` layer whose asset an earlier one has. The rows are of one scene, and readable.
void check_unique(const World& world, std::span<const Row> rows, Findings& findings);

/// True if a layer with `balance` or `unique` may have asked for each of its `assets` so often. `total` is how many it
/// asks for. Of a window, that is the most that it can be, and the counts may be any lower.
bool has_its_variety(const model::Scene& scene, std::size_t layer, std::span<const std::uint64_t> counts,
                     std::uint64_t total, bool in_window);

}  // namespace strew::verify
