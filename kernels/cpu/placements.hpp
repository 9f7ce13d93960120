#pragma once

#include "kernels/cpu/attempt_marks.hpp"
#include "kernels/engine.hpp"

namespace strew::cpu {

/// Rounds only note each slot's attempt. Drawing the position again costs less than a scattered write of it would.
PageBuffer<Placement> collect_placements(const rules::Layer& layer, const AttemptMarks& marks);

}  // namespace strew::cpu
