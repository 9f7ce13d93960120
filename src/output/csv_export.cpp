#include "src/output/csv_export.hpp"

#include <fmt/compile.h>

#include "host/csv_text.hpp"
#include "host/manifest.hpp"
#include "host/verify/shapes.hpp"
#include "kernels/parallel.hpp"

namespace strew::output {

std::string csv_lines(const model::Scene& scene, std::span<const Row> rows) {
  constexpr std::size_t kChunk = 1024;
  std::vector<fmt::memory_buffer> parts(chunk_count(rows.size(), kChunk));
  parallel_chunks(rows.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    const auto wide = [](float value) { return static_cast<double>(value); };
    for (const Row& row : rows.subspan(begin, end - begin)) {
      const std::string asset = row.asset < 0 ? "" : csv_field(scene.assets[static_cast<std::size_t>(row.asset)].name);
      fmt::format_to(fmt::appender(parts[begin / kChunk]),
                     FMT_COMPILE("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},\n"), +row.id,
                     csv_field(scene.layers[row.layer].name), asset, +row.x, +row.y, +row.z, wide(row.qx), wide(row.qy),
                     wide(row.qz), wide(row.qw), wide(row.scale), +row.attempt, wide(row.relaxed), kGroundName,
                     wide(row.clearance), +row.tags, +row.parent, verify::yaw_of(row));
    }
  });
  std::string text;
  for (const fmt::memory_buffer& part : parts) text.append(part.data(), part.size());
  return text;
}

}  // namespace strew::output
