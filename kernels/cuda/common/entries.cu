#include "kernels/cuda/common/entrant.hpp"

namespace strew::cuda {
namespace {

struct StaticFilter {
  rules::Layer layer;
  EntriesView entries;
  std::uint32_t* marks;

  __device__ void operator()(std::uint32_t i) const {
    const Ticket ticket = entries.doubtful[i];
    if (ticket.slot == kWithdrawn) return;
    if (rules::passes_static(layer, {rules::draw(layer.slots, ticket.slot, ticket.attempt), ticket.attempt})) {
      enter(entries, ticket, Prospect::kPasses);
    } else {
      turn_away(layer, ticket, marks);
    }
  }
};

}  // namespace

void Entries::check_static_async(const rules::Layer& device_layer, std::uint32_t* marks, std::uint32_t most) const {
  for_each_hard_case_async(*stream_, most, &counts_.data()->doubtful, StaticFilter{device_layer, view(), marks});
}

}  // namespace strew::cuda
