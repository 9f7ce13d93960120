// What kernels do with a ticket. Only .cu files include it.
#pragma once

#include "kernels/cuda/common/entries.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::cuda {

__device__ inline void enter(const EntriesView& entries, Ticket ticket, Prospect prospect) {
  if (prospect == Prospect::kPasses) {
    if (const std::uint32_t at = take_place(&entries.counts->entered); at < entries.capacity)
      entries.entered[at] = ticket;
  } else if (prospect == Prospect::kDoubtful) {
    if (const std::uint32_t at = take_place(&entries.counts->doubtful); at < entries.capacity)
      entries.doubtful[at] = ticket;
  }
}

/// For a draw that fails the screen.
__device__ inline void turn_away(const rules::Layer& layer, Ticket ticket, std::uint32_t* marks) {
  if (ticket.attempt == 0 && rules::first_draw_decides_existence(layer)) marks[ticket.slot] = kAbsent;
}

/// Decides a close call in a strict round. It is long, so its callers share one copy.
__device__ __noinline__ inline bool crowd_by_rule(const rules::Layer& layer, Ticket a, Ticket b) {
  const auto body = [&](Ticket ticket) {
    return rules::body_of(layer.footprints, rules::draw(layer.slots, ticket.slot, ticket.attempt));
  };
  return rules::crowds(layer.footprints, layer.pair_constraint, body(a), body(b));
}

}  // namespace strew::cuda
