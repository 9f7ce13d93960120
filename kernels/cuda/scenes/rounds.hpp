// A layer's rounds in one block. Only .cu files include this header.
//
// In a *step*, each thread takes the next (attempt, slot) pair in the reference loop's order, so a few open slots make
// many attempts at once. Invariant: a candidate is placed only if it keeps every rule against what earlier steps
// placed, and every earlier candidate of its step that conflicts with it, or is of its slot, has been rejected.
#pragma once

#include "kernels/cuda/scenes/scene.hpp"
#include "kernels/rules/last_reason.hpp"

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
  std::uint32_t*
      blockers;  // For each warp a word with a bit for each of its survivors, then a word for placed objects.

  static constexpr __host__ __device__ std::uint32_t bytes(std::uint32_t threads) {
    return threads *
           (sizeof(rules::Body) + sizeof(Disc) + sizeof(Survivor) + 4 * (kPairsPerThread + threads / kWarp + 1));
  }

  __device__ explicit StepMemory(std::byte* memory)
      : bodies(reinterpret_cast<rules::Body*>(memory)),
        discs(reinterpret_cast<Disc*>(bodies + blockDim.x)),
        survivors(reinterpret_cast<Survivor*>(discs + blockDim.x)),
        pairs(reinterpret_cast<std::uint32_t*>(survivors + blockDim.x)),
        blockers(pairs + kPairsPerThread * blockDim.x) {}

  __device__ std::uint32_t& blockers_of(std::uint32_t survivor, std::uint32_t word) const {
    return blockers[word * blockDim.x + survivor];
  }
};

__device__ __noinline__ inline bool bodies_conflict(const rules::Layer& layer,
                                                    const rules::PairConstraint& pair_constraint, const rules::Body& a,
                                                    const rules::Body& b) {
  return rules::conflicts(layer.footprints, pair_constraint, a, b);
}

__device__ inline bool discs_meet(const Disc& a, const Disc& b) {
  const float reach = a.outer + b.outer;
  return cuda::rough_square(a.at.x - b.at.x, a.at.y - b.at.y) <= reach * reach;
}

class Rounds {
 public:
  __device__ Rounds(Scene& scene, std::byte* step_memory)
      : scene_(&scene),
        recipe_(&scene.recipe()),
        layer_(&scene.layer()),
        step_(step_memory),
        fates_(scene.at(scene.scratch().fates)),
        open_(scene.at(scene.scratch().open)),
        placed_bodies_(scene.at(scene.scratch().bodies)),
        placed_discs_(scene.at(scene.scratch().discs)) {}

  /// True once no slot is open, or all attempts are made.
  __device__ bool place() {
    Progress& progress = scene_->progress;
    if (!progress.begun) begin();
    const bool by_priority = layer_->slots.in_cells();
    while (progress.open > 0 && progress.attempt < rules::attempt_budget(*layer_)) {
      if (!scene_->take_step()) return false;
      if (by_priority && progress.cursor == 0) sort_by_priority();
      const Turn turn = next_turn(by_priority);
      const std::uint32_t survivors = draw_survivors(turn, turn.is_made && fates_[turn.slot].state == 0);
      if (survivors > 0) commit(resolve(survivors));
      advance(by_priority, 1);
    }
    return true;
  }

  /// Finds the furthest rule that each open slot's attempts break. That is a maximum, so they may go in any order.
  __device__ bool name_refusals() {
    Progress& progress = scene_->progress;
    const auto last = static_cast<std::uint32_t>(rules::last_reason_of(*layer_));
    once([&] { layer_->last_reason = static_cast<rules::Reason>(last); });
    while (progress.open > 0 && progress.attempt < rules::attempt_budget(*layer_)) {
      if (!scene_->take_step()) return false;
      const Turn turn = next_turn(false);
      const bool is_open = turn.is_made && fates_[turn.slot].state < last;
      __syncthreads();
      if (is_open) atomicMax(&fates_[turn.slot].state, static_cast<std::uint32_t>(reason_of(turn)));
      advance(false, last);
    }
    return true;
  }

 private:
  struct Turn {
    std::uint32_t slot;
    std::uint32_t attempt;
    bool is_made;
  };

  __device__ void begin() {
    scene_->progress.begun = true;
    scene_->progress.open = layer_->slots.count;
    std::uint32_t* heads = scene_->at(scene_->scratch().heads);
    if (recipe_->is_hashed)
      for_each_together(recipe_->table.size(), [&](std::uint32_t i) { heads[i] = rules::kNoBody; });
    for_each_together(layer_->slots.count, [&](std::uint32_t slot) {
      open_[slot] = slot;
      fates_[slot].state = 0;
    });
  }

  __device__ void sort_by_priority() {
    const Progress& progress = scene_->progress;
    SortItem* sorted = scene_->at(scene_->scratch().sorted);
    const rules::Slots& slots = layer_->slots;
    for_each_together(progress.open, [&](std::uint32_t i) {
      const rules::Words words =
          rules::random_words(slots.key, rules::Stream::kPose, rules::slot_at(slots, open_[i]).id, progress.attempt);
      sorted[i] = {open_[i], 0, rules::priority_from(slots, words)};
    });
    scene_->sort(progress.open);
    for_each_together(progress.open, [&](std::uint32_t i) { open_[i] = rules::low_word(sorted[i].minor); });
  }

  /// Slots that go by priority have another order in each round, so their steps end with the round.
  __device__ Turn next_turn(bool one_round) const {
    const Progress& progress = scene_->progress;
    const std::uint32_t rounds = (progress.cursor + threadIdx.x) / progress.open;
    const std::uint32_t attempt = progress.attempt + rounds;
    return {open_[progress.cursor + threadIdx.x - rounds * progress.open], attempt,
            attempt < rules::attempt_budget(*layer_) && (!one_round || rounds == 0)};
  }

  /// Moves on by a step. After each round, only the slots whose state is below `decided` stay open.
  __device__ void advance(bool one_round, std::uint32_t decided) {
    Progress& progress = scene_->progress;
    __syncthreads();
    progress.cursor += blockDim.x;
    if (progress.cursor < progress.open) return;
    progress.attempt += one_round ? 1 : progress.cursor / progress.open;
    const std::uint32_t passed = one_round ? 0 : progress.cursor % progress.open;
    std::uint32_t kept = 0;
    for (std::uint32_t first = 0; first < progress.open; first += blockDim.x) {
      const std::uint32_t i = first + threadIdx.x;
      const std::uint32_t slot = i < progress.open ? open_[i] : 0;
      const bool stays = i < progress.open && fates_[slot].state < decided;
      // The count is also the barrier between reading the list and writing it. Fewer than a step's slots are passed.
      const auto passed_and_open = static_cast<std::uint32_t>(__syncthreads_count(stays && i < passed ? 1 : 0));
      if (first == 0) progress.cursor = passed_and_open;
      const Prefix prefix = prefix_count(stays);
      if (stays) open_[kept + prefix.before] = slot;
      kept += prefix.total;
    }
    progress.open = kept;
    __syncthreads();
  }

  __device__ Disc disc_of(const rules::Body& body) const {
    const rules::PairConstraint& pair_constraint = layer_->pair_constraint;
    const rules::Vec<float> at = rules::to_units<float>(body.at - recipe_->origin);
    const float error = 1e-6F * (fabsf(at.x) + fabsf(at.y)) + 1e-6F;
    const float outer = rules::personal_radius(*layer_, body);
    const bool is_sure = pair_constraint.footprints && !pair_constraint.stacked && body.upright();
    return {at, 1.001F * outer + error,
            is_sure ? layer_->footprints.list[body.footprint].inner * body.scale - (0.001F * outer + error) : -1e30F};
  }

  __device__ bool conflicts_in_hash(const rules::Body& body, const rules::PairConstraint& pair_constraint) const {
    const Scratch& scratch = scene_->scratch();
    return rules::in_conflict(layer_->footprints, pair_constraint,
                              {recipe_->table, scene_->at(scratch.heads), scene_->at(scratch.next), placed_bodies_},
                              body);
  }

  /// The broad phase against the placed objects. False if the body surely conflicts with one of them.
  __device__ bool scan_placed(const Disc& own, std::uint32_t attempt, std::uint64_t& near) const {
    const rules::PairConstraint pair_constraint = rules::pair_constraint_at(*layer_, attempt);
    const float error = 4e-6F * (fabsf(own.at.x) + fabsf(own.at.y)) + 2e-6F;
    const float by_pivots = pair_constraint.stacked ? 0 : rules::max(0.999F * pair_constraint.pivot_gap - error, 0.0F);
    const float by_edges = own.inner + pair_constraint.edge_gap;
    bool is_clear = true;
    for (std::uint32_t i = scene_->progress.counts.placed; i-- > 0;) {
      const Disc other = placed_discs_[i];
      const float squared = cuda::rough_square(other.at.x - own.at.x, other.at.y - own.at.y);
      const float reach = own.outer + other.outer;
      const float sure = fmaxf(by_pivots, by_edges + other.inner);
      near = 2 * near + (squared <= reach * reach ? 1 : 0);
      is_clear = is_clear && squared >= sure * sure;
    }
    return is_clear || layer_->touching.exact;  // Given points may undercut their distances a little.
  }

  /// Draws each thread's candidate, and lists the survivors in order. Returns their number.
  __device__ std::uint32_t draw_survivors(Turn turn, bool alive) {
    const bool pairs_apply = layer_->pair_constraint.applies();
    const bool decides = rules::first_draw_decides_existence(*layer_) && scene_->progress.attempt == 0;
    rules::DrawnCandidate drawn;
    rules::Body body;
    Disc disc;
    std::uint64_t near_placed = 0;
    bool is_clear = true;
    if (alive) {
      drawn = rules::draw_candidate(*layer_, turn.slot, turn.attempt);
      if (pairs_apply) {
        body = rules::body_of(*layer_, drawn);
        disc = disc_of(body);
        is_clear = recipe_->is_hashed ? !conflicts_in_hash(body, rules::pair_constraint_at(*layer_, turn.attempt))
                                      : scan_placed(disc, turn.attempt, near_placed);
      }
    }
    __syncwarp();
    const bool is_first = decides && alive && turn.attempt == 0;
    const bool passes = alive && (is_clear || is_first) && rules::passes_static(*layer_, drawn);
    alive = passes && is_clear;
    if (decides) {
      __syncthreads();
      if (is_first && !passes) fates_[turn.slot].state = Fate::kAbsent;
      __syncthreads();
      alive = alive && fates_[turn.slot].state == 0;
    }
    const Prefix prefix = prefix_count(alive);
    if (alive) {
      body.at = drawn.candidate.at;
      step_.bodies[prefix.before] = body;
      step_.discs[prefix.before] = disc;
      step_.survivors[prefix.before] = {turn.slot, drawn.draw, near_placed};
    }
    __syncthreads();
    return prefix.total;
  }

  /// The narrow phase for one of `StepMemory::pairs`.
  __device__ void judge(std::uint32_t pair) const {
    const std::uint32_t own = pair >> 16;
    const std::uint32_t other = pair & 0xFFFFU;
    const rules::PairConstraint pair_constraint =
        rules::pair_constraint_at(*layer_, rules::attempt_of(step_.survivors[own].draw));
    if (bodies_conflict(*layer_, pair_constraint, step_.bodies[own],
                        other < kMaxThreads ? step_.bodies[other] : placed_bodies_[other - kMaxThreads])) {
      atomicOr(&step_.blockers_of(own, rules::min(other / kWarp, blockDim.x / kWarp)), 1U << (other % kWarp));
    }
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
    if (own < survivors) {
      const Survivor survivor = step_.survivors[own];
      const Disc disc = step_.discs[own];
      step_.blockers_of(own, blockDim.x / kWarp) = 0;
#pragma unroll 1
      for (std::uint32_t first = 0; first <= own; first += kWarp) {
        std::uint32_t near = 0;
        std::uint32_t same_slot = 0;
        for (std::uint32_t i = rules::min(first + kWarp, survivors); i-- > first;) {
          near = 2 * near + (discs_meet(disc, step_.discs[i]) ? 1 : 0);
          same_slot = 2 * same_slot + (step_.survivors[i].slot == survivor.slot ? 1 : 0);
        }
        const std::uint32_t earlier = own - first < kWarp ? lanes_before() : kAllLanes;
        step_.blockers_of(own, first / kWarp) = same_slot & earlier;
        if (layer_->pair_constraint.applies()) list(first, near & earlier & ~same_slot);
      }
#pragma unroll 1
      for (std::uint32_t first = 0; first < kMaxScannedSlots && (survivor.near_placed >> first) != 0; first += kWarp)
        list(kMaxThreads + first, rules::low_word(survivor.near_placed >> first));
    }
    __syncthreads();
    for_each_together(rules::min(listed, capacity), [&](std::uint32_t i) { judge(step_.pairs[i]); });
  }

  /// Greedy maximal independent set: true if this thread's survivor is placed.
  __device__ bool resolve(std::uint32_t survivors) const {
    __shared__ rules::Array<std::uint32_t, kMaxWarps> accepted_bits;
    __shared__ rules::Array<std::uint32_t, kMaxWarps> undecided_bits;
    find_blockers(survivors);
    const std::uint32_t own = threadIdx.x;
    bool undecided = own < survivors && step_.blockers_of(own, blockDim.x / kWarp) == 0;
    bool accepted = false;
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
#pragma unroll 1
      for (std::uint32_t warp = 0; undecided && warp <= own / kWarp; ++warp) {
        lost_to |= step_.blockers_of(own, warp) & accepted_bits[warp];
        waits_for |= step_.blockers_of(own, warp) & undecided_bits[warp];
      }
      accepted = accepted || (undecided && (lost_to | waits_for) == 0);
      undecided = undecided && lost_to == 0 && waits_for != 0;
    }
    return accepted;
  }

  __device__ void commit(bool accepted) {
    const Prefix prefix = prefix_count(accepted);
    const std::uint32_t index = scene_->progress.counts.placed + prefix.before;
    if (accepted) {
      const rules::Body& body = step_.bodies[threadIdx.x];
      const Survivor& survivor = step_.survivors[threadIdx.x];
      fates_[survivor.slot] = {body.at, survivor.draw, Fate::kPlaced};
      if (layer_->pair_constraint.applies()) placed_bodies_[index] = body;
      if (recipe_->is_hashed) {
        const std::uint32_t bucket = recipe_->table.bucket_of(body.at, rules::personal_radius(*layer_, body));
        scene_->at(scene_->scratch().next)[index] = atomicExch(scene_->at(scene_->scratch().heads) + bucket, index);
      } else if (layer_->pair_constraint.applies()) {
        placed_discs_[index] = step_.discs[threadIdx.x];
      }
    }
    scene_->progress.counts.placed += prefix.total;
  }

  __device__ bool overlaps_placed(const rules::Body& body) const {
    const rules::PairConstraint overlap = rules::overlap_only(*layer_);
    if (!overlap.applies()) return false;
    if (recipe_->is_hashed) return conflicts_in_hash(body, overlap);
    const Disc disc = disc_of(body);
    std::uint64_t near = 0;
    for (std::uint32_t i = scene_->progress.counts.placed; i-- > 0;)
      near = 2 * near + (discs_meet(disc, placed_discs_[i]) ? 1 : 0);
    for (; near != 0; near &= near - 1) {
      if (bodies_conflict(*layer_, overlap, body, placed_bodies_[__ffsll(static_cast<long long>(near)) - 1]))
        return true;
    }
    return false;
  }

  /// The reason that the slot would have if this were its only attempt.
  __device__ rules::Reason reason_of(Turn turn) const {
    return rules::refusal_reason(
        *layer_, rules::any_slot_at(layer_->slots, turn.slot),
        [&](const rules::DrawnCandidate& drawn) { return rules::static_reason(*layer_, drawn); },
        [&](const rules::DrawnCandidate& drawn) { return overlaps_placed(rules::body_of(*layer_, drawn)); },
        [&](std::uint32_t attempt, rules::Reason /*furthest*/) { return attempt == 0 ? turn.attempt : ~0U; });
  }

  Scene* scene_;
  const LayerRecipe* recipe_;
  rules::Layer* layer_;
  StepMemory step_;
  Fate* fates_;
  std::uint32_t* open_;
  rules::Body* placed_bodies_;
  Disc* placed_discs_;
};

}  // namespace strew::scenes
