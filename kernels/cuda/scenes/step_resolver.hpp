// The conflict resolver of one step. Only .cu files include this header.
//
// Invariant: a survivor is accepted only if it conflicts with no placed object, and every earlier survivor that
// conflicts with it, or is of its slot, has been rejected. Those are its *blockers*.
#pragma once

#include "kernels/cuda/scenes/placed_set.hpp"

namespace strew::scenes {

/// A candidate that has passed the static constraints, and is not known to conflict with a placed object.
struct Survivor {
  std::uint32_t slot = 0;
  std::uint32_t draw = 0;
  std::uint64_t near_placed = 0;  // A bit for each placed object that needs the narrow phase.
};

/// A step's arrays in shared memory. All but `pairs` are by survivor.
struct StepMemory {
  static constexpr std::uint32_t kPairsPerThread = 4;

  rules::Body* bodies;
  Disc* discs;
  Survivor* survivors;
  std::uint32_t* pairs;  // A survivor in the high half; an earlier one, or `kMaxThreads` + a placed object, in the low.
  std::uint32_t* blockers;  // For each warp a word with a bit for each of its survivors, then one for placed objects.

  static constexpr __host__ __device__ std::uint32_t bytes(std::uint32_t threads) {
    return threads * (sizeof(rules::Body) + sizeof(Disc) + sizeof(Survivor) +
                      sizeof(std::uint32_t) * (kPairsPerThread + threads / kWarp + 1));
  }

  __device__ explicit StepMemory(std::byte* memory)
      : bodies(reinterpret_cast<rules::Body*>(memory)),
        discs(reinterpret_cast<Disc*>(bodies + blockDim.x)),
        survivors(reinterpret_cast<Survivor*>(discs + blockDim.x)),
        pairs(reinterpret_cast<std::uint32_t*>(survivors + blockDim.x)),
        blockers(pairs + std::size_t{kPairsPerThread} * blockDim.x) {}

  __device__ std::uint32_t& blockers_of(std::uint32_t survivor, std::uint32_t word) const {
    return blockers[word * blockDim.x + survivor];
  }
};

/// The narrow phase for a candidate and another of its step, a placed object, or an object of an earlier layer. The
/// last has the number of its proximity for a serial number.
__device__ __noinline__ inline bool candidate_conflicts(const rules::Layer& layer, std::uint32_t attempt,
                                                        const rules::Body& own, const rules::Body& other) {
  // Free bodies take their constraint from memory. Any other stays in registers.
  if (layer.pair_constraint.is_free)
    return bodies_conflict(layer, rules::pair_constraint_at(layer, attempt), own, other);
  rules::PairConstraint pair_constraint = other.serial == rules::kNoBody
                                              ? rules::pair_constraint_at(layer, attempt)
                                              : as_pair_constraint(layer.static_constraints.proximities[other.serial]);
  pair_constraint.is_free = false;
  return rules::conflicts(layer.footprints, pair_constraint, own, other);
}

/// Thread i has survivor i.
class StepResolver {
 public:
  __device__ StepResolver(const rules::Layer& layer, const StepMemory& step, const PlacedSet& placed)
      : layer_(&layer), step_(step), placed_bodies_(placed.bodies()) {}

  /// Greedy maximal independent set: true if this thread's survivor is placed.
  __device__ bool resolve(std::uint32_t survivors) const {
    __shared__ rules::Array<std::uint32_t, kMaxWarps> accepted_bits;
    __shared__ rules::Array<std::uint32_t, kMaxWarps> undecided_bits;
    find_blockers(survivors);
    const std::uint32_t own = threadIdx.x;
    bool undecided = own < survivors && step_.blockers_of(own, blockDim.x / kWarp) == 0;
    bool accepted = false;
    if (blockDim.x == kWarp) {  // The same loop, with no shared memory.
      const std::uint32_t blockers = undecided ? step_.blockers_of(own, 0) : 0;
      for (std::uint32_t waiting = ballot(undecided); waiting != 0; waiting = ballot(undecided)) {
        const bool is_next = undecided && (blockers & waiting) == 0;
        accepted = accepted || is_next;
        undecided = (blockers & ballot(is_next)) == 0 && undecided && !is_next;
      }
      return accepted;
    }
    while (any_thread(undecided)) {
      const std::uint32_t accepted_here = ballot(accepted);
      const std::uint32_t undecided_here = ballot(undecided);
      if (own % kWarp == 0) {
        accepted_bits[own / kWarp] = accepted_here;
        undecided_bits[own / kWarp] = undecided_here;
      }
      __syncthreads();
      std::uint32_t lost_to = 0;
      std::uint32_t waits_for = 0;
      STREW_ROLLED
      for (std::uint32_t warp = 0; undecided && warp <= own / kWarp; ++warp) {
        lost_to |= step_.blockers_of(own, warp) & accepted_bits[warp];
        waits_for |= step_.blockers_of(own, warp) & undecided_bits[warp];
      }
      accepted = accepted || (undecided && (lost_to | waits_for) == 0);
      undecided = undecided && lost_to == 0 && waits_for != 0;
    }
    return accepted;
  }

 private:
  /// The narrow phase for one of `StepMemory::pairs`.
  __device__ void judge(std::uint32_t pair) const {
    const std::uint32_t own = pair >> 16;
    const std::uint32_t other = pair & 0xFFFFU;
    if (candidate_conflicts(*layer_, rules::attempt_of(step_.survivors[own].draw), step_.bodies[own],
                            other < kMaxThreads ? step_.bodies[other] : placed_bodies_[other - kMaxThreads])) {
      atomicOr(&step_.blockers_of(own, rules::min(other / kWarp, blockDim.x / kWarp)), 1U << (other % kWarp));
    }
  }

  /// A bit for each survivor of the warp from `first` on whose disc meets this one. The last survivor blocks none.
  __device__ std::uint32_t near_in_warp(const Disc& disc, std::uint32_t first, std::uint32_t survivors) const {
    std::uint32_t near = 0;
    for (std::uint32_t i = rules::min(first + kWarp, survivors - 1); i-- > first;) {
      const Disc other = step_.discs[i];
      near = with_bit(near, squared_offset(disc, other), disc.outer + other.outer);
    }
    return near;
  }

  __device__ std::uint32_t of_slot_in_warp(std::uint32_t slot, std::uint32_t first) const {
    std::uint32_t bits = 0;
    for (std::uint32_t i = kWarp; i-- > 0;) bits = 2 * bits + (step_.survivors[first + i].slot == slot ? 1 : 0);
    return bits;
  }

  /// Gives each survivor its blockers. The close pairs are listed first, so that all threads share the narrow phase.
  __device__ void find_blockers(std::uint32_t survivors) const {
    __shared__ std::uint32_t listed;
    const std::uint32_t own = threadIdx.x;
    const std::uint32_t capacity = StepMemory::kPairsPerThread * blockDim.x;
    once([&] { listed = 0; });
    const auto list = [&](std::uint32_t first, std::uint32_t bits) {
      for (std::uint32_t at = atomicAdd(&listed, static_cast<std::uint32_t>(__popc(bits))); bits != 0; ++at) {
        const std::uint32_t pair = (own << 16) | (first + cuda::pop_bit(bits));
        at < capacity ? void(step_.pairs[at] = pair) : judge(pair);
      }
    };
    const Survivor survivor = own < survivors ? step_.survivors[own] : Survivor{~0U};
    const std::uint32_t same_slot_here = __match_any_sync(kAllLanes, survivor.slot);
    if (own < survivors) {
      const Disc disc = step_.discs[own];
      step_.blockers_of(own, blockDim.x / kWarp) = 0;
      STREW_ROLLED
      for (std::uint32_t first = 0; first <= own; first += kWarp) {
        const bool is_here = own - first < kWarp;
        const std::uint32_t same_slot = is_here ? same_slot_here : of_slot_in_warp(survivor.slot, first);
        const std::uint32_t earlier = is_here ? lanes_before() : kAllLanes;
        step_.blockers_of(own, first / kWarp) = same_slot & earlier;
        if (layer_->pair_constraint.applies()) list(first, near_in_warp(disc, first, survivors) & earlier & ~same_slot);
      }
      STREW_ROLLED
      for (std::uint32_t first = 0; first < kMaxScannedSlots && (survivor.near_placed >> first) != 0; first += kWarp)
        list(kMaxThreads + first, rules::low_word(survivor.near_placed >> first));
    }
    __syncthreads();
    for_each_together(rules::min(listed, capacity), [&](std::uint32_t i) { judge(step_.pairs[i]); });
  }

  const rules::Layer* layer_;
  StepMemory step_;
  const rules::Body* placed_bodies_;
};

}  // namespace strew::scenes
