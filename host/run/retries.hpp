// A scene that fails a required layer is drawn again, up to `retries` times.
#pragma once

#include "host/run/job.hpp"

namespace strew {

/// The first draw of the scene in which no required layer refuses anything, or else the last. It solves the whole of
/// those layers, whatever the window, and keeps nothing: rows that are handed over cannot be taken back.
std::uint32_t retry_that_stands(const model::Scene& scene, Options options, const Tuning& tuning = {},
                                const std::shared_ptr<compile::ScenePlan>& plan = {});

/// For scenes that are small enough to keep. `draw(earlier)` makes one, and returns whether it stands. It is told if it
/// may give up at the first required layer that fails.
template <typename Draw>
void draw_until_it_stands(const compile::ScenePlan& plan, Draw draw) {
  for (std::uint32_t retry = 0; retry <= plan.scene().retries; ++retry) {
    compile::EarlierLayers earlier(plan, retry);
    if (draw(earlier, retry < plan.scene().retries)) return;
  }
}

}  // namespace strew
