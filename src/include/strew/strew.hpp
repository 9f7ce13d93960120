// strew's public API. Installed as <strew/strew.hpp>; link strew::strew.
//
// Bad input throws InputError, and other failures throw other kinds of std::runtime_error. Nothing here prints or
// exits.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>

#include "definitions.hpp"
#include "host/error.hpp"
#include "host/results.hpp"
#include "views.hpp"

#define STREW_API [[gnu::visibility("default")]]

namespace strew {

namespace model {
struct Scene;
}  // namespace model

using PathObserver = std::function<void(const std::filesystem::path&)>;

/// A scene with all its files read. It never changes, so copies are cheap and threads may share one.
class STREW_API Scene {
 public:
  static Scene load(const std::filesystem::path& file);

  /// Also tells `on_path` of each path that the scene leads to, as it comes to it and maybe more than once. A path may
  /// be missing, a folder or a wildcard. When one of them changes, loading again may give another scene or no error.
  static Scene load(const std::filesystem::path& file, const PathObserver& on_path);

  /// From YAML or JSON text, whose paths start from `folder`.
  static Scene parse(std::string text, const std::filesystem::path& folder = {});

  /// The names that a row's `layer` and `asset` are indices into.
  std::vector<std::string> layer_names() const;
  std::vector<std::string> asset_names() const;

  /// The columns of a result's `attributes`: the names that any layer has, in order of first appearance.
  std::vector<std::string> attribute_names() const;

  /// For strew's own use.
  explicit Scene(std::shared_ptr<const model::Scene> model) : model_(std::move(model)) {}
  const model::Scene& model() const { return *model_; }

 private:
  std::shared_ptr<const model::Scene> model_;
};

/// Makes a scene from structs, from YAML, or from both, with its data in files or in memory. `build` checks structs as
/// it does a file. An error in a struct names a place such as `<layers[0].spacing>` for the file and line.
class STREW_API SceneBuilder {
 public:
  /// Paths start from `folder`.
  explicit SceneBuilder(def::Scene definition = {}, const std::filesystem::path& folder = {});

  /// Starts from a YAML or JSON file. Entries that are added come after the file's, and settings replace the file's.
  static SceneBuilder load(const std::filesystem::path& file);

  /// As `load`, as if `file` held `text`.
  static SceneBuilder parse(std::string text, const std::filesystem::path& file);

  /// Copies share the data that has been added.
  SceneBuilder(const SceneBuilder& other);
  SceneBuilder(SceneBuilder&& other) noexcept;
  SceneBuilder& operator=(const SceneBuilder& other);
  SceneBuilder& operator=(SceneBuilder&& other) noexcept;
  ~SceneBuilder();

  /// The settings, and the structs that have been added. It has nothing of a file's.
  def::Scene& definition();

  void add_surface(std::string name, def::Surface surface);
  void add_obstacle(std::string name, def::Obstacle obstacle);
  void add_zone(std::string name, def::Region region);
  void add_field(std::string name, def::Field field);
  void add_asset(std::string name, def::Asset asset);
  void add_layer(def::Layer layer);

  /// Each call copies its data, and returns a name that structs and YAML can give in place of a file's.
  std::string add_raster(const def::RasterView& raster);
  std::string add_mesh(const def::MeshView& mesh);
  std::string add_list(const std::vector<def::ColumnView>& columns);    // For `at` and `occupants`.
  std::string add_features(std::string geojson, std::string crs = {});  // For `file` and `at`. No `crs`: the scene's.
  std::string add_text(std::string text);                               // For `navmesh`, or WKT for `file`.

  /// Reads the files that the scene names, and checks all of it. The scene does not depend on the builder.
  Scene build() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Places the scene in memory.
STREW_API Result solve(const Scene& scene, const Options& options = {});

/// Places many seeds in memory, with the scene compiled once. A scene with a refusal in a `required` layer is dropped.
STREW_API BatchResult solve_batch(const Scene& scene, Seeds seeds, const Options& options = {});

struct StreamOptions {
  bool sink_keeps_rows = false;  // Then rows that cannot fit in memory are an InputError at the start, as for `solve`.
};

/// Places the scene, and hands its rows and refusals to `sink` as they are finished, so that they need not all fit in
/// memory. What the sink throws ends the call.
STREW_API Summary stream(const Scene& scene, const RowSink& sink, const Options& options = {},
                         const StreamOptions& streaming = {});

/// Streams many seeds, scene after scene. Its guests' seats are in the blocks, and not in the summary.
STREW_API Summary stream_batch(const Scene& scene, Seeds seeds, const RowSink& sink, const Options& options = {});

/// The text of manifest.json for a run that wrote no folder.
STREW_API std::string manifest_of(const Scene& scene, const Summary& summary);

/// Places a scene a little at a time, for a caller that cannot wait. It works on threads of its own, and only during
/// `step`. One thread at a time may use it.
class STREW_API Stepper {
 public:
  explicit Stepper(const Scene& scene, Options options = {});

  /// Cancels it, and waits for the tasks in hand.
  ~Stepper();
  Stepper(Stepper&& other) noexcept;
  Stepper& operator=(Stepper&& other) noexcept;

  /// Works for so long, or to the end. True while there is more to do. Calls `on_progress`, and throws what `solve`
  /// would.
  bool step(std::chrono::nanoseconds budget);

  Progress progress() const;

  /// Does not wait. Every later `step` throws Cancelled, unless it had finished.
  void cancel();

  /// The rows and refusals that are finished and not yet taken, in order. Once it has ended, also the summary.
  Result take();

 private:
  class State;
  std::unique_ptr<State> state_;
};

struct ExportOptions {
  bool edited = false;  // Take rows that were changed since the run, so that its digest no longer fits them.
  std::function<void(const std::string&)> warn{};  // Is told of whatever a format cannot hold.
  std::optional<def::Point3> origin{};             // In place of the scene's.
  std::optional<double> tile{};          // A side. Each square of the world's grid of that side gets a file, in tiles/.
  std::vector<std::string> layers{};     // Only these. None: all.
  std::optional<std::uint64_t> scene{};  // Only the scene of a batch that has this seed.
  bool ground = false;                   // The surfaces too.
  std::filesystem::path into{};          // For strew's own use: the Dask folder that the rows were gathered from.
};

struct ViewOptions {
  bool edited = false;                         // As for exports.
  std::uint64_t limit = 2'000'000;             // The most objects that the page holds. More are thinned out.
  std::optional<Window> window{};              // Only the pivots in it.
  std::optional<std::uint64_t> first_scene{};  // Of a batch: the seed to start from.
  std::filesystem::path into{};                // As for exports.
  std::uint64_t edition = 0;  // For `strew run --watch`: unless 0, the page reloads when told of a later one.
};

struct OutputOptions {
  std::vector<std::string> formats{};  // Of `formats()`, to write beside placements.npy.
  bool preview = true;
  bool resume = false;  // Go on from where a run into the same folder was stopped, if one was.

  /// For the `formats`, without `edited`, `warn` and `into`. The folder keeps its `origin` for later exports.
  ExportOptions exports{};

  std::optional<ViewOptions> view{};  // Also write view.html.
};

/// Places the scene and writes its folder, whole or not at all. It replaces only an earlier strew output.
STREW_API Summary run(const Scene& scene, const std::filesystem::path& folder, const Options& options = {},
                      const OutputOptions& output = {});

/// Places many seeds into one folder.
STREW_API Summary run_batch(const Scene& scene, Seeds seeds, const std::filesystem::path& folder,
                            const Options& options = {}, const OutputOptions& output = {});

/// Writes `formats` into an output folder, each file whole or not at all, and returns their paths. It needs none of the
/// scene's inputs. Tiles replace all earlier tiles, and the last path is then their index.
STREW_API std::vector<std::filesystem::path> export_folder(const std::filesystem::path& folder,
                                                           const std::vector<std::string>& formats,
                                                           const ExportOptions& options = {});

struct ViewFile {
  std::filesystem::path path;
  std::string notice;  // What it leaves out. Empty if nothing.
};

/// Writes view.html into an output folder: one file that a browser shows with no network.
STREW_API ViewFile view_folder(const std::filesystem::path& folder, const ViewOptions& options = {});

/// Rechecks every rule and the digests of an output folder. It needs none of the scene's inputs.
STREW_API Verdict verify_folder(const std::filesystem::path& folder);

/// Rechecks a folder of any size in `memory` bytes; 0: most of what is free. If the rules need more at once, it
/// takes more, and a note says so.
STREW_API Verdict verify_folder(const std::filesystem::path& folder, std::uint64_t memory);

/// Rechecks every rule on a result in memory, and that its rows, refusals and summary account for all that was asked.
STREW_API Verdict verify_result(const Scene& scene, const Result& result);
STREW_API Verdict verify_result(const Scene& scene, const BatchResult& result);

/// Rechecks every rule on the rows of one seed, in their order. If they are those of a window, give it.
STREW_API Verdict verify_rows(const Scene& scene, std::span<const Row> rows, const std::optional<Window>& window = {});

/// For rows that were placed with another seed than the scene's. The scene's noise follows the seed.
STREW_API Verdict verify_rows(const Scene& scene, std::span<const Row> rows, const std::optional<Window>& window,
                              std::uint64_t seed);

/// Checks another tool's CSV against the scene's rules. With a `scene` column, each scene is checked by itself.
STREW_API Verdict verify_placements(const Scene& scene, const std::filesystem::path& csv);
STREW_API Verdict verify_placements(const Scene& scene, const std::filesystem::path& csv, std::uint64_t seed);

/// The floors and tags at a point, and the rule that would stop each layer there. `radius` is the tags', by default 5
/// m.
STREW_API Probe probe(const Scene& scene, double x, double y, std::optional<double> radius = {},
                      const Options& options = {});

/// What `write_field` wrote.
struct FieldFile {
  Window bounds;
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  double pixel = 0;  // A pixel's side.
  double min = 0;    // The least and the greatest value, which a PNG shows as black and white.
  double max = 0;
};

/// Writes a named field as a `.png`, or as a GeoTIFF of its true values if the file ends in `.tif` or `.tiff`. It
/// covers the options' window, or else the ground, or else the layers' zones. By default it is about 1,000 pixels
/// across.
STREW_API FieldFile write_field(const Scene& scene, const std::string& name, const std::filesystem::path& file,
                                std::optional<double> pixel = {}, const Options& options = {});

STREW_API std::string version();
STREW_API std::vector<std::string> formats();

/// The JSON schema of scene files.
STREW_API std::string scene_schema();

struct Machine {
  std::string instruction_set;
  int threads = 0;
  std::string gpu;  // Empty if none can be used.
  std::string why_no_gpu;
  std::string why_gpu_compiles{};  // Why its first use would be slow, so that `auto` leaves it alone. Else empty.
  int gpu_count = 0;               // The devices that CUDA_VISIBLE_DEVICES shows, usable or not.
};

/// Describes the GPU of index `device`. Starts the driver, if there is one.
STREW_API Machine describe_machine(int device = 0);

/// Gives back the memory that is kept on the GPUs for later jobs, and the pinned memory that results come through.
/// Results, samplers and running jobs keep what they use. It may wait for the GPU, and never starts the driver.
STREW_API void release_gpu_memory();

}  // namespace strew
