// A density can be tuned: asking for more only adds objects, wherever they are not crowded.
#include <fmt/format.h>

#include <map>

#include "tests/support.hpp"

namespace strew::test {
namespace {

/// The share of the first result's objects that the second has too, with the same id, asset, place and turn.
double share_kept(const Result& fewer, const Result& more) {
  std::map<std::uint64_t, Row> by_id;
  for (const Row& row : more.rows) by_id.emplace(+row.id, row);
  const auto look = [](const Row& row) { return std::tuple(+row.x, +row.y, +row.asset, +row.scale, +row.qz); };
  const auto kept = std::ranges::count_if(
      fewer.rows, [&](const Row& row) { return by_id.contains(+row.id) && look(by_id.at(+row.id)) == look(row); });
  return static_cast<double>(kept) / static_cast<double>(fewer.rows.size());
}

std::string wood(std::string_view keys) {
  return fmt::format(R"(
assets: {{pine: {{radius: 0.3}}, oak: {{radius: 0.4}}}}
layers: [{{name: trees, zone: {{rect: [384900, -70, 385100, 130]}}, assets: [pine, oak], scale: [0.8, 1.2], {}}}])",
                     keys);
}

STREW_ON_ALL_BACKENDS(Densities);

TEST_P(Densities, MoreOnlyAddsObjectsAcrossAnyChangeOfCell) {
  // The cells halve at 1/64 and at 1/16.
  Result fewer = place(wood("density: 0.012, collision: disabled"));
  for (const double density : {0.0156, 0.0157, 0.03, 0.0301, 0.07}) {
    Result more = place(wood(fmt::format("density: {}, collision: disabled", density)));
    EXPECT_GT(share_kept(fewer, more), 0.99) << density;
    EXPECT_NEAR(static_cast<double>(more.rows.size()), density * 200 * 200, 0.05 * density * 200 * 200);
    fewer = std::move(more);
  }
}

TEST_P(Densities, ASmallStepMovesFewObjectsUnderASpacing) {
  for (const auto& [low, high] : {std::pair(0.03, 0.0301), std::pair(0.0156, 0.0157)}) {
    EXPECT_GT(share_kept(place(wood(fmt::format("density: {}, spacing: 2.5", low))),
                         place(wood(fmt::format("density: {}, spacing: 2.5", high)))),
              0.98)
        << low;
  }
}

TEST_P(Densities, AStrongerMaskOnlyAddsObjects) {
  const auto under = [](double strength) {
    return place(wood(fmt::format("density: 0.04, collision: disabled, mask: {{noise: 40, times: {}}}", strength)));
  };
  const Result weak = under(0.6);
  const Result strong = under(0.9);
  EXPECT_EQ(share_kept(weak, strong), 1);
  EXPECT_NEAR(static_cast<double>(strong.rows.size()) / static_cast<double>(weak.rows.size()), 1.5, 0.1);
}

}  // namespace
}  // namespace strew::test
