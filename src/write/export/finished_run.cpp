#include "src/write/export/finished_run.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "host/base/digest.hpp"
#include "host/report/seed_index.hpp"
#include "src/geometry/placed_outline.hpp"
#include "src/stored/stored_run.hpp"

namespace strew::exports {
namespace {

namespace fs = std::filesystem;

model::Scene checked_scene(const fs::path& folder, const Manifest& manifest) {
  const fs::path path = folder / kResolvedFile;
  if (manifest.resolved_digest != digest_of(files::read_file(path)))
    throw InputError({path.string()}, "is damaged: the manifest's digest is not that of this file");
  return output::read_stored_scene(folder);
}

void check_digest(const fs::path& folder, const Manifest& manifest, const files::RowFile& rows) {
  const files::InputFile refusals(folder / kRefusalsFile);
  if (output::digest_of_run(rows, refusals) == manifest.digest) return;
  throw InputError({folder.string()},
                   "is damaged: the manifest's digest is not that of placements.npy and refusals.csv. If you changed "
                   "them yourself, give --edited");
}

void check_parts(const Manifest& manifest, bool edited) {
  for (const Violation& fault : manifest.part_faults) {
    if (fault.rule != "digest") throw InputError({}, fault.message);
    if (!edited) throw InputError({}, fault.message + ". If you changed it yourself, give --edited");
  }
}

/// Checks all that the formats' writers assume of the rows.
void check_rows(const fs::path& folder, const Manifest& manifest, const model::Scene& scene,
                const files::RowFile& rows) {
  const auto surfaces = std::ssize(model::records_of(scene.surfaces));
  const Seeds seeds = manifest.seeds.value_or(Seeds());
  const SeedIndex positions(seeds);
  // Edited rows may have scenes outside a range of seeds.
  const auto rank_of = [&](std::uint64_t seed) { return seeds.listed.empty() ? seed : positions.position_of(seed); };
  std::uint64_t index = 0;
  std::pair<std::uint64_t, std::uint16_t> last;
  const auto check = [&](bool sound, std::string_view fault) {
    if (!sound)
      throw InputError({(folder / kPlacementsFile).string()}, fmt::format("is damaged: row {} {}", index, fault));
  };
  rows.for_each_chunk([&](const files::RowChunk& chunk) {
    for (std::size_t i = 0; i < chunk.rows.size(); ++i, ++index) {
      const Row& row = chunk.rows[i];
      check(row.layer < scene.layers.size() && row.asset >= -1 && row.asset < std::ssize(scene.assets) &&
                row.surface >= 0 && row.surface < surfaces,
            "has a layer, asset or surface that the scene has not");
      check(output::has_sound_pose(row) && std::abs(row.z) < 1e30 && std::isfinite(row.relaxed) &&
                std::isfinite(row.clearance) && row.id >> 63 == 0,
            "has a number that is out of range");
      const std::pair<std::uint64_t, std::uint16_t> place{chunk.scenes.empty() ? 0 : rank_of(chunk.scenes[i]),
                                                          +row.layer};
      check(std::exchange(last, place) <= place, "is out of order: rows go by scene and then by layer");
    }
  });
}

files::FileLock lock_manifest(const fs::path& folder) {
  const fs::path manifest = folder / kManifestFile;
  files::FileLock lock(manifest);
  if (lock.is_open()) {
    lock.lock();
    return lock;
  }
  const std::string why = std::generic_category().message(errno);
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored))
    throw InputError({folder.string()}, "is not a folder; give one that `strew run` wrote");
  throw InputError({folder.string()}, "is not a strew output: cannot read its manifest.json: " + why);
}

}  // namespace

FinishedRun::FinishedRun(const fs::path& folder, bool edited, const fs::path& into)
    : folder_(folder),
      into_(into.empty() ? folder : into),
      lock_(lock_manifest(into_)),
      manifest_(output::read_stored_manifest(folder)),
      scene_(checked_scene(folder, manifest_)),
      rows_(folder / kPlacementsFile) {
  check_parts(manifest_, edited);
  if (!edited) check_digest(folder, manifest_, rows_);
  check_rows(folder, manifest_, scene_, rows_);
}

Source FinishedRun::source() const {
  return {.scene = &scene_,
          .rows = &rows_,
          .folder = folder_,
          .window = bounds_of_window(manifest_.window),
          .written_in = into_,
          .destination = into_};
}

void FinishedRun::check_not_replaced() const {
  if (!lock_.is_at(into_ / kManifestFile))
    throw std::runtime_error(into_.string() + " was replaced by another run meanwhile");
}

fs::path FinishedRun::add(std::string_view name, const WriteFile& write) const {
  write_whole(into_ / name, write, [&] { check_not_replaced(); });
  return into_ / name;
}

std::vector<fs::path> FinishedRun::add_exports(std::vector<Format> formats, const ExportOptions& options) const {
  // A run keeps its origin for later exports, so only here can one go unused.
  if (options.origin) check_some_format_takes("--origin", Format::kOrigin | Format::kStatedOrigin, formats);
  const ExportPlan plan = plan_export(scene_, manifest_.seeds, std::move(formats), options);
  if (plan.scene && !rows_.has_scenes())
    throw InputError({rows_.path().string()}, "has no field 'scene' of type <u8, which --scene needs");
  for (const DroppedScene& dropped : manifest_.dropped) {
    if (dropped.scene != plan.scene) continue;
    throw InputError({into_.string()}, fmt::format("has no scene {}: it was dropped, since the required layer '{}' had "
                                                   "refusals for `{}`",
                                                   dropped.scene, dropped.layer, dropped.reason));
  }
  const Source whole = source();
  std::vector<fs::path> written = write_exports(whole, plan, [&] { check_not_replaced(); });
  if (options.warn) std::ranges::for_each(whole.workspace->warnings, options.warn);
  return written;
}

}  // namespace strew::exports
