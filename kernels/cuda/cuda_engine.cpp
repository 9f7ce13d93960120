// The driver of the CUDA back end. It runs the hash engine's kernels, or hands the strict rounds to a fast path.
#include "kernels/cuda/cuda_engine.hpp"

#include "kernels/cuda/buckets/bucket_rounds.hpp"
#include "kernels/cuda/common/primitives.hpp"
#include "kernels/cuda/discs/cell_rounds.hpp"
#include "kernels/cuda/hash/kernels.hpp"
#include "kernels/cuda/runtime/device_layer.hpp"

namespace strew::cuda {
namespace {

/// The memory of the hash engine's rounds. It is allocated once, and given back before the results need room.
struct Workspace {
  Workspace(std::size_t paired_slots, const rules::HashTable& table)
      : bodies(paired_slots),
        orders(paired_slots),
        undecided(paired_slots),
        sorted(paired_slots),
        starts(table.size() + 1) {}

  DeviceBuffer<rules::Body> bodies;
  DeviceBuffer<std::uint64_t> orders;
  DeviceBuffer<std::uint32_t> undecided;
  DeviceBuffer<std::uint32_t> sorted;
  DeviceBuffer<std::uint32_t> starts;
};

std::unique_ptr<FastPath> make_fast_path(const LayerHandles& handles) {
  const rules::Layer& layer = *handles.layer;
  if (!layer.pair_constraint.applies() || layer.strict_attempts == 0) return nullptr;
  std::unique_ptr<FastPath> cells = make_cell_rounds(handles);
  return cells ? std::move(cells) : make_bucket_rounds(handles);
}

/// Places any layer, through `Kernels`. Where a fast path runs the strict rounds, the spatial hash is built only if
/// relaxed rounds or refusals need it.
class CudaEngine final : public Engine {
 public:
  explicit CudaEngine(const rules::Layer& layer)
      : layer_(&layer),
        device_layer_(layer, stream_),
        table_(rules::table_for(layer.hash, paired_slots())),
        marks_(layer.slots.count),
        counters_(1),
        primitives_(std::max(layer.slots.count, table_.size() + 1), stream_) {
    stream_.fill_bytes_async(marks_.data(), marks_.size(), 0);
    stream_.fill_bytes_async(counters_.data(), 1, 0);
    fast_path_ = make_fast_path({layer_, &device_layer_.view(), marks_.data(), &stream_});
    if (fast_path_) {
      name_ = fast_path_->name();
      progress_.open = layer.slots.count;
      return;
    }
    workspace_ = std::make_unique<Workspace>(paired_slots(), table_);
    make_hash();
    list_open_slots();
  }

  std::string_view name() const override { return name_; }
  std::uint32_t open_slots() const override { return fast_path_ ? progress_.open : open_.size; }
  std::uint32_t smallest_worthwhile_round() const override { return fast_path_ ? 0 : 1024; }

  /// A fast path runs several rounds at once, and the first of them is credited with all that they place.
  std::uint32_t run_round(std::uint32_t attempt) override {
    const std::uint32_t placed_before = placed_;
    if (!fast_path_) {
      run_hash_round(attempt);
    } else if (attempt == progress_.attempts) {
      progress_ = fast_path_->advance();
      placed_ = progress_.placed;
    }
    return placed_ - placed_before;
  }

  std::optional<std::vector<rules::DrawnCandidate>> look_ahead(std::uint32_t first, std::uint32_t attempts) override {
    if (fast_path_) take_over_from_fast_path();
    const auto capacity = static_cast<std::uint32_t>(ids_.size());
    const std::uint32_t found = listed_by([&] { kernels().look_ahead(open_, first, attempts, ids_.data(), capacity); });
    if (found > capacity) return std::nullopt;
    std::vector<CandidateId> ids(found);
    stream_.download(std::span(ids), ids_.data());
    std::vector<rules::DrawnCandidate> candidates;
    candidates.reserve(found);
    for (const CandidateId& id : ids) candidates.push_back(rules::draw_candidate(*layer_, id.slot, id.attempt));
    return candidates;
  }

  void commit(std::span<const rules::DrawnCandidate> winners) override {
    if (winners.empty()) return;
    std::vector<CandidateId> ids;
    ids.reserve(winners.size());
    for (const rules::DrawnCandidate& winner : winners) ids.push_back({winner.candidate.slot, winner.attempt()});
    assert(ids.size() <= ids_.size());
    stream_.upload_async<CandidateId>(ids_.data(), ids);
    kernels().commit({ids_.data(), static_cast<std::uint32_t>(ids.size())});
    list_open_slots();
  }

  void finish() override {
    const bool refuses = layer_->slots.request != rules::Request::kFill && open_slots() > 0;
    if (fast_path_ && refuses) take_over_from_fast_path();
    fast_path_.reset();
    workspace_.reset();
    ids_ = {};
    if (refuses) {
      refusals_ = DeviceBuffer<RefusedSlot>(open_.size);
      kernels().name_refusals(open_, refusals_.data());
    }
    placements_ = DeviceBuffer<Placement>(placed_);
    kernels().collect(list_placed_slots(), placements_.data());
    stream_.wait();
  }

  Outcome take_outcome() override {
    Outcome outcome{PageBuffer<Placement>(placements_.size()), std::vector<RefusedSlot>(refusals_.size())};
    stream_.download(outcome.placements.span(), placements_.data());
    stream_.download(std::span(outcome.refusals), refusals_.data());
    return outcome;
  }

 private:
  std::uint32_t paired_slots() const { return layer_->pair_constraint.applies() ? layer_->slots.count : 0; }

  Kernels kernels() const {
    return {device_layer_.view(),
            {table_, heads_.data(), next_.data(), bodies_.data(), marks_.data(), counters_.data()},
            stream_};
  }

  /// Allocates the spatial hash, and the other memory that the hash engine's kernels need.
  void make_hash() {
    heads_ = DeviceBuffer<std::uint32_t>(table_.size());
    next_ = DeviceBuffer<std::uint32_t>(paired_slots());
    bodies_ = DeviceBuffer<rules::Body>(paired_slots());
    ids_ = DeviceBuffer<CandidateId>(std::max<std::size_t>(layer_->slots.count, 4096));
    listed_slots_ = DeviceBuffer<std::uint32_t>(layer_->slots.count);
    stream_.fill_bytes_async(heads_.data(), heads_.size(), 0xFF);
  }

  void take_over_from_fast_path() {
    fast_path_.reset();
    make_hash();
    const Indices placed = list_placed_slots();
    primitives_.make_ids_async(marks_.data(), placed, ids_.data());
    kernels().commit({ids_.data(), placed.size});
    list_open_slots();
  }

  void run_hash_round(std::uint32_t attempt) {
    const PosedCandidatesView candidates{workspace_->bodies.data(), workspace_->orders.data()};
    std::uint32_t* undecided = workspace_->undecided.data();
    std::uint32_t count = listed_by([&] { kernels().draw_candidates(open_, attempt, candidates, undecided); });
    // Each step places at least the earliest candidate, and decides most of the others.
    while (count > 0) {
      const BinsView bins = bin({undecided, count}, candidates);
      kernels().elect(count, attempt, candidates, bins);
      const std::uint32_t left = listed_by([&] { kernels().keep_undecided(count, candidates, bins, undecided); });
      assert(left < count);
      count = left;
    }
    list_open_slots();
  }

  /// Waits for the work that `launch` starts, and returns the length of the list that it wrote.
  template <typename Launch>
  std::uint32_t listed_by(Launch launch) {
    stream_.fill_bytes_async(&counters_.data()->listed, 1, 0);
    launch();
    Counters counters;
    stream_.download(std::span(&counters, 1), counters_.data());
    placed_ = counters.placed;
    return counters.listed;
  }

  void select_slots_async(std::uint32_t min_mark, std::uint32_t max_mark) {
    primitives_.select_slots_async(marks_.data(), layer_->slots.count, min_mark, max_mark, listed_slots_.data(),
                                   &counters_.data()->listed);
  }

  /// `list_open_slots` and `list_placed_slots` share one buffer, so each replaces the last list.
  void list_open_slots() {
    open_ = {listed_slots_.data(), listed_by([&] { select_slots_async(kOpen, kOpen); })};
  }

  Indices list_placed_slots() {
    if (listed_slots_.size() < placed_) listed_slots_ = DeviceBuffer<std::uint32_t>(placed_);
    select_slots_async(kOpen + 1, kAbsent - 1);
    return {listed_slots_.data(), placed_};
  }

  BinsView bin(Indices undecided, PosedCandidatesView candidates) {
    const BinsView bins{rules::table_for(layer_->hash, undecided.size), workspace_->starts.data(),
                        workspace_->sorted.data()};
    stream_.fill_bytes_async(bins.starts, bins.table.size() + 1, 0);
    kernels().count_bins(undecided, candidates, bins);
    primitives_.running_totals_async(bins.starts, bins.table.size() + 1);
    kernels().fill_bins(undecided, candidates, bins);
    return bins;
  }

  const rules::Layer* layer_;
  std::string_view name_ = "cuda_hash";
  Stream stream_;
  DeviceLayer device_layer_;
  rules::HashTable table_;
  std::unique_ptr<Workspace> workspace_;
  DeviceBuffer<std::uint32_t> heads_;
  DeviceBuffer<std::uint32_t> next_;
  DeviceBuffer<rules::Body> bodies_;
  DeviceBuffer<std::uint32_t> marks_;
  DeviceBuffer<std::uint32_t> listed_slots_;
  DeviceBuffer<Counters> counters_;
  Primitives primitives_;
  DeviceBuffer<CandidateId> ids_;
  std::unique_ptr<FastPath> fast_path_;
  FastPath::Progress progress_;
  Indices open_;
  std::uint32_t placed_ = 0;
  DeviceBuffer<Placement> placements_;
  DeviceBuffer<RefusedSlot> refusals_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const rules::Layer& layer) { return std::make_unique<CudaEngine>(layer); }

}  // namespace strew::cuda
