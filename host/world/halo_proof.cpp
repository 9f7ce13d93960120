#include "host/world/halo_proof.hpp"

#include <algorithm>
#include <cassert>
#include <numbers>
#include <queue>
#include <unordered_map>
#include <utility>

#include "kernels/backend/body_hash.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::world {
namespace {

using rules::Position;

constexpr std::uint32_t kNever = ~0U;

/// A slot with more phantoms than this is taken to be wherever it can draw, so that long budgets cost no memory.
constexpr std::uint8_t kMaxPhantoms = 24;

/// A moment of the reference loop: an attempt, then a candidate's place in that round.
using Moment = std::pair<std::uint32_t, std::uint64_t>;

/// Calls `visit(slot, home)` for each slot whose home is outside the box, in order.
template <typename Visit>
void for_each_outside(const rules::Slots& slots, const Box& box, Visit visit) {
  std::uint32_t slot = 0;
  for (const rules::Anchor& anchor : slots.anchors) {
    for (slot = holds(box, anchor.body.at) ? anchor.end_slot : slot; slot < anchor.end_slot; ++slot)
      visit(slot, anchor.body.at);
  }
  for (const rules::CellBlock& block : slots.blocks) {
    const Position first = block.origin + Position{block.first_column, block.first_row} * slots.cell +
                           Position{slots.cell / 2, slots.cell / 2};
    if (covers(box, {first, first + Position{block.columns - 1, block.rows - 1} * slots.cell})) continue;
    for (std::uint32_t cell = 0; cell < block.columns * block.rows; ++cell) {
      const auto [column, row] = rules::cell_in(slots, block, cell);
      const Position home = first + Position{column - block.first_column, row - block.first_row} * slots.cell;
      for (std::uint32_t k = 0; !holds(box, home) && k < 1U << slots.per_cell_shift; ++k)
        visit(block.first_slot + (cell << slots.per_cell_shift) + k, home);
    }
  }
}

bool meets_outside(const rules::Layer& layer, const Box& known, const rules::Body& body) {
  const float reach = rules::personal_radius(layer, body) + layer.hash.largest_radius;
  return !covers(known, rules::box_about(body.at, ticks_over(static_cast<double>(reach))));
}

/// With so few objects, there may be no doubt to begin with: then the core needs no halo.
bool nothing_meets_outside(const rules::Layer& layer, const Outcome& outcome, const Box& known) {
  const auto is_clear = [&](std::uint32_t slot, std::uint32_t attempt) {
    return !meets_outside(layer, known, rules::posed_candidate(layer, slot, attempt).body);
  };
  for (const RefusedSlot refused : outcome.refusals) {
    for (std::uint32_t attempt = 0; attempt < rules::attempt_budget(layer); ++attempt) {
      if (!is_clear(refused.slot, attempt)) return false;
    }
  }
  return std::ranges::all_of(outcome.placements.span(),
                             [&](const Placement& one) { return is_clear(one.slot, one.draw); });
}

/// A slot is *doubtful* from the first moment at which it may do otherwise in the whole layer. Each of its draws from
/// then on that nothing sure stops is a *phantom*: an object that may or may not be there. A winner that meets a
/// phantom or the outside is doubtful, and so is a loser that only phantoms stopped.
class HaloProof {
 public:
  HaloProof(const rules::Layer& layer, const Outcome& outcome, const Halo& halo)
      : layer_(&layer),
        known_(halo.known),
        spread_(halo.spread),
        influence_(influence_of(layer, halo.spread)),
        guard_(grown(halo.core, 2 * influence_)),
        phantoms_(layer) {
    gather(outcome, halo.core);
    index_winners();
  }

  bool holds() {
    for (const Entry& entry : entries_) {
      if (entry.won != kNever && meets_outside(*layer_, known_, bodies_[entry.body])) {
        if (rules::holds(guard_, entry.home)) return false;
        wake(squares_.at(key_of(entry.home)), entry.home, std::nullopt);
      }
    }
    while (!draws_.empty()) {
      const auto [moment, index] = draws_.top();
      draws_.pop();
      if (!replay(index, moment)) return false;
      assert(draws_.empty() || draws_.top().first >= moment);  // Doubt never travels back in time.
    }
    return true;
  }

 private:
  struct Entry {
    Position home;
    std::uint32_t slot = 0;
    std::uint32_t won = kNever;  // The attempt that placed the slot.
    std::uint32_t body = 0;
    std::uint32_t next = kNever;  // The next entry in the square.
    std::uint32_t last = 0;       // After this attempt nothing near it wins, so its doubt goes no further.
    bool doubtful = false;
    std::uint8_t phantoms = 0;
  };

  /// The entries whose homes are in one square, as wide as their influence. They sleep until a phantom is near.
  struct Square {
    std::uint32_t first = kNever;
    std::uint32_t last_win = 0;
    bool awake = false;
    bool neighbours_awake = false;
    std::vector<Position> anywhere;  // The homes of slots that may be wherever they can draw.
  };

  struct Winner {
    Moment moment;
    std::uint32_t entry = 0;
    std::uint32_t next = kNever;  // The next winner in the bucket.
  };

  std::uint64_t key_of(Position home) const {
    return (static_cast<std::uint64_t>(floor_divide(home.y, influence_)) << 32) +
           static_cast<std::uint64_t>(floor_divide(home.x, influence_));
  }

  template <typename Visit>
  void for_each_square_about(Position home, Visit visit) {
    for (int i = 0; i < 9; ++i) {
      const Position near = home + Position{i % 3 - 1, i / 3 - 1} * influence_;
      if (const auto found = squares_.find(key_of(near)); found != squares_.end()) visit(found->second, near);
    }
  }

  /// For a slot that was not placed.
  bool is_absent(const Outcome& outcome, std::uint32_t slot) const {
    if (!rules::first_draw_decides_existence(*layer_)) return false;
    if (!layer_->slots.saturates) return !std::ranges::binary_search(outcome.refusals, slot, {}, &RefusedSlot::slot);
    const rules::Slot own = rules::slot_at(layer_->slots, slot);
    if (!rules::is_asked_for(layer_->slots, own)) return true;
    // Most fail the mask, which is quicker to read than their species.
    const rules::FinalDraw first =
        rules::final_draw_of(*layer_, own, 0, rules::random_words(layer_->slots.key, rules::Stream::kPose, own.id, 0));
    return !rules::passes_mask(*layer_, own, first.at, first.floor, 0) || !passes_static(slot, 0);
  }

  void gather(const Outcome& outcome, const Box& core) {
    const std::span<const Placement> placements = outcome.placements.span();
    auto placed = placements.begin();
    for_each_outside(layer_->slots, core, [&](std::uint32_t slot, Position home) {
      const auto is_behind = [&] { return placed != placements.end() && placed->slot < slot; };
      if (is_behind()) ++placed;
      if (is_behind()) placed = std::ranges::lower_bound(placed, placements.end(), slot, {}, &Placement::slot);
      const bool won = placed != placements.end() && placed->slot == slot;
      if (!won && is_absent(outcome, slot)) return;
      Square& square = squares_[key_of(home)];
      const auto index = static_cast<std::uint32_t>(entries_.size());
      entries_.push_back({home, slot, won ? placed->attempt() : kNever, static_cast<std::uint32_t>(bodies_.size()),
                          std::exchange(square.first, index)});
      if (!won) return;
      square.last_win = std::max(square.last_win, placed->attempt());
      const rules::PosedCandidate posed = rules::posed_candidate(*layer_, slot, placed->draw);
      bodies_.push_back(posed.body);
      winners_.push_back({{placed->attempt(), posed.order}, index});
    });
  }

  void index_winners() {
    table_ = rules::table_for(layer_->hash, 2 * winners_.size());
    heads_.assign(table_.size(), kNever);
    for (std::uint32_t i = 0; i < winners_.size(); ++i) {
      const std::uint32_t bucket = table_.bucket_of(bodies_[i].at, rules::personal_radius(*layer_, bodies_[i]));
      winners_[i].next = std::exchange(heads_[bucket], i);
    }
  }

  bool meets_vague_slot(Position own_home, const rules::Body& body) {
    if (!any_vague_) return false;
    const double corner = layer_->slots.in_cells() ? std::numbers::sqrt2 : 1;
    const float radii = rules::personal_radius(*layer_, body) + layer_->hash.largest_radius;
    const double reach =
        corner * static_cast<double>(spread_) + static_cast<double>(ticks_over(static_cast<double>(radii)));
    bool meets = false;
    for_each_square_about(own_home, [&](const Square& near, Position) {
      for (const Position home : near.anywhere)
        meets = meets || length(rules::convert<double>(home - body.at)) <= reach;
    });
    return meets;
  }

  bool surely_conflicts(const rules::Body& body, const rules::PairConstraint& pair_constraint, Moment now) const {
    return table_.any_bucket(body.at, rules::personal_radius(*layer_, body), [&](std::uint32_t bucket) {
      for (std::uint32_t i = heads_[bucket]; i != kNever; i = winners_[i].next) {
        if (winners_[i].moment < now && !entries_[winners_[i].entry].doubtful &&
            rules::conflicts(layer_->footprints, pair_constraint, body, bodies_[i]))
          return true;
      }
      return false;
    });
  }

  /// Queues the entry's first draw from this attempt on that comes after `now`, if it still has one that matters.
  void queue(std::uint32_t index, std::uint32_t attempt, std::optional<Moment> now) {
    const Entry& entry = entries_[index];
    for (; attempt <= (entry.doubtful ? entry.last : std::min(entry.last, entry.won)); ++attempt) {
      const std::uint64_t order =
          layer_->slots.in_cells() ? order_of(rules::draw(layer_->slots, entry.slot, attempt)) : entry.slot;
      if (now && Moment{attempt, order} <= *now) continue;
      draws_.push({{attempt, order}, index});
      return;
    }
  }

  void wake(Square& square, Position home, std::optional<Moment> now) {
    if (std::exchange(square.awake, true)) return;
    std::uint32_t last = 0;
    for_each_square_about(home, [&](const Square& near, Position) { last = std::max(last, near.last_win); });
    for (std::uint32_t i = square.first; i != kNever; i = entries_[i].next) {
      entries_[i].last = last;
      queue(i, now ? now->first : 0, now);
    }
  }

  /// False if the doubt has come too near to the core.
  bool replay(std::uint32_t index, Moment now) {
    Entry& entry = entries_[index];
    const std::uint32_t attempt = now.first;
    const rules::PairConstraint pair_constraint = rules::pair_constraint_at(*layer_, attempt);
    const bool wins = attempt == entry.won;
    const rules::Body body = wins ? bodies_[entry.body] : rules::posed_candidate(*layer_, entry.slot, attempt).body;
    const auto in_doubt = [&] {
      return entry.doubtful || phantoms_.conflicts(body, pair_constraint) ||
             (wins && meets_outside(*layer_, known_, body)) || meets_vague_slot(entry.home, body);
    };
    if (wins ? in_doubt()
             : !surely_conflicts(body, pair_constraint, now) && in_doubt() && passes_static(entry.slot, attempt)) {
      if (rules::holds(guard_, entry.home)) return false;
      entry.doubtful = true;
      phantoms_.add(body);
      Square& square = squares_.at(key_of(entry.home));
      if (!std::exchange(square.neighbours_awake, true))
        for_each_square_about(entry.home, [&](Square& near, Position home) { wake(near, home, now); });
      if (++entry.phantoms == kMaxPhantoms) {
        if (std::ranges::none_of(square.anywhere,
                                 [&](Position home) { return home.x == entry.home.x && home.y == entry.home.y; }))
          square.anywhere.push_back(entry.home);
        any_vague_ = true;
        return true;
      }
    }
    queue(index, attempt + 1, std::nullopt);
    return true;
  }

  bool passes_static(std::uint32_t slot, std::uint32_t attempt) const {
    return rules::passes_static(*layer_, rules::draw_candidate(*layer_, slot, attempt));
  }

  using Draw = std::pair<Moment, std::uint32_t>;

  const rules::Layer* layer_;
  Box known_;
  std::int64_t spread_;
  std::int64_t influence_;
  /// A slot may turn doubtful unseen after its `last` attempt, next to one that was seen to. That must still be too far
  /// to change the reason of a refusal in the core.
  Box guard_;
  std::vector<Entry> entries_;  // The slots outside the core.
  std::unordered_map<std::uint64_t, Square> squares_;
  std::vector<rules::Body> bodies_;  // By winner.
  std::vector<Winner> winners_;
  rules::HashTable table_;
  std::vector<std::uint32_t> heads_;
  BodyHash phantoms_;
  bool any_vague_ = false;
  std::priority_queue<Draw, std::vector<Draw>, std::greater<>> draws_;
};

rules::Layer without_resident_bodies(const DeviceStore& store, compile::Arena& arena, rules::Layer layer) {
  rules::StaticConstraints& constraints = layer.static_constraints;
  std::vector<rules::Proximity> readable;
  std::ranges::copy_if(constraints.proximities, std::back_inserter(readable), [&](const rules::Proximity& rule) {
    return rule.reason != rules::Reason::kCollision && !store.is_resident(rule.bodies.items.data);
  });
  constraints.proximities = arena.keep(std::move(readable));
  constraints.grid = {};
  return layer;
}

}  // namespace

std::int64_t influence_of(const rules::Layer& layer, std::int64_t spread) {
  return 2 * spread + ticks_over(2 * static_cast<double>(layer.hash.largest_radius));
}

bool halo_holds(const rules::Layer& layer, const Outcome& outcome, const Halo& halo) {
  if (!layer.pair_constraint.applies() || is_everywhere(halo.known) || layer.slots.count == 0) return true;
  // The proof leaves out the core's slots, so the outside must not reach their draws.
  if (covers(halo.known, grown(halo.core, influence_of(layer, halo.spread))))
    return HaloProof(layer, outcome, halo).holds();
  return nothing_meets_outside(layer, outcome, halo.known);
}

bool halo_holds(Solved& solved, const Halo& halo) {
  rules::Layer layer = solved.plan.rules;
  if (!layer.pair_constraint.applies() || is_everywhere(halo.known)) return true;
  Outcome rim;
  const bool has_rim = solved.try_on_device([&](const DevicePlacements& placements) {
    // What lies deeper in the core has its home there too, and cannot meet the outside.
    const std::int64_t depth = covers(halo.known, grown(halo.core, influence_of(layer, halo.spread)))
                                   ? halo.spread
                                   : influence_of(layer, halo.spread);
    rim = {placements.fetch_placements_outside(grown(overlap(halo.core, halo.known), -depth)), solved.outcome.refusals};
  });
  if (!has_rim) return halo_holds(solved.plan.rules, solved.outcome, halo);
  DeviceStore* store = solved.plan.store.get();
  compile::fetch_arrays(store, layer.slots);
  compile::Arena arena;
  // Without the earlier layers there are only more phantoms, so a proof that holds all the same is sound.
  if (compile::tests_on_device(store, layer) != 0 && !compile::fields_read_device(*store, layer) &&
      halo_holds(without_resident_bodies(*store, arena, layer), rim, halo))
    return true;
  compile::fetch_arrays(store, arena, layer);
  return halo_holds(layer, rim, halo);
}

}  // namespace strew::world
