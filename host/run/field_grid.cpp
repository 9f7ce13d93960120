#include "host/run/field_grid.hpp"

#include "host/base/execution_context.hpp"
#include "host/run/field_sampler.hpp"
#include "host/run/retries.hpp"

namespace strew {
namespace {

/// A grid is sampled in parts that each take about so much of large rasters and of layers.
constexpr double kBytesPerGridPart = 256 << 20;

rules::Position middle_of_pixel(const PixelGrid& grid, std::size_t column, std::size_t row) {
  return rules::nearest_ticks(rules::Vec<double>{grid.north_west.x + (static_cast<double>(column) + 0.5) * grid.pixel,
                                                 grid.north_west.y - (static_cast<double>(row) + 0.5) * grid.pixel});
}

rules::Box box_of_part(const PixelGrid& grid, const model::PixelRect& part) {
  return {middle_of_pixel(grid, part.column, part.row + part.rows - 1),
          middle_of_pixel(grid, part.column + part.columns - 1, part.row)};
}

void sample_part(FieldSampler& sampler, const PixelGrid& grid, const model::PixelRect& part, std::span<float> values) {
  const rules::Box box = box_of_part(grid, part);
  // What one pixel takes, for the field's reach, is no reason to cut.
  const double least = sampler.bytes_for(box_of_part(grid, {part.column, part.row, 1, 1}));
  if (part.size() > 1 && sampler.bytes_for(box) > kBytesPerGridPart + 4 * least) {
    model::PixelRect first = part;
    model::PixelRect second = part;
    if (part.columns > part.rows) {
      first.columns /= 2;
      second = {part.column + first.columns, part.row, part.columns - first.columns, part.rows};
    } else {
      first.rows /= 2;
      second = {part.column, part.row + first.rows, part.columns, part.rows - first.rows};
    }
    sample_part(sampler, grid, first, values);
    sample_part(sampler, grid, second, values);
    return;
  }
  sampler.look_at(box);
  parallel_for(part.rows, [&](std::size_t down) {
    constexpr auto kLargest = static_cast<double>(std::numeric_limits<float>::max());
    const std::size_t row = part.row + down;
    for (std::size_t column = part.column; column < part.column + part.columns; ++column) {
      const double value = sampler.value(0, middle_of_pixel(grid, column, row));
      values[row * grid.columns + column] = static_cast<float>(std::clamp(value, -kLargest, kLargest));
    }
  });
}

}  // namespace

std::vector<float> sample_field(const model::Scene& scene, model::FieldId id, const PixelGrid& grid,
                                const Options& options) {
  std::vector<float> values(std::size_t{grid.columns} * grid.rows);
  const std::uint32_t retry = retry_that_stands(scene, options);
  ExecutionContext(options).run([&] {
    const std::uint64_t seed = options.seed.value_or(scene.seed);
    const compile::ScenePlan plan(scene, options.backend != Backend::kReference);
    Placer placer(options.backend, options.memory, {}, options.device);
    world::Solver solver(plan, placer, seed, retry, {});
    FieldSampler sampler(plan, solver, seed, {&id, 1});
    sample_part(sampler, grid, {0, 0, grid.columns, grid.rows}, values);
  });
  return values;
}

}  // namespace strew
