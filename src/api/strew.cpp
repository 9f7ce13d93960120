#include "src/include/strew/strew.hpp"

#include <fmt/format.h>

#include "host/base/version.hpp"
#include "host/model/units.hpp"
#include "host/report/attribute_columns.hpp"
#include "host/report/manifest.hpp"
#include "host/run/batch.hpp"
#include "host/run/probe.hpp"
#include "kernels/cpu/buckets/broad_phase.hpp"
#include "kernels/cuda/runtime/lent_memory.hpp"
#include "src/read/scene/ground_reader.hpp"
#include "src/write/export/formats.hpp"
#include "src/write/folder/run_writer.hpp"

namespace strew {

std::vector<std::string> Scene::attribute_names() const { return strew::attribute_names(*model_); }

Result solve(const Scene& scene, const Options& options) {
  Job job(scene.model(), options);
  return collect(job);
}

BatchResult solve_batch(const Scene& scene, Seeds seeds, const Options& options) {
  Batch batch(scene.model(), std::move(seeds), options);
  return collect(batch);
}

Summary stream(const Scene& scene, const RowSink& sink, const Options& options, const StreamOptions& streaming) {
  Job job(scene.model(), options);
  if (streaming.sink_keeps_rows) check_fits_in_memory(job);
  job.run_to_end(sink);
  return job.summary();
}

Summary stream_batch(const Scene& scene, Seeds seeds, const RowSink& sink, const Options& options) {
  Batch batch(scene.model(), std::move(seeds), options);
  batch.run_to_end(sink);
  return batch.summary();
}

Summary run(const Scene& scene, const std::filesystem::path& folder, const Options& options,
            const OutputOptions& output) {
  return output::write_run(scene.model(), std::nullopt, folder, options, output);
}

Summary run_batch(const Scene& scene, Seeds seeds, const std::filesystem::path& folder, const Options& options,
                  const OutputOptions& output) {
  return output::write_run(scene.model(), std::move(seeds), folder, options, output);
}

std::string manifest_of(const Scene& scene, const Summary& summary) {
  return write_manifest(scene.model(), summary, {});
}

Probe probe(const Scene& scene, double x, double y, std::optional<double> radius, const Options& options) {
  if (std::isnan(x + y) || std::max(std::abs(x), std::abs(y)) > rules::kLargestCoordinate)
    throw InputError({}, fmt::format("a probe's coordinates must be within {} of 0", rules::kLargestCoordinate));
  const std::string& units = scene.model().units;
  const double usual = model::kUsualRadiusInMetres / model::metres_per_unit(units);
  return probe_scene(scene.model(), {x, y}, scene::checked_context_radius(radius.value_or(usual), units, {}), options);
}

std::string version() { return std::string(kVersion); }

std::vector<std::string> formats() { return exports::format_names(); }

Machine describe_machine(int device) {
  const cuda::DeviceInfo info = cuda::find_device(device);
  Machine machine{cpu::instruction_set(), Threads(0).count(), "",
                  info.why_none,          info.why_compiles,  cuda::device_count()};
  if (const std::optional<cuda::Device>& gpu = info.device) {
    machine.gpu =
        fmt::format("{} (compute capability {}.{}, {} MiB)", gpu->name, gpu->major, gpu->minor, gpu->memory >> 20);
  }
  return machine;
}

void release_gpu_memory() { cuda::release_memory(); }

}  // namespace strew
