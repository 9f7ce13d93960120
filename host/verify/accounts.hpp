#pragma once

#include <span>

#include "host/scene.hpp"
#include "host/verify/findings.hpp"

namespace strew::verify {

/// Checks that nothing went silently: the order and ids of rows and refusals, their reasons, the numbers that the scene
/// asks for, and those that the manifest states.
void check_accounts(const model::Scene& scene, std::span<const LayerSummary> stated, std::span<const Row> rows,
                    std::span<const Refusal> refusals, Findings& findings);

}  // namespace strew::verify
