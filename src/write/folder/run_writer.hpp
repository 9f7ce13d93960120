#pragma once

#include "host/model/scene.hpp"
#include "src/include/strew/strew.hpp"

namespace strew::output {

/// Runs a scene, or with `seeds` a batch of it, into a folder, a block at a time.
Summary write_run(const model::Scene& scene, const std::optional<Seeds>& seeds,
                  const std::filesystem::path& destination, Options options, const OutputOptions& output);

}  // namespace strew::output
