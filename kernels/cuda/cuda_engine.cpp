// The driver of the CUDA back end. It hands a layer's rounds to the disc engine or the bucket engine, and collects the
// result.
#include "kernels/cuda/cuda_engine.hpp"

#include "kernels/cuda/buckets/bucket_rounds.hpp"
#include "kernels/cuda/common/placements.hpp"
#include "kernels/cuda/discs/cell_rounds.hpp"
#include "kernels/cuda/resident/placements.hpp"

namespace strew::cuda {
namespace {

std::unique_ptr<FastPath> make_fast_path(const LayerHandles& handles) {
  std::unique_ptr<FastPath> cells = handles.layer->pair_constraint.applies() ? make_cell_rounds(handles) : nullptr;
  return cells ? std::move(cells) : make_bucket_rounds(handles);
}

/// Every round runs on the device, so the host's resolver never looks ahead.
class CudaEngine final : public DeviceEngine {
 public:
  CudaEngine(const rules::Layer& layer, std::shared_ptr<Store> store)
      : store_(std::move(store)),
        device_layer_(layer, stream_, store_->lookup()),
        marks_(layer.slots.count),
        handles_{&layer, &device_layer_.view(), marks_.data(), &stream_, store_->is_nearly_full},
        progress_{.open = layer.slots.count} {
    stream_.fill_bytes_async(marks_.data(), marks_.size(), 0);
    fast_path_ = make_fast_path(handles_);
    name_ = fast_path_->name();
  }

  std::string_view name() const override { return name_; }
  std::uint32_t open_slots() const override { return progress_.open; }
  std::uint32_t rounds_run() const override { return progress_.attempts; }
  std::uint32_t smallest_worthwhile_round() const override { return 0; }

  std::uint32_t run_round([[maybe_unused]] std::uint32_t attempt) override {
    assert(attempt == progress_.attempts);
    const std::uint32_t placed_before = progress_.placed;
    progress_ = fast_path_->advance();
    return progress_.placed - placed_before;
  }

  std::optional<std::vector<rules::DrawnCandidate>> look_ahead(std::uint32_t /*first*/,
                                                               std::uint32_t /*attempts*/) override {
    return std::vector<rules::DrawnCandidate>();
  }
  void commit(std::span<const rules::DrawnCandidate> /*winners*/) override {}

  void finish() override {
    refusals_ = fast_path_->name_refusals();
    fast_path_.reset();
    placements_ = collect_placements(handles_, progress_.placed);
    stream_.wait();
  }

  Outcome take_outcome() override {
    Outcome outcome{PageBuffer<Placement>(placements_.size()), std::vector<RefusedSlot>(refusals_.size())};
    stream_.download(outcome.placements.span(), placements_.data());
    stream_.download(std::span(outcome.refusals), refusals_.data());
    return outcome;
  }

  std::unique_ptr<DevicePlacements> leave_on_device() override {
    return hold_placements(store_, std::move(device_layer_), std::move(placements_), std::move(refusals_));
  }

 private:
  std::shared_ptr<Store> store_;
  Stream stream_;
  DeviceLayer device_layer_;
  DeviceBuffer<std::uint32_t> marks_;
  LayerHandles handles_;
  std::unique_ptr<FastPath> fast_path_;
  std::string_view name_;
  FastPath::Progress progress_;
  DeviceBuffer<Placement> placements_;
  DeviceBuffer<RefusedSlot> refusals_;
};

}  // namespace

std::unique_ptr<DeviceEngine> Store::make_engine(const rules::Layer& layer) {
  return std::make_unique<CudaEngine>(layer, shared_from_this());
}

std::unique_ptr<Engine> make_engine(const rules::Layer& layer) {
  return make_store(current_device())->make_engine(layer);
}

}  // namespace strew::cuda
