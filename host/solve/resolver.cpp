#include "host/solve/resolver.hpp"

#include <algorithm>
#include <cassert>
#include <unordered_set>

#include "kernels/backend/body_hash.hpp"

namespace strew {
namespace {

/// Draws in one look-ahead. The minimum repays its fixed cost; the maximum keeps progress reports coming.
constexpr std::uint64_t kMinDraws = 1 << 13;
constexpr std::uint64_t kMaxDraws = 1 << 25;

/// Greedy maximal independent set: in the reference loop's order, a candidate is accepted unless its slot is already
/// placed or it conflicts with an accepted candidate. All have passed the engine's tests against earlier rounds.
std::vector<rules::DrawnCandidate> choose_winners(const rules::Layer& layer,
                                                  std::vector<rules::DrawnCandidate> candidates) {
  std::ranges::sort(candidates, {}, [](const rules::DrawnCandidate& drawn) {
    return std::pair(drawn.attempt(), rules::order_of(drawn.candidate));
  });
  std::vector<rules::DrawnCandidate> winners;
  std::unordered_set<std::uint32_t> placed_slots;
  BodyHash placed(layer);
  for (const rules::DrawnCandidate& drawn : candidates) {
    const rules::Candidate& candidate = drawn.candidate;
    if (placed_slots.contains(candidate.slot)) continue;
    const rules::Body body = rules::body_of(layer, drawn);
    if (placed.conflicts(body, rules::pair_constraint_at(layer, drawn.attempt()))) continue;
    placed_slots.insert(candidate.slot);
    placed.add(body);
    winners.push_back(drawn);
  }
  return winners;
}

/// A slot's draws after its winning one are wasted, so look ahead only as far as a few of the slots take to find room.
std::uint64_t next_span(std::uint64_t span, std::uint64_t open, std::uint64_t candidates) {
  if (candidates > open && open * span > kMinDraws) return span / 2;
  const bool room_is_rare = 4 * candidates < std::min<std::uint64_t>(open, 16384);
  return room_is_rare || open * span < kMinDraws ? 2 * span : span;
}

}  // namespace

void resolve(const rules::Layer& layer, Engine& engine, const Tuning& tuning, const RoundListener& on_round) {
  const std::uint32_t own_limit = engine.smallest_worthwhile_round();
  const std::uint32_t smallest_round = own_limit == 0 ? 0 : tuning.smallest_round.value_or(own_limit);
  const std::uint32_t budget = rules::attempt_budget(layer);
  std::uint64_t placed = 0;
  std::uint32_t attempt = 0;
  while (attempt < (own_limit == 0 ? budget : layer.strict_attempts) && engine.open_slots() > 0) {
    const std::uint32_t in_round = engine.run_round(attempt);
    placed += in_round;
    attempt = std::max(attempt + 1, engine.rounds_run());
    on_round(attempt - 1, placed, engine.open_slots());
    if (in_round < smallest_round) break;
  }

  for (std::uint64_t span = 2; attempt < budget && engine.open_slots() > 0;) {
    const std::uint64_t open = engine.open_slots();
    span = std::max<std::uint64_t>(std::min<std::uint64_t>({span, kMaxDraws / open, budget - attempt}), 1);
    std::optional<std::vector<rules::DrawnCandidate>> candidates =
        engine.look_ahead(attempt, static_cast<std::uint32_t>(span));
    if (!candidates) {
      span /= 4;
      continue;
    }
    assert(std::ranges::all_of(*candidates, [&](const rules::DrawnCandidate& drawn) {
      return drawn.attempt() >= attempt && drawn.attempt() < attempt + span;
    }));
    attempt += static_cast<std::uint32_t>(span);
    span = next_span(span, open, candidates->size());
    const std::vector<rules::DrawnCandidate> winners = choose_winners(layer, *std::move(candidates));
    engine.commit(winners);
    assert(engine.open_slots() + winners.size() <= open);
    placed += winners.size();
    on_round(attempt - 1, placed, engine.open_slots());
  }
  engine.finish();
}

}  // namespace strew
