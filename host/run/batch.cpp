#include "host/run/batch.hpp"

#include <fmt/format.h>

#include <cassert>
#include <utility>

#include "host/base/stopwatch.hpp"
#include "host/report/attribute_columns.hpp"
#include "host/report/seed_index.hpp"
#include "host/run/retries.hpp"

namespace strew {
namespace {

/// Enough scenes to fill a GPU, and on a CPU to keep each thread busy while its scenes stay in cache.
constexpr double kGroupOnGpu = 16384;
constexpr double kGroupPerThread = 512;
constexpr double kMaxGroupBytes = 512 << 20;

constexpr std::size_t kScenesPerTask = 16;

constexpr double kSecondsOfAQuickGroup = 0.1;

/// What a scene's plans and records take, however few its objects.
constexpr double kBytesPerLayer = 8192;

constexpr std::uint64_t kMaxScenes = std::uint64_t{1} << 40;

/// A group that is planned on the host costs as much to plan as to place, so it never repays the GPU's start.
Backend backend_for_groups(Backend asked) { return asked == Backend::kAuto ? Backend::kCpu : asked; }

void check_seeds(const Seeds& seeds) {
  if (seeds.size() == 0 || seeds.size() > kMaxScenes)
    throw InputError({}, fmt::format("a batch needs from 1 to 2^40 seeds, and {}:{} stands for the seeds from the "
                                     "first up to but not including the second",
                                     seeds.first, seeds.end));
  if (!seeds.listed.empty() && (seeds.first != 0 || seeds.end != 0))
    throw InputError({}, "a batch takes a range of seeds or a list of them, not both");
  if (const std::optional<std::uint64_t> seed = SeedIndex(seeds).repeated())
    throw InputError({}, fmt::format("seed {} is listed twice; a batch names its scenes by their seeds", *seed));
}

/// Why the scene is dropped, if it is.
std::optional<DroppedScene> why_dropped(std::uint64_t seed, const LayerSummary& layer) {
  if (!layer.required || layer.refused == 0) return std::nullopt;
  return DroppedScene{seed, layer.name, layer.reasons[0].reason, layer.refused};
}

void add_efforts(std::span<const Effort> more, std::span<Effort> sums) {
  for (std::size_t i = 0; i < more.size(); ++i) sums[i].add(more[i]);
}

/// Calls `visit(rows)` for each run of items that are of one layer.
template <typename Item, typename Visit>
void for_each_layer(std::span<const Item> items, Visit visit) {
  while (!items.empty()) {
    const auto end = std::ranges::find_if(items, [&](const Item& item) { return item.layer != items[0].layer; });
    visit(std::span(items.begin(), end));
    items = {end, items.end()};
  }
}

}  // namespace

Batch::Batch(const model::Scene& scene, Seeds seeds, Options options, Tuning tuning)
    : seeds_(std::move(seeds)),
      options_(std::move(options)),
      tuning_(tuning),
      context_(options_),
      placer_(backend_for_groups(options_.backend), options_.memory, tuning, options_.device),
      stats_(scene, true),
      efforts_(scene.layers.size()) {
  check_seeds(seeds_);
  const Stopwatch watch;
  summary_.seed = seeds_[0];
  summary_.seeds = seeds_;
  summary_.window = options_.window;
  summary_.warnings = scene.warnings;
  summary_.threads = context_.count();
  summary_.seconds.load = scene.load_seconds;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) sources_.push_back(attribute_sources(scene, i));
  context_.run([&] {
    placer_.describe(summary_);
    plan_ = std::make_shared<compile::ScenePlan>(scene, options_.backend != Backend::kReference);
    for (std::size_t i = 0; i < scene.layers.size(); ++i) plan_->basis(i);
    const Job first(scene, options_for(seeds_[0]), tuning_, plan_);  // The first job throws what any would.
    if (group_size() > 0) look_for_gpu();
    group_size_ = group_size();
    next_group_ = std::min(group_size_, on_gpu_ ? group_size_ : 2 * thread_count());
  });
  summary_.seconds.solve = watch.seconds();
}

void Batch::look_for_gpu() {
  Placer chooser(options_.backend, options_.memory, tuning_, options_.device);
  try {
    on_gpu_ = ScenesOnGpu::for_batch(*plan_, chooser, static_cast<double>(seeds_.size()), context_.count());
  } catch (const cuda::DeviceFull&) {
    if (options_.backend == Backend::kCuda) throw;
  }
  if (on_gpu_) chooser.note_use_of_gpu();
  chooser.describe(summary_);
}

Options Batch::options_for(std::uint64_t seed) const {
  Options options = options_;
  options.seed = seed;
  options.on_progress = nullptr;
  return options;
}

std::size_t Batch::group_size() {
  double bytes = 0;
  double slots = 0;
  for (std::size_t i = 0; i < stats_.stats_by_layer.size(); ++i) {
    const world::Cost cost = world::cost_of(*plan_, i, rules::everywhere(), options_.backend);
    bytes += kBytesPerLayer + cost.solving + cost.keeping +
             3 * cost.slots * static_cast<double>(stored_row_size(sources_[i].size(), false));
    slots += cost.slots;
  }
  const double wanted = on_gpu_ ? kGroupOnGpu : kGroupPerThread * context_.count();
  const double spare_bytes = world::Budget(*plan_, placer_, options_.memory, tuning_).bytes_for(wanted * bytes);
  const double fitting = std::min(spare_bytes - static_cast<double>(plan_->bytes()), kMaxGroupBytes) / (2 * bytes);
  return options_.window || fitting < 2 || slots > tuning_.max_part_slots
             ? 0
             : static_cast<std::size_t>(std::min(fitting, wanted));
}

void Batch::finish_layer(std::size_t index, const Solved& solved, compile::EarlierLayers& earlier,
                         Member& member) const {
  const model::Scene& scene = plan_->scene();
  earlier.record(index, solved.plan.rules, solved.outcome.placements.span(), solved.plan.ids);
  member.seating.insert(member.seating.end(), solved.seating.begin(), solved.seating.end());
  const std::span<const Placement> placements = solved.outcome.placements.span();
  const auto layer = static_cast<std::uint16_t>(index);
  member.rows.resize(member.rows.size() + placements.size());
  expand_rows(scene, plan_->ground(), layer, solved.plan.rules, placements,
              std::span(member.rows).last(placements.size()));
  append_attributes(member.attributes, sources_[index], attributes_of(solved.plan.rules, placements),
                    solved.plan.rules.attributes.size, placements.size());
  for (const RefusedSlot slot : solved.outcome.refusals)
    member.refusals.push_back(expand_refusal(layer, solved.plan.rules, slot));
  member.displaced.push_back(solved.plan.rules.slots.displaced);
  drop_if_short(index, solved.outcome.refusals.size(), member);
}

/// The member's last refusals are those of this layer.
void Batch::drop_if_short(std::size_t index, std::size_t refused, Member& member) const {
  const model::Scene& scene = plan_->scene();
  if (member.dropped || !scene.layers[index].required || refused == 0) return;
  LayerStats layer_stats(scene, scene.layers[index]);
  layer_stats.add({}, std::span(member.refusals).last(refused));
  member.dropped = why_dropped(member.seed, layer_stats.summary());
}

/// False if other programs have left the GPU too little memory, and `auto` gives the rest of the batch to the CPU.
bool Batch::solve_on_gpu(std::span<Member> members) {
  std::vector<std::uint64_t> seeds(members.size());
  std::ranges::transform(members, seeds.begin(), &Member::seed);
  cuda::PlacedScenes placed;
  try {
    placed = on_gpu_->place(seeds);
  } catch (const cuda::DeviceFull&) {
    if (options_.backend == Backend::kCuda) throw;
    on_gpu_.reset();
    return false;
  }
  parallel_chunks(members.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      Member& member = members[i];
      for (std::size_t layer = 0; layer < efforts_.size(); ++layer) {
        const scenes::LayerCounts counts = on_gpu_->add_layer(placed, i, layer, member.rows, member.refusals);
        on_gpu_->add_attributes(placed, i, layer, sources_[layer], member.attributes);
        member.displaced.push_back(counts.displaced);
        drop_if_short(layer, counts.refused, member);
        // The layers run in one kernel, so they share its time by their numbers of slots.
        const std::uint32_t slots = counts.placed + counts.refused;
        member.efforts.push_back({ScenesOnGpu::kEngine, slots, static_cast<double>(slots)});
      }
    }
  });
  return true;
}

/// On a CPU a scene goes through all its layers while it is in cache.
void Batch::solve_member(Member& member) {
  draw_until_it_stands(*plan_, [&](compile::EarlierLayers& earlier, bool may_give_up) {
    member = {
        .seed = member.seed, .rows = {}, .attributes = {}, .refusals = {}, .seating = {}, .dropped = {}, .efforts = {}};
    member.efforts.reserve(stats_.stats_by_layer.size());
    for (std::size_t layer = 0; layer < stats_.stats_by_layer.size(); ++layer) {
      const Stopwatch watch;
      const Solved solved =
          placer_.solve(plan_->scene(), layer, compile::plan_layer(*plan_, layer, member.seed, earlier), {});
      finish_layer(layer, solved, earlier, member);
      member.efforts.push_back(solved.effort(watch.seconds()));
      if (member.dropped && may_give_up) return false;
    }
    return true;
  });
}

std::vector<Batch::Member> Batch::solve_group(std::uint64_t first) {
  const Stopwatch watch;
  std::vector<Member> members(std::min<std::uint64_t>(next_group_, seeds_.size() - first));
  for (Member& member : members) member.seed = seeds_[first++];
  if (!on_gpu_ && options_.backend == Backend::kCuda) {
    for (Member& member : members) solve_member(member);
  } else if (!on_gpu_ || !solve_on_gpu(members)) {
    parallel_chunks(members.size(), std::clamp<std::size_t>(members.size() / 64, 1, kScenesPerTask),
                    [&](std::size_t begin, std::size_t end) {
                      for (std::size_t i = begin; i < end; ++i) solve_member(members[i]);
                    });
  }
  const double seconds = watch.seconds();
  seconds_in_groups_ += seconds;
  // Threads work side by side, so the layers share the group's time by their own.
  std::vector<Effort> efforts(efforts_.size());
  for (const Member& member : members) add_efforts(member.efforts, efforts);
  double worked = 0;
  for (const Effort& effort : efforts) worked += effort.seconds;
  for (Effort& effort : efforts) effort.seconds *= worked > 0 ? seconds / worked : 0;
  add_efforts(efforts, efforts_);
  if (seconds < kSecondsOfAQuickGroup) next_group_ = std::min(2 * next_group_, group_size_);
  return members;
}

/// One group is handed over while the next is solved.
void Batch::advance_in_groups(const RowSink& sink) {
  if (solved_.empty()) solved_ = solve_group(done_);
  const std::vector<Member> ready = std::exchange(solved_, {});
  const std::uint64_t after = done_ + ready.size();
  if ((!on_gpu_ && options_.backend == Backend::kCuda) || after == seeds_.size()) {
    hand_over_group(ready, sink);
  } else {
    parallel_for(
        2, [&](std::size_t task) { task == 0 ? hand_over_group(ready, sink) : void(solved_ = solve_group(after)); });
  }
  summary_.seconds.solve += std::exchange(seconds_in_groups_, 0);
}

/// Takes the block's rows, attributes, refusals and seating.
void Batch::add(std::uint64_t seed, const RowBlock& block) {
  rows_.insert(rows_.end(), block.rows.begin(), block.rows.end());
  attributes_.insert(attributes_.end(), block.attributes.begin(), block.attributes.end());
  refusals_.insert(refusals_.end(), block.refusals.begin(), block.refusals.end());
  append_stored_rows(row_bytes_, block.rows, block.attributes, seed);
  refusal_lines_ += refusal_lines(plan_->scene(), block.refusals, seed);
  for (const GuestSeat& guest : block.seating) seating_.emplace_back(guest).scene = seed;
  for_each_layer(block.rows, [&](std::span<const Row> own) {
    LayerStats& layer_stats = stats_.stats_by_layer[own[0].layer];
    layer_stats.add(own, {});
    layer_stats.add_displaced(count_displaced(plan_->basis(own[0].layer)->rules, own));
  });
  for_each_layer(block.refusals,
                 [&](std::span<const Refusal> own) { stats_.stats_by_layer[own[0].layer].add({}, own); });
  so_far_ = {so_far_.rows + block.rows.size(), so_far_.refusals + block.refusals.size()};
}

void Batch::end_scene() {
  assert(done_ < seeds_.size());
  ends_.push_back(so_far_);
  ++done_;
}

void Batch::flush(const RowSink& sink) {
  stats_.row_bytes.add(row_bytes_);
  stats_.refusal_lines.add(refusal_lines_);
  sink({rows_, refusals_, row_bytes_, refusal_lines_, seating_, ends_, attributes_});
  rows_.clear();
  attributes_.clear();
  refusals_.clear();
  row_bytes_.clear();
  refusal_lines_.clear();
  seating_.clear();
  ends_.clear();
}

void Batch::hand_over_group(std::span<const Member> members, const RowSink& sink) {
  for (const Member& member : members) {
    assert(member.seed == next_seed());
    if (member.dropped) {
      summary_.dropped.push_back(*member.dropped);
    } else {
      add(member.seed, {member.rows, member.refusals, {}, {}, member.seating, {}, member.attributes});
      for (std::size_t i = 0; i < member.displaced.size(); ++i)
        stats_.stats_by_layer[i].add_displaced(member.displaced[i]);
      for (const Refusal& refusal : member.refusals) note_refusal(refusal.layer, member.seed);
    }
    end_scene();
  }
  flush(sink);
}

/// A lone scene's rows stream out as they are made, so a scene that may be dropped is first run dry.
void Batch::begin_alone(const RowSink& sink) {
  const model::Scene& scene = plan_->scene();
  if (std::ranges::any_of(scene.layers, &model::Layer::required)) {
    for (const LayerSummary& layer : run_dry(next_seed()).layers) {
      const std::optional<DroppedScene> dropped = why_dropped(next_seed(), layer);
      if (!dropped) continue;
      summary_.dropped.push_back(*dropped);
      end_scene();
      flush(sink);
      return;
    }
  }
  job_ = std::make_unique<Job>(scene, options_for(next_seed()), tuning_, plan_);
}

Summary Batch::run_dry(std::uint64_t seed) {
  Job job(plan_->scene(), options_for(seed), tuning_, plan_);
  job.run_to_end([](const RowBlock& /*block*/) {});
  summary_.seconds.solve += job.summary().seconds.solve;
  return job.summary();
}

void Batch::advance_alone(const RowSink& sink) {
  const bool more = job_->advance([&](const RowBlock& block) {
    add(next_seed(), block);
    flush(sink);
  });
  if (more) return;
  const Summary& own = job_->summary();
  summary_.seconds.solve += own.seconds.solve;
  add_efforts(job_->efforts(), efforts_);
  if (own.backend == "cuda") std::tie(summary_.backend, summary_.device) = std::tie(own.backend, own.device);
  for (std::size_t i = 0; i < own.layers.size(); ++i) {
    // Other layers' rows tell of this themselves.
    if (plan_->scene().layers[i].is_packed()) stats_.stats_by_layer[i].add_displaced(own.layers[i].displaced);
    if (own.layers[i].refused > 0 && stats_.stats_by_layer[i].advice().empty())
      stats_.stats_by_layer[i].advise(own.layers[i].advice);
  }
  job_.reset();
  end_scene();
  flush(sink);
}

/// A layer's advice is that of the first scene in which it refuses anything.
void Batch::note_refusal(std::size_t layer, std::uint64_t seed) {
  if (stats_.stats_by_layer[layer].advice().empty())
    stats_.stats_by_layer[layer].advise(run_dry(seed).layers[layer].advice);
}

bool Batch::advance(const RowSink& sink) {
  if (done_ == seeds_.size()) {
    stats_.complete(plan_->scene(), summary_);
    summary_.layer_runs = layer_runs_of(plan_->scene(), efforts_);
    return false;
  }
  context_.run([&] {
    if (group_size_ == 0) {
      job_ ? advance_alone(sink) : begin_alone(sink);
      return;
    }
    advance_in_groups(sink);
  });
  if (options_.on_progress && !job_) {
    options_.on_progress({.layer = {},
                          .layer_count = stats_.stats_by_layer.size(),
                          .placed = so_far_.rows,
                          .done = static_cast<double>(done_) / static_cast<double>(seeds_.size())});
  }

  return true;
}

Bookmark Batch::bookmark() const {
  assert(at_rest());
  return {done_, {}, stats_.layers(), summary_.dropped, stats_.digest()};
}

void Batch::resume(const Bookmark& bookmark) {
  stats_.go_on_from(bookmark.layers);
  summary_.dropped = bookmark.dropped;
  done_ = bookmark.done;
  for (const LayerSummary& layer : bookmark.layers)
    so_far_ = {so_far_.rows + layer.placed, so_far_.refusals + layer.refused};
}

BatchResult collect(Batch& batch) {
  BatchResult result{.rows = {}, .refusals = {}, .row_starts = {0}, .refusal_starts = {0}, .summary = {}};
  std::vector<GuestSeat> seating;
  batch.run_to_end([&](const RowBlock& block) {
    result.rows.insert(result.rows.end(), block.rows.begin(), block.rows.end());
    result.attributes.insert(result.attributes.end(), block.attributes.begin(), block.attributes.end());
    result.refusals.insert(result.refusals.end(), block.refusals.begin(), block.refusals.end());
    seating.insert(seating.end(), block.seating.begin(), block.seating.end());
    for (const SceneEnd end : block.scene_ends) {
      result.row_starts.push_back(end.rows);
      result.refusal_starts.push_back(end.refusals);
    }
  });
  result.summary = batch.summary();
  result.summary.seating = std::move(seating);
  return result;
}

}  // namespace strew
