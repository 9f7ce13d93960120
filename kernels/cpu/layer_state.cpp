#include "kernels/cpu/layer_state.hpp"

namespace strew::cpu {

std::vector<rules::Candidate> LayerState::settle(std::vector<rules::Candidate> candidates, std::uint32_t attempt) {
  passes_.for_each([&](TilePass& pass) {
    candidates.insert(candidates.end(), pass.put_off().begin(), pass.put_off().end());
    pass.put_off().clear();
  });
  std::ranges::sort(candidates, {}, [](const rules::Candidate& candidate) { return rules::order_of(candidate); });
  const CrowdingTest test = placed_.test_for(layer().crowding);
  std::vector<rules::Candidate> winners;
  placed_.for_each_uncrowded(candidates, test, [&](const rules::Candidate& candidate) {
    placed_.add(candidate, attempt);
    winners.push_back(candidate);
  });
  return winners;
}

}  // namespace strew::cpu
