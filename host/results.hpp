// Part of the public API: what goes into a run, and what comes out of it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace strew {

/// All give the same bytes. `kAuto` takes a GPU where there is one and the job repays its start-up.
enum class Backend : std::uint8_t { kAuto, kCuda, kCpu, kReference };

constexpr std::array<std::string_view, 4> kBackendNames{"auto", "cuda", "cpu", "reference"};

struct Progress {
  std::string_view layer;
  std::size_t layer_index = 0;
  std::size_t layer_count = 0;
  std::uint32_t attempt = 0;
  std::uint64_t placed = 0;
  std::uint64_t open = 0;  // Slots that are still looking for a place.
  double done = 0;         // Roughly how much of the whole job, from 0 to 1.
};

/// A rectangle that holds its minimum edges and not its maximum ones.
struct Window {
  double xmin = 0;
  double ymin = 0;
  double xmax = 0;
  double ymax = 0;

  bool holds(double x, double y) const { return x >= xmin && y >= ymin && x < xmax && y < ymax; }
};

/// The seeds of a batch, in the order of its scenes: `{first, end}` for those from `first` up to but not including
/// `end`, or `{.listed = {7, 3, 9}}`.
struct Seeds {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  std::vector<std::uint64_t> listed{};  // In place of the range. In any order, and none twice.

  std::uint64_t size() const { return listed.empty() ? (end > first ? end - first : 0) : listed.size(); }
  std::uint64_t operator[](std::uint64_t i) const { return listed.empty() ? first + i : listed[i]; }
};

/// Thrown by a call whose `Options::stop` was requested.
class [[gnu::visibility("default")]] Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

struct Options {
  std::optional<std::uint64_t> seed{};  // Replaces the scene's.
  Backend backend = Backend::kAuto;
  int threads = 0;  // 0: all that the machine has.
  std::function<void(const Progress&)> on_progress{};
  std::optional<Window> window{};  // Only the whole run's rows whose pivots lie in it.
  std::uint64_t memory = 0;        // The most bytes to work in, on the host and on the GPU. 0: most of what is free.
  std::stop_token stop{};
  int device = 0;  // The index of the CUDA device, among those that CUDA_VISIBLE_DEVICES shows.
};

/// One placed object, byte for byte as in placements.npy, where the scene's `attributes` follow it.
#pragma pack(push, 1)
struct Row {
  std::uint64_t id = 0;
  std::uint16_t layer = 0;
  std::int32_t asset = -1;
  double x = 0;
  double y = 0;
  double z = 0;
  float qx = 0;
  float qy = 0;
  float qz = 0;
  float qw = 1;
  float scale = 1;
  std::uint32_t attempt = 0;
  float relaxed = 0;
  std::int32_t surface = 0;
  float clearance = 0;
  std::uint8_t tags = 0;
  std::int64_t parent = -1;
};
#pragma pack(pop)

struct Refusal {
  std::uint64_t id = 0;
  std::uint16_t layer = 0;
  std::int32_t asset = -1;
  std::string_view reason;  // Static text.
  std::uint32_t attempts = 0;
};

struct ReasonCount {
  std::string reason;
  std::uint64_t count = 0;
};

struct AssetCount {
  std::string name;
  std::uint64_t requested = 0;
  std::uint64_t placed = 0;
};

struct LayerSummary {
  std::string name;
  bool required = false;
  std::uint64_t requested = 0;
  std::uint64_t placed = 0;
  std::uint64_t relaxed = 0;
  std::uint64_t refused = 0;
  std::vector<ReasonCount> reasons;
  std::vector<AssetCount> assets;
  std::string advice;  // Empty if nothing was refused and something was placed.

  std::uint64_t displaced = 0;  // The objects of a `count` that found no room where its mask put them.
};

struct Seconds {
  double load = 0;
  double solve = 0;  // All placing, until there are compact results. Making rows is not part of it.
  double copy = 0;   // The part of `solve` that brings results from the GPU.
  double write = 0;
};

/// How a layer was solved. It may differ between runs of one scene, as the times do.
struct LayerRun {
  std::string name;
  std::string engine;  // That of its largest part; `none` if it had no slots.
  double seconds = 0;  // Its share of `Seconds::solve`, with what it had solved again of earlier layers.
};

/// Where a guest of `occupants` sits.
struct GuestSeat {
  std::uint16_t layer = 0;

  std::string name;          // Their `id` in the file.
  std::uint64_t id = 0;      // Of their row or refusal.
  std::string table;         // Its name, its id, or among several layers `layer/id`. Empty: they have no seat.
  int seat = -1;             // From 0, anticlockwise round the table.
  std::string_view why_not;  // Static text.
  std::uint64_t scene = 0;   // The seed.
};

/// A scene of a batch that was left out, since a `required` layer had refusals.
struct DroppedScene {
  std::uint64_t scene = 0;
  std::string layer;
  std::string reason;  // The commonest.
  std::uint64_t refused = 0;
};

struct Summary {
  std::uint64_t seed = 0;  // A batch's first.
  std::vector<LayerSummary> layers;
  std::vector<std::string> warnings;
  std::string digest;  // Of the rows and the refusals.
  std::string backend;
  std::string device;
  int threads = 0;
  Seconds seconds;
  std::vector<GuestSeat> seating{};
  std::optional<Window> window{};
  std::optional<Seeds> seeds{};  // A batch's. Its `layers` are sums over the scenes that were kept.
  std::vector<DroppedScene> dropped{};
  std::uint64_t resumed = 0;  // The rows that were kept from a stopped run.
  std::vector<LayerRun> layer_runs{};
  std::string why_no_gpu{};  // Why `auto` took the CPU for work that would have repaid a GPU. Else empty.
};

/// Rows and refusals go by layer, then by id.
struct Result {
  std::vector<Row> rows;
  std::vector<Refusal> refusals;
  Summary summary;
  /// Row after row, a value for each of `Scene::attribute_names`. It is NaN if the row's layer has no such attribute.
  std::vector<float> attributes{};
};

/// Scene after scene. The rows of `seeds[i]` are from index `row_starts[i]` up to `row_starts[i + 1]`.
struct BatchResult {
  std::vector<Row> rows;
  std::vector<Refusal> refusals;
  std::vector<std::uint64_t> row_starts;
  std::vector<std::uint64_t> refusal_starts;
  Summary summary;
  std::vector<float> attributes{};  // As in `Result`.
};

/// How many rows and refusals a batch has, up to the end of one of its scenes.
struct SceneEnd {
  std::uint64_t rows = 0;
  std::uint64_t refusals = 0;
};

/// A finished piece of the output.
struct RowBlock {
  std::span<const Row> rows;
  std::span<const Refusal> refusals;
  std::string_view row_bytes;      // The rows as in placements.npy, with their attributes and in a batch their seed.
  std::string_view refusal_lines;  // The refusals as in refusals.csv.
  std::span<const GuestSeat> seating{};
  std::span<const SceneEnd> scene_ends{};  // Of the scenes of a batch that end with this block, dropped ones too.
  std::span<const float> attributes{};     // As in `Result`.
};

/// Takes blocks in the order of the output. A sink may be called on any of the job's threads, one call at a time, and
/// a block's memory is reused after the call.
using RowSink = std::function<void(const RowBlock&)>;

/// One floor under a probed point.
struct ProbedSurface {
  std::string name;  // As in the manifest.
  int level = 0;     // From 1 at the bottom.
  double z = 0;
  double slope = 0;  // Degrees.
  std::string class_name;
  std::vector<std::string> tags;
  std::string dominant;
};

struct ProbedLayer {
  std::string name;
  std::string reason;  // The rule that would stop an object; empty if none would. The layer's own objects do not count.
  std::string surface;  // Where it would stand; empty if nowhere.
};

/// One of the scene's named fields at a probed point.
struct ProbedField {
  std::string name;
  double value = 0;
};

struct Probe {
  double radius = 0;                    // Of the tags.
  std::vector<ProbedSurface> surfaces;  // From the highest down.
  std::vector<ProbedLayer> layers;
  std::vector<ProbedField> fields{};
};

struct Violation {
  std::string rule;  // A refusal's reason, or another check's name, such as digest, count, pose or attribute.
  std::string message;
};

struct Verdict {
  std::uint64_t checked = 0;  // Placements.
  std::uint64_t violation_count = 0;
  std::vector<Violation> violations;  // The first few of each rule.
  std::vector<std::string> notes;

  bool ok() const { return violation_count == 0; }
};

}  // namespace strew
