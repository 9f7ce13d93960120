// Which column of a sampler's arrays each object goes to.
#pragma once

#include "host/compile/capacities.hpp"
#include "host/samples.hpp"
#include "kernels/rules/samples.hpp"

namespace strew::compile {

/// The most columns that a scene may have, and the most slots of one of its layers.
constexpr std::uint64_t kMaxSampleColumns = std::uint64_t{1} << 24;

struct SampleColumns {
  std::vector<SampleColumn> columns;
  std::vector<std::vector<rules::ColumnRun>> runs;  // By layer. Each has at least one, which may be empty.
};

/// `capacities` are those up to a limit of `kMaxSampleColumns`. Throws InputError for a scene with too many columns.
SampleColumns sample_columns(const model::Scene& scene, const std::vector<Capacity>& capacities, ColumnsBy by);

}  // namespace strew::compile
