#include "host/run/job.hpp"

#include <cassert>
#include <utility>

#include "host/base/memory.hpp"
#include "host/base/stopwatch.hpp"
#include "host/compile/children.hpp"
#include "host/report/attribute_columns.hpp"
#include "host/run/advice.hpp"
#include "host/run/retries.hpp"

namespace strew {
namespace {

/// Files take a few large writes faster than many small ones.
constexpr std::size_t kRowsPerBlock = 12288;

/// A GPU needs a larger block to be busy. Two of them take 22 MB of the host's memory, which a low cap cannot spare.
constexpr std::size_t kRowsPerGpuBlock = 1 << 17;
constexpr std::uint64_t kMinMemoryForGpuBlocks = 256 << 20;

/// For rows that stay on the GPU. A run can be stopped between launches.
constexpr std::size_t kRowsPerLaunch = 1 << 22;

constexpr std::size_t kLargePlanBytes = 1 << 20;

}  // namespace

void check_window(const std::optional<Window>& window) {
  const bool holds_something = !window || (window->xmin < window->xmax && window->ymin < window->ymax);
  if (!holds_something) throw InputError({}, "a window needs XMIN below XMAX, and YMIN below YMAX");
}

Job::Job(const model::Scene& scene, Options options, Tuning tuning, std::shared_ptr<compile::ScenePlan> shared,
         std::optional<std::uint32_t> retry)
    : options_(std::move(options)),
      tuning_(tuning),
      attribute_columns_(attribute_names(scene).size()),
      context_(options_),
      owns_plan_(!shared),
      plan_(std::move(shared)),
      stats_(scene, false),
      efforts_(scene.layers.size()) {
  const Stopwatch watch;
  check_window(options_.window);
  summary_.seed = options_.seed.value_or(scene.seed);
  summary_.window = options_.window;
  summary_.warnings = scene.warnings;
  summary_.threads = context_.count();
  summary_.seconds.load = scene.load_seconds;
  context_.run([&] {
    placer_ = std::make_unique<Placer>(options_.backend, options_.memory, tuning, options_.device);
    placer_->describe(summary_);
    if (!plan_) plan_ = std::make_shared<compile::ScenePlan>(scene, options_.backend != Backend::kReference);
    // The allocator would keep what reading and indexing large inputs has freed.
    if (owns_plan_ && plan_->bytes() > kLargePlanBytes) trim_heap();
    retry_ = retry ? *retry : retry_that_stands(scene, options_, tuning, plan_);
    solver_ = std::make_unique<world::Solver>(*plan_, *placer_, summary_.seed, retry_, tuning);
    budget_ = std::make_unique<world::Budget>(*plan_, *placer_, options_.memory, tuning);
    budget_->check_global_layers(*solver_);
  });
  summary_.seconds.solve = watch.seconds();
}

void Job::begin_tiles() {
  const compile::Locality& own = plan_->localities()[layer_];
  const std::int64_t cell = plan_->basis(own.root)->rules.slots.cell;
  // A refusal's first draw may lie outside its layer's bounds, but no root does.
  const Box roots = overlap(grown(window_box(), own.drift), plan_->localities()[own.root].bounds);
  tiles_ = std::make_unique<world::Tiles>(std::max<std::int64_t>(cell, 1), compile::local_ids(*plan_, layer_),
                                          cell > 0 ? roots : kNoBox);
}

/// The homes of the slots whose roots are in the tile.
Box Job::core_of(const Box& tile) const {
  const compile::Locality& own = plan_->localities()[layer_];
  return covers(tile, plan_->localities()[own.root].bounds) ? rules::everywhere() : grown(tile, own.drift - own.spread);
}

/// True if the tile is so small beside its halo that cutting it would save little.
bool Job::is_all_halo(const Box& tile) const {
  const std::int64_t cell = plan_->basis(plan_->localities()[layer_].root)->rules.slots.cell;
  return std::max(tile.high.x - tile.low.x, tile.high.y - tile.low.y) <
         std::max(solver_->halo(layer_, core_of(tile)) / 2, cell);
}

std::optional<Box> Job::next_tile() {
  return tiles_->next(
      [&](const Box& tile) { return budget_->will_do(*solver_, layer_, core_of(tile), is_all_halo(tile)); });
}

RoundListener Job::reporter() const {
  if (!options_.on_progress) return {};
  const std::vector<model::Layer>& layers = plan_->scene().layers;
  const std::uint64_t before = stats_.stats_by_layer[layer_].summary().placed;
  return [this, &layers, before](std::uint32_t attempt, std::uint64_t placed, std::uint64_t open) {
    // Handing the rows over is the other half of a part's work.
    const double in_part = static_cast<double>(placed) / static_cast<double>(placed + open + 1) / 2;
    const double in_layer = tiles_ ? tiles_->share_passed() + in_part * tiles_->share_of_next() : in_part;
    options_.on_progress({layers[layer_].name, layer_, layers.size(), attempt, before + placed, open,
                          (static_cast<double>(layer_) + in_layer) / static_cast<double>(layers.size())});
  };
}

void Job::solve_global_layer() {
  Solved solved = solver_->solve(layer_, rules::everywhere(), reporter());
  solver_->keep(layer_, solved, rules::everywhere());
  stats_.stats_by_layer[layer_].add_displaced(solved.plan.rules.slots.displaced);
  stats_.stats_by_layer[layer_].advise(advise_on_whole(plan_->scene(), layer_, solved));
  part_ = std::make_unique<world::Part>(*plan_, layer_, std::move(solved), rules::everywhere(), options_.window);
}

void Job::solve_tile(const Box& tile) {
  Box core = core_of(tile);

  bool keep = !cleared_for_ && tiles_->share_of_next() == 1 && plan_->localities()[layer_].needs.any();
  if (keep) {
    const Box wider = rules::merged(core, solver_->core_for_later(layer_, window_box()));
    keep = budget_->will_do(*solver_, layer_, wider, false) && budget_->can_keep(*solver_, layer_, wider);
    if (keep) core = wider;
  }
  if (tiles_->share_of_next() < 1) {
    solver_->forget_parts();
    trim_heap();  // The allocator would keep what the last tile used beside what this one maps.
  }
  try {
    std::optional<Solved> solved = solver_->try_to_solve(layer_, core, reporter());
    if (!solved) return;
    if (keep) solver_->keep(layer_, *solved, core);
    part_ = std::make_unique<world::Part>(*plan_, layer_, *std::move(solved),
                                          is_everywhere(core_of(tile)) ? rules::everywhere() : tile, options_.window);
  } catch (const cuda::DeviceFull&) {
    budget_->halve(solver_->cost(layer_, core, Backend::kCuda).slots);
    if (is_all_halo(tile) || !tiles_->cut()) throw;
  }
}

void Job::solve_part() {
  if (!is_local()) {
    solve_global_layer();
    return;
  }
  if (!tiles_) begin_tiles();
  const std::optional<Box> tile = next_tile();
  tile ? solve_tile(*tile) : end_layer();
}

/// Gives up the finished rows and earlier layers that the GPU holds. As in a resumed run, a new solver solves again
/// what it needs of those layers. From here on, neither rows nor whole local layers are left there.
void Job::clear_device(const DeviceRowSink& sink) {
  cleared_for_ = layer_;
  if (sink.move_to_host) sink.move_to_host();
  solver_ = std::make_unique<world::Solver>(*plan_, *placer_, summary_.seed, retry_, tuning_);
  budget_->restore();
}

/// Leaves a part, unless the layer has ended or a part has to be tried again.
void Job::solve_more(const DeviceRowSink& sink) {
  assert(!part_ && layer_ < efforts_.size());
  const Stopwatch watch;
  Effort& effort = efforts_[layer_];
  try {
    solve_part();
  } catch (const cuda::DeviceFull&) {
    if (cleared_for_ == layer_) throw;
    clear_device(sink);
  }
  const double seconds = watch.seconds();
  effort.add(part_ ? part_->solved().effort(seconds) : Effort{.seconds = seconds});
  summary_.seconds.solve += seconds;
  placer_->describe(summary_);
}

void Job::end_part() {
  part_.reset();
  part_is_begun_ = false;
  if (tiles_) tiles_->pass();
  if (!tiles_ || tiles_->pending().empty()) end_layer();
}

void Job::end_layer() {
  LayerStats& layer_stats = stats_.stats_by_layer[layer_];
  if (is_local()) layer_stats.advise(advise_on_local(*plan_, layer_, layer_stats.summary(), window_box()));
  if (options_.window && layer_stats.summary().refused == 0) layer_stats.advise("");  // A window may well be empty.
  // The preview still needs a layer's reach maps.
  if (owns_plan_ && !is_local() && !plan_->scene().layers[layer_].ground_constraints.reach.applies)
    plan_->drop_basis(layer_);
  tiles_.reset();
  budget_->restore();
  ++layer_;
}

std::size_t Job::rows_per_block() const {
  const bool large = part_->is_on_device() && (options_.memory == 0 || options_.memory >= kMinMemoryForGpuBlocks);
  const std::size_t rows = large ? kRowsPerGpuBlock : kRowsPerBlock;
  // A block holds rows with attributes twice: apart, and as they are stored.
  return attribute_columns_ == 0 ? rows : rows * sizeof(Row) / (2 * stored_row_size(attribute_columns_, false));
}

void Job::expand_next_block(Expanded& block) {
  part_->take(rows_per_block(), block.rows, block.attributes, block.refusals);
  assert(std::ranges::is_sorted(block.rows, {}, [](const Row& row) { return +row.id; }));
  block.refusal_lines = refusal_lines(plan_->scene(), block.refusals);
  stats_.stats_by_layer[layer_].add(block.rows, block.refusals);
  stats_.stats_by_layer[layer_].add_displaced(count_displaced(part_->solved().plan.rules, block.rows));
  block.stored.clear();
  if (!block.attributes.empty()) append_stored_rows(block.stored, block.rows, block.attributes);
  stats_.row_bytes.add(block.row_bytes());
  stats_.refusal_lines.add(block.refusal_lines);
}

void Job::hand_over_block(const RowSink& sink) {
  std::span<const GuestSeat> seating;
  if (!std::exchange(part_is_begun_, true)) {
    expand_next_block(ready_);
    seating = part_->solved().seating;
    summary_.seating.insert(summary_.seating.end(), seating.begin(), seating.end());
  }
  const auto hand_over = [&] {
    sink({ready_.rows, ready_.refusals, ready_.row_bytes(), ready_.refusal_lines, seating, {}, ready_.attributes});
  };
  if (part_->size() == 0) {
    hand_over();
    end_part();
    return;
  }
  parallel_for(2, [&](std::size_t task) { task == 0 ? hand_over() : expand_next_block(next_); });
  std::swap(ready_, next_);
}

/// False if the part's next rows have to go to the host.
bool Job::leave_rows_on_device(const DeviceRowSink& sink) {
  if (!sink.keep || cleared_for_ || part_is_begun_ || !part_->is_on_device() || part_->placements() == 0) return false;
  const auto bytes = static_cast<double>(std::min(part_->placements(), kRowsPerLaunch) *
                                         stored_row_size(part_->solved().plan.rules.attributes.size, false));
  if (bytes_left_on_device_ + bytes > placer_->bytes_for_rows()) return false;
  try {
    auto [rows, counts] = part_->take_on_device(kRowsPerLaunch);
    stats_.stats_by_layer[layer_].add_counted(counts.by_footprint, counts.relaxed);
    stats_.stats_by_layer[layer_].add_displaced(counts.displaced);
    bytes_left_on_device_ += bytes;
    sink.keep(std::move(rows));
    return true;
  } catch (const cuda::DeviceFull&) {
    return false;
  }
}

bool Job::advance(const RowSink& sink, const DeviceRowSink& on_device) {
  if (layer_ == stats_.stats_by_layer.size()) {
    stats_.complete(plan_->scene(), summary_);
    summary_.layer_runs = layer_runs_of(plan_->scene(), efforts_);
    return false;
  }
  context_.run([&] {
    if (!part_) {
      solve_more(on_device);
    } else if (!leave_rows_on_device(on_device)) {
      hand_over_block(sink);
    }
  });
  return true;
}

std::uint64_t Job::solve_only() {
  std::uint64_t placed = 0;
  double copying = 0;
  context_.run([&] {
    while (layer_ < stats_.stats_by_layer.size()) {
      solve_more({});
      if (!part_) continue;
      placed += part_->placements();
      const Stopwatch watch;
      if (part_->is_on_device()) part_->solved().on_device->fetch_placements();
      copying += watch.seconds();
      end_part();
    }
  });
  summary_.seconds.solve += copying;
  summary_.seconds.copy += copying;
  return placed;
}

Bookmark Job::bookmark() const {
  assert(at_rest());
  return {layer_, tiles_ ? tiles_->pending() : std::vector<Box>(), stats_.layers(), {}, stats_.digest()};
}

void Job::resume(const Bookmark& bookmark) {
  stats_.go_on_from(bookmark.layers);
  context_.run([&] {
    // The summary lists all guests, and a bookmark does not.
    for (; layer_ < bookmark.done; ++layer_) {
      if (!plan_->scene().layers[layer_].has_guests()) continue;
      const world::Part part(*plan_, layer_, solver_->solve(layer_, rules::everywhere()), rules::everywhere(),
                             options_.window);
      summary_.seating.insert(summary_.seating.end(), part.solved().seating.begin(), part.solved().seating.end());
    }
    if (bookmark.tiles.empty()) return;
    begin_tiles();
    tiles_->go_on_from(bookmark.tiles);
  });
}

void check_fits_in_memory(const Job& job) {
  // A growing array is copied to one twice its size.
  world::check_output_fits(
      job.plan(), world::box_of(job.summary().window), [] { return static_cast<double>(free_memory()) / 2; },
      "memory can hold");
}

Result collect(Job& job) {
  check_fits_in_memory(job);
  Result result;
  job.run_to_end([&](const RowBlock& block) {
    result.rows.insert(result.rows.end(), block.rows.begin(), block.rows.end());
    result.attributes.insert(result.attributes.end(), block.attributes.begin(), block.attributes.end());
    result.refusals.insert(result.refusals.end(), block.refusals.begin(), block.refusals.end());
  });
  result.summary = job.summary();
  return result;
}

}  // namespace strew
