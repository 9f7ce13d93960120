#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// The footprints in the output folder that `file` names: of one `layer`, if `shape` gives it. Bare points take
/// `radius`.
model::Region read_earlier_run(const Value& shape, const Value& file, const Reading& reading);

}  // namespace strew::scene
