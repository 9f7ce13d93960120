#include "host/world/lazy_world.hpp"

#include <cassert>

namespace strew::world {
namespace {

using rules::Position;
using rules::Reason;

constexpr std::pair<std::uint64_t, std::uint64_t> kTheEnd{~std::uint64_t{0}, 0};

}  // namespace

LazyWorld::Layer::Layer(const LazySource& source, std::size_t index)
    : rules(source, index),
      cell(rules.layer().slots.cell),
      cells_per_tick(cell > 0 ? 1 / static_cast<double>(cell) : 0),
      per_cell(1U << rules.layer().slots.per_cell_shift),
      pair_reach(ticks_over(2 * static_cast<double>(rules.layer().pair_constraint.personal_radius(
                                    rules::to_units<float>({source.plan->localities()[index].outer, 0}).x)))),
      cells(cell > 0 ? squares_of(source.plan->localities()[index].bounds, cell) : kNoBox) {}

LazyWorld::Layer& LazyWorld::layer_at(std::size_t index) {
  if (!layers_[index]) layers_[index] = std::make_unique<Layer>(source_, index);
  return *layers_[index];
}

std::size_t LazyWorld::bytes() const {
  std::size_t sum = bytes_;
  for (const std::unique_ptr<Layer>& layer : layers_) sum += layer ? layer->rules.bytes() : 0;
  return sum;
}

LazyWorld::Page& LazyWorld::page_of(Layer& layer, Position cell) {
  // A zone is under 2^27 cells across.
  const std::uint64_t key =
      (static_cast<std::uint64_t>(cell.y >> kPageBits) << 32) + static_cast<std::uint64_t>(cell.x >> kPageBits);
  if (layer.last_page == nullptr || key != layer.last_key) {
    Page*& page = layer.pages[key];
    if (page == nullptr) {
      page = std::pmr::polymorphic_allocator(&memory_).new_object<Page>();
      bytes_ += sizeof(Page) + 4 * sizeof key;
    }
    layer.last_key = key;
    layer.last_page = page;
  }
  return *layer.last_page;
}

std::span<LazyWorld::Slot> LazyWorld::slots_of(Layer& layer, Position cell) {
  constexpr std::int64_t kWithin = (1 << kPageBits) - 1;
  Slot*& slots = page_of(layer, cell)[static_cast<std::size_t>(((cell.y & kWithin) << kPageBits) | (cell.x & kWithin))];
  if (slots != nullptr) return {slots, layer.per_cell};
  slots = std::pmr::polymorphic_allocator(&memory_).allocate_object<Slot>(layer.per_cell);
  bytes_ += layer.per_cell * sizeof(Slot);
  const rules::Layer& own = layer.rules.layer();
  const rules::CellBlock block = layer.rules.block_of(cell);
  for (std::uint32_t k = 0; k < layer.per_cell; ++k) {
    const rules::Slot slot = rules::slot_in(own.slots, block, k);
    const rules::Candidate first = rules::draw(own.slots, slot, {}, 0);
    const auto priority = static_cast<std::uint8_t>(first.priority);
    std::construct_at(slots + k, Slot{.id = slot.id,
                                      .first = first.at,
                                      .rank = slot.rank,
                                      .priority = priority,
                                      .first_priority = priority,
                                      .state = rules::is_asked_for(own.slots, slot) ? State::kOpen : State::kAbsent});
  }
  return {slots, layer.per_cell};
}

/// True if `test(cell, slot)` holds for a slot. `test` is offered at least all the slots that can draw in the box.
template <typename Test>
bool LazyWorld::any_slot(Layer& layer, const Box& box, Test test) {
  const auto cell_at = [&](Position at, double leeway) {
    const rules::Vec<double> cells = rules::convert<double>(at) * layer.cells_per_tick;
    const auto whole = [&](double value) {
      return static_cast<std::int64_t>(std::floor(value + leeway * (1 + std::abs(value))));
    };
    return Position{whole(cells.x), whole(cells.y)};
  };
  const Box cells = overlap(layer.cells, {cell_at(box.low, -1e-15), cell_at(box.high, 1e-15)});
  for (Position cell = cells.low; cell.y <= cells.high.y; ++cell.y) {
    for (cell.x = cells.low.x; cell.x <= cells.high.x; ++cell.x) {
      if (std::ranges::any_of(slots_of(layer, cell), [&](Slot& slot) { return test(cell, slot); })) return true;
    }
  }
  return false;
}

/// True if `test` holds for a slot that is placed in the box before this moment.
template <typename Test>
bool LazyWorld::any_placed(Layer& layer, const Box& box, Moment before, Test test) {
  return any_slot(layer, box, [&](Position cell, Slot& slot) {
    if (slot.state == State::kOpen && (slot.retries != Retries::kNever || holds(box, slot.first)))
      decide_draws_in(layer, cell, slot, box, before);
    return slot.state == State::kPlaced && holds(box, slot.body->at) && slot.moment() < before && test(slot);
  });
}

Position LazyWorld::position_of(const Layer& layer, Position cell, const Slot& slot, std::uint32_t attempt) {
  if (attempt == 0) return slot.first;
  const rules::Slots& slots = layer.rules.layer().slots;
  const Position origin = slots.is_ranked() ? slot.first : cell * layer.cell;  // Any point of its first square will do.
  return rules::draw(slots, {.id = slot.id, .cell_origin = origin, .rank = slot.rank}, {}, attempt).at;
}

/// A `density` slot whose first draw breaks a static constraint does not exist. So it draws again only if an earlier
/// first draw may conflict with its own, and no rule need be asked to tell that most never do.
bool LazyWorld::may_retry(Layer& layer, Slot& slot) {
  const rules::Layer& own = layer.rules.layer();
  if (slot.retries == Retries::kUnknown) {
    const Box near = rules::box_about(slot.first, layer.pair_reach);
    const auto may_conflict = [&](Position /*cell*/, const Slot& other) {
      return holds(near, other.first) && other.first_moment() < slot.first_moment();
    };
    const bool may = !rules::first_draw_decides_existence(own) ||
                     (own.pair_constraint.applies() && any_slot(layer, near, may_conflict));
    slot.retries = may ? Retries::kMaybe : Retries::kNever;
  }
  return slot.retries == Retries::kMaybe;
}

/// Takes an open slot through every attempt before that moment that could put it in the box.
void LazyWorld::decide_draws_in(Layer& layer, Position cell, Slot& slot, const Box& box, Moment before) {
  const std::uint64_t end =
      std::min<std::uint64_t>(rules::attempt_budget(layer.rules.layer()), before.first / rules::kPriorities + 1);
  for (std::uint32_t attempt = slot.attempt; attempt < end && slot.state == State::kOpen; ++attempt) {
    if (attempt > 0 && !may_retry(layer, slot)) return;
    if (!holds(box, position_of(layer, cell, slot, attempt))) continue;
    while (slot.state == State::kOpen && slot.attempt <= attempt && slot.moment() < before) step(layer, cell, slot);
  }
}

bool LazyWorld::has_conflict(Layer& layer, const rules::Body& body, const rules::PairConstraint& pair_constraint,
                             Moment before) {
  if (!pair_constraint.applies()) return false;
  const Box near = rules::box_about(body.at, layer.pair_reach);
  const auto conflicts = [&](const Slot& other) {
    return rules::conflicts(layer.rules.layer().footprints, pair_constraint, body, *other.body);
  };
  // What is already known often settles it, and then nothing more has to be decided.
  const auto is_known_to_conflict = [&](Position /*cell*/, const Slot& other) {
    return other.state == State::kPlaced && holds(near, other.body->at) && other.moment() < before && conflicts(other);
  };
  return (before.first >= rules::kPriorities && any_slot(layer, near, is_known_to_conflict)) ||
         any_placed(layer, near, before, conflicts);
}

/// The first static constraint that the candidate breaks. With `only_whether`, any reason may stand for another.
Reason LazyWorld::static_reason(Layer& layer, const rules::CellBlock& block, const rules::DrawnCandidate& drawn,
                                bool only_whether) {
  const Position at = drawn.candidate.at;
  layer.rules.focus(block, at);
  if (only_whether && !layer.rules.passes_fixed(drawn)) return Reason::kZone;
  const std::size_t first_body = near_.size();
  const std::size_t first_end = ends_.size();
  for (const Link& link : layer.rules.traced_links()) {
    any_placed(layer_at(link.layer), rules::box_about(at, link.reach), kTheEnd, [&](const Slot& other) {
      if (!other.is_thinned) near_.push_back(*other.body);
      return false;
    });
    ends_.push_back(static_cast<std::uint32_t>(near_.size() - first_body));
  }
  // Only earlier layers have been asked, so this one's focus still holds.
  const bool is_settled = only_whether && near_.size() == first_body && !layer.rules.needs_company();
  const Reason reason = is_settled ? Reason::kNone
                                   : layer.rules.static_reason(drawn, std::span(near_).subspan(first_body),
                                                               std::span(ends_).subspan(first_end));
  assert(ends_.size() == first_end + layer.rules.traced_links().size());
  near_.resize(first_body);
  ends_.resize(first_end);
  return reason;
}

/// Decides an open slot's next attempt. All that this asks about comes earlier, so it never comes back to the slot.
void LazyWorld::step(Layer& layer, Position cell, Slot& slot) {
  assert(slot.state == State::kOpen && slot.attempt < rules::attempt_budget(layer.rules.layer()));
  const rules::Layer& own = layer.rules.layer();
  const rules::CellBlock block = layer.rules.block_of(cell);
  const rules::Slot drawing =
      rules::slot_in(own.slots, block, static_cast<std::uint32_t>(&slot - slots_of(layer, cell).data()));
  layer.rules.focus(block, position_of(layer, cell, slot, slot.attempt));
  const rules::DrawnCandidate drawn =
      rules::draw_candidate(own, drawing, rules::traits_of(own.slots, drawing), slot.attempt);
  const rules::Body body = rules::body_of(own, drawn);
  const auto passes_static = [&] { return static_reason(layer, block, drawn, true) == Reason::kNone; };
  const bool decides = slot.attempt == 0 && rules::first_draw_decides_existence(own);
  if (decides && !passes_static()) {
    slot.state = State::kAbsent;
  } else if (!has_conflict(layer, body, rules::pair_constraint_at(own, slot.attempt), slot.moment()) &&
             (decides || passes_static())) {
    layer.rules.focus(block, body.at);
    slot.body = std::pmr::polymorphic_allocator(&memory_).new_object<rules::Body>(
        own.ground_constraints.heights_matter ? compile::body_for_later(own, drawn) : body);
    bytes_ += sizeof(rules::Body);
    slot.state = State::kPlaced;
    slot.is_thinned = own.thins && !rules::survives_thinning(own, drawing.index, drawn.draw);
  } else if (++slot.attempt == rules::attempt_budget(own)) {
    slot.state = State::kSpent;
  } else {
    slot.priority = static_cast<std::uint8_t>(rules::draw(own.slots, drawing, {}, slot.attempt).priority);
  }
}

rules::SlotOutcome LazyWorld::outcome_of_slot(std::size_t index, Position cell, std::uint32_t k) {
  Layer& layer = layer_at(index);
  Slot& slot = slots_of(layer, cell)[k];
  while (slot.state == State::kOpen) step(layer, cell, slot);
  const rules::Layer& own = layer.rules.layer();
  if (slot.is_thinned) return {};
  if (slot.state == State::kPlaced) return {slot.body->at, slot.attempt, Reason::kNone, true};
  if (slot.state == State::kAbsent || own.slots.saturates) return {};
  const rules::CellBlock block = layer.rules.block_of(cell);
  const auto static_reason_of = [&](const rules::DrawnCandidate& drawn) {
    return static_reason(layer, block, drawn, false);
  };
  const auto overlaps = [&](const rules::DrawnCandidate& drawn) {
    layer.rules.focus(block, drawn.candidate.at);
    return has_conflict(layer, rules::body_of(own, drawn), rules::overlap_only(own), kTheEnd);
  };
  const auto next = [&](std::uint32_t attempt, Reason /*furthest*/) {
    layer.rules.focus(block, position_of(layer, cell, slot, attempt));
    return attempt;
  };
  return {.at = {},
          .reason = rules::refusal_reason(own, rules::slot_in(own.slots, block, k), static_reason_of, overlaps, next)};
}

void LazyWorld::find_bodies(std::size_t index, const Box& box, FoundBodies& found) {
  any_placed(layer_at(index), box, kTheEnd, [&](const Slot& slot) {
    if (!slot.is_thinned) found.emplace_back(slot.id, *slot.body);
    return false;
  });
}

}  // namespace strew::world
