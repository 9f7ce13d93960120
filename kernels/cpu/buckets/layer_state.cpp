#include "kernels/cpu/buckets/layer_state.hpp"

#include "kernels/cpu/buckets/conflict_resolver.hpp"

namespace strew::cpu {

std::vector<rules::Dart> LayerState::settle(const std::vector<Object>& large) {
  // What the passes have placed near a large candidate came before it, or it would have been put off.
  const PairTest test = placed_.test_for(layer().pair_constraint);
  std::vector<std::uint8_t> crowded(large.size());
  parallel_chunks(large.size(), 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) crowded[i] = placed_.crowds(large[i], test) ? 1 : 0;
  });
  std::vector<rules::Dart> darts;
  for (std::size_t i = 0; i < large.size(); ++i) {
    if (crowded[i] == 0) darts.push_back(large[i].dart);
  }
  passes_.for_each([&](TilePass& pass) {
    darts.insert(darts.end(), pass.put_off().begin(), pass.put_off().end());
    pass.put_off().clear();
  });
  PageBuffer<rules::Contender> contenders(darts.size());
  parallel_chunks(darts.size(), 512, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) contenders[i] = rules::contender_of(layer(), darts[i]);
  });
  std::vector<rules::Dart> winners;
  for (const std::uint32_t i : winners_among(layer(), contenders.span())) winners.push_back(darts[i]);
  placed_.add_all(winners);
  return winners;
}

}  // namespace strew::cpu
