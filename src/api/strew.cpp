#include "src/include/strew/strew.hpp"

#include <fmt/format.h>

#include "host/base/version.hpp"
#include "host/model/units.hpp"
#include "host/run/batch.hpp"
#include "host/run/probe.hpp"
#include "host/verify/checker.hpp"
#include "kernels/cpu/buckets/broad_phase.hpp"
#include "src/api/foreign_placements.hpp"
#include "src/api/model_api.hpp"
#include "src/files/words.hpp"
#include "src/read/scene/ground_reader.hpp"
#include "src/read/scene/scene_reader.hpp"
#include "src/write/export/formats.hpp"
#include "src/write/folder/run_writer.hpp"

namespace strew {

Scene Scene::load(const std::filesystem::path& file) {
  return Scene(std::make_shared<const model::Scene>(scene::read_scene(scene::read_scene_file(file), file)));
}

Scene Scene::parse(std::string text, const std::filesystem::path& folder) {
  return Scene(std::make_shared<const model::Scene>(scene::read_scene(std::move(text), folder / "scene.yaml")));
}

std::vector<std::string> Scene::layer_names() const { return files::names_of(model_->layers); }
std::vector<std::string> Scene::asset_names() const { return files::names_of(model_->assets); }

Result solve(const Scene& scene, const Options& options) {
  Job job(scene.model(), options);
  return collect(job);
}

BatchResult solve_batch(const Scene& scene, Seeds seeds, const Options& options) {
  Batch batch(scene.model(), seeds, options);
  return collect(batch);
}

Summary run(const Scene& scene, const std::filesystem::path& folder, const Options& options,
            const OutputOptions& output) {
  return output::write_run(scene.model(), std::nullopt, folder, options, output);
}

Summary run_batch(const Scene& scene, Seeds seeds, const std::filesystem::path& folder, const Options& options,
                  const OutputOptions& output) {
  return output::write_run(scene.model(), seeds, folder, options, output);
}

Verdict verify_placements(const Scene& scene, const std::filesystem::path& csv) {
  return verify_placements(scene.model(), csv);
}

Verdict verify_placements(const model::Scene& scene, const std::filesystem::path& csv) {
  const files::ForeignPlacements placements = files::read_foreign_placements(scene, csv);
  verify::Findings findings;
  verify::Checker(scene, placements.reading)
      .check_scenes(
          placements.rows, placements.scenes, [&](std::uint64_t i) { return placements.scene_names[i]; }, findings);
  for (const std::string& note : placements.notes) findings.note(note);
  return findings.verdict();
}

Probe probe(const Scene& scene, double x, double y, std::optional<double> radius, const Options& options) {
  return probe(scene.model(), x, y, radius, options);
}

Probe probe(const model::Scene& scene, double x, double y, std::optional<double> radius, const Options& options) {
  if (std::isnan(x + y) || std::max(std::abs(x), std::abs(y)) > rules::kLargestCoordinate)
    throw InputError({}, fmt::format("a probe's coordinates must be within {} of 0", rules::kLargestCoordinate));
  const std::string& units = scene.units;
  const double usual = model::kUsualRadiusInMetres / model::metres_per_unit(units);
  return probe_scene(scene, {x, y}, scene::checked_context_radius(radius.value_or(usual), units, {}), options);
}

std::string version() { return std::string(kVersion); }

std::vector<std::string> formats() { return exports::format_names(); }

Machine describe_machine() {
  const cuda::DeviceInfo survey = cuda::find_device();
  Machine machine{cpu::instruction_set(), Threads(0).count(), "", survey.why_none};
  if (const std::optional<cuda::Device>& device = survey.device) {
    machine.gpu = fmt::format("{} (compute capability {}.{}, {} MiB)", device->name, device->major, device->minor,
                              device->memory >> 20);
  }
  return machine;
}

}  // namespace strew
