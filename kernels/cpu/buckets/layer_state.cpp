#include "kernels/cpu/buckets/layer_state.hpp"

#include "kernels/cpu/buckets/conflict_resolver.hpp"

namespace strew::cpu {

std::vector<rules::DrawnCandidate> LayerState::settle(const std::vector<ExactCandidate>& large) {
  // Whatever the passes have placed near a large candidate came before it in the order, or would have been deferred.
  const PairTest test = placed_.test_for(layer().pair_constraint);
  std::vector<std::uint8_t> in_conflict(large.size());
  parallel_chunks(large.size(), 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) in_conflict[i] = placed_.conflicts(large[i], test) ? 1 : 0;
  });
  std::vector<rules::DrawnCandidate> candidates;
  for (std::size_t i = 0; i < large.size(); ++i) {
    if (in_conflict[i] == 0) candidates.push_back(large[i].drawn);
  }
  passes_.for_each([&](TilePass& pass) {
    candidates.insert(candidates.end(), pass.deferred().begin(), pass.deferred().end());
    pass.deferred().clear();
  });
  PageBuffer<rules::PosedCandidate> posed(candidates.size());
  parallel_chunks(candidates.size(), 512, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) posed[i] = rules::posed_candidate(layer(), candidates[i]);
  });
  std::vector<rules::DrawnCandidate> winners;
  for (const std::uint32_t i : winners_among(layer(), posed.span())) winners.push_back(candidates[i]);
  placed_.add_all(winners);
  return winners;
}

}  // namespace strew::cpu
