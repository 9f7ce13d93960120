// The brute-force engine (`few` in the manifest): sequential dart throwing with an all-pairs test.
//
// Invariant: candidates are tried one at a time, in the reference loop's order, against every body placed before them.
//
// It exists for layers of a few slots, where building an index costs more than it saves. It runs on one CPU
// thread, so a batch runs many layers at once.
#pragma once

#include "kernels/rules/verdict.hpp"

namespace strew::rules {

/// Up to this many slots, testing every pair is faster than a spatial hash.
constexpr std::uint32_t kMaxBruteForceSlots = 96;

/// What became of a slot. It starts as zeros. A slot that is neither placed nor given a reason asked for nothing.
struct SlotOutcome {
  Position at;
  std::uint32_t draw = 0;
  Reason reason = Reason::kNone;
  bool placed = false;
};

class BruteForceRounds {
 public:
  /// `bodies` and `outcomes` each have room for every slot.
  STREW_HOST_DEVICE BruteForceRounds(const Layer& layer, Body* bodies, SlotOutcome* outcomes)
      : layer_(&layer), bodies_(bodies), outcomes_(outcomes), open_count_(layer.slots.count) {
    assert(open_count_ <= kMaxBruteForceSlots);
    for (std::uint32_t slot = 0; slot < open_count_; ++slot) {
      open_[slot] = static_cast<std::uint16_t>(slot);
      traits_[slot] = any_traits_of(layer.slots, any_slot_at(layer.slots, slot));
    }
  }

  STREW_HOST_DEVICE void run() {
    for (std::uint32_t attempt = 0; attempt < attempt_budget(*layer_) && open_count_ > 0; ++attempt) {
      if (layer_->slots.in_cells()) sort_by_priority(attempt);
      std::uint32_t kept = 0;
      for (std::uint32_t i = 0; i < open_count_; ++i) {
        if (stays_open(slot_of(open_[i]), attempt)) open_[kept++] = open_[i];
      }
      open_count_ = kept;
    }
    const auto overlaps = [&](const Body& body) { return in_conflict(body, overlap_only(*layer_)); };
    for (std::uint32_t i = 0; i < open_count_ && !layer_->slots.saturates; ++i)
      outcomes_[slot_of(open_[i])].reason = refusal_reason(*layer_, slot_of(open_[i]), overlaps);
  }

 private:
  static STREW_HOST_DEVICE std::uint32_t slot_of(std::uint16_t entry) { return entry % 256U; }

  STREW_HOST_DEVICE void sort_by_priority(std::uint32_t attempt) {
    for (std::uint32_t i = 0; i < open_count_; ++i) {
      const std::uint32_t slot = slot_of(open_[i]);
      const auto entry = static_cast<std::uint16_t>(draw(layer_->slots, slot, attempt).priority * 256U + slot);
      std::uint32_t place = i;
      for (; place > 0 && open_[place - 1] > entry; --place) open_[place] = open_[place - 1];
      open_[place] = entry;
    }
  }

  /// The broad phase's bound on a body: a disc a little larger than its personal radius, rounding included. `at` is
  /// measured from the first placed body.
  struct Disc {
    Vec<float> at;
    float radius = 0;
  };

  STREW_HOST_DEVICE Disc disc_of(const Body& body) const {
    const Vec<float> at = to_units<float>(body.at - bodies_[0].at);
    return {at, 1.001F * personal_radius(*layer_, body) + 1e-6F * (std::fabs(at.x) + std::fabs(at.y)) + 1e-6F};
  }

  STREW_OUT_OF_LINE bool in_conflict(const Body& body, const PairConstraint& pair_constraint) const {
    if (placed_count_ == 0 || !pair_constraint.applies()) return false;
    const Disc own = disc_of(body);
    // The near bodies are listed first, with no branch: whether each is near would be a coin toss.
    Array<std::uint8_t, kMaxBruteForceSlots + 1> near;
    std::uint32_t count = 0;
    for (std::uint32_t i = 0; i < placed_count_; ++i) {
      const Vec<float> offset = discs_[i].at - own.at;
      const float reach = discs_[i].radius + own.radius;
      near[count] = static_cast<std::uint8_t>(i);
      count += dot(offset, offset) <= reach * reach ? 1U : 0U;
    }
    for (std::uint32_t i = 0; i < count; ++i) {
      if (conflicts(layer_->footprints, pair_constraint, body, bodies_[near[i]])) return true;
    }
    return false;
  }

  STREW_HOST_DEVICE bool stays_open(std::uint32_t slot, std::uint32_t attempt) {
    if (attempt < hopeful_[slot]) return true;
    const Slot own = any_slot_at(layer_->slots, slot);
    if (layer_->posing.applies()) hopeful_[slot] = next_hopeful_attempt(*layer_, own, traits_[slot], attempt);
    if (attempt < hopeful_[slot]) return true;
    const DrawnCandidate drawn = draw_candidate(*layer_, own, traits_[slot], attempt);
    const bool decides = attempt == 0 && first_draw_decides_existence(*layer_);
    if (drawn.candidate.veto != Reason::kNone) return !decides;
    const Body body = body_of(*layer_, drawn);
    if (decides && !passes_static(*layer_, drawn)) return false;
    if (in_conflict(body, pair_constraint_at(*layer_, attempt))) return true;
    if (!decides && !passes_static(*layer_, drawn)) return true;
    bodies_[placed_count_] = body;
    discs_[placed_count_++] = disc_of(body);
    outcomes_[slot] = {body.at, drawn.draw, Reason::kNone, true};
    return false;
  }

  const Layer* layer_;
  Body* bodies_;
  SlotOutcome* outcomes_;
  Array<std::uint16_t, kMaxBruteForceSlots> open_{};  // Each holds a priority above a slot, in eight bits each.
  Array<Traits, kMaxBruteForceSlots> traits_{};
  Array<std::uint32_t, kMaxBruteForceSlots> hopeful_{};  // By slot: every attempt before this one fails.
  Array<Disc, kMaxBruteForceSlots> discs_{};
  std::uint32_t open_count_;
  std::uint32_t placed_count_ = 0;
};

}  // namespace strew::rules
