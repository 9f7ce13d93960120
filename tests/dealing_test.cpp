// Assets are dealt to slots by a random permutation.
#include <gmock/gmock.h>

#include <map>

#include "host/compile/mix.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

std::vector<std::uint32_t> shuffled(std::uint32_t count, std::uint32_t seed) {
  compile::Arena arena;
  const rules::Permutation permutation = compile::shuffle(arena, count, seed);
  std::vector<std::uint32_t> order(count);
  for (std::uint32_t i = 0; i < count; ++i) order[i] = permutation(i);
  return order;
}

TEST(Permutation, TakesEachNumberOnce) {
  for (const std::uint32_t count : {1U, 2U, 17U, 8192U, 8193U, 65536U, 65537U}) {
    std::vector<std::uint32_t> order = shuffled(count, 1);
    std::ranges::sort(order);
    EXPECT_TRUE(order.back() == count - 1 && std::ranges::adjacent_find(order) == order.end()) << count;
  }
}

TEST(Permutation, GivesEveryOrderOfAFewEquallyOften) {
  constexpr double kEach = 200;
  std::map<std::vector<std::uint32_t>, int> counts;
  for (std::uint32_t seed = 0; seed < 120 * kEach; ++seed) ++counts[shuffled(5, seed)];
  double chi_squared = 0;
  for (const auto& [order, count] : counts) chi_squared += (count - kEach) * (count - kEach) / kEach;
  EXPECT_EQ(counts.size(), 120U);
  EXPECT_LT(chi_squared, 119 + 4 * 15.4);  // Its mean and four standard deviations.
}

TEST(Permutation, LeavesNoPatternAtAnyDistance) {
  for (const std::uint32_t count : {200U, 660U, 9000U, 1U << 14, 70000U}) {
    const std::uint32_t seeds = 200000 / count;
    std::vector<int> alike(std::min(count / 2, 300U));
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
      const std::vector<std::uint32_t> order = shuffled(count, seed);
      for (std::uint32_t lag = 1; lag < alike.size(); ++lag) {
        for (std::uint32_t i = 0; i < count; i += 4)
          alike[lag] += (order[i] < count / 2) == (order[(i + lag) % count] < count / 2) ? 1 : 0;
      }
    }
    const double trials = seeds * count / 4.0;
    for (std::uint32_t lag = 1; lag < alike.size(); ++lag)
      EXPECT_NEAR(alike[lag] / trials, (count / 2.0 - 1) / (count - 1), 4.5 * 0.5 / std::sqrt(trials))
          << count << " " << lag;
  }
}

STREW_ON_ALL_BACKENDS(Dealing);

TEST_P(Dealing, GroupsGetEverySetOfAssetsAndTheSharesStayExact) {
  std::string assets;
  std::string names;
  for (int i = 0; i < 30; ++i) {
    assets += "a" + std::to_string(i) + ": {}, ";
    names += "a" + std::to_string(i) + ", ";
  }
  const Result result = place("assets: {" + assets + R"(}
layers:
- {name: parents, grid: {step: 9, shape: [30, 20]}}
- {name: children, around: {layer: parents, radius: 2}, count: 4, assets: [)" +
                              names + "]}");
  std::map<std::int64_t, std::multiset<int>> groups;
  std::vector<int> shares(30);
  for (const Row& row : rows_of_layer(result, 1)) {
    groups[+row.parent].insert(+row.asset);
    ++shares.at(static_cast<std::size_t>(row.asset));
  }
  std::set<std::multiset<int>> different;
  for (const auto& [parent, group] : groups) different.insert(group);
  EXPECT_THAT(shares, testing::Each(80));
  EXPECT_GT(different.size(), 585U);  // By chance, about 5 of the 600 repeat another.
}

}  // namespace
}  // namespace strew::test
