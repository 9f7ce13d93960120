#pragma once

#include "src/scene/provenance.hpp"
#include "src/scene/yaml_value.hpp"

namespace strew::scene {

/// The footprints in the output folder that `file` names: of one `layer`, if `shape` gives it. Bare points take
/// `radius`.
model::Region read_earlier_run(const Value& shape, const Value& file, const model::Scene& scene,
                               Provenance& provenance);

}  // namespace strew::scene
