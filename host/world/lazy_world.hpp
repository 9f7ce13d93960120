// The lazy world: a local computation algorithm, which decides single slots of the layers of cells with no halo.
//
// Invariant: a candidate is judged only after every slot that can draw near it has been decided up to the same moment
// of the reference loop, so each answer is the reference's. Such chains are short (Nguyen and Onak, "Constant-time
// approximation algorithms via local improvements", 2008). The lazy world exists because a sparse layer or a small
// window needs few objects of a dense earlier layer, and solving all the ground between them would cost far more.
#pragma once

#include <memory_resource>
#include <unordered_map>

#include "host/world/lazy_rules.hpp"
#include "kernels/rules/brute_force.hpp"

namespace strew::world {

/// Bodies, each with its id.
using FoundBodies = std::vector<std::pair<std::uint64_t, rules::Body>>;

/// Each thread needs its own lazy world, which remembers all that it has decided.
class LazyWorld {
 public:
  explicit LazyWorld(const LazySource& source) : source_(source), layers_(source.plan->localities().size()) {}

  /// The outcome of the k-th slot of the world's cell in this column and row.
  rules::SlotOutcome outcome_of_slot(std::size_t index, rules::Position cell, std::uint32_t k);

  /// Appends the layer's objects whose pivots are in the box.
  void find_bodies(std::size_t index, const Box& box, FoundBodies& found);

  std::size_t bytes() const;

 private:
  /// A moment of the reference loop: an attempt with a priority below it, and then an id.
  using Moment = std::pair<std::uint64_t, std::uint64_t>;

  enum class State : std::uint8_t { kOpen, kPlaced, kAbsent, kSpent };
  enum class Retries : std::uint8_t { kUnknown, kNever, kMaybe };

  struct Slot {
    std::uint64_t id = 0;
    rules::Position first;              // The slot's first draw.
    const rules::Body* body = nullptr;  // Null until the slot is placed.
    std::uint32_t rank = 0;
    std::uint16_t attempt = 0;  // The next attempt to decide, or the one that placed the slot.
    std::uint8_t priority = 0;  // The priority of `attempt`.
    std::uint8_t first_priority = 0;
    State state = State::kOpen;
    Retries retries = Retries::kUnknown;
    bool is_thinned = false;  // It was placed, and only its own layer has to keep clear of it.

    Moment moment() const { return {std::uint64_t{attempt} * rules::kPriorities + priority, id}; }
    Moment first_moment() const { return {first_priority, id}; }
  };

  static constexpr int kPageBits = 3;
  using Page = std::array<Slot*, 1U << (2 * kPageBits)>;

  struct Layer {
    Layer(const LazySource& source, std::size_t index);

    LazyRules rules;
    std::int64_t cell;
    double cells_per_tick;
    std::uint32_t per_cell;
    std::int64_t pair_reach;
    Box cells;  // Outside these cells no draw is legal.
    std::unordered_map<std::uint64_t, Page*> pages;
    std::uint64_t last_key = 0;
    Page* last_page = nullptr;
  };

  Layer& layer_at(std::size_t index);
  Page& page_of(Layer& layer, rules::Position cell);
  std::span<Slot> slots_of(Layer& layer, rules::Position cell);

  template <typename Test>
  bool any_slot(Layer& layer, const Box& box, Test test);

  template <typename Test>
  bool any_placed(Layer& layer, const Box& box, Moment before, Test test);

  static rules::Position position_of(const Layer& layer, rules::Position cell, const Slot& slot, std::uint32_t attempt);
  bool may_retry(Layer& layer, Slot& slot);
  void decide_draws_in(Layer& layer, rules::Position cell, Slot& slot, const Box& box, Moment before);
  bool has_conflict(Layer& layer, const rules::Body& body, const rules::PairConstraint& pair_constraint, Moment before);
  rules::Reason static_reason(Layer& layer, const rules::CellBlock& block, const rules::DrawnCandidate& drawn,
                              bool only_whether);
  void step(Layer& layer, rules::Position cell, Slot& slot);

  LazySource source_;
  std::vector<std::unique_ptr<Layer>> layers_;
  std::pmr::monotonic_buffer_resource memory_;
  std::size_t bytes_ = 0;
  std::vector<rules::Body> near_;  // `near_` and `ends_` are stacks, with a frame for each `static_reason` under way.
  std::vector<std::uint32_t> ends_;
};

}  // namespace strew::world
