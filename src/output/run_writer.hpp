#pragma once

#include "host/job.hpp"
#include "src/strew.hpp"

namespace strew::output {

/// Runs a job into a folder, a block at a time.
Summary write_run(const model::Scene& scene, const std::filesystem::path& destination, const Options& options,
                  const OutputOptions& output);

}  // namespace strew::output
