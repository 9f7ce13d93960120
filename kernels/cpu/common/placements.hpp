// The last step of both CPU engines: from attempt marks to placements.
#pragma once

#include "kernels/backend/engine.hpp"
#include "kernels/cpu/common/attempt_marks.hpp"

namespace strew::cpu {

/// Draws each marked slot's position again, which costs less than a scattered write during the rounds would.
PageBuffer<Placement> collect_placements(const rules::Layer& layer, const AttemptMarks& marks);

}  // namespace strew::cpu
