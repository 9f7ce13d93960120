#include "kernels/cuda/cuda_engine.hpp"

#include "kernels/cuda/device_layer.hpp"
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/primitives.hpp"

namespace strew::cuda {
namespace {

/// What the rounds work in. It is allocated once, and given back before the results need room.
struct Workspace {
  Workspace(const rules::Layer& layer, const rules::HashTable& table)
      : crowded_slots(layer.crowding.applies() ? layer.slots.count : 0),
        bodies(crowded_slots),
        orders(crowded_slots),
        undecided(crowded_slots),
        sorted(crowded_slots),
        starts(table.size() + 1),
        tickets(std::max<std::size_t>(layer.slots.count, 4096)) {}

  std::size_t crowded_slots;
  DeviceBuffer<rules::Body> bodies;
  DeviceBuffer<std::uint64_t> orders;
  DeviceBuffer<std::uint32_t> undecided;
  DeviceBuffer<std::uint32_t> sorted;
  DeviceBuffer<std::uint32_t> starts;
  DeviceBuffer<Ticket> tickets;
};

class CudaEngine final : public Engine {
 public:
  explicit CudaEngine(const rules::Layer& layer)
      : layer_(&layer),
        device_layer_(layer, stream_),
        table_(rules::table_for(layer.hash, layer.crowding.applies() ? layer.slots.count : 0)),
        workspace_(std::make_unique<Workspace>(layer, table_)),
        heads_(table_.size()),
        next_(workspace_->crowded_slots),
        bodies_(workspace_->crowded_slots),
        marks_(layer.slots.count),
        listed_slots_(layer.slots.count),
        counters_(1),
        primitives_(std::max(layer.slots.count, table_.size() + 1), stream_),
        kernels_(device_layer_.view(),
                 {table_, heads_.data(), next_.data(), bodies_.data(), marks_.data(), counters_.data()}, stream_) {
    stream_.fill_bytes_async(heads_.data(), heads_.size(), 0xFF);
    stream_.fill_bytes_async(marks_.data(), marks_.size(), 0);
    stream_.fill_bytes_async(counters_.data(), 1, 0);
    open_ = list_slots(kOpen, kOpen);
  }

  std::uint32_t open_slots() const override { return open_.size; }
  std::uint32_t smallest_worthwhile_round() const override { return 1024; }

  std::uint32_t run_round(std::uint32_t attempt) override {
    const std::uint32_t placed_before = placed_;
    const ContendersView contenders{workspace_->bodies.data(), workspace_->orders.data()};
    std::uint32_t* undecided = workspace_->undecided.data();
    std::uint32_t count = listed_by([&] { kernels_.propose(open_, attempt, contenders, undecided); });
    // Each turn places at least the earliest contender, and most of the rest win or lose with it.
    while (count > 0) {
      const BinsView bins = bin({undecided, count}, contenders);
      kernels_.elect(count, attempt, contenders, bins);
      count = listed_by([&] { kernels_.keep_undecided(count, contenders, bins, undecided); });
    }
    open_ = list_slots(kOpen, kOpen);
    return placed_ - placed_before;
  }

  std::optional<std::vector<Proposal>> look_ahead(std::uint32_t first, std::uint32_t attempts) override {
    const DeviceBuffer<Ticket>& buffer = workspace_->tickets;
    const auto capacity = static_cast<std::uint32_t>(buffer.size());
    const std::uint32_t found =
        listed_by([&] { kernels_.look_ahead(open_, first, attempts, buffer.data(), capacity); });
    if (found > capacity) return std::nullopt;
    std::vector<Ticket> tickets(found);
    stream_.download(std::span(tickets), buffer.data());
    std::vector<Proposal> proposals;
    proposals.reserve(found);
    for (const Ticket& ticket : tickets) {
      proposals.push_back({rules::draw(layer_->slots, ticket.slot, ticket.attempt), ticket.attempt});
    }
    return proposals;
  }

  void commit(std::span<const Proposal> winners) override {
    if (winners.empty()) return;
    std::vector<Ticket> tickets;
    tickets.reserve(winners.size());
    for (const Proposal& winner : winners) tickets.push_back({winner.candidate.slot, winner.attempt});
    stream_.upload_async<Ticket>(workspace_->tickets.data(), tickets);
    kernels_.commit({workspace_->tickets.data(), static_cast<std::uint32_t>(tickets.size())});
    open_ = list_slots(kOpen, kOpen);
  }

  void finish() override {
    workspace_.reset();
    if (layer_->slots.request != rules::Request::kFill) {
      refusals_ = DeviceBuffer<RefusedSlot>(open_.size);
      kernels_.name_refusals(open_, refusals_.data());
    }
    placements_ = DeviceBuffer<Placement>(placed_);
    kernels_.collect(list_slots(kOpen + 1, kAbsent - 1), placements_.data());
    stream_.wait();
  }

  Outcome take_outcome() override {
    Outcome outcome{PageBuffer<Placement>(placements_.size()), std::vector<RefusedSlot>(refusals_.size())};
    stream_.download(outcome.placements.span(), placements_.data());
    stream_.download(std::span(outcome.refusals), refusals_.data());
    return outcome;
  }

 private:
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

  /// Replaces the last list.
  Indices list_slots(std::uint32_t least_mark, std::uint32_t most_mark) {
    return {listed_slots_.data(), listed_by([&] {
              primitives_.select_slots_async(marks_.data(), layer_->slots.count, least_mark, most_mark,
                                             listed_slots_.data(), &counters_.data()->listed);
            })};
  }

  BinsView bin(Indices undecided, ContendersView contenders) {
    const BinsView bins{rules::table_for(layer_->hash, undecided.size), workspace_->starts.data(),
                        workspace_->sorted.data()};
    stream_.fill_bytes_async(bins.starts, bins.table.size() + 1, 0);
    kernels_.count_bins(undecided, contenders, bins);
    primitives_.running_totals_async(bins.starts, bins.table.size() + 1);
    kernels_.fill_bins(undecided, contenders, bins);
    return bins;
  }

  const rules::Layer* layer_;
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
  Kernels kernels_;
  Indices open_;
  std::uint32_t placed_ = 0;
  DeviceBuffer<Placement> placements_;
  DeviceBuffer<RefusedSlot> refusals_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const rules::Layer& layer) { return std::make_unique<CudaEngine>(layer); }

}  // namespace strew::cuda
