#pragma once

#include "kernels/backend/engine.hpp"
#include "kernels/cpu/common/attempt_marks.hpp"

namespace strew::cpu {

/// Rounds only note each slot's attempt. Drawing the position again costs less than a scattered write of it would.
PageBuffer<Placement> collect_placements(const rules::Layer& layer, const AttemptMarks& marks);

}  // namespace strew::cpu
