#include "host/seating/search.hpp"

#include <algorithm>

#include "host/seating/moves.hpp"
#include "host/seating/weights.hpp"

namespace strew::seating {
namespace {

/// In steps and moves. Small problems are searched harder for their size, as that costs little.
std::uint64_t work_for(const Plan& plan, std::uint64_t per_party) {
  constexpr std::uint64_t kSmall = 100;
  const std::uint64_t parties = plan.list().parties.size();
  return per_party * (parties + 2 * std::min(parties, kSmall));
}

/// Holds the best plan yet at mark 0.
class Record {
 public:
  explicit Record(Plan& plan) : plan_(plan), score_(plan.score()), seated_(plan.seated()) { plan.keep(); }

  Index seated() const { return seated_; }

  void offer() {
    if (plan_.score() < score_) return;
    score_ = plan_.score();
    seated_ = plan_.seated();
    plan_.keep();
  }

 private:
  Plan& plan_;
  std::int64_t score_;
  Index seated_;
};

struct Before {
  explicit Before(Plan& plan)
      : mark(plan.mark()), seated(plan.seated()), room_squared(plan.room_squared()), score(plan.score()) {}

  std::size_t mark;
  Index seated;
  std::int64_t room_squared;
  std::int64_t score;
};

/// The longer nobody has gained a seat (`stalled` steps), the more a change may cost.
bool helps_seating(Plan& plan, Dice& dice, const Before& before, Index max_seated, std::int64_t stalled) {
  constexpr std::int64_t kStepsBeforeAnythingGoes = 1000;
  const bool desperate = stalled > kStepsBeforeAnythingGoes;
  if (plan.seated() > before.seated) return true;
  if (plan.seated() < before.seated)
    return desperate && before.seated == max_seated && dice.one_in(count_of(plan.list().parties));
  if (plan.room_squared() < before.room_squared && !dice.one_in(16)) return false;
  const std::int64_t allowance = plan.room_squared() > before.room_squared ? 2 * kTableWeight : 0;
  return desperate || before.score - plan.score() <= allowance + stalled / 2;
}

}  // namespace

void seat_more(Plan& plan, Dice& dice) {
  const std::uint64_t patience = work_for(plan, 400);
  const std::uint64_t end = plan.work() + 3 * patience;
  Moves moves(plan, dice);
  Record record(plan);
  std::uint64_t give_up = plan.work() + patience;
  std::int64_t stalled = 0;
  for (std::uint64_t step = 0; plan.work() + step < std::min(end, give_up); ++step) {
    if (plan.waiting().empty() || plan.open().empty()) break;
    const Before before(plan);
    if (dice.one_in(2)) {
      moves.push_in_waiting();
    } else {
      moves.shift_free_seats();
    }
    if (!helps_seating(plan, dice, before, record.seated(), ++stalled)) {
      plan.undo_to(before.mark);
      continue;
    }
    if (plan.seated() > record.seated()) {
      give_up = plan.work() + step + patience;
      stalled = 0;
    }
    record.offer();
  }
  plan.undo_to(0);
}

void rebalance(Plan& plan, Dice& dice) {
  if (plan.waiting().empty() && (plan.list().groups.empty() || plan.hall().stretches.size() == 1)) return;
  constexpr std::uint64_t kFirstThreshold = 150;
  const std::uint64_t budget = work_for(plan, 750);
  const std::uint64_t start = plan.work();
  Moves moves(plan, dice);
  Record record(plan);
  for (std::uint64_t step = 0, spent = 0; spent < budget; spent = ++step + plan.work() - start) {
    const Index party = dice.below(count_of(plan.list().parties));
    if (plan.hopeless(party)) continue;
    const Before before(plan);
    if (dice.one_in(16)) {
      moves.trade_stretches(party);
    } else {
      moves.join_group(party);
    }
    const auto threshold = static_cast<Index>(kFirstThreshold * (budget - spent) / budget);
    if (plan.seated() < before.seated || before.score - plan.score() > dice.below(threshold + 1)) {
      plan.undo_to(before.mark);
    } else {
      record.offer();
    }
  }
  plan.undo_to(0);
}

}  // namespace strew::seating
