// A layer's rounds in one block. Only .cu files include this header.
//
// In a *step*, each thread takes the next (attempt, slot) pair in the reference loop's order, so a few open slots make
// many attempts at once.
#pragma once

#include "kernels/cuda/scenes/step_resolver.hpp"
#include "kernels/rules/last_reason.hpp"

namespace strew::scenes {

__device__ __noinline__ inline void thin(const rules::Layer& layer, Fate* fates) {
  __syncthreads();
  for_each_together(layer.slots.count, [&](std::uint32_t slot) {
    if (fates[slot].state == Fate::kPlaced && !rules::survives_thinning(layer, slot, fates[slot].draw))
      fates[slot].state = Fate::kAbsent;
  });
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
        placed_(scene) {}

  /// True once no slot is open, or all attempts are made.
  __device__ bool place() {
    const Progress& progress = scene_->progress;
    if (!progress.begun) begin();
    const bool by_priority = layer_->slots.in_cells();
    while (progress.open > 0 && progress.attempt < rules::attempt_budget(*layer_)) {
      if (!scene_->take_step()) return false;
      if (by_priority && progress.cursor == 0) sort_by_priority();
      const Turn turn = next_turn(by_priority);
      const std::uint32_t survivors = draw_survivors(turn, turn.is_made && fates_[turn.slot].state == 0);
      if (survivors > 0) commit(StepResolver(*layer_, step_, placed_).resolve(survivors));
      if (progress.listed - progress.earlier == layer_->slots.count) {
        scene_->progress.open = 0;
      } else {
        advance(by_priority, 1);
      }
    }
    if (layer_->thins) thin(*layer_, fates_);
    return true;
  }

  /// Finds the furthest rule that each open slot's attempts break. That is a maximum, so they may go in any order.
  __device__ bool name_refusals() {
    const Progress& progress = scene_->progress;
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
    for_each_together(layer_->slots.count, [&](std::uint32_t slot) {
      open_[slot] = slot;
      fates_[slot].state = 0;
      fates_[slot].traits = rules::any_traits_of(layer_->slots, rules::any_slot_at(layer_->slots, slot));
    });
    placed_.begin();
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
        disc = placed_.disc_of(body);
        is_clear = placed_.admits(body, disc, turn.attempt, near_placed);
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
      placed_.add(index, body, step_.discs[threadIdx.x]);
    }
    scene_->progress.listed += prefix.total;
  }

  /// The reason that the slot would have if this were its only attempt.
  __device__ rules::Reason reason_of(Turn turn) const {
    return rules::refusal_reason(
        *layer_, rules::any_slot_at(layer_->slots, turn.slot),
        [&](const rules::DrawnCandidate& drawn) { return rules::static_reason(*layer_, drawn); },
        [&](const rules::DrawnCandidate& drawn) { return placed_.overlaps(rules::body_of(*layer_, drawn)); },
        [&](std::uint32_t attempt, rules::Reason /*furthest*/) { return attempt == 0 ? turn.attempt : ~0U; });
  }

  Scene* scene_;
  const LayerRecipe* recipe_;
  rules::Layer* layer_;
  StepMemory step_;
  Fate* fates_;
  std::uint32_t* open_;
  PlacedSet placed_;
};

}  // namespace strew::scenes
