#include "kernels/cuda/buckets/placed_set.hpp"

#include "kernels/backend/draw_boxes.hpp"
#include "kernels/backend/zone_squares.hpp"

namespace strew::cuda {
namespace {

/// Objects to a bucket. More would often overflow its lanes; fewer would waste memory.
constexpr double kLightestLoad = 2.5;
constexpr double kHeaviestLoad = 4.5;

/// Up to this load, the overflow costs less than a wider window of smaller buckets would.
constexpr double kHeaviestLoadOfOneWindow = 6;

/// What the buckets may take of `kBytesPerSlot`, and what they may take beyond that.
constexpr double kBucketBytesPerSlot = 72;
constexpr double kSpareBuckets = 4096;

/// Holds every pivot that the static constraints can accept.
rules::Box bounds_of_pivots(const rules::Layer& layer) {
  const rules::CellClassGrid& grid = layer.static_constraints.grid;
  Box bounds = kNoBox;
  if (draws_from_zone(layer.slots)) {
    bounds = zone_bounds(layer.static_constraints).value_or(kNoBox);
  } else if (!grid.cell_classes.empty()) {
    bounds = {grid.origin, grid.origin + rules::Position{grid.columns, grid.rows} * (std::int64_t{1} << grid.shift)};
  } else {
    bounds = bounds_of_draw_boxes(layer);
  }
  return is_empty(bounds) ? Box{} : bounds;
}

/// A quantizer whose buckets are `side` units wide, or wider if the bounds call for it.
Quantizer quantizer_for(const rules::Layer& layer, const rules::Box& bounds, double side) {
  const double step = std::max(side * rules::kTicksPerUnit / Buckets::kSteps, Quantizer::min_step(bounds));
  return Quantizer::of(layer, bounds, step).value();  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace

PlacedSet::PlacedSet(const LayerHandles& handles) {
  const rules::Layer& layer = *handles.layer;
  const rules::Box bounds = bounds_of_pivots(layer);
  const auto usual_radius = static_cast<double>(layer.hash.usual_radius);
  const double density = layer.expected_density * layer.ground_constraints.choice.levels();
  // Twice the reach gives a window of 2 x 2 buckets; the load may call for more or less.
  const double window = 4.01 * usual_radius;
  const double max_load =
      window * window * density <= kHeaviestLoadOfOneWindow ? kHeaviestLoadOfOneWindow : kHeaviestLoad;
  const double side = std::clamp(window, std::sqrt(kLightestLoad / density), std::sqrt(max_load / density));
  view_.quantizer = quantizer_for(layer, bounds, side);
  if (!layer.pair_constraint.applies()) return;

  const Quantizer& quantizer = view_.quantizer;
  const Steps size{(quantizer.extent.x >> Buckets::kShift) + 1, (quantizer.extent.y >> Buckets::kShift) + 1};
  const std::uint32_t words = Buckets::kLanes * (1 + (quantizer.alike ? 0 : 1) + (quantizer.stacked ? 1 : 0));
  const auto bucket_bytes = static_cast<double>((words + Buckets::kLanes + 1) * sizeof(std::uint32_t));
  const double max_buckets = kBucketBytesPerSlot * layer.slots.count / bucket_bytes + kSpareBuckets;
  const bool is_even = spreads_evenly(layer.slots);
  if (static_cast<double>(size.x) * size.y <= max_buckets && quantizer.tiers.usual <= Buckets::kSteps &&
      (is_even || side <= 16 * usual_radius)) {
    view_.buckets = {.size = size, .words = words};
    is_clumped_ = !is_even || layer.slots.quotas.size > 1;
  } else {
    view_.quantizer = quantizer_for(layer, bounds, 4 * usual_radius);
  }
  allocate(handles);
}

void PlacedSet::allocate(const LayerHandles& handles) {
  const Stream& stream = *handles.stream;
  const std::uint32_t slots = handles.layer->slots.count;
  if (!view_.quantizer.alike) {
    const std::vector<MiddleDiscs> middles = middle_discs(*handles.layer);
    middles_ = DeviceBuffer<MiddleDiscs>(middles.size());
    stream.upload_async<MiddleDiscs>(middles_.data(), middles);
    view_.quantizer.middles = middles_.data();
  }
  Buckets& buckets = view_.buckets;
  const std::size_t count = std::size_t{buckets.size.x} * buckets.size.y;
  lanes_ = DeviceBuffer<std::uint32_t>(count * buckets.words);
  owners_ = DeviceBuffer<std::uint32_t>(count * Buckets::kLanes);
  loads_ = DeviceBuffer<std::uint32_t>(count);
  stream.fill_bytes_async(lanes_.data(), lanes_.size(), 0xFF);
  stream.fill_bytes_async(loads_.data(), loads_.size(), 0);
  buckets.lanes = lanes_.data();
  buckets.owners = owners_.data();
  buckets.loads = loads_.data();

  const std::uint32_t max_bins = 64 + (count == 0 ? 2 * std::min(slots, 1U << 30) : slots / 2);
  const BinGrid bins = BinGrid::hashed(view_.quantizer.extent, 4.0 * view_.quantizer.tiers.usual + 1, max_bins);
  links_ = DeviceBuffer<std::uint32_t>(std::size_t{bins.count} + slots);
  spilled_ = DeviceBuffer<QuantizedObject>(slots);
  stream.fill_bytes_async(links_.data(), bins.count, 0xFF);
  view_.spill = {bins, links_.data(), links_.data() + bins.count, spilled_.data()};
}

}  // namespace strew::cuda
