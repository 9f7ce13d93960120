#include "src/write/folder/run_writer.hpp"

#include <fmt/format.h>

#include "host/base/stopwatch.hpp"
#include "host/report/manifest.hpp"
#include "host/run/batch.hpp"
#include "src/stored/stored_looks.hpp"
#include "src/stored/stored_run.hpp"
#include "src/write/export/exporter.hpp"
#include "src/write/export/tile_folder.hpp"
#include "src/write/folder/checkpoint.hpp"
#include "src/write/folder/replacing.hpp"
#include "src/write/folder/staged_folder.hpp"
#include "src/write/preview/preview.hpp"

namespace strew::output {
namespace {

/// Checkpoints are at least this far apart, and take no more than one part in `kCheckpointShare` of the time.
constexpr double kSecondsBetweenCheckpoints = 0.2;
constexpr double kCheckpointShare = 50;

/// The memory that blocks take on their way to the files.
constexpr std::uint64_t kBlockBytes = 6 << 20;

class RunWriter {
 public:
  RunWriter(const model::Scene& scene, Work& work, StagedFolder& folder, preview::Preview* picture)
      : scene_(&scene), work_(&work), folder_(&folder), picture_(picture), task_(task_of(scene, work.summary())) {}

  void start(const std::filesystem::path& destination) {
    const std::optional<Checkpoint> kept =
        folder_->has_checkpoint() ? read_checkpoint(folder_->checkpoint()) : std::nullopt;
    if (kept && kept->task != task_) {
      throw InputError({destination.string()},
                       "has an unfinished run of another scene, input, seed, window or release; "
                       "resume that one, or leave out --resume to discard it");
    }
    folder_->clear([&](const std::string& name) {
      return kept && (kept->sizes.contains(name) || folder_->file(name) == folder_->checkpoint());
    });
    files_ = std::make_unique<GrowingFiles>(*scene_, folder_->file(""), is_batch(), kept ? kept->sizes : FileSizes());
    if (!kept) return;
    files_->replay(work_->stats(), [&](std::span<const Row> rows) { draw(rows); });
    if (work_->stats().digest() != kept->bookmark.digest) {
      std::filesystem::remove(folder_->checkpoint());
      throw std::runtime_error(destination.string() +
                               ": the unfinished run's files are damaged, and were removed; run it again");
    }
    work_->resume(kept->bookmark);
    for (const LayerSummary& layer : kept->bookmark.layers) resumed_ += layer.placed;
  }

  void write_blocks() {
    Stopwatch since_checkpoint;
    double interval = kSecondsBetweenCheckpoints;
    bool has_output = false;
    const RowSink sink = [&](const RowBlock& block) {
      has_output = has_output || !block.rows.empty() || !block.scene_ends.empty();
      files_->add(block);
      if (!is_batch()) draw(block.rows);
    };
    while (work_->advance(sink)) {
      if (!work_->at_rest() || !has_output || since_checkpoint.seconds() < interval) continue;
      since_checkpoint = {};
      write_checkpoint(folder_->checkpoint(), {task_, files_->sizes(), work_->bookmark()});
      interval = std::max(kSecondsBetweenCheckpoints, kCheckpointShare * since_checkpoint.seconds());
    }
    files_->close();
  }

  /// Writes every remaining file but the manifest.
  FileDigests write_the_rest(const exports::ExportPlan& exporting, const compile::ScenePlan& plan,
                             const std::filesystem::path& destination) {
    const Summary& summary = work_->summary();
    FileDigests digests;
    if (files_->sizes().contains(kSeatingFile))
      digests.seating = digest_of(files::read_file(folder_->file(kSeatingFile)));
    files::write_file(folder_->file(kSceneCopyFile), scene_->text);
    const files::RowFile rows(folder_->file(kPlacementsFile));
    parallel_for(picture_ != nullptr ? 2 : 1, [&](std::size_t task) {
      if (task == 0) {
        digests.resolved = write_stored_scene(*scene_, summary, folder_->file(""), exporting.origin);
        write_stored_looks(*scene_, summary, folder_->file(""), destination);
      } else {
        const Summary shown = is_batch() ? draw_first_scene(rows) : summary;
        files::write_file(folder_->file(kPreviewFile),
                          picture_->finish(shown, cut_off_ground(*scene_, shown.seed, &plan)));
      }
    });
    const exports::Source source{.scene = scene_,
                                 .rows = &rows,
                                 .folder = folder_->file(""),
                                 .window = exports::bounds_of_window(summary.window),
                                 .written_in = folder_->file(""),
                                 .destination = destination};
    exports::write_exports(source, exporting, [] {});
    export_warnings_ = std::move(source.workspace->warnings);
    return digests;
  }

  std::uint64_t resumed() const { return resumed_; }
  const std::vector<std::string>& export_warnings() const { return export_warnings_; }

 private:
  bool is_batch() const { return work_->summary().seeds.has_value(); }

  void draw(std::span<const Row> rows) {
    if (picture_ != nullptr) picture_->add(rows);
  }

  /// Draws the first scene of a batch that has any rows, and returns that scene's counts.
  Summary draw_first_scene(const files::RowFile& rows) {
    constexpr std::uint64_t kRows = 4096;
    OutputStats counts(*scene_, false);
    Summary summary = work_->summary();
    for (std::uint64_t first = 0, taken = kRows; taken == kRows; first += taken) {
      const files::RowChunk chunk = rows.read(first, kRows);
      if (first == 0 && !chunk.scenes.empty()) summary.seed = chunk.scenes[0];
      taken = static_cast<std::uint64_t>(std::ranges::count(chunk.scenes, summary.seed));
      draw(std::span(chunk.rows).first(taken));
      for (const Row& row : std::span(chunk.rows).first(taken)) counts.stats_by_layer[row.layer].add({&row, 1}, {});
    }
    summary.layers = counts.layers();
    return summary;
  }

  const model::Scene* scene_;
  Work* work_;
  StagedFolder* folder_;
  preview::Preview* picture_;
  std::string task_;
  std::unique_ptr<GrowingFiles> files_;
  std::uint64_t resumed_ = 0;
  std::vector<std::string> export_warnings_;
};

[[noreturn]] void rethrow_naming_what_is_kept(const StagedFolder& folder, std::string_view cause) {
  if (!folder.has_checkpoint()) throw;
  throw std::runtime_error(
      fmt::format("{}; what was done is kept in {}, and --resume goes on from it", cause, folder.file("").string()));
}

}  // namespace

Summary write_run(const model::Scene& scene, const std::optional<Seeds>& seeds,
                  const std::filesystem::path& destination, Options options, const OutputOptions& output) {
  const Stopwatch watch;
  const exports::ExportPlan exporting =
      exports::plan_export(scene, seeds, exports::formats_named(output.formats), output.exports);
  if (exporting.tile) exports::check_room_for_tiles(destination);
  check_window(options.window);
  check_inputs_survive(scene, destination);
  std::optional<preview::Preview> picture;
  ExecutionContext context(options);
  if (output.preview) context.run([&] { picture.emplace(scene, options.window, (options.memory + 3) / 4); });
  options.memory -= std::min(options.memory / 2, kBlockBytes + (picture ? picture->bytes() : 0));
  std::unique_ptr<Job> job = seeds ? nullptr : std::make_unique<Job>(scene, options);
  const std::unique_ptr<Batch> batch = seeds ? std::make_unique<Batch>(scene, *seeds, options) : nullptr;
  Work& work = job ? static_cast<Work&>(*job) : *batch;
  const compile::ScenePlan& plan = job ? job->plan() : batch->plan();
  StagedFolder folder(destination, output.resume);
  if (!folder.has_checkpoint()) {
    const auto free_space = [&] { return static_cast<double>(std::filesystem::space(folder.file("")).available); };
    world::check_output_fits(plan, world::box_of(options.window), free_space, "the disk has room for",
                             seeds ? static_cast<double>(seeds->size()) : 1);
  }

  RunWriter writer(scene, work, folder, picture ? &*picture : nullptr);
  try {
    writer.start(destination);
    writer.write_blocks();
    FileDigests digests;
    context.run([&] { digests = writer.write_the_rest(exporting, plan, destination); });
    Summary summary = work.summary();
    summary.resumed = writer.resumed();
    summary.seconds.write = std::max(watch.seconds() - summary.seconds.solve, 0.0);
    files::write_file(folder.file(kManifestFile), write_manifest(scene, summary, digests, exporting.origin));
    folder.commit();
    // They stay out of the manifest, which is the same whatever the formats.
    std::ranges::copy(writer.export_warnings(), std::back_inserter(summary.warnings));
    return summary;
  } catch (const std::system_error& error) {
    rethrow_naming_what_is_kept(folder, error.what());
  } catch (const cuda::DeviceError& error) {
    rethrow_naming_what_is_kept(folder, error.what());
  } catch (const std::bad_alloc&) {
    rethrow_naming_what_is_kept(folder, "out of memory");
  }
}

}  // namespace strew::output
