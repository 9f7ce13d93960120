// The bucket engine's broad phase: one candidate against the placed set. Only .cu files include this header.
#pragma once

#include "kernels/cuda/buckets/placed_set.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::cuda {

/// Up to 2 x 2 buckets about a candidate. Their 32 lanes are numbered bucket by bucket.
struct BucketSquare {
  std::uint32_t first_bucket;
  std::uint32_t stride;
  Steps size;
  rules::Vec<float> at;  // The candidate, in steps from the corner.

  __device__ bool has(std::uint32_t i) const { return i % 2 < size.x && i / 2 < size.y; }
  __device__ std::uint32_t bucket(std::uint32_t i) const { return first_bucket + i / 2 * stride + i % 2; }

  /// From the candidate to the position in a lane of the i-th bucket. Under the exponent of 2^23 a float counts in
  /// ones, and that is cheaper than a conversion.
  __device__ rules::Vec<float> offset_to(std::uint32_t position, std::uint32_t i) const {
    constexpr std::uint32_t kExponent = 0x4B000000;
    const rules::Vec<float> from = at - rules::convert<float>(Steps{i % 2, i / 2} * Buckets::kSteps);
    return {__uint_as_float(__byte_perm(position, kExponent, 0x7410)) - (0x1p23F + from.x),
            __uint_as_float(__byte_perm(position, kExponent, 0x7432)) - (0x1p23F + from.y)};
  }
};

/// `on_close(slot)` is called for each close call. It is given a pointer, so that it need not read the slot.
///
/// `kPlain` promises buckets and a plain quantizer. It leaves the spatial hash alone, and gives `on_close` null where
/// that would have to be searched.
template <bool kPlain, typename OnClose>
class BroadPhase {
 public:
  __device__ BroadPhase(const rules::Layer& layer, const PlacedView& placed, const PairLimits& limits,
                        const QuantizedObject& candidate, OnClose on_close)
      : layer_(&layer),
        placed_(&placed),
        limits_(limits),
        candidate_(candidate),
        radius_(kPlain ? placed.quantizer.tiers.usual : placed.quantizer.radius_of(layer, candidate.shape)),
        on_close_(on_close) {}

  /// True if the candidate surely conflicts with a placed object.
  __device__ bool conflicts() {
    bool spilled = !kPlain && placed_->buckets.words == 0;
    if (!spilled && conflicts_in_buckets(spilled)) return true;
    if constexpr (kPlain) {
      if (spilled) on_close_(nullptr);
      return false;
    } else {
      for (std::uint32_t tier = quantizer().tiers.count; tier-- > (spilled ? 0 : 1);) {
        if (conflicts_in_spill(tier)) return true;
      }
      return false;
    }
  }

 private:
  static constexpr std::uint32_t kLanes = Buckets::kLanes;

  /// What the positions alone say of a square.
  struct Summary {
    std::uint32_t near = 0;  // A bit for each lane in reach.
    std::uint32_t full = 0;  // A bit for each bucket that may have overflowed.
    float nearest = 0;       // A squared distance.
  };

  __device__ const Quantizer& quantizer() const { return placed_->quantizer; }

  /// All the square's loads are in flight at once.
  __device__ Summary summarize(const BucketSquare& square, float reach_squared) const {
    constexpr std::uint32_t kEmpty = Buckets::kEmpty;
    uint4 halves[4 * 2];  // NOLINT(modernize-avoid-c-arrays): std::array is not for the device.
#pragma unroll
    for (std::uint32_t i = 0; i < 4 * 2; ++i) {
      const auto* lanes = reinterpret_cast<const uint4*>(placed_->buckets.lanes_of(square.bucket(i / 2)));
      halves[i] = square.has(i / 2) ? __ldg(lanes + i % 2) : uint4{kEmpty, kEmpty, kEmpty, kEmpty};
    }
    Summary found{.nearest = reach_squared};
#pragma unroll
    for (std::uint32_t lane = 0; lane < 4 * kLanes; ++lane) {
      const std::uint32_t position = (&halves[lane / 4].x)[lane % 4];
      const rules::Vec<float> steps = square.offset_to(position, lane / kLanes);
      const float distance_squared = rough_square(steps.x, steps.y);
      if (distance_squared <= reach_squared) found.near |= 1U << lane;
      found.nearest = fminf(found.nearest, distance_squared);
      if (lane % kLanes == kLanes - 1 && position != kEmpty) found.full |= 1U << (lane / kLanes);
    }
    return found;
  }

  /// Drops the lanes that are empty or on other levels, in a quick pass, so that the slow one is short for all a warp.
  __device__ std::uint32_t keep_rivals(const BucketSquare& square, std::uint32_t lanes) const {
    const Buckets& buckets = placed_->buckets;
    const bool is_usual = radius_ == quantizer().tiers.usual;
    for (std::uint32_t left = lanes; left != 0;) {
      const std::uint32_t lane = pop_bit(left);
      const std::uint32_t* word = buckets.lanes_of(square.bucket(lane / kLanes)) + lane % kLanes;
      if ((!is_usual && (!square.has(lane / kLanes) || __ldg(word) == Buckets::kEmpty)) ||
          (quantizer().stacked &&
           quantizer().on_other_levels(candidate_.height, __uint_as_float(__ldg(word + buckets.words - kLanes))))) {
        lanes &= ~(1U << lane);
      }
    }
    return lanes;
  }

  __device__ bool conflicts_in_square(const BucketSquare& square, float reach_squared, bool& spilled) {
    const Buckets& buckets = placed_->buckets;
    // A large candidate can reach as far as where empty lanes seem to be.
    const bool is_usual = kPlain || radius_ == quantizer().tiers.usual;
    Summary found = summarize(square, reach_squared);
    if (found.nearest < limits_.core_squared && (kPlain || (is_usual && !quantizer().stacked))) return true;
    if (!kPlain && (!is_usual || quantizer().stacked)) found.near = keep_rivals(square, found.near);
    const Quantizer::Shape own = quantizer().template unpack<kPlain>(*layer_, candidate_.shape);
    while (found.near != 0) {
      const std::uint32_t lane = pop_bit(found.near);
      const std::uint32_t bucket = square.bucket(lane / kLanes);
      const std::uint32_t* word = buckets.lanes_of(bucket) + lane % kLanes;
      const Call call = quantizer().template judge<kPlain>(
          *layer_, limits_, square.offset_to(__ldg(word), lane / kLanes), own, candidate_.height,
          [&] { return __ldg(word + kLanes); }, [&] { return __uint_as_float(__ldg(word + buckets.words - kLanes)); });
      if (call == Call::kConflict) return true;
      if (call == Call::kClose) on_close_(&buckets.owners[std::size_t{bucket} * kLanes + lane % kLanes]);
    }
    while (found.full != 0) spilled |= buckets.loads[square.bucket(pop_bit(found.full))] > kLanes;
    return false;
  }

  /// Sets `spilled` if a bucket in reach has overflowed.
  __device__ bool conflicts_in_buckets(bool& spilled) {
    const Steps size = placed_->buckets.size;
    const Steps at = candidate_.at;
    const std::uint32_t reach = radius_ + quantizer().tiers.usual;
    const float reach_squared = static_cast<float>(reach) * static_cast<float>(reach);
    const auto first = [&](std::uint32_t steps) { return (steps - min(steps, reach)) >> Buckets::kShift; };
    const Steps end{min(((at.x + reach) >> Buckets::kShift) + 1, size.x),
                    min(((at.y + reach) >> Buckets::kShift) + 1, size.y)};
    for (std::uint32_t row = first(at.y); row < end.y; row += 2) {
      for (std::uint32_t column = first(at.x); column < end.x; column += 2) {
        const Steps corner{column, row};
        const BucketSquare square{row * size.x + column, size.x, end - corner,
                                  Quantizer::offset(corner * Buckets::kSteps, at)};
        if (conflicts_in_square(square, reach_squared, spilled)) return true;
      }
    }
    return false;
  }

  /// Each lane goes on to its next object in reach before any is judged, so that a warp judges together.
  __device__ bool conflicts_in_spill(std::uint32_t tier) {
    const Spill& spill = placed_->spill;
    const std::uint32_t reach = radius_ + quantizer().tiers.radius_of(tier);
    const float reach_squared = static_cast<float>(reach) * static_cast<float>(reach);
    const Quantizer::Shape own = quantizer().template unpack<false>(*layer_, candidate_.shape);
    return spill.bins.any_run(candidate_.at, reach, tier, [&](std::uint32_t bin, std::uint32_t end) {
      const std::uint32_t* link = &spill.heads[bin];
      while (true) {
        QuantizedObject other;
        rules::Vec<float> steps;
        const std::uint32_t* slot = nullptr;
        while (slot == nullptr && bin < end) {
          if (*link == Spill::kEnd) {
            link = &spill.heads[++bin];
            continue;
          }
          other = spill.objects[*link];
          steps = Quantizer::offset(candidate_.at, other.at);
          if (rough_square(steps.x, steps.y) <= reach_squared &&
              !(quantizer().stacked && quantizer().on_other_levels(candidate_.height, other.height)))
            slot = link;
          link = &spill.next[*link];
        }
        if (slot == nullptr) return false;
        const Call call = quantizer().template judge<false>(
            *layer_, limits_, steps, own, candidate_.height, [&] { return other.shape; }, [&] { return other.height; });
        if (call == Call::kConflict) return true;
        if (call == Call::kClose) on_close_(slot);
      }
    });
  }

  const rules::Layer* layer_;
  const PlacedView* placed_;
  PairLimits limits_;
  QuantizedObject candidate_;
  std::uint32_t radius_;
  OnClose on_close_;
};

template <bool kPlain, typename OnClose>
__device__ bool surely_conflicts(const rules::Layer& layer, const PlacedView& placed, const PairLimits& limits,
                                 const QuantizedObject& candidate, OnClose on_close) {
  return BroadPhase<kPlain, OnClose>(layer, placed, limits, candidate, on_close).conflicts();
}

/// No kernel that adds to the placed set also reads it.
__device__ inline void add_to(const PlacedView& placed, const rules::Layer& layer, const QuantizedObject& object,
                              std::uint32_t slot) {
  const Quantizer& quantizer = placed.quantizer;
  const Buckets& buckets = placed.buckets;
  const std::uint32_t tier =
      quantizer.tiers.count == 1 ? 0 : quantizer.tiers.tier_of(quantizer.radius_of(layer, object.shape));
  const std::uint32_t bucket = (object.at.y >> Buckets::kShift) * buckets.size.x + (object.at.x >> Buckets::kShift);
  const std::uint32_t lane = tier == 0 && buckets.words > 0 ? atomicAdd(&buckets.loads[bucket], 1U) : Buckets::kLanes;
  if (lane >= Buckets::kLanes) {
    placed.spill.objects[slot] = object;
    placed.spill.next[slot] = atomicExch(&placed.spill.heads[placed.spill.bins.bin_of(object.at, tier)], slot);
    return;
  }
  std::uint32_t* word = buckets.lanes_of(bucket) + lane;
  word[0] = ((object.at.y % Buckets::kSteps) << 16) | (object.at.x % Buckets::kSteps);
  if (!quantizer.alike) word[Buckets::kLanes] = object.shape;
  if (quantizer.stacked) word[buckets.words - Buckets::kLanes] = __float_as_uint(object.height);
  buckets.owners[std::size_t{bucket} * Buckets::kLanes + lane] = slot;
}

}  // namespace strew::cuda
