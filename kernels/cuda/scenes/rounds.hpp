// A layer's rounds in one block. Only .cu files include this header.
//
// In a *step*, each thread takes the next (attempt, slot) pair in the reference loop's order, so a few open slots make
// many attempts at once. Invariant: a candidate is placed only if it keeps every rule against what earlier steps
// placed, and every earlier candidate of its step that conflicts with it, or is of its slot, has been rejected.
#pragma once

#include "kernels/cuda/scenes/flat_rules.hpp"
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

/// Further than any two objects are apart.
constexpr float kNever = 1e30F;

__device__ __noinline__ inline bool bodies_conflict(const rules::Layer& layer,
                                                    const rules::PairConstraint& pair_constraint, const rules::Body& a,
                                                    const rules::Body& b) {
  return rules::conflicts(layer.footprints, pair_constraint, a, b);
}

/// The narrow phase for a candidate and another of its step, a placed object, or an object of an earlier layer. The
/// last has the number of its proximity for a serial number.
__device__ __noinline__ inline bool candidate_conflicts(const rules::Layer& layer, std::uint32_t attempt,
                                                        const rules::Body& own, const rules::Body& other) {
  const rules::PairConstraint pair_constraint =
      other.serial == rules::kNoBody ? rules::pair_constraint_at(layer, attempt)
                                     : as_pair_constraint(layer.static_constraints.proximities[other.serial]);
  return rules::conflicts(layer.footprints, pair_constraint, own, other);
}

__device__ inline float squared_offset(const Disc& a, const Disc& b) {
  return cuda::rough_square(a.at.x - b.at.x, a.at.y - b.at.y);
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
      fates_[slot].traits = rules::any_traits_of(layer_->slots, rules::any_slot_at(layer_->slots, slot));
    });
    std::uint32_t listed = 0;
    for (const std::uint32_t index : recipe_->flat.proximities) {
      const rules::Proximity& rule = layer_->static_constraints.proximities[index];
      for_each_together(rule.bodies.items.size, [&](std::uint32_t i) {
        rules::Body body = rule.bodies.items[i];
        body.serial = index;
        const Disc own = disc_of(body);
        placed_bodies_[listed + i] = body;
        placed_discs_[listed + i] = {own.at, own.outer + 1.001F * rule.distance,
                                     own.inner + 0.999F * rule.distance - layer_->pair_constraint.edge_gap};
      });
      listed += rule.bodies.items.size;
    }
    scene_->progress.earlier = listed;
    scene_->progress.listed = listed;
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
            is_sure ? layer_->footprints.list[body.footprint].inner * body.scale - (0.001F * outer + error) : -kNever};
  }

  /// The distances within which a candidate surely conflicts with a placed object.
  struct SureReach {
    float by_pivots;
    float by_edges;  // Less the other's inner radius.

    __device__ float of(const Disc& other) const { return fmaxf(by_pivots, by_edges + other.inner); }
  };

  __device__ SureReach sure_reach(const Disc& own, const rules::PairConstraint& pair_constraint) const {
    if (layer_->touching.exact) return {0, -kNever};  // Given points may undercut their distances a little.
    const float error = 4e-6F * (fabsf(own.at.x) + fabsf(own.at.y)) + 2e-6F;
    return {pair_constraint.stacked ? 0 : fmaxf(0.999F * pair_constraint.pivot_gap - error, 0),
            pair_constraint.footprints ? own.inner + pair_constraint.edge_gap : -kNever};
  }

  /// The broad phase against a few placed objects. False if the body surely conflicts with one of them.
  __device__ bool scan_placed(const Disc& own, SureReach sure, std::uint64_t& near) const {
    const Progress& progress = scene_->progress;
    const std::uint32_t unspaced = sure.by_pivots > 0 ? progress.earlier : 0;  // The spacing is not to earlier layers.
    float clearance = 0;
    STREW_ROLLED
    for (std::uint32_t first = 0, end = 0; first < progress.listed; first = end) {
      end = rules::min(first + kWarp, first < unspaced ? unspaced : progress.listed);
      const SureReach here{first < unspaced ? 0 : sure.by_pivots, sure.by_edges};
      std::uint32_t bits = 0;
      for (std::uint32_t i = end; i-- > first;) {
        const Disc other = placed_discs_[i];
        const float squared = squared_offset(own, other);
        bits = with_bit(bits, squared, own.outer + other.outer);
        clearance = fminf(clearance, fmaf(-here.of(other), here.of(other), squared));
      }
      near |= std::uint64_t{bits} << first;
    }
    return clearance == 0;
  }

  /// True if a placed object breaks the pair constraint with a body, whose disc is `own`. The close ones are listed
  /// first, so that the lanes take the narrow phase together.
  __device__ bool conflicts_with_placed(const rules::Body& body, const Disc& own,
                                        const rules::PairConstraint& pair_constraint) const {
    constexpr std::uint32_t kMaxListed = 24;
    rules::Array<std::uint32_t, kMaxListed> near;
    std::uint32_t listed = 0;
    const auto any_listed_conflicts = [&] {
      while (listed > 0) {
        if (bodies_conflict(*layer_, pair_constraint, body, placed_bodies_[near[--listed]])) return true;
      }
      return false;
    };
    const SureReach sure = sure_reach(own, pair_constraint);
    const auto offer = [&](std::uint32_t index) {
      const Disc other = placed_discs_[index];
      const float squared = squared_offset(own, other);
      if (with_bit(0, squared, own.outer + other.outer) != 0) near[listed++] = index;
      return with_bit(0, squared, sure.of(other)) != 0 || (listed == kMaxListed && any_listed_conflicts());
    };
    bool found = false;
    if (recipe_->is_hashed) {
      const std::uint32_t* heads = scene_->at(scene_->scratch().heads);
      const std::uint32_t* next = scene_->at(scene_->scratch().next);
      found = recipe_->table.any_bucket(body.at, rules::personal_radius(*layer_, body), [&](std::uint32_t bucket) {
        std::uint32_t i = heads[bucket];
        while (i != rules::kNoBody && !offer(i)) i = next[i];
        return i != rules::kNoBody;
      });
    } else {
      STREW_ROLLED
      for (std::uint32_t i = scene_->progress.earlier; i < scene_->progress.listed && !found; ++i) found = offer(i);
    }
    return found || any_listed_conflicts();
  }

  __device__ bool passes_static(const rules::DrawnCandidate& drawn, const rules::Body& body, const Disc& disc) const {
    const FlatRules& flat = recipe_->flat;
    const rules::CellClass cell_class = rules::cell_class_for(*layer_, drawn.candidate);
    if (cell_class.sure_reason() != rules::Reason::kNone) return false;
    if (flat.tests != 0 && !keeps_flat_rules(*layer_, flat, body, disc, cell_class)) return false;
    return rules::passes_static(*layer_, drawn, {static_cast<std::uint16_t>(cell_class.bits & ~flat.tests)});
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
      drawn = rules::draw_candidate(*layer_, rules::any_slot_at(layer_->slots, turn.slot), fates_[turn.slot].traits,
                                    turn.attempt);
      if (pairs_apply) {
        body = rules::body_of(*layer_, drawn);
        disc = disc_of(body);
        const rules::PairConstraint pair_constraint = rules::pair_constraint_at(*layer_, turn.attempt);
        is_clear = recipe_->is_hashed ? !conflicts_with_placed(body, disc, pair_constraint)
                                      : scan_placed(disc, sure_reach(disc, pair_constraint), near_placed);
      }
    }
    __syncwarp();
    const bool is_first = decides && alive && turn.attempt == 0;
    const bool passes = alive && (is_clear || is_first) && passes_static(drawn, body, disc);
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
    if (candidate_conflicts(*layer_, rules::attempt_of(step_.survivors[own].draw), step_.bodies[own],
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
    const Survivor survivor = own < survivors ? step_.survivors[own] : Survivor{~0U};
    const std::uint32_t same_slot_here = __match_any_sync(kAllLanes, survivor.slot);
    if (own < survivors) {
      const Disc disc = step_.discs[own];
      step_.blockers_of(own, blockDim.x / kWarp) = 0;
      STREW_ROLLED
      for (std::uint32_t first = 0; first <= own; first += kWarp) {
        const bool is_here = own - first < kWarp;
        std::uint32_t same_slot = is_here ? same_slot_here : 0;
        for (std::uint32_t i = is_here ? 0 : kWarp; i-- > 0;)
          same_slot = 2 * same_slot + (step_.survivors[first + i].slot == survivor.slot ? 1 : 0);
        const std::uint32_t earlier = is_here ? lanes_before() : kAllLanes;
        step_.blockers_of(own, first / kWarp) = same_slot & earlier;
        if (!layer_->pair_constraint.applies()) continue;
        std::uint32_t near = 0;
        for (std::uint32_t i = rules::min(first + kWarp, survivors - 1); i-- > first;) {
          const Disc other = step_.discs[i];
          near = with_bit(near, squared_offset(disc, other), disc.outer + other.outer);
        }
        list(first, near & earlier & ~same_slot);
      }
      STREW_ROLLED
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

  __device__ void commit(bool accepted) {
    const Prefix prefix = prefix_count(accepted);
    const std::uint32_t index = scene_->progress.listed + prefix.before;
    if (accepted) {
      const rules::Body& body = step_.bodies[threadIdx.x];
      const Survivor& survivor = step_.survivors[threadIdx.x];
      Fate& fate = fates_[survivor.slot];
      fate.at = body.at;
      fate.draw = survivor.draw;
      fate.state = Fate::kPlaced;
      if (layer_->pair_constraint.applies()) {
        placed_bodies_[index] = body;
        placed_discs_[index] = step_.discs[threadIdx.x];
      }
      if (recipe_->is_hashed) {
        const std::uint32_t bucket = recipe_->table.bucket_of(body.at, rules::personal_radius(*layer_, body));
        scene_->at(scene_->scratch().next)[index] = atomicExch(scene_->at(scene_->scratch().heads) + bucket, index);
      }
    }
    scene_->progress.listed += prefix.total;
  }

  __device__ bool overlaps_placed(const rules::Body& body) const {
    const rules::PairConstraint overlap = rules::overlap_only(*layer_);
    return overlap.applies() && conflicts_with_placed(body, disc_of(body), overlap);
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
