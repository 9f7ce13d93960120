#include "host/world/on_demand.hpp"

#include <utility>

#include "kernels/backend/brute_force.hpp"
#include "kernels/core/cancel_gate.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::world {
namespace {

/// So few items are not worth the second copy of their surroundings that another thread would make.
constexpr std::size_t kItemsPerThread = 64;

}  // namespace

/// Calls `work(world, share, item)` for each item. Each world takes the same share of them every time, so that it meets
/// again what it has decided for the last layer. They go in turns, between which the work can be stopped.
template <typename Work>
void OnDemand::share_out(std::size_t count, std::size_t per_turn, Work work) {
  constexpr std::size_t kItemsPerCheck = 64;
  worlds_.resize(thread_count());
  const std::size_t shares = std::min(worlds_.size(), chunk_count(count, kItemsPerThread));
  for (std::size_t done = 0; done * shares < count; done += per_turn) {
    if (CancelGate* gate = CancelGate::current()) gate->wait();
    parallel_for(shares, [&](std::size_t share) {
      std::unique_ptr<LazyWorld>& world = worlds_[share];
      const std::size_t first = share * count / shares + done;
      for (std::size_t i = first; i < std::min(first + per_turn, (share + 1) * count / shares); ++i) {
        if (!world || ((i - first) % std::min(kItemsPerCheck, per_turn / 16) == 0 && world->bytes() > kBytes / shares))
          world = std::make_unique<LazyWorld>(source_);
        work(*world, share, i);
      }
    });
  }
}

Outcome OnDemand::solve(std::size_t index, const rules::Slots& slots) {
  constexpr std::size_t kSlotsPerTurn = 1024;
  constexpr std::uint32_t kSide = 16;
  // Each block goes in squares, so that what a slot needs is still remembered when its neighbours come.
  std::vector<std::uint32_t> order;
  order.reserve(slots.count);
  for (const rules::CellBlock& block : slots.blocks) {
    if (slots.is_ranked()) {  // Morton order goes in squares by itself.
      for (std::uint32_t slot = block.first_slot; slot < block.end_slot; ++slot) order.push_back(slot);
      continue;
    }
    const std::uint32_t across = block.columns << slots.per_cell_shift;
    for (std::uint32_t top = 0; top < block.rows; top += kSide) {
      for (std::uint32_t left = 0; left < across; left += kSide << slots.per_cell_shift) {
        for (std::uint32_t row = top; row < std::min(top + kSide, block.rows); ++row) {
          for (std::uint32_t i = left; i < std::min(left + (kSide << slots.per_cell_shift), across); ++i)
            order.push_back(block.first_slot + row * across + i);
        }
      }
    }
  }
  std::vector<rules::SlotOutcome> outcomes(slots.count);
  share_out(order.size(), kSlotsPerTurn, [&](LazyWorld& world, std::size_t /*share*/, std::size_t i) {
    const rules::Position origin = rules::slot_at(slots, order[i]).cell_origin;
    outcomes[order[i]] = world.outcome_of_slot(index, squares_of({origin, origin}, slots.cell).low,
                                               order[i] % (1U << slots.per_cell_shift));
  });
  return outcome_of(outcomes, "on_demand");
}

void OnDemand::find_bodies(std::span<const Link> links, std::span<const Box> boxes, std::span<FoundBodies> found) {
  constexpr std::size_t kBoxesPerTurn = 16;
  std::vector<std::vector<FoundBodies>> by_share(thread_count(), std::vector<FoundBodies>(links.size()));
  const auto drop_repeats = [](FoundBodies& some) {
    std::ranges::sort(some, {}, &FoundBodies::value_type::first);
    some.erase(std::ranges::unique(some, {}, &FoundBodies::value_type::first).begin(), some.end());
  };
  share_out(boxes.size(), kBoxesPerTurn, [&](LazyWorld& world, std::size_t share, std::size_t box) {
    for (std::size_t i = 0; i < links.size(); ++i) {
      FoundBodies& own = by_share[share][i];
      const std::size_t capacity = own.capacity();
      world.find_bodies(links[i].layer, grown(boxes[box], links[i].reach), own);
      if (own.capacity() > capacity) drop_repeats(own);
    }
  });
  for (std::size_t i = 0; i < links.size(); ++i) {
    for (std::vector<FoundBodies>& share : by_share)
      std::ranges::copy(std::exchange(share[i], {}), std::back_inserter(found[i]));
    drop_repeats(found[i]);
  }
}

}  // namespace strew::world
